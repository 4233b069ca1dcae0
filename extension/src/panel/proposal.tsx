/** What a model would have Tabwright keep, for the user to confirm. */
import "./styles/reuse.css";
import { BookUser, CalendarClock, Repeat } from "lucide-preact";
import type { Proposal, RoutineOutline } from "../protocol";
import { Button, t } from "../ui";
import { revealed } from "./review";
import { Outline } from "./routines/outline";
import { formatMoment } from "./routines/runs";

const ICONS = { remember: BookUser, keep_routine: Repeat, schedule: CalendarClock };

interface Props {
  proposal: Proposal;
  isPaused: boolean;
  reply(answer: string): void;
}

export function ProposalCard({ proposal, isPaused, reply }: Props) {
  const { kind, name, value, earlier, next_runs = [], inputs = [], outline } = proposal;
  const Icon = ICONS[kind];
  return (
    <section class="asking approval proposal" aria-label={t(`proposal_${kind}`)}>
      <h2>
        <Icon /> {t(`proposal_${kind}`)}
      </h2>
      {outline ? <Outline outline={outline as RoutineOutline} showsInputs={!inputs.length} /> : null}
      <div class="proposed">
        <strong dir="auto">{name}</strong>
        {kind === "remember" ? <p dir="auto">{value}</p> : value && <code dir="ltr">{value}</code>}
        {next_runs.length > 0 && <p class="hint">{t("proposedRuns")}</p>}
        {next_runs.map((moment) => (
          <p key={moment}>{formatMoment(moment)}</p>
        ))}
        {inputs.map((line) => (
          <p key={line} dir="auto" class="hint">
            {revealed(line)}
          </p>
        ))}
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
