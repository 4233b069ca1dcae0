/** Reading a whole table of one page, which may draw only the rows in view, or load more at its end. */

import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import { bare } from "../../page/notation";
import type { Cell, Row, Snapshot } from "../../page/table/snapshot";
import type { BrowserCalls, PageTable } from "../../protocol";
import { answerDialogs } from "../tabs/dialogs";
import type { Frame } from "../tabs/frame";
import type { Page } from "../tabs/page";
import { PageSettler } from "../tabs/settler";
import { sleep } from "../tabs/tabs";
import { Gathered } from "./gathered";

const MAX_ROWS = 100_000;
const MAX_LOADS = 200;
const MAX_SWEEP_MS = 480_000;
const DRAWING_MS = 3000;
const POLL_MS = 8;
const SIDEWAYS_SHARE = 0.8;

type Call = BrowserCalls["page.table"]["call"];

export async function readTable(page: Page, call: Call): Promise<PageTable> {
  const selector = call.selector && bare(call.selector);
  const choose = async (frame: Frame) => {
    const found = await frame.call("chooseTable", selector, call.position, call.list_path);
    return found && { frame, ...found };
  };
  const { frame, position, others, listPath } = await page
    .patiently(() => page.inSomeFrame(call.position === null ? (selector ?? "") : "", choose))
    .catch((error: TabwrightError) => {
      if (error.code !== "not_found" || selector) throw error;
      throw new TabwrightError("not_found", phrase("page_has_no_table"));
    });
  await answerDialogs(page.tab, null); // which also has a background tab drawn
  const sweep = new Sweep(page, frame, call.next === null);
  const gathered = await sweep.run();
  const columns = gathered.columns();
  const cells = gathered.rows().map((row) => columns.map((column) => row.get(column)));
  const filled = cells.filter((row) => row.some((cell) => cell?.text));
  const asLine = ({ cells }: Row) =>
    cells
      .map(({ text }) => text)
      .filter(Boolean)
      .join(" | ");
  const paging = await frame.call("tablePaging", filled.length, call.next && bare(call.next), call.next_name);
  const declared = gathered.rowCount ?? 0;
  return {
    columns: columns.map((column) => gathered.header.get(column)?.text ?? ""),
    keys: columns.map((column) => (typeof column === "string" ? column : "")),
    rows: filled.map((row) => row.map((cell) => cell?.text ?? "")),
    links: call.include_links ? filled.map((row) => row.map((cell) => cell?.link ?? "")) : [],
    footer: gathered.footer.map(asLine),
    position,
    others,
    list_path: listPath,
    gap: sweep.gap || gapIn(gathered, columns, cells.length - filled.length),
    ...paging,
    total: paging.total ?? (declared > 0 ? declared - (cells.length - filled.length) : null),
  };
}

function gapIn(gathered: Gathered, columns: Cell["column"][], emptyRows: number): string {
  if (!gathered.isUnbroken()) return "Some of its rows were never drawn.";
  if (gathered.rowCount === -1) return "The page doesn't know how many rows it has.";
  if (gathered.isNumbered && emptyRows > 1) return `${emptyRows} of its rows are empty, and may not have loaded.`;
  const missing = (gathered.columnCount ?? 0) - columns.length;
  return missing > 0 ? `${missing} of its columns are hidden, or were never drawn.` : "";
}

class Sweep {
  gap = "";
  private readonly settler: PageSettler;
  private readonly deadline = Date.now() + MAX_SWEEP_MS;

  constructor(
    private readonly page: Page,
    private readonly frame: Frame,
    private readonly mayLoadMore: boolean,
  ) {
    this.settler = new PageSettler(page, frame.id);
  }

  async run(): Promise<Gathered> {
    const start = await this.frame.call("tableView");
    try {
      const asShown = new Gathered();
      asShown.add(await this.snapshot(null, false));
      const lacksColumns = (asShown.columnCount ?? 0) > asShown.columns().length && start.maxLeft > 0;
      const isPartly = lacksColumns || (await this.changesOnScroll(start));
      if (!isPartly) return asShown;
      const gathered = new Gathered();
      await this.downwards(gathered, 0);
      if (gathered.isNumbered) await this.sideways(gathered);
      else if (await this.changesSideways()) this.gap ||= "It draws only the columns in view, and doesn't number them.";
      return gathered;
    } finally {
      this.settler.close();
      await this.frame.call("scrollTable", start.top, start.left).catch(() => undefined);
    }
  }

  private async changesOnScroll(start: Awaited<ReturnType<Sweep["scroll"]>>): Promise<boolean> {
    const ends = [start.top > 1 ? [0] : [], start.top < start.maxTop - 1 ? [start.maxTop] : []].flat();
    for (const top of ends) if ((await this.scroll(top, start.left, true)).signature !== start.signature) return true;
    return false;
  }

