/** An empty conversation: the choice of a model at first, and afterwards some things to try. */
import { CircleDot, Cloud, Cpu, Server } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { askHost } from "../bridge/client";
import { asKnown } from "../bridge/errors";
import { Banner, Button, settings, t, toast, toastError, useAction, whenSaved } from "../ui";
import { useEmbedded } from "../ui/embedded";
import { EmbeddedChooser } from "../ui/embedded-chooser";
import { chooseProvider, ModelForm, useModelLack } from "../ui/model-form";
import { change, draft } from "./draft";
import { record } from "./routines/record";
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
  // The form stays once the key is in, until the user is done with it.
  const lack = useModelLack();
  useEffect(() => void (lack && setChoosing(true)), [lack]);
  async function choose(provider: "ollama" | "openai") {
    await chooseProvider(provider);
    setChoosing(true);
  }
  const finish = useAction(async () => {
    await whenSaved();
    const missing = await askHost("models.lack", {}).catch(() => null);
    if (missing) return toast(t(`lacks_${missing}`), "danger");
    // A model that runs here could take minutes to load, and has no key to be wrong.
    if (!isLocal && settings.value?.model.provider !== "ollama")
      await askHost("models.test", {}).catch(unlessKeyIsFine);
    setChoosing(false);
  });
  const addIdea = (idea: string) => change({ text: [draft.value.text.trimEnd(), t(idea)].filter(Boolean).join("\n") });
  if (lack === undefined && !isLocal && !isChoosing) return <div class="welcome" />;
  const showsForm = isChoosing || Boolean(lack);
  return (
    <div class="welcome">
      {!needsModel && <img src="icons/icon.svg" alt="" />}
      {(needsModel || showsForm) && <RecordOffer />}
      <h2>{t(needsModel || showsForm ? "chooseModel" : "welcome")}</h2>
      {!(needsModel || showsForm) && <RecordOffer />}
      {showsForm ? (
        <div class="choice">
          <ModelForm />
          {finish.error && <Banner tone="danger">{finish.error}</Banner>}
          <Button name="model-done" kind="primary" busy={finish.busy} onClick={() => finish.run()}>
            {t("done")}
          </Button>
        </div>
      ) : needsModel ? (
        <>
          <div class="other-models">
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
                <strong class="row nowrap">
                  <Icon /> {t(key)}
                </strong>
                <span class="hint">{t(`${key}Hint`)}</span>
              </button>
            ))}
          </div>
          <div class="choice">
            <strong class="row">
              <Cpu /> {t("provider_local")}
            </strong>
            <p class="hint">{t("embeddedHint")}</p>
            <EmbeddedChooser />
          </div>
        </>
      ) : (
        IDEAS.map((idea) => (
          <button key={idea} type="button" class="choice" onClick={() => addIdea(idea)}>
            {t(idea)}
          </button>
        ))
      )}
    </div>
  );
}

function RecordOffer() {
  return (
    <button type="button" class="record-offer" onClick={() => record()}>
      <strong class="row nowrap">
        <CircleDot /> {t("recordJob")}
      </strong>
      <span class="hint">{t("recordJobHint")}</span>
    </button>
  );
}

/** Any other trouble may pass, and the first message will name it if it doesn't. */
function unlessKeyIsFine(error: unknown): void {
  if (asKnown(error).code === "model_key") throw error;
}
