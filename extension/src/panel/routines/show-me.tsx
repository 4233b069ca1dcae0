import { Hand } from "lucide-preact";
import { askHost } from "../../bridge/client";
import type { Done, Failed } from "../../protocol";
import { Banner, Button, t, useLoad } from "../../ui";
import { record } from "./record";
import { inWords } from "./steps";

export const mayBeMended = (ending: Done | Failed) =>
  ending.type === "error" ||
  ending.reason !== "finished" ||
  ending.outcome === "failed" ||
  ending.outcome === "unknown";

/** For a routine's run that has stopped at a step which no longer matches. Elsewhere it shows nothing. */
export function ShowMe({ conversation }: { conversation: string }) {
  const { value: amendment } = useLoad(
    (abort) => askHost("routines.mendable", { conversation }, abort),
    [conversation],
  );
  if (!amendment) return null;
  return (
    <Banner>
      <p>{t("showMeHint", { step: inWords(amendment.step) })}</p>
      <div class="row">
        <Button kind="primary" icon={Hand} onClick={() => record({ amendment })}>
          {t("showMe")}
        </Button>
      </div>
    </Banner>
  );
}
