import { Hand } from "lucide-preact";
import { askHost } from "../../bridge/client";
import type { Done, Failed } from "../../protocol";
import { Banner, Button, t, useLoad } from "../../ui";
import type { Chat } from "../conversation";
import type { Item } from "../timeline";
import { record } from "./record";
import { inWords } from "./steps";

export const mayBeMended = (ending: Done | Failed) =>
  ending.type === "error" ||
  ending.reason !== "finished" ||
  ending.outcome === "failed" ||
  ending.outcome === "unknown";

/** The conversation of the routine that was called since the user last wrote, or else the chat's own. */
export function lastRunOf({ id, timeline }: Chat): string {
  const isRun = (item: Item) => item.kind === "tool" && item.call.name === "run_routine";
  const last = timeline.items.findLast((item) => item.kind === "user" || isRun(item));
  return last?.kind === "tool" && typeof last.call.result.run === "string" ? last.call.result.run : id;
}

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
