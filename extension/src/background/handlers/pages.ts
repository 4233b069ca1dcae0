import { asKnown, TabwrightError } from "../../bridge/errors";
import { bare } from "../../page/notation";
import type { Survey, Target } from "../../protocol";
import { answer } from "../host";
import { act } from "../tabs/act";
import { isBlocked } from "../tabs/blocking";
import { type Page, withPage } from "../tabs/page";
import { asTab, tabById, tabMeant } from "../tabs/tabs";

const MAX_PDF_BYTES = 50_000_000;

answer("page.read", ({ page: checked, selector, include_links, list_controls }, signal) =>
  withPage(checked, signal, async (page) => {
    const root = selector ? bare(selector) : null;
    const about = async () => ({ tab: asTab(await tabById(checked.tab_id)), root: root ?? "body" });
    // Firefox closes its PDF viewer to extensions, and Chromium's holds no text.
    const extras = { links: include_links, listing: list_controls };
    const reading = await page.read(root, extras).catch((error: TabwrightError) => error);
    if (reading instanceof Error || reading.isPdf) {
      const mayBePdf = !(reading instanceof Error) || reading.code === "unavailable";
      const pdf = mayBePdf && (await pdfAt(checked.url, signal));
      if (pdf) return { ...(await about()), text: "", links: [], controls: [], pdf };
      throw reading instanceof Error ? reading : new TabwrightError("unavailable", "The PDF can't be fetched again.");
    }
    if (!root) page.tab.baseline = include_links ? undefined : reading;
    const text = [...page.tab.notes.splice(0), ...reading.lines].join("\n");
    return { ...(await about()), text, links: reading.links, controls: reading.listing };
  }),
);

answer("page.survey", async ({ tab_id, blocked, selectors, for_secrets }, signal) => {
  const tab = asTab(await tabMeant(tab_id));
  const survey: Survey = { tab, targets: [], holds_secret: true, fault: null };
  if (!selectors.length && !for_secrets) return survey;
  try {
    await withPage({ tab_id: tab.id, url: tab.url, blocked }, signal, async (page) => {
      for (const selector of selectors) survey.targets.push(await page.locate(selector && bare(selector)));
      if (for_secrets) survey.holds_secret = await page.holdsSecret();
    });
  } catch (error) {
    const { code, message } = asKnown(error);
    survey.fault = { code, message };
  }
  return survey;
});

answer("page.find", ({ page, descriptor }, signal) => withPage(page, signal, (one) => one.find(descriptor)));

answer("page.act", (call, signal) => withPage(call.page, signal, (page) => act(page, call)));

answer("page.capture", ({ page, target }, signal) => withPage(page, signal, (one) => capture(one, target)));

async function pdfAt(url: string, signal: AbortSignal): Promise<string | undefined> {
  if (!/^https?:/.test(url)) return undefined;
  const options = { credentials: "include", cache: "force-cache", redirect: "error", signal } as const;
  const response = await fetch(url, options).catch(() => undefined);
  if (!response?.body || !response.headers.get("content-type")?.includes("pdf")) return void response?.body?.cancel();
  let size = 0;
  const capped = new TransformStream<Uint8Array>({
    transform(piece, stream) {
      size += piece.length;
      if (size <= MAX_PDF_BYTES) stream.enqueue(piece);
      else stream.terminate();
    },
  });
  const bytes = await new Response(response.body.pipeThrough(capped)).bytes();
  if (size > MAX_PDF_BYTES) throw new TabwrightError("too_large", `A PDF may hold at most ${MAX_PDF_BYTES / 1e6} MB.`);
  return bytes.toBase64();
}

async function capture(page: Page, target: Target | null): Promise<string> {
  if (
    (await page.allFrames()).some(({ url, errorOccurred }) => !errorOccurred && isBlocked(url, page.checked.blocked))
  ) {
    throw new TabwrightError("denied", "The page shows a frame of a site in `[permissions] block_sites`.");
  }
  const box = target && (await page.frameOf(target).call("box", target.handle));
  const corner = box && (await page.inTop(target.frame_id, box, false));
  const scrolled = await page.top.call("scrolled");
  const size = box && { width: Math.max(box.width, 1), height: Math.max(box.height, 1) };
  const rect = corner && size ? { x: corner.x + scrolled.x, y: corner.y + scrolled.y, ...size } : undefined;
  const png = await takePicture(page, rect);
  await page.top.call("about"); // the tab is still on the site that was checked
  return png;
}

async function takePicture({ tab }: Page, rect?: Record<string, number>): Promise<string> {
  if (BROWSER === "firefox") {
    const tabs = chrome.tabs as unknown as { captureTab(id: number, options: object): Promise<string> };
    return (await tabs.captureTab(tab.id, rect ? { rect } : {})).split(",")[1] ?? "";
  }
  if (!(await tab.devtools.attach()))
    throw new TabwrightError("unavailable", "The browser allows no picture of this tab.");
  const options = rect ? { clip: { ...rect, scale: 1 }, captureBeyondViewport: true } : {};
  return (await tab.devtools.send<{ data: string }>("Page.captureScreenshot", options)).data;
}
