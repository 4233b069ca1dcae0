/** What a tab has sent and shown since its last action began. */
import type { BrowserCalls, FieldEdit, Line, PageOutcome, SentRequest } from "../../protocol";
import { challengeIn } from "./challenges";
import type { Frame } from "./frame";
import type { TabLog } from "./log";
import type { Page } from "./page";
import type { TabSession } from "./session";

const MAX_LINES = 200; // of each kind
const MAX_REQUESTS = 40;
const [PENDING, BROKEN_OFF, LED_TO_LOGIN] = [0, -1, -2];
const WATCHED = new Set(["main_frame", "sub_frame", "xmlhttprequest"]);

interface Started {
  page: Page;
  hasBegun: boolean;
}

interface Start {
  time: number;
  input: Started;
  words: Line[];
  /** Those whose fields were noted. */
  frames: Frame[];
  edits?: FieldEdit[];
}

const starts = new WeakMap<TabSession, Start>();

export function noteStart(input: Started, words: Line[], frames: Frame[]): void {
  starts.set(input.page.tab, { time: Date.now(), input, words, frames });
}

/** Only the first time counts. An action that types and then sends calls it in between, while its fields are there. */
export async function noteEdits(page: Page): Promise<void> {
  const start = starts.get(page.tab);
  if (start) start.edits ??= await editsIn(start.frames);
}

async function editsIn(frames: Frame[]): Promise<FieldEdit[]> {
  return (await Promise.all(frames.map((frame) => frame.call("edits").catch(() => [])))).flat();
}

export async function outcomeOf(page: Page, call: BrowserCalls["page.outcome"]["call"]): Promise<PageOutcome> {
  const known = starts.get(page.tab);
  const start = known && known.time >= Math.floor(call.since * 1000) ? known : undefined;
  const since = start?.time ?? call.since * 1000;
  // Before the page is read, so that the words of every reply that is called complete are there.
  const requests = sentRequests(page.tab.log.requestsSince(since, (url) => page.mayRead(url)));
  await noteEdits(page);
  const edits = start?.edits ?? [];
  const sent = {
    edits,
    url: withoutQuery(page.checked.url),
    has_begun: start?.input.hasBegun ?? false,
    requests,
  };
  if (challengeIn(page.tab.id)) return { ...sent, is_unreadable: true, wants_login: true };
  // A browser's own page of an error can't be read, but its request tells enough.
  const looks = Promise.all([page.top.call("state"), start ? page.words(call.reads_again) : []]);
  const [state, words] = (await looks.catch(() => undefined)) ?? [];
  if (!state || !words) return { ...sent, is_unreadable: true };
  const alerts = page.tab.notes.alerts.filter(({ time, url }) => time >= since && page.mayRead(url));
  const said = alerts.map(({ text }): Line => ({ text, kind: "text", mark: "message" }));
  return { ...sent, ...state, ...changedLines(start?.words ?? [], words, said) };
}

export const withoutQuery = (url: string) => url.replace(/\?.*|#(?!!?\/).*/s, "");

/** `said` are the page's alerts. */
export function changedLines(before: Line[], after: Line[], said: Line[] = []) {
  return { fresh: capped([...said, ...without(after, before)]), gone: capped(without(before, after)) };
}

/** Writes come first, so that a page's many reads can't crowd one out. */
export function sentRequests(all: ReturnType<TabLog["requestsSince"]>): SentRequest[] {
  const watched = all.filter(({ entry }) => WATCHED.has(String(entry.type)));
  const kept = new Set(
    watched.toSorted((first, second) => Number(!first.keywords) - Number(!second.keywords)).slice(0, MAX_REQUESTS),
  );
  return watched
    .filter((request) => kept.has(request))
    .map(({ entry: { method, url, type, status }, isLedToLogin, keywords }) => ({
      method: String(method),
      url: String(url).replace(/[?#].*/, ""),
      status: isLedToLogin && type === "xmlhttprequest" ? LED_TO_LOGIN : codeOf(status),
      is_page: type === "main_frame",
      keywords,
    }));
}

function codeOf(status: unknown): number {
  if (typeof status === "number") return status;
  return status === "pending" ? PENDING : BROKEN_OFF;
}

/** A long list must not crowd out the sentence below it. */
function capped(lines: Line[]): Line[] {
  const groups = Map.groupBy(lines, ({ kind, mark }) => mark ?? kind);
  const kept = new Set([...groups.values()].flatMap((group) => group.slice(0, MAX_LINES)));
  return lines.filter((line) => kept.has(line));
}

/** Each of `others` takes one line of the same text away. */
function without(lines: Line[], others: Line[]): Line[] {
  const counts = new Map<string, number>();
  for (const { text } of others) counts.set(text, (counts.get(text) ?? 0) + 1);
  return lines.filter(({ text }) => {
    const count = counts.get(text) ?? 0;
    counts.set(text, count - 1);
    return count <= 0;
  });
}
