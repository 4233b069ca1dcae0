/** What a recorded tab has shown and sent over time, from which each step's outcome is cut. */
import type { Look } from "../../page/recording/messages";
import type { Line, PageOutcome, SentRequest } from "../../protocol";
import { TabLog } from "../tabs/log";
import { changedLines, sentRequests, withoutQuery } from "../tabs/outcome";

const TOAST_MS = 1000;
const OWN_DOING_MS = 5000;
const AT_ONCE_MS = 1000;
const TRAILS_OFF = /(\.\.\.|…)$/;
// The first step's requests are needed until the last step is done.
const MAX_REQUESTS = 50_000;

type Request = ReturnType<TabLog["requestsSince"]>[number];

interface Shown {
  time: number;
  lines: Line[];
  /** The top frame's. Undefined between two pages. */
  top: Look | undefined;
}

export class TabHistory {
  readonly log: TabLog;
  /** Where it has been, and which of those it is at. */
  visited: string[];
  position = 0;
  closedAt: number | undefined;
  isOpenedByStep = false;
  private readonly frames = new Map<unknown, { look: Look; isTop: boolean }>();
  private readonly shown: Shown[] = [];

  constructor(
    readonly id: number,
    public url: string,
    private readonly mayRead: (url: string) => boolean,
  ) {
    this.visited = [url];
    this.log = new TabLog(id, MAX_REQUESTS);
    this.log.start();
  }

  /** Without a look, that document has gone. */
  note(document: unknown, isTop: boolean, look?: Look): void {
    if (look && isTop)
      for (const [key, known] of this.frames) if (known.isTop && key !== document) this.frames.delete(key);
    if (look) this.frames.set(document, { look, isTop });
    else if (!this.frames.delete(document)) return;
    const all = [...this.frames.values()].toSorted((first, second) => Number(second.isTop) - Number(first.isTop));
    const now = { lines: all.flatMap((frame) => frame.look.lines), top: all.find((frame) => frame.isTop)?.look };
    // A look that begins an action may arrive after the news that the page before has gone.
    const time = look?.time ?? Date.now();
    for (const later of this.shown) later.time = Math.min(later.time, time);
    this.shown.push({ ...now, time });
  }

  requests(from: number, to: number): SentRequest[] {
    return sentRequests(this.log.requestsSince(from, this.mayRead).filter(({ time = 0 }) => time < to));
  }

  get isBetweenPages(): boolean {
    return this.closedAt === undefined && this.shown.length > 0 && !this.shown.at(-1)?.top;
  }

  /**
   * Takes out the writes that a page makes by its own clock, such as a heartbeat, which no run could wait for. One is
   * known by coming again and again, or long after its step had been answered. `times` are those of all steps.
   */
  withoutHeartbeats(page: PageOutcome, from: number, times: number[]): PageOutcome {
    const all = this.log
      .requestsSince(0, this.mayRead)
      .filter(({ entry }) => entry.type === "xmlhttprequest" && entry.method !== "GET");
    const kindOf = ({ method, url, keywords }: Partial<SentRequest>) => JSON.stringify([method, url, keywords]);
    const delayOf = ({ time = 0 }: Request) => time - (times.findLast((step) => step <= time) ?? 0);
    const kinds = Map.groupBy(all, (request) => kindOf(sentRequests([request])[0] ?? {}));
    const isWrite = ({ method }: SentRequest) => method !== "GET";
    const alike = (sent: SentRequest) => kinds.get(kindOf(sent)) ?? [];
    // What a press sends at once is its own, wherever else it is sent.
    const isLate = (sent: SentRequest) =>
      alike(sent).some((request) => delayOf(request) > OWN_DOING_MS) &&
      !alike(sent).some(({ time = 0 }) => time >= from && time < from + AT_ONCE_MS);
    const requests = page.requests ?? [];
    const isAnswered = requests.some((sent) => sent.is_page || (isWrite(sent) && !isLate(sent)));
    // Where the last step has sent nothing else, it may be a late autosave, which is the whole job.
    const repeats = (sent: SentRequest) => alike(sent).length > 1 && from !== times.at(-1);
    const isHeartbeat = (sent: SentRequest) => isWrite(sent) && isLate(sent) && (isAnswered || repeats(sent));
    return { ...page, requests: requests.filter((sent) => !isHeartbeat(sent) || sent.status >= 400) };
  }

  /** Whether a request that began in this time ended after it. */
  wasWaiting(from: number, to: number): boolean {
    const isAwaited = ({ time = 0, endedAt = Number.POSITIVE_INFINITY, entry }: Request) =>
      time < to && endedAt > to && entry.type === "xmlhttprequest";
    return this.log.requestsSince(from, this.mayRead).some(isAwaited);
  }

  /** `watchedUntil` is when it had been quiet for so long that later changes were no answer. */
  outcome(from: number, to: number, watchedUntil: number, alerts: string[]): PageOutcome {
    const before = this.shown.findLast(({ time }) => time <= from);
    const end = Math.min(to, watchedUntil);
    const after = this.answerIn(this.shown.filter(({ time, top }) => time > from && time <= end && top)) ?? before;
    const sent = { url: withoutQuery(after?.top?.url ?? this.url), has_begun: true, requests: this.requests(from, to) };
    // A pop-up that closes itself shows a replay nothing.
    if (this.closedAt !== undefined && this.closedAt <= end) return { ...sent, url: withoutQuery(this.url) };
    // The page before is no answer, if the one that took its place has shown nothing.
    if (!after?.top || !this.shown.findLast(({ time }) => time <= end)?.top) return { ...sent, is_unreadable: true };
    const said = alerts.map((text): Line => ({ text, kind: "text", mark: "message" }));
    return { ...sent, ...after.top.state, ...changedLines(before?.lines ?? [], this.withoutProgress(after), said) };
  }

  /** A person may act while "Loading…" still shows, which a replay waits out. */
  private withoutProgress({ lines, time }: Shown): Line[] {
    const later = this.shown.filter((look) => look.time > time && look.top);
    const goes = ({ text }: Line) => later.some((look) => look.lines.every((line) => line.text !== text));
    return lines.filter((line) => !(TRAILS_OFF.test(line.text) && line.mark === "message" && goes(line)));
  }

  /** The last, unless that has only lost a message which a replay, being quicker, will still see. */
  private answerIn(looks: Shown[]): Shown | undefined {
    const plain = ({ text }: Line) => text.replace(/\p{Nd}+/gu, "");
    const isToast = ({ mark, text }: Line) => mark === "message" && !TRAILS_OFF.test(text);
    let answer: Shown | undefined;
    for (const look of looks) {
      const known = new Set(answer?.lines.map(plain));
      const hasNews = look.lines.some((line) => line.kind !== "control" && !known.has(plain(line)));
      const lost = answer && changedLines(answer.lines, look.lines).gone.some(isToast);
      if (!answer || hasNews || !lost || look.time < answer.time + TOAST_MS) answer = look;
    }
    return answer;
  }
}
