import { Check } from "lucide-preact";
import { useState } from "preact/hooks";
import { askHost } from "../../bridge/client";
import { Banner, Button, phraseText, t, toast, useAction } from "../../ui";

/** For a routine's run whose outcome is unknown. */
export function ConfirmRun({ conversation }: { conversation: string }) {
  // A chat that has only called the routine gets no event of it.
  const [confirmed, setConfirmed] = useState<string>();
  const confirming = useAction(async () => {
    toast(phraseText(await askHost("routines.confirm", { conversation })));
    setConfirmed(conversation);
  });
  if (confirmed === conversation) return null;
  return (
    <>
      <div class="row routine-confirm">
        <Button icon={Check} title={t("confirmHint")} busy={confirming.busy} onClick={confirming.run}>
          {t("thatWasRight")}
        </Button>
      </div>
      {confirming.error && <Banner tone="danger">{confirming.error}</Banner>}
    </>
  );
}