  private async changesSideways(): Promise<boolean> {
    const before = await this.frame.call("tableView");
    if (before.maxLeft < 1) return false;
    const end = before.isRightToLeft ? -before.maxLeft : before.maxLeft;
    return (await this.scroll(before.top, end, true)).signature !== before.signature;
  }

  private async sideways(gathered: Gathered): Promise<void> {
    const { width, maxLeft, isRightToLeft } = await this.frame.call("tableView");
    if (maxLeft < 1 || !(await this.changesSideways())) return;
    for (let left = 0; left < maxLeft && !this.gap; ) {
      left = Math.min(left + width * SIDEWAYS_SHARE, maxLeft);
      await this.downwards(gathered, isRightToLeft ? -left : left);
    }
  }

  /** Each stop begins with the last rows of the one before, so that nothing can fall between them. */
  private async downwards(gathered: Gathered, left: number): Promise<void> {
    let view = await this.scroll(0, left, true);
    let [from, loads]: [number | null, number] = [null, 0];
    for (;;) {
      const snapshot = await this.snapshot(from, view.top < view.maxTop - 1, gathered);
      gathered.add(snapshot);
      if (gathered.size > MAX_ROWS || loads > MAX_LOADS || Date.now() > this.deadline) {
        this.gap = `It goes on past the limit of ${MAX_ROWS} rows, ${MAX_LOADS} loads or ${MAX_SWEEP_MS / 60_000} minutes.`;
        return;
      }
      const lastTop = snapshot.rows.reduce((most, { top }) => Math.max(most, top), view.top);
      from = Math.min(lastTop, view.top + view.height) - view.height;
      const before = await this.frame.call("tableView");
      if (view.top >= before.maxTop - 1) {
        // At its end, it may load more.
        view = await this.scroll(before.maxTop, left, true);
        if (view.maxTop <= before.maxTop + 1 && view.signature === before.signature) return;
        if (view.maxTop <= before.maxTop + 1) return gathered.add(await this.snapshot(from, false));
        loads++;
        continue;
      }
      const next = Math.max(lastTop - view.height / 4, view.top + view.height / 2);
      from = Math.min(next, lastTop) - view.height / 4;
      view = await this.scroll(next, left, false, before.signature);
      if (view.top <= before.top) {
        this.gap = "It would not scroll any further.";
        return;
      }
      if (view.maxTop > before.maxTop + 1 && before.maxTop <= view.top + 1) loads++;
    }
  }

  /** With `isThorough`, it waits until the page is quiet. Otherwise, it waits only for other rows than `signature`. */
  private async scroll(top: number, left: number, isThorough: boolean, signature?: string) {
    await this.frame.call("scrollTable", top, left);
    if (!isThorough) {
      await this.settler.pause();
      const view = await this.frame.call("tableView");
      if (view.signature !== signature && !this.settler.seen.requests.size) return view;
    }
    await this.settler.settle();
    const view = await this.frame.call("tableView");
    if (view.isObserved || !this.mayLoadMore || view.top < view.maxTop - 1) return view;
    await this.awaitObservers();
    await this.settler.settle();
    return this.frame.call("tableView");
  }

  /** Firefox tells a hidden page what is in view only now and then. */
  private async awaitObservers(): Promise<void> {
    await (chrome.tabs as { warmup?(id: number): Promise<void> }).warmup?.(this.page.tab.id);
    for (const deadline = Date.now() + DRAWING_MS; Date.now() < deadline; await sleep(4 * POLL_MS, this.page.signal)) {
      if ((await this.frame.call("tableView")).isObserved) return;
    }
    this.gap ||= "In a tab that isn't drawn, it can't be known whether more rows load at its end. Use activate_tab.";
  }

  /** Once the rows in view are drawn: a grid may fill them in over several frames, or fetch them first. */
  private async snapshot(from: number | null, expectsRows: boolean, known?: Gathered): Promise<Snapshot> {
    let last = "";
    for (const deadline = Date.now() + DRAWING_MS; ; await sleep(POLL_MS, this.page.signal)) {
      const snapshot = await this.frame.call("tableSnapshot", from);
      const { isBusy } = await this.frame.call("tableView");
      if (Date.now() > deadline) {
        if (isBusy) this.gap ||= "It was still loading.";
        return snapshot;
      }
      if (!known && !isBusy) return snapshot;
      const now = JSON.stringify(snapshot.rows);
      const isDrawn = (snapshot.rows.length > 0 || !expectsRows) && known?.joins(snapshot.rows) && !isSparse(snapshot);
      if (isDrawn && now === last && !isBusy && !this.settler.seen.requests.size) return snapshot;
      last = now;
    }
  }
}

/** A row that has yet to load has no text. In pieces, it may have none in one of them. */
function isSparse({ rows }: Snapshot): boolean {
  const byRow = Map.groupBy(rows, (row) => row.index ?? row);
  const isBlank = (pieces: Row[]) => pieces.every(({ cells }) => cells.every(({ text }) => !text));
  return rows.some(({ index }) => index) && [...byRow.values()].filter(isBlank).length > 1;
}
