/** The embedded model's download and speed. */
import { Download, Pause, RotateCcw } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { askHost, onNotification } from "../bridge/client";
import { asKnown } from "../bridge/errors";
import type { EmbeddedState } from "../protocol";
import { Button } from "./button";
import { formatBytes } from "./format";
import { useLoad } from "./hooks";
import { t } from "./i18n";
import { phraseText } from "./phrase-text";
import { settings } from "./settings";
import { Banner, Loading } from "./surfaces";
import { toastError } from "./toast";

interface Embedded {
  state?: EmbeddedState;
  reload(): void;
}

/** Follows the model with this name, or else the one in the settings. */
export function useEmbedded(isWanted: boolean, name = settings.value?.model.name ?? ""): Embedded {
  const [changed, setChanged] = useState<Record<string, EmbeddedState>>({});
  const { value, reload } = useLoad(async () => {
    if (!isWanted) return undefined;
    const state = await askHost("models.embedded", { name }).catch(
      (error) => ({ name, phase: "absent", error: asKnown(error).phrase, done_bytes: 0 }) as EmbeddedState,
    );
    setChanged((last) => ({ ...last, [state.name]: state }));
    return { asked: name, answered: state.name };
  }, [isWanted, name]);
  useEffect(
    () =>
      onNotification("models.embedded_changed", ({ state }) =>
        setChanged((last) => ({ ...last, [state.name]: state })),
      ),
    [],
  );
  // Until the host answers, `value` is still that of the model before.
  return { state: value?.asked === name ? changed[value.answered] : undefined, reload };
}

export function EmbeddedStatus({ state, reload, beforeDownload }: Embedded & { beforeDownload?(): Promise<void> }) {
  if (!state) return <Loading />;
  const {
    name,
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
    const download = async () => {
      await beforeDownload?.();
      await askHost("models.download", { name });
    };
    // No download is offered without its size.
    return (
      <>
        {state.error && <Banner tone="warning">{phraseText(state.error)}</Banner>}
        {total ? (
          <Button kind="primary" name="download-model" icon={Download} onClick={() => download().catch(toastError)}>
            {t(done ? "resumeDownload" : "downloadSize", { size: formatBytes(total - done) })}
          </Button>
        ) : (
          <Button icon={RotateCcw} onClick={reload}>
            {t("retry")}
          </Button>
        )}
      </>
    );
  }
  const doing = t(phase, { done: formatBytes(done), size });
  return (
    <>
      <p class="hint">{doing}</p>
      <progress aria-label={doing} value={state.fraction ?? 0} />
      <Button icon={Pause} onClick={() => askHost("models.pause_download", { name }).catch(toastError)}>
        {t("pause")}
      </Button>
    </>
  );
}
