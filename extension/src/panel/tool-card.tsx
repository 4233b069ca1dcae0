import {
  BookUser,
  Bot,
  Check,
  ChevronRight,
  Code,
  FileText,
  Globe,
  ListChecks,
  type LucideIcon,
  MessageCircleQuestion,
  MousePointerClick,
  PanelTop,
  Puzzle,
  Repeat,
  Search,
  Square,
  Terminal,
  X,
} from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { askHost } from "../bridge/client";
import { type Card, TOOL_CARDS } from "../protocol";
import { Badge, Button, CodeBlock, hasText, IconButton, phraseText, Spinner, t, toastError } from "../ui";
import { PageScripts } from "../ui/page-scripts";
import type { Call as AnyCall, Fields } from "./call";
import { MadeFiles } from "./made-files";
import { Tasks } from "./tasks";
import type { Timeline } from "./timeline";

type Call = AnyCall<Timeline>;

const MAX_SHOWN_CHARS = 20_000;
const PAGE_CALLS = 30;
const MASK = "••••••••";
// A stamp names an element for the model, and says nothing to a person.
const STAMPS = / ?\{?\[w[a-z]{0,3}\d{1,3}\]\}?/g;
const ICONS: Record<Card["icon"], LucideIcon> = {
  agent: Bot,
  code: Code,
  file: FileText,
  globe: Globe,
  memory: BookUser,
  pointer: MousePointerClick,
  puzzle: Puzzle,
  question: MessageCircleQuestion,
  routine: Repeat,
  search: Search,
  tab: PanelTop,
  tasks: ListChecks,
  terminal: Terminal,
};

interface Props {
  call: Call;
  conversation: string;
  /** Draws a sub-agent's own conversation. */
  stepsOf(agent: Timeline): ComponentChildren;
}

export function ToolCard(props: Props) {
  const { call, conversation } = props;
  const { result, isOpen } = call;
  const state = call.state.value;
  const Icon = ICONS[TOOL_CARDS.get(call.name)?.icon ?? "puzzle"];
  const subject = subjectOf(call) ?? result.title ?? "";
  const summary = summaryOf(call);
  const isolation = result.sandbox ?? result.backend;
  const stop = () => askHost("chat.stop", { conversation, agent_id: call.id }).catch(toastError);
  return (
    <div class="tool" data-tool={call.name} data-state={state}>
      <div class="tool-head">
        <button type="button" aria-expanded={isOpen.value} onClick={() => (isOpen.value = !isOpen.value)}>
          <Icon />
          {summary ? (
            <span class="tool-name tool-summary grow">{summary}</span>
          ) : (
            <>
              <span class="tool-name clip">{titleOf(call)}</span>
              <bdi class="grow clip hint">{String(subject).slice(0, 200)}</bdi>
            </>
          )}
          {hasText(`backend_${isolation}`) ? (
            <Badge tone={isolation === "native" ? "warning" : "success"}>{t(`backend_${isolation}`)}</Badge>
          ) : null}
          <State call={call} />
          <ChevronRight />
        </button>
        {call.name === "agent" && state === "running" && (
          <IconButton icon={Square} label={t("stopAgent")} onClick={stop} />
        )}
      </div>
      <Progress call={call} />
      {isOpen.value ? <Details {...props} /> : state === "running" && <Live call={call} />}
      {result.code === "needs_permission" && <PageScripts />}
      <MadeFiles call={call} />
    </div>
  );
}

const hasStamp = (text: string) => text.search(STAMPS) >= 0;
const withoutStamps = (text: string) => text.replace(STAMPS, (found) => (found.endsWith("}") ? "" : " …"));

const titleOf = ({ name }: Call) => (hasText(`tool_${name}`) ? t(`tool_${name}`) : name);

function summaryOf({ finished }: Call): string {
  const summary = finished.value?.summary;
  return summary ? phraseText(summary) : "";
}

function State({ call }: { call: Call }) {
  const state = call.state.value;
  const label = t(`step_${state}`);
  if (state === "stopped" || state === "unfinished") return <Badge tone="warning">{label}</Badge>;
  const outcome = TOOL_CARDS.get(call.name)?.icon === "routine" && call.result.outcome;
  if (outcome === "failed") return <Badge tone="danger">{t("run_failed")}</Badge>;
  if (outcome === "unknown") return <Badge tone="warning">{t("run_unknown")}</Badge>;
  if (call.result.downloads_missing) return <Badge tone="warning">{t("downloadMissing")}</Badge>;
  if (state === "failed" && call.agent) return <Badge tone="danger">{label}</Badge>;
  return (
    <>
      {state === "running" ? <Spinner /> : state === "failed" ? <X class="failed" /> : <Check class="done" />}
      <span class="visually-hidden">{label}</span>
    </>
  );
}

