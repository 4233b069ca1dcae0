/** The provider, its key and the model, saved as they are changed. */
import { useEffect } from "preact/hooks";
import { askHost } from "../bridge/client";
import type { ProviderInfo } from "../protocol";
import { dropDrafts } from "./drafts";
import { EmbeddedChooser } from "./embedded-chooser";
import { SelectField } from "./fields";
import { useLoad } from "./hooks";
import { t } from "./i18n";
import { SecretField } from "./secret-field";
import { secrets } from "./secrets";
import { TextSetting, useChoice } from "./setting-fields";
import { changeSettings, onPossibleChange, settings } from "./settings";
import { Banner } from "./surfaces";
import { TestButtons, useTest } from "./try-out";

type Provider = ProviderInfo["provider"];

/** What was set for the provider before is kept, and comes back with it. */
export function chooseProvider(provider: Provider): Promise<void> {
  return changeSettings(() => {
    dropDrafts("model");
    return askHost("models.choose", { provider });
  });
}

/** What the provider in use still needs: null if nothing, and undefined until that is known. */
export function useModelLack(): "key" | "address" | null | undefined {
  const { provider, base_url } = settings.value?.model ?? {};
  const asked = `${provider} ${base_url}`;
  const { value, error, busy, reload } = useLoad(
    async (abort) => ({ asked, lack: provider === "local" ? null : await askHost("models.lack", {}, abort) }),
    [asked, secrets.value],
  );
  useEffect(() => (error || busy ? undefined : onPossibleChange(reload)), [error, busy]);
  if (error) return null; // a locked keyring may well hold the key, and a run says that it is locked
  return value?.asked === asked ? value.lack : undefined;
}

export function ModelForm({ focusesKey }: { focusesKey?: boolean }) {
  const { provider = "local" } = settings.value?.model ?? {};
  const providers = useLoad(() => askHost("models.providers", {})).value ?? [];
  const info = providers.find((one) => one.provider === provider);
  const label = (one: ProviderInfo) => t(`provider_${one.provider.replace("-", "_")}`);
  return (
    <div class="stack">
      <SelectField
        name="model.provider"
        label={t("provider")}
        options={Object.fromEntries(providers.map((one) => [one.provider, label(one)]))}
        {...useChoice(provider, chooseProvider)}
      />
      {info && <ProviderFields key={provider} info={info} focusesKey={focusesKey} />}
    </div>
  );
}

function ProviderFields({ info, focusesKey }: { info: ProviderInfo; focusesKey?: boolean }) {
  const { provider, secret } = info;
  const lack = useModelLack();
  const listed = useLoad(
    async (abort) => (lack === null ? askHost("models.list", {}, abort) : undefined),
    [lack, settings.value?.model.base_url, secret && secrets.value?.marks[secret]],
  );
  const test = useTest((abort) => askHost("models.test", {}, abort), {
    paths: ["model"],
    keys: secret ? [secret] : [],
  });
  const names = listed.value?.map((model) => model.name) ?? [];
  return (
    <>
      {provider !== "local" && (
        <TextSetting
          code
          path="model.base_url"
          label={t("address")}
          placeholder={info.base_url ?? "http://localhost:1234/v1"}
        />
      )}
      {secret && (
        <SecretField
          name={secret}
          takesFocus={focusesKey}
          label={t(info.needs_key ? "apiKey" : "apiKeyOptional")}
          receiver={settings.value?.model.base_url ?? ""}
        />
      )}
      {provider === "local" ? (
        <EmbeddedChooser otherNames={names} />
      ) : (
        <TextSetting
          code
          path="model.name"
          label={t("model")}
          placeholder={info.model ?? names[0]}
          suggestions={names}
          hint={listed.error ? <bdi>{listed.error}</bdi> : listed.value && t("modelsListed", { count: names.length })}
        />
      )}
      <div class="row">
        <TestButtons name="test-model" test={test} />
      </div>
      {lack && !test.error && <Banner tone="warning">{t(`lacks_${lack}`)}</Banner>}
      {test.error && <Banner tone="danger">{test.error}</Banner>}
      {test.value && (
        <Banner tone="success">
          {t("modelAnswered", { name: test.value.name, seconds: Number(test.value.seconds.toFixed(1)) })}
        </Banner>
      )}
    </>
  );
}
