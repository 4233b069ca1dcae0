/** A picture of a tab, without the frames that may not be read. */

import { TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import type { Point } from "../../page/reach";
import type { BrowserCalls, Captured, Target } from "../../protocol";
import { isBlocked } from "./blocking";
import { Frame } from "./frame";
import { allFrames } from "./frames";
import type { Page } from "./page";
import { withReduced } from "./picture";
import { listen, sleep } from "./tabs";

// As the user's own style, which no page can override. The root's alone would spare a modal dialog.
const BLANK = { css: "*, ::backdrop { opacity: 0 !important; transition: none !important; }", origin: "USER" } as const;
const REPAINT_MS = 250;
const ATTEMPTS = 3;
// At twice this many device pixels, browsers stop drawing.
const MAX_SIDE_PX = 16_000;

type Rect = Record<string, number>;

export async function capture(
  page: Page,
  { target, full_page }: BrowserCalls["page.capture"]["call"],
): Promise<Captured> {
  const frames = await allFrames(page.tab.id);
  if (frames.some(({ url, errorOccurred }) => !errorOccurred && isBlocked(url, page.checked.blocked))) {
    throw new TabwrightError("denied", phrase("frame_of_blocked_site"));
  }
  const { rect, width, note } = await areaOf(page, target, full_page);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const png = await withoutHiddenFrames(page, rect);
    await page.top.call("about"); // the tab is still on the site that was checked
    if (png !== undefined) return { ...(await withReduced(png, width)), note };
  }
  throw new TabwrightError("unavailable", phrase("frames_keep_loading"));
}

/** `rect` is in the page's coordinates, and absent for the viewport. */
async function areaOf(page: Page, target: Target | null, isWhole: boolean) {
  const box = target && (await page.frameOf(target).call("box", target.handle));
  const corners = box && [box, { x: box.x + box.width, y: box.y + box.height }];
  const [from, to] = corners
    ? [
        await page.inTop(target.frame_id, corners[0] as Point, false),
        await page.inTop(target.frame_id, corners[1] as Point, false),
      ]
    : [];
  const extent = await page.top.call("extent");
  if (!isWhole && !(from && to)) return { rect: undefined, width: extent.width, note: "" };
  const wanted =
    from && to
      ? { x: from.x + extent.x, y: from.y + extent.y, width: to.x - from.x, height: to.y - from.y }
      : { x: 0, y: 0, width: extent.scrollWidth, height: extent.scrollHeight };
  const [width = 1, height = 1] = [wanted.width, wanted.height].map((side) => Math.min(Math.max(side, 1), MAX_SIDE_PX));
  const notes = [];
  if (width < wanted.width || height < wanted.height) {
    notes.push(
      `It is cut to ${width} by ${height} of ${Math.round(wanted.width)} by ${Math.round(wanted.height)} pixels.`,
    );
  }
  if (isWhole && (await page.top.call("hasScrollingRegion")))
    notes.push("A region scrolls by itself, and shows only what is in view.");
  if (isWhole) notes.push('For x and y in this picture, give the selector "html".');
  return { rect: { ...wanted, width, height }, width, note: notes.join(" ") };
}

/** Undefined if a frame could not be blanked, or loaded meanwhile. */
async function withoutHiddenFrames(page: Page, rect?: Rect): Promise<string | undefined> {
  if (!page.sites) return takePicture(page, rect);
  const tabId = page.tab.id;
  const done = new AbortController();
  let hasLoaded = false;
  listen(chrome.webNavigation.onCommitted, done.signal, (details) => {
    hasLoaded ||= details.tabId === tabId;
  });
  const hidden = (await page.hiddenFrames()).map(({ frameId }) => new Frame(page.tab, frameId));
  try {
    const blanked = await Promise.allSettled(hidden.map((frame) => setBlank(frame, true)));
    if (blanked.some(({ status }) => status === "rejected")) return undefined;
    if (hidden.length) {
      await page.tab.devtools.attach(); // which lets a tab in the background paint
      await sleep(REPAINT_MS, page.signal);
    }
    const png = await takePicture(page, rect);
    return hasLoaded ? undefined : png;
  } finally {
    done.abort();
    await Promise.allSettled(hidden.map((frame) => setBlank(frame, false)));
  }
}

async function setBlank(frame: Frame, isBlank: boolean): Promise<void> {
  const style = { target: { tabId: frame.tab.id, frameIds: [frame.id] }, ...BLANK };
  await (isBlank ? chrome.scripting.insertCSS(style) : chrome.scripting.removeCSS(style));
  await frame.call("blankTopLayer", isBlank);
}

async function takePicture({ tab }: Page, rect?: Rect): Promise<string> {
  if (BROWSER === "firefox") {
    const tabs = chrome.tabs as unknown as { captureTab(id: number, options: object): Promise<string> };
    return (await tabs.captureTab(tab.id, rect ? { rect } : {})).split(",")[1] ?? "";
  }
  if (!(await tab.devtools.attach())) throw new TabwrightError("unavailable", phrase("screenshot_refused"));
  // The debugger measures in the pixels of a page that is not zoomed.
  const zoom = await chrome.tabs.getZoom(tab.id);
  const clip = rect && Object.fromEntries(Object.entries(rect).map(([side, length]) => [side, length * zoom]));
  const options = clip ? { clip: { ...clip, scale: 1 }, captureBeyondViewport: true } : {};
  return (await tab.devtools.send<{ data: string }>("Page.captureScreenshot", options)).data;
}
