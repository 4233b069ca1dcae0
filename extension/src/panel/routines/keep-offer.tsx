/** Under the receipt of a job that went well: the offer to keep it as a routine. */
import { Repeat } from "lucide-preact";
import { TOOL_CARDS } from "../../protocol";
import { Button, t } from "../../ui";
import type { Chat } from "../conversation";
import { chatActions } from "../registry";
import type { ReceiptView } from "../timeline";

export function KeepOffer({ receipt, chat }: { receipt: ReceiptView; chat: Chat }) {
  if (chat.running.value || !wentWell(receipt) || !endsOwnJob(receipt, chat)) return null;
  const save = () => chatActions.find(({ id }) => id === "routine")?.run(chat.summary());
  return (
    <div class="row">
      <Button kind="quiet" icon={Repeat} onClick={save}>
        {t("keepAsRoutine")}
      </Button>
    </div>
  );
}

function wentWell({ isOfUndo, items, undone }: ReceiptView): boolean {
  const hasChanged = items.value.some(({ kind }) => kind !== "tab");
  return hasChanged && !isOfUndo && !undone.value.size && items.value.every(({ outcome }) => outcome === "succeeded");
}

/** A routine is made of the whole chat, so only its last receipt has the offer. A routine's own run needs none. */
function endsOwnJob(receipt: ReceiptView, { timeline }: Chat): boolean {
  const last = timeline.drawn.value.findLast((item) => item.kind === "receipt");
  const { ending, items } = timeline;
  const hasRoutine = items.some((item) =>
    item.kind === "tool"
      ? TOOL_CARDS.get(item.call.name)?.icon === "routine" && item.call.state.value !== "failed"
      : item.kind === "ending" && item.event.type === "done" && item.event.outcome,
  );
  return last?.receipt === receipt && ending?.type === "done" && ending.reason === "finished" && !hasRoutine;
}
