import { ArrowUp, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { askHost } from "../../bridge/client";
import type { SearchSettings } from "../../protocol";
import {
  Banner,
  Button,
  Card,
  Field,
  hasText,
  IconButton,
  SecretField,
  SelectField,
  SelectSetting,
  saveSettings,
  settings,
  TextSetting,
  t,
  toastError,
  useAction,
} from "../../ui";
import { addBlock } from "../registry";

type Engine = SearchSettings["engine"];

const ENGINES: Record<Engine, string> = {
  duckduckgo: "DuckDuckGo",
  bing: "Bing",
  baidu: "Baidu",
  google: "Google Custom Search",
  brave: "Brave",
  tavily: "Tavily",
  searxng: "SearXNG",
};
const KEYED = ["bing", "google", "brave", "tavily"];

addBlock({ section: "settings", order: 20, view: Search });

function Search() {
  const { engine = "duckduckgo", fallback = [] } = settings.value?.search ?? {};
  const order = [...new Set([engine, ...fallback])];
  const others = order.slice(1);
  const save = (next: Engine[]) => saveSettings({ "search.fallback": next }).catch(toastError);
  const unused = Object.entries(ENGINES).filter(([name]) => !order.includes(name as Engine));
  return (
    <Card title={t("webSearch")} description={t("webSearchDescription")}>
      <div class="columns">
        <SelectSetting path="search.engine" label={t("engine")} options={ENGINES} />
        <SelectField
          key={order.join()}
          name="add-fallback"
          label={t("addFallback")}
          options={{ "": "…", ...Object.fromEntries(unused) }}
          value=""
          onChange={(name) => name && save([...others, name as Engine])}
        />
      </div>
      {order.map((name, place) => (
        <div key={name} class="stack part" data-engine={name}>
          <div class="row">
            <h3 class="grow">{`${place + 1}. ${ENGINES[name]}`}</h3>
            {place > 1 && (
              <IconButton
                icon={ArrowUp}
                label={t("moveUp")}
                onClick={() => save(others.toSpliced(place - 1, 1).toSpliced(place - 2, 0, name))}
              />
            )}
            {place > 0 && (
              <IconButton icon={X} label={t("remove")} onClick={() => save(others.filter((one) => one !== name))} />
            )}
          </div>
          <EngineSettings name={name} />
        </div>
      ))}
    </Card>
  );
}

function EngineSettings({ name }: { name: Engine }) {
  const [query, setQuery] = useState("weather");
  const test = useAction(() => askHost("search.test", { engine: name, query }));
  return (
    <>
      {hasText(`engineNote_${name}`) && <Banner tone="warning">{t(`engineNote_${name}`)}</Banner>}
      {KEYED.includes(name) && (
        <SecretField name={`search.${name}`} label={t(name === "bing" ? "apiKeyOptional" : "apiKey")} />
      )}
      {name === "google" && <TextSetting code path="search.google.cse_id" label={t("searchEngineId")} />}
      {name === "searxng" && <TextSetting code path="search.searxng.base_url" label={t("address")} />}
      <Field label={t("testSearch")}>
        {(attributes) => (
          <div class="row nowrap">
            <input
              {...attributes}
              class="input"
              dir="auto"
              value={query}
              onInput={(event) => setQuery(event.currentTarget.value)}
            />
            <Button name="test-search" busy={test.busy} onClick={test.run}>
              {t("test")}
            </Button>
          </div>
        )}
      </Field>
      {test.error && <Banner tone="danger">{test.error}</Banner>}
      {test.value?.length === 0 && <Banner>{t("nothingFound")}</Banner>}
      {test.value?.map(({ title, url, snippet }) => (
        <div key={url} class="search-result" dir="auto">
          <a href={url} target="_blank" rel="noreferrer">
            {title}
          </a>
          <p class="hint">{snippet}</p>
        </div>
      ))}
    </>
  );
}
