import { asKnown, TabwrightError } from "../../bridge/errors";
import { phrase } from "../../bridge/phrases";
import { bare } from "../../page/notation";
import type { Survey } from "../../protocol";
import { cappedBytes } from "../bodies";
import { causingDownloads, countDownloads, hasDownloads } from "../downloads/causes";
import { answer } from "../host";
import { readTable } from "../tables/read";
import { act } from "../tabs/act";
import { capture } from "../tabs/capture";
import { challengeIn } from "../tabs/challenges";
import { hasOwnAddress } from "../tabs/frame";
import { allFrames } from "../tabs/frames";
import { nextHold } from "../tabs/hold-line";
import { withPage } from "../tabs/page";
import { asTab, tabById, tabMeant } from "../tabs/tabs";

const MAX_PDF_BYTES = 50_000_000;

const signInWanted = (tab: number) => phrase("browser_wants_sign_in", { tab });

answer("page.read", ({ page: checked, selector, include_links, list_controls }, signal) =>
  withPage(checked, signal, async (page) => {
    if (challengeIn(checked.tab_id)) throw new TabwrightError("unavailable", signInWanted(checked.tab_id));
    const root = selector ? bare(selector) : null;
    const about = async () => ({ tab: asTab(await tabById(checked.tab_id)), root: root ?? "body" });
    // Firefox closes its PDF viewer to extensions, and Chromium's holds no text.
    const extras = { links: include_links, listing: list_controls, mayCopy: true };
    const reading = await page.read(root, extras).catch((error: TabwrightError) => error);
    if (reading instanceof Error || reading.isPdf) {
      const mayBePdf = !(reading instanceof Error) || reading.code === "unavailable";
      const pdf = mayBePdf && (await pdfAt(checked.url, signal));
      if (pdf) return { ...(await about()), text: "", links: [], controls: [], pdf };
      throw reading instanceof Error ? reading : new TabwrightError("unavailable", phrase("pdf_not_refetched"));
    }
    if (!root) page.baseline = include_links || reading.hasCopied ? undefined : reading;
    const [text, notes] = [reading.lines.join("\n"), page.takeNotes()];
    const has_downloads = await hasDownloads(checked.tab_id);
    return { ...(await about()), text, notes, links: reading.links, controls: reading.listing, has_downloads };
  }),
);

answer("page.glance", (call, signal) => withPage(call.page, signal, (page) => page.top.call("glance")));

answer("page.figures", (call, signal) => withPage(call.page, signal, (page) => page.top.call("figures")));

answer("page.describe_value", ({ page: checked, selector }, signal) =>
  withPage(checked, signal, (page) =>
    page.inSomeFrame(bare(selector), (frame) => frame.call("describeValue", bare(selector))),
  ),
);

answer("page.frames", async ({ tab_id }) => {
  const tab = asTab(await tabMeant(tab_id));
  const frames = (await allFrames(tab.id)).filter(({ frameId, errorOccurred }) => frameId && !errorOccurred);
  return { tab, urls: [...new Set(frames.map(({ url }) => url).filter(hasOwnAddress))] };
});

answer("page.survey", async ({ page: checked, targets, region, for_secrets, for_typing }, signal) => {
  const survey: Required<Survey> = { targets: [], named_frames: [], holds_secret: true, fault: null };
  try {
    await withPage(checked, signal, async (page) => {
      if (region) survey.named_frames = await page.openFramesAt(bare(region));
      for (const selector of targets.map((one) => one && bare(one))) {
        survey.named_frames.push(...(await page.openFramesAt(selector)));
        survey.targets.push(await page.locate(selector, for_typing));
      }
      if (for_secrets) survey.holds_secret = await page.holdsSecret();
    });
  } catch (error) {
    const { code, phrase } = asKnown(error);
    survey.fault = { code, phrase };
  }
  return survey;
});

answer("page.foresee", ({ page: checked, target, gesture, typed }, signal) =>
  withPage(checked, signal, (page) => page.frameOf(target).call("foreseeTrigger", target.handle, gesture, typed)),
);

answer("page.hold", ({ id, clearance }, signal) => nextHold(id, clearance, signal));

answer("page.find", ({ page, descriptor, is_patient }, signal) =>
  withPage(page, signal, (one) => one.find(descriptor, is_patient)),
);

answer("page.value", ({ page: checked, selector }, signal) =>
  withPage(checked, signal, async (page) => {
    const wanted = bare(selector);
    return (await page.inSomeFrame(wanted, (frame) => frame.call("held", wanted))).value;
  }),
);

answer("page.act", (call, signal) =>
  withPage(call.page, signal, async (page) => {
    const { tab_id } = call.page;
    const actAndCount = async () => {
      const lacksDownload = await countDownloads(tab_id);
      const acted = await act(page, call);
      if (challengeIn(tab_id)) page.tab.notes.trouble(signInWanted(tab_id));
      if ((await lacksDownload()) && !acted.navigated) page.tab.notes.trouble(phrase("download_not_begun"));
      return acted;
    };
    // While a call only waits, a download may be the user's own.
    const onlyWaits = call.action.action === "wait";
    const acted = await (onlyWaits
      ? act(page, call)
      : causingDownloads(tab_id, call.target?.frame_id ?? 0, actAndCount));
    return { ...acted, has_downloads: await hasDownloads(tab_id), notes: page.takeNotes() };
  }),
);

answer("page.table", (call, signal) => withPage(call.page, signal, (page) => readTable(page, call)));

answer("page.capture", (call, signal) => withPage(call.page, signal, (page) => capture(page, call)));

answer("page.log", ({ page: checked, kind }, signal) =>
  withPage(checked, signal, async (page) => {
    await page.top.call("about"); // which brings the latest messages
    const mayRead = (url: string) => hasOwnAddress(url) && page.mayRead(url);
    return page.tab.log.read(kind, mayRead, (texts) => page.top.call("withSecretsMasked", texts));
  }),
);

async function pdfAt(url: string, signal: AbortSignal): Promise<string | undefined> {
  if (!/^https?:/.test(url)) return undefined;
  const options = { credentials: "include", cache: "force-cache", redirect: "error", signal } as const;
  const response = await fetch(url, options).catch(() => undefined);
  if (!response?.body || !response.headers.get("content-type")?.includes("pdf")) return void response?.body?.cancel();
  return (await cappedBytes(response, MAX_PDF_BYTES)).toBase64();
}
