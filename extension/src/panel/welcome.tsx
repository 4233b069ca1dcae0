/** An empty conversation: the choice of a model at first, and afterwards some things to try. */
import { Cloud, Cpu, Server } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Button, saveSettings, settings, t, toastError } from "../ui";
import { useEmbedded } from "../ui/embedded";
import { EmbeddedChooser } from "../ui/embedded-chooser";
import { ModelForm } from "../ui/model-form";
import { change } from "./draft";
import { warmNewModel } from "./warming";

const IDEAS = ["ideaSummarise", "ideaTable", "ideaResearch"];

export function Welcome() {
  const [isChoosing, setChoosing] = useState(false);
  const isLocal = settings.value?.model.provider === "local";
  const { state: embedded } = useEmbedded(isLocal);
  const needsModel = isLocal && embedded?.phase !== "ready";
  const wasArriving = useRef(false);
  useEffect(() => {
    if (wasArriving.current && embedded?.phase === "ready") warmNewModel();
    wasArriving.current = embedded?.phase === "downloading" || embedded?.phase === "converting";
  }, [embedded?.phase]);
  async function choose(provider: string) {
    await saveSettings({ "model.provider": provider, "model.name": null, "model.base_url": null });
    setChoosing(true);
  }
  return (
    <div class="welcome">
      <img src="icons/icon.svg" alt="" />
      <h2>{t(needsModel || isChoosing ? "chooseModel" : "welcome")}</h2>
      {isChoosing ? (
        <div class="choice">
          <ModelForm />
          <Button kind="primary" onClick={() => setChoosing(false)}>
            {t("done")}
          </Button>
        </div>
      ) : needsModel ? (
        <>
          <div class="choice">
            <strong class="row">
              <Cpu /> {t("provider_local")}
            </strong>
            <p class="hint">{t("embeddedHint")}</p>
            <EmbeddedChooser />
          </div>
          {(
            [
              ["ollama", Server, "useOllama"],
              ["openai", Cloud, "useHosted"],
            ] as const
          ).map(([provider, Icon, key]) => (
            <button
              key={provider}
              type="button"
              class="choice"
              value={provider}
              onClick={() => choose(provider).catch(toastError)}
            >
              <strong class="row">
                <Icon /> {t(key)}
              </strong>
              <span class="hint">{t(`${key}Hint`)}</span>
            </button>
          ))}
        </>
      ) : (
        IDEAS.map((idea) => (
          <button key={idea} type="button" class="choice" onClick={() => change({ text: t(idea) })}>
            {t(idea)}
          </button>
        ))
      )}
    </div>
  );
}
