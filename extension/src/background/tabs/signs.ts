/** What a tab has sent and shown since its last action began, by which a routine judges that action. */
import { ANNOTATION } from "../../page/notation";
import type { BrowserCalls, SentRequest, Signs } from "../../protocol";
import type { Page } from "./page";
import type { TabSession } from "./session";

const MAX_LINES = 60;
const MAX_LINE_CHARS = 300;
const MAX_REQUESTS = 40;
const COMPARED_LETTERS = 40;
const [PENDING, BROKEN_OFF, LED_TO_LOGIN] = [0, -1, -2];
const WATCHED = new Set(["main_frame", "sub_frame", "xmlhttprequest"]);
// What a field holds is the user's own text, and says nothing of how the site took it.
const HELD = / = "(?:[^"\\]|\\.)*"/g;

const starts = new WeakMap<TabSession, { time: number; lines: string[] }>();

export function noteStart(page: Page): void {
  starts.set(page.tab, { time: Date.now(), lines: page.baseline?.lines ?? [] });
}

export async function signsOf(page: Page, { since, reads_again }: BrowserCalls["page.signs"]["call"]): Promise<Signs> {
  const known = starts.get(page.tab);
  const start = known && known.time >= Math.floor(since * 1000) ? known : undefined;
  // Before the page is read, so that the words of every reply that is called complete are there.
  const requests = requestsOf(page, start?.time ?? since * 1000);
  const signs = { url: page.checked.url.replace(/[?#].*/, ""), has_begun: start !== undefined, requests };
  // A browser's own page of an error can't be read, but its request tells enough.
  const marked = await page.top.call("signs").catch(() => undefined);
  if (!marked) return { ...signs, is_unreadable: true };
  if (start && reads_again) page.baseline = await page.read();
  const [before, after] = [plain(start?.lines), plain(start && page.baseline?.lines)];
  const fresh = without(after, before);
  const freshLetters = lettersOf(fresh.join(""));
  const isFresh = (text: string) => freshLetters.includes(lettersOf(text).slice(0, COMPARED_LETTERS));
  return {
    ...signs,
    ...marked,
    fresh: fresh.slice(0, MAX_LINES),
    gone: without(before, after).slice(0, MAX_LINES),
    errors: marked.errors.filter(isFresh),
    messages: marked.messages.filter(isFresh),
  };
}

function requestsOf(page: Page, since: number): SentRequest[] {
  const all = page.tab.log.requestsSince(since, (url) => page.mayRead(url));
  const watched = all.filter(({ entry }) => WATCHED.has(String(entry.type)));
  return watched.slice(0, MAX_REQUESTS).map(({ entry: { method, url, type, status }, isLedToLogin }) => ({
    method: String(method),
    url: String(url).replace(/[?#].*/, ""),
    status: isLedToLogin && type === "xmlhttprequest" ? LED_TO_LOGIN : codeOf(status),
    is_page: type === "main_frame",
  }));
}

function codeOf(status: unknown): number {
  if (typeof status === "number") return status;
  return status === "pending" ? PENDING : BROKEN_OFF;
}

const lettersOf = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, "");

/** A control keeps its braces, which tell it from the page's own words, but loses its stamp. */
const plain = (lines: string[] = []) =>
  lines.map((line) => line.replace(ANNOTATION, "{}").replace(HELD, "").trim().slice(0, MAX_LINE_CHARS)).filter(Boolean);

/** Each of `others` takes one equal line away. */
function without(lines: string[], others: string[]): string[] {
  const counts = new Map<string, number>();
  for (const line of others) counts.set(line, (counts.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const count = counts.get(line) ?? 0;
    counts.set(line, count - 1);
    return count <= 0;
  });
}
