/**
 * The choice of an embedded model. A model that the settings name is downloaded when a run needs it, so a choice is
 * saved only once its file is here, or the user has pressed Download beside its size.
 */
import { useEffect, useId, useState } from "preact/hooks";
import { askHost } from "../bridge/client";
import type { EmbeddedOption } from "../protocol";
import { EmbeddedStatus, useEmbedded } from "./embedded";
import { TextField } from "./fields";
import { formatBytes } from "./format";
import { useLoad } from "./hooks";
import { t } from "./i18n";
import { saveSettings, settings } from "./settings";
import { Badge, Loaded } from "./surfaces";
import { toastError } from "./toast";

interface Props {
  /** With these, a field takes any other model's name, and suggests them. */
  otherNames?: string[];
}

export function EmbeddedChooser(props: Props) {
  const options = useLoad(() => askHost("models.embedded_options", {}));
  return <Loaded from={options}>{(loaded) => <Chooser {...props} options={loaded} />}</Loaded>;
}

function Chooser({ options, otherNames }: Props & { options: EmbeddedOption[] }) {
  const group = useId();
  const [picked, setPicked] = useState<string>();
  const standard = options.find(({ tier }) => tier === "standard") as EmbeddedOption;
  const saved = settings.value?.model.name;
  const { state: savedState } = useEmbedded(true);
  const hasBegun = standard.downloaded || (savedState && (savedState.phase !== "absent" || savedState.done_bytes > 0));
  const selected = picked ?? saved ?? (hasBegun ? standard : (options[0] ?? standard)).name;
  const inUse = saved ?? standard.name;

  const embedded = useEmbedded(true, selected);
  async function save() {
    if (selected !== inUse) await saveSettings({ "model.name": selected === standard.name ? null : selected });
  }
  const isReady = embedded.state?.phase === "ready";
  useEffect(() => void (picked && isReady && save().catch(toastError)), [picked, isReady]);

  return (
    <div class="stack embedded-chooser">
      <div class="model-options" role="radiogroup" aria-label={t("provider_local")}>
        {options.map((option) => (
          <label key={option.name} class="model-option">
            <input
              type="radio"
              name={group}
              value={option.name}
              checked={option.name === selected}
              onChange={() => setPicked(option.name)}
            />
            <OptionText option={option} isInUse={option.name === inUse && savedState?.phase === "ready"} />
          </label>
        ))}
      </div>
      {otherNames && (
        <TextField
          code
          name="model.name"
          label={t("otherModel")}
          hint={t("embeddedNameHint")}
          suggestions={otherNames}
          value={options.some(({ name }) => name === selected) ? "" : selected}
          onChange={(name) => setPicked(name.trim() || standard.name)}
        />
      )}
      <EmbeddedStatus {...embedded} beforeDownload={save} />
    </div>
  );
}

function OptionText({ option, isInUse }: { option: EmbeddedOption; isInUse: boolean }) {
  return (
    <span class="model-option-text">
      <span class="row">
        <bdi class="model-option-name">{option.label}</bdi>
        <bdi class="hint">{formatBytes(option.download_bytes)}</bdi>
        {option.recommended && <Badge tone="info">{t("recommended")}</Badge>}
        {!option.tested && <Badge tone="warning">{t("untested")}</Badge>}
        {(isInUse || option.downloaded) && (
          <Badge tone="success">{t(isInUse ? "modelInUse" : "modelDownloaded")}</Badge>
        )}
      </span>
      <span class="hint">{t(`tier_${option.tier}`)}</span>
    </span>
  );
}
