import { ArrowUp, X } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { askHost } from "../../bridge/client";
import type { SearchSettings } from "../../protocol";
import {
  Banner,
  Button,
  Card,
  Field,
  hasText,
  IconButton,
  onSingleClick,
  SecretField,
  SelectSetting,
  saveSettings,
  settings,
  TestButtons,
  TextSetting,
  t,
  toastError,
  useTest,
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
  const moved = useRef<Engine | undefined>(undefined);
  function moveUp(name: Engine, place: number) {
    moved.current = name;
    void save(others.toSpliced(place - 1, 1).toSpliced(place - 2, 0, name));
  }
  // A row loses the focus when it moves, and the first fallback has no arrow. Enter must not land on Remove.
  useEffect(() => {
    const row = document.querySelector(`[data-engine=${moved.current}]`);
    (row?.querySelector<HTMLElement>("[name=move-up]") ?? row?.querySelector("h3"))?.focus();
    moved.current = undefined;
  }, [order.join()]);
  return (
    <Card title={t("webSearch")} description={t("webSearchDescription")}>
      <div class="columns">
        <SelectSetting path="search.engine" label={t("engine")} options={ENGINES} />
        <FallbackPicker unused={Object.fromEntries(unused)} onAdd={(name) => save([...others, name])} />
      </div>
      {order.map((name, place) => (
        <div key={name} class="stack part" data-engine={name}>
          <div class="row">
            <h3 class="grow" tabIndex={-1}>{`${place + 1}. ${ENGINES[name]}`}</h3>
            {place > 1 && (
              <IconButton name="move-up" icon={ArrowUp} label={t("moveUp")} onClick={() => moveUp(name, place)} />
            )}
            {place > 0 && (
              <IconButton
                name="remove-fallback"
                icon={X}
                label={t("remove")}
                onClick={onSingleClick(() => save(others.filter((other) => other !== name)))}
              />
            )}
          </div>
          <EngineSettings name={name} />
        </div>
      ))}
    </Card>
  );
}

/** An arrow key changes a closed list's value too, so a choice by key waits for Enter or the button. */
function FallbackPicker({ unused, onAdd }: { unused: Record<string, string>; onAdd(name: Engine): unknown }) {
  const [picked, setPicked] = useState("");
  const isKeyDown = useRef(false);
  function add(name: string) {
    setPicked("");
    if (name in unused) onAdd(name as Engine);
  }
  function onKeyDown(event: KeyboardEvent) {
    isKeyDown.current = event.key !== "Enter";
    if (event.key !== "Enter" || !picked) return;
    event.preventDefault();
    add(picked);
  }
  const onKeyUp = () => (isKeyDown.current = false);
  return (
    <Field name="add-fallback" label={t("addFallback")}>
      {(attributes) => (
        <div class="row nowrap">
          <select
            {...attributes}
            class="input"
            value={picked}
            onKeyDown={onKeyDown}
            onKeyUp={onKeyUp}
            onBlur={onKeyUp}
            onChange={({ currentTarget: { value } }) => (isKeyDown.current ? setPicked(value) : add(value))}
          >
            {Object.entries({ "": "…", ...unused }).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
          {picked in unused && (
            <Button name="add-picked" onClick={() => add(picked)}>
              {t("add")}
            </Button>
          )}
        </div>
      )}
    </Field>
  );
}

function EngineSettings({ name }: { name: Engine }) {
  const [query, setQuery] = useState("weather");
  const test = useTest((abort) => askHost("search.test", { engine: name, query }, abort), {
    paths: [`search.${name}`],
    keys: KEYED.includes(name) ? [`search.${name}`] : [],
  });
  return (
    <>
      {hasText(`engineNote_${name}`) && <Banner tone="warning">{t(`engineNote_${name}`)}</Banner>}
      {KEYED.includes(name) && (
        <SecretField
          name={`search.${name}`}
          label={t(name === "bing" ? "apiKeyOptional" : "apiKey")}
          receiver={settings.value?.search[name].base_url ?? ""}
        />
      )}
      {name === "google" && <TextSetting code path="search.google.cse_id" label={t("searchEngineId")} />}
      {name === "searxng" && <TextSetting code path="search.searxng.base_url" label={t("address")} />}
      <Field name="search-query" label={t("testSearch")}>
        {(attributes) => (
          <div class="row nowrap">
            <input
              {...attributes}
              class="input"
              dir="auto"
              value={query}
              onInput={(event) => setQuery(event.currentTarget.value)}
              onKeyDown={(event) => event.key === "Enter" && !event.isComposing && test.run()}
            />
            <TestButtons name="test-search" test={test} />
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
