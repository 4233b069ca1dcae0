import {
  Bot,
  Check,
  ChevronRight,
  Code,
  Download,
  FileText,
  Globe,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestion,
  MousePointerClick,
  PanelTop,
  Puzzle,
  Search,
  Square,
  Terminal,
  X,
} from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { askHost } from "../bridge/client";
import { FilePreview } from "../files/preview";
import { type Card, TOOL_CARDS } from "../protocol";
import { Badge, CodeBlock, hasText, IconButton, Spinner, t, toastError } from "../ui";
import { PageScripts } from "../ui/page-scripts";
import { downloadFile } from "../workspace/files";
import { Tasks } from "./tasks";
import type { ToolItem } from "./timeline";

const MAX_SHOWN_CHARS = 20_000;
const MASK = "••••••••";
const ICONS: Record<Card["icon"], LucideIcon> = {
  agent: Bot,
  code: Code,
  file: FileText,
  globe: Globe,
  pointer: MousePointerClick,
  puzzle: Puzzle,
  question: MessageCircleQuestion,
  search: Search,
  tab: PanelTop,
  tasks: ListChecks,
  terminal: Terminal,
};

type Fields = Record<string, unknown>;

export function ToolCard({
  item,
  conversation,
  children,
}: {
  item: ToolItem;
  conversation: string;
  children?: ComponentChildren;
}) {
  const [isOpen, setOpen] = useState(false);
  const finished = item.finished.value;
  const result = (finished?.result ?? {}) as Fields;
  const state = !finished ? "running" : finished.is_error ? "failed" : "done";
  const card = TOOL_CARDS.get(item.name);
  const Icon = ICONS[card?.icon ?? "puzzle"];
  const subject = subjectOf(item) ?? result.title ?? "";
  const isolation = result.sandbox ?? result.backend;
  const stop = () => askHost("chat.stop", { conversation, agent_id: item.id }).catch(toastError);
  return (
    <div class="tool" data-tool={item.name} data-state={state}>
      <div class="tool-head">
        <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          <Icon />
          <span class="tool-name clip">{hasText(`tool_${item.name}`) ? t(`tool_${item.name}`) : item.name}</span>
          <bdi class="grow clip hint">{String(subject).slice(0, 200)}</bdi>
          {hasText(`backend_${isolation}`) ? (
            <Badge tone={isolation === "native" ? "warning" : "success"}>{t(`backend_${isolation}`)}</Badge>
          ) : null}
          {state === "running" ? <Spinner /> : state === "failed" ? <X class="failed" /> : <Check class="done" />}
          <span class="visually-hidden">{t(`step_${state}`)}</span>
          <ChevronRight />
        </button>
        {item.agent && !finished && <IconButton icon={Square} label={t("stopAgent")} onClick={stop} />}
      </div>
      {isOpen ? <Details item={item}>{children}</Details> : !finished && <Live item={item} />}
      {result.code === "needs_permission" && <PageScripts />}
      {state === "done" && card?.file && typeof result.path === "string" && (
        <WrittenFile path={result.path} isImage={card.file === "image"} />
      )}
    </div>
  );
}

/** What a call types is masked until the host has seen that it is no password or card. */
function shownArguments({ name, arguments: given, finished }: ToolItem): Fields {
  const typed = TOOL_CARDS.get(name)?.typed;
  const isShown = finished.value && finished.value.shows_typed_text !== false;
  return typed && typed in given && !isShown ? { ...given, [typed]: MASK } : given;
}

function subjectOf(item: ToolItem): unknown {
  const given = shownArguments(item);
  const card = TOOL_CARDS.get(item.name);
  if (!card) return Object.values(given).find((value) => typeof value === "string");
  return card.subject.map((name) => given[name]).find((value) => value && value !== MASK);
}

function Details({ item, children }: { item: ToolItem; children?: ComponentChildren }) {
  const finished = item.finished.value;
  return (
    <div class="tool-body">
      <CodeBlock text={readable(shownArguments(item))} />
      {item.agent && <Tasks tasks={item.agent.tasks.value} />}
      {children}
      {finished ? !item.agent && <CodeBlock text={readable(finished.result)} /> : <Live item={item} />}
    </div>
  );
}

function Live({ item }: { item: ToolItem }) {
  const step = item.agent?.count.value ? item.agent.items.findLast((one) => one.kind === "tool") : undefined;
  const text = step
    ? `${step.name} ${subjectOf(step) ?? ""}`
    : item.output.value.trimEnd().split("\n").slice(-8).join("\n");
  return text ? (
    <pre class="tool-live" dir="ltr">
      {text.slice(-1000)}
    </pre>
  ) : null;
}

function WrittenFile({ path, isImage }: { path: string; isImage: boolean }) {
  function save(event: Event) {
    event.preventDefault();
    downloadFile(path).catch(toastError);
  }
  return (
    <div class="tool-body">
      {isImage && <FilePreview path={path} />}
      <a class="chip file" href={`admin.html#files?path=${encodeURIComponent(path)}`} onClick={save}>
        <Download /> <bdi class="clip">{path}</bdi>
      </a>
    </div>
  );
}

/** Like JSON, but text keeps its line breaks. */
function readable(value: unknown): string {
  const isRecord = value !== null && typeof value === "object" && !Array.isArray(value);
  const field = ([name, one]: [string, unknown]) => `${name}: ${typeof one === "string" ? one : JSON.stringify(one)}`;
  const text = isRecord ? Object.entries(value).map(field).join("\n") : JSON.stringify(value, null, 1);
  return text.length > MAX_SHOWN_CHARS ? `${text.slice(0, MAX_SHOWN_CHARS)}…` : text || "{}";
}
