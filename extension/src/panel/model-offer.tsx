/** What stands in a conversation where the embedded model was needed, but is not downloaded. */
import type { ComponentChildren } from "preact";
import { Banner, settings, t } from "../ui";
import { EmbeddedStatus, useEmbedded } from "../ui/embedded";
import { EmbeddedChooser } from "../ui/embedded-chooser";
import { useModelLack } from "../ui/model-form";

// To the host, an empty name is the default model, whatever the settings name.
const DEFAULT_MODEL = "";

/** `children` go on with the run, and show once there is a model to go on with. */
export function ModelOffer({ children }: { children: ComponentChildren }) {
  const isLocal = settings.value?.model.provider === "local";
  const { state } = useEmbedded(isLocal);
  const lack = useModelLack();
  const isReady = isLocal ? state?.phase === "ready" : lack === null;
  if (!isLocal && !isReady) return lack ? <Banner tone="warning">{t(`lacks_${lack}`)}</Banner> : null;
  return (
    <div class="choice model-offer">
      <strong>{t(isReady ? "modelNowReady" : "modelNeeded")}</strong>
      {isReady ? children : <EmbeddedChooser />}
    </div>
  );
}

/** For a tool whose summary needed the model. The run went on without it. */
export function SummaryModelOffer() {
  const embedded = useEmbedded(true, DEFAULT_MODEL);
  if (!embedded.state || embedded.state.phase === "ready") return null;
  return (
    <div class="choice model-offer">
      <strong>{t("summaryModelNeeded")}</strong>
      <EmbeddedStatus {...embedded} />
    </div>
  );
}
