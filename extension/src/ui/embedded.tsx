/** The embedded model's download and speed. */
import { Download, Pause } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { askHost, onNotification } from "../bridge/client";
import type { EmbeddedState } from "../protocol";
import { Button } from "./button";
import { formatBytes } from "./format";
import { useLoad } from "./hooks";
import { t } from "./i18n";
import { settings } from "./settings";
import { Banner, Loading } from "./surfaces";
import { toastError } from "./toast";

export function useEmbedded(isWanted: boolean): EmbeddedState | undefined {
  const [latest, setLatest] = useState<EmbeddedState>();
  const loaded = useLoad(
    async () => (isWanted ? askHost("models.embedded", {}) : undefined),
    [isWanted, settings.value?.model.name],
  );
  useEffect(() => onNotification("models.embedded_changed", ({ state }) => setLatest(state)), []);
  if (loaded.error) return { name: "", phase: "absent", error: loaded.error, done_bytes: 0 } as EmbeddedState;
  return latest?.name === loaded.value?.name ? latest : loaded.value;
}

export function EmbeddedStatus({ state }: { state?: EmbeddedState }) {
  if (!state) return <Loading />;
  const {
    phase,
    total_bytes: total,
    done_bytes: done,
    read_tokens_per_sec: read,
    written_tokens_per_sec: written,
  } = state;
  const size = total ? formatBytes(total) : "…";
  if (phase === "ready") {
    const speed = read && written ? t("embeddedSpeed", { read: Math.round(read), written: Math.round(written) }) : "";
    return <p class="hint">{`${t("embeddedReady", { size })} ${speed}`}</p>;
  }
  if (phase === "absent") {
    return (
      <>
        <p class="hint">{t("embeddedHint")}</p>
        {state.error && <Banner tone="warning">{state.error}</Banner>}
        <Button kind="primary" icon={Download} onClick={() => askHost("models.download", {}).catch(toastError)}>
          {total ? t(done ? "resumeDownload" : "downloadSize", { size: formatBytes(total - done) }) : t("download")}
        </Button>
      </>
    );
  }
  const doing = t(phase, { done: formatBytes(done), size });
  return (
    <>
      <p class="hint">{doing}</p>
      <progress aria-label={doing} value={state.fraction ?? 0} />
      <Button icon={Pause} onClick={() => askHost("models.pause_download", {}).catch(toastError)}>
        {t("pause")}
      </Button>
    </>
  );
}