/** How the calls that it makes are going. */
function Progress({ call }: { call: Call }) {
  const [count, failures] = [call.innerCount.value, call.innerFailures.value];
  const current = call.state.value === "running" ? call.current.value : undefined;
  if (!count) return null;
  return (
    <div class="tool-progress hint" aria-live="off">
      <span>{t("callsMade", { count })}</span>
      {failures > 0 && <Badge tone="danger">{t("callsFailed", { count: failures })}</Badge>}
      {current && <bdi class="grow clip">{inOneLine(current)}</bdi>}
    </div>
  );
}

const inOneLine = (call: Call) => summaryOf(call) || `${titleOf(call)} ${String(subjectOf(call) ?? "").slice(0, 200)}`;

/** What a call types is masked until the host has seen that it is no password or card. */
function shownArguments({ name, arguments: given, finished }: Call): Fields {
  const typed = TOOL_CARDS.get(name)?.typed;
  const isShown = finished.value && finished.value.shows_typed_text !== false;
  return typed && typed in given && !isShown ? { ...given, [typed]: MASK } : given;
}

function subjectOf(call: Call): unknown {
  const given = shownArguments(call);
  const card = TOOL_CARDS.get(call.name);
  if (!card) return Object.values(given).find((value) => typeof value === "string");
  return card.subject.map((name) => given[name]).find((value) => value && value !== MASK && !hasStamp(String(value)));
}

function Details(props: Props) {
  const { call, stepsOf } = props;
  const finished = call.finished.value;
  return (
    <div class="tool-body">
      <CodeBlock text={readable(shownArguments(call))} />
      {call.agent && <Tasks tasks={call.agent.tasks.value} />}
      {call.agent && stepsOf(call.agent)}
      <InnerCalls {...props} />
      {/* A sub-agent's steps end in its answer, or say why not. */}
      {finished && !call.agent?.ending && <Result call={call} />}
      {call.state.value === "running" && <Live call={call} />}
    </div>
  );
}

/** A failure is told in the user's language, and without the advice that the model got. */
function Result({ call }: { call: Call }) {
  const said = call.finished.value?.phrase;
  const failure = said && phraseText(said);
  if (!failure) return <CodeBlock text={readable(call.finished.value?.result)} />;
  const { error, ...others } = call.result;
  return (
    <>
      <p class="tool-failure">{withoutStamps(failure).slice(0, MAX_SHOWN_CHARS)}</p>
      <CodeBlock text={readable(others)} />
    </>
  );
}

/** Only the latest are drawn, since there may be many thousands. */
function InnerCalls({ call, ...rest }: Props) {
  const [limit, setLimit] = useState(PAGE_CALLS);
  const [onlyFailed, setOnlyFailed] = useState(false);
  if (!call.innerCount.value) return null;
  const hasFailure = (one: Call) => one.state.peek() === "failed" || one.innerFailures.peek() > 0;
  const calls = onlyFailed ? call.inner.filter(hasFailure) : call.inner;
  return (
    <>
      {call.innerFailures.value > 0 && (
        <label class="row hint">
          <input type="checkbox" checked={onlyFailed} onChange={() => setOnlyFailed(!onlyFailed)} /> {t("onlyFailed")}
        </label>
      )}
      {calls.length > limit && (
        <Button kind="quiet" onClick={() => setLimit(limit + PAGE_CALLS)}>
          {t("showEarlier")}
        </Button>
      )}
      {calls.slice(-limit).map((one) => (
        <ToolCard key={one.id} call={one} {...rest} />
      ))}
    </>
  );
}

function Live({ call }: { call: Call }) {
  const step = call.agent?.revision.value ? call.agent.items.findLast((one) => one.kind === "tool")?.call : undefined;
  const text = step ? inOneLine(step) : call.output.value.trimEnd().split("\n").slice(-8).join("\n");
  return (
    <>
      {text && (
        <pre class="tool-live" dir={step ? "auto" : "ltr"}>
          {text.slice(-1000)}
        </pre>
      )}
      {step && <Progress call={step} />}
    </>
  );
}

/** Like JSON, but text keeps its line breaks. */
function readable(value: unknown): string {
  const isRecord = value !== null && typeof value === "object" && !Array.isArray(value);
  const field = ([name, one]: [string, unknown]) => `${name}: ${typeof one === "string" ? one : JSON.stringify(one)}`;
  const text = withoutStamps(
    (isRecord ? Object.entries(value).map(field).join("\n") : JSON.stringify(value, null, 1)) ?? "",
  );
  return text.length > MAX_SHOWN_CHARS ? `${text.slice(0, MAX_SHOWN_CHARS)}…` : text || "{}";
}
