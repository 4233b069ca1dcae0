/** What a model would have Tabwright keep, for the user to confirm. */
import "./styles/reuse.css";
import { BookUser } from "lucide-preact";
import type { Proposal } from "../protocol";
import { Button, t } from "../ui";

interface Props {
  proposal: Proposal;
  isPaused: boolean;
  reply(answer: string): void;
}

export function ProposalCard({ proposal, isPaused, reply }: Props) {
  const { kind, name, value, earlier } = proposal;
  return (
    <section class="asking approval proposal" aria-label={t(`proposal_${kind}`)}>
      <h2>
        <BookUser /> {t(`proposal_${kind}`)}
      </h2>
      <div class="proposed">
        <strong dir="auto">{name}</strong>
        <p dir="auto">{value}</p>
      </div>
      {earlier && earlier !== value && <p class="hint">{t("proposalReplaces", { text: earlier })}</p>}
      <p class="hint">{t(`proposalHint_${kind}`)}</p>
      <div class="row">
        <Button kind="primary" value="once" disabled={isPaused} onClick={() => reply("once")}>
          {t(`confirm_${kind}`)}
        </Button>
        <Button value="deny" disabled={isPaused} onClick={() => reply("deny")}>
          {t("proposalDeclined")}
        </Button>
      </div>
    </section>
  );
}
