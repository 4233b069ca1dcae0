/** A picture of a tab, without the frames that may not be read. */

import { TabwrightError } from "../../bridge/errors";
import type { Target } from "../../protocol";
import { isBlocked } from "./blocking";
import { Frame } from "./frame";
import { allFrames } from "./frames";
import type { Page } from "./page";
import { listen, sleep } from "./tabs";

// As the user's own style, which no page can override. The root's alone would spare a modal dialog.
const BLANK = { css: "*, ::backdrop { opacity: 0 !important; transition: none !important; }", origin: "USER" } as const;
const REPAINT_MS = 250;
const ATTEMPTS = 3;

type Rect = Record<string, number>;

export async function capture(page: Page, target: Target | null): Promise<string> {
  const frames = await allFrames(page.tab.id);
  if (frames.some(({ url, errorOccurred }) => !errorOccurred && isBlocked(url, page.checked.blocked))) {
    throw new TabwrightError("denied", "The page shows a frame of a site in `[permissions] block_sites`.");
  }
  const box = target && (await page.frameOf(target).call("box", target.handle));
  const corner = box && (await page.inTop(target.frame_id, box, false));
  const scrolled = await page.top.call("scrolled");
  const size = box && { width: Math.max(box.width, 1), height: Math.max(box.height, 1) };
  const rect = corner && size ? { x: corner.x + scrolled.x, y: corner.y + scrolled.y, ...size } : undefined;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const png = await withoutHiddenFrames(page, rect);
    await page.top.call("about"); // the tab is still on the site that was checked
    if (png !== undefined) return png;
  }
  throw new TabwrightError("unavailable", "Frames of other sites keep loading, and can't be left out of the picture.");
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
  if (!(await tab.devtools.attach()))
    throw new TabwrightError("unavailable", "The browser allows no picture of this tab.");
  const options = rect ? { clip: { ...rect, scale: 1 }, captureBeyondViewport: true } : {};
  return (await tab.devtools.send<{ data: string }>("Page.captureScreenshot", options)).data;
}
