/** The provider, its key and the model, saved as they are changed. */
import { askHost } from "../bridge/client";
import { Button } from "./button";
import { EmbeddedChooser } from "./embedded-chooser";
import { SelectField } from "./fields";
import { useAction, useLoad } from "./hooks";
import { t } from "./i18n";
import { SecretField, secrets } from "./secret-field";
import { TextSetting } from "./setting-fields";
import { saveSettings, settings } from "./settings";
import { Banner } from "./surfaces";

// These belong to one provider. An address that stayed would get the next provider's key.
const OWN_KEYS = ["name", "base_url", "api", "context_tokens", "vision", "small"];

export function ModelForm() {
  const { provider = "local", base_url } = settings.value?.model ?? {};
  const providers = useLoad(() => askHost("models.providers", {})).value ?? [];
  const info = providers.find((one) => one.provider === provider);
  const key = info?.secret ? secrets.value?.places[info.secret] : undefined;
  const canList = Boolean(info && (key || !info.needs_key) && (provider === "local" || base_url || info.base_url));
  const listed = useLoad(
    async (abort) => (canList ? askHost("models.list", {}, abort) : []),
    [provider, base_url, canList, secrets.value],
  );
  const test = useAction(() => askHost("models.test", {}));
  const choose = useAction((next: string) =>
    saveSettings({ "model.provider": next, ...Object.fromEntries(OWN_KEYS.map((own) => [`model.${own}`, null])) }),
  );
  const names = listed.value?.map((model) => model.name) ?? [];
  return (
    <div class="stack">
      <SelectField
        name="model.provider"
        label={t("provider")}
        options={Object.fromEntries(
          providers.map((one) => [one.provider, t(`provider_${one.provider.replace("-", "_")}`)]),
        )}
        value={provider}
        error={choose.error}
        onChange={choose.run}
      />
      {provider !== "local" && (
        <TextSetting
          code
          path="model.base_url"
          label={t("address")}
          placeholder={info?.base_url ?? "http://localhost:1234/v1"}
        />
      )}
      {info?.secret && (
        <SecretField key={info.secret} name={info.secret} label={t(info.needs_key ? "apiKey" : "apiKeyOptional")} />
      )}
      {provider === "local" ? (
        <EmbeddedChooser otherNames={names} />
      ) : (
        <TextSetting
          code
          path="model.name"
          label={t("model")}
          placeholder={info?.model ?? names[0]}
          suggestions={names}
          hint={listed.error ?? (canList && t("modelsListed", { count: names.length }))}
        />
      )}
      <div class="row">
        <Button name="test-model" busy={test.busy} onClick={test.run}>
          {t("test")}
        </Button>
      </div>
      {test.error && <Banner tone="danger">{test.error}</Banner>}
      {test.value && (
        <Banner tone="success">
          {t("modelAnswered", { name: test.value.name, seconds: Number(test.value.seconds.toFixed(1)) })}
        </Banner>
      )}
    </div>
  );
}
