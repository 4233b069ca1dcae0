import { TabwrightError } from "../../bridge/errors";
import { phrase, verbatim } from "../../bridge/phrases";
import { inDocument } from "../../offscreen/client";
import type { Phrase } from "../../protocol";
import { resultOf, wrapped } from "../../sandbox/script";
import { causingDownloads } from "../downloads/causes";
import { answer } from "../host";
import { ACCEPT, answerDialogs } from "../tabs/dialogs";
import { type Page, withPage } from "../tabs/page";
import { type Obstacle, pageScriptsObstacle } from "../user-scripts";

const NOT_ALLOWED =
  BROWSER === "firefox" ? phrase("page_scripts_off_in_firefox") : phrase("page_scripts_off_in_chrome");
const WHY_NOT: Record<Obstacle, Phrase> = {
  not_allowed: NOT_ALLOWED,
  old_browser: phrase("page_scripts_need_newer_firefox"),
  signed_package: phrase("page_scripts_not_in_signed_addon"),
};

answer("script.sandbox", (call, signal) => inDocument("sandbox", call, signal));

answer("script.tools", (call, signal) => inDocument("runWithTools", call, signal));

answer("script.next", (call, signal) => inDocument("nextCall", call, signal));

answer("script.page", ({ page, code }, signal) =>
  withPage(page, signal, (one) => causingDownloads(page.tab_id, 0, () => runInPage(one, code))),
);

async function runInPage(page: Page, code: string): Promise<unknown> {
  const { tab, checked, signal } = page;
  if (/\b(alert|confirm|prompt|click|submit|requestSubmit)\s*\(|download|export|save/i.test(code))
    await answerDialogs(tab, ACCEPT);
  await page.top.call("about"); // a busy page would keep the script in its queue, where Stop can't recall it
  signal.throwIfAborted();
  const origin = JSON.stringify(URL.parse(checked.url)?.origin);
  const elsewhere = JSON.stringify(JSON.stringify({ error: "The tab went to another site, so nothing was run." }));
  const guarded = /^https?:/.test(checked.url)
    ? `location.origin !== ${origin} ? ${elsewhere} : ${wrapped(code)}`
    : wrapped(code);
  const injection = { target: { tabId: tab.id }, world: "MAIN", injectImmediately: true } as const;
  const execute = async () => chrome.userScripts.execute({ ...injection, js: [{ code: guarded }] });
  const [first] = await execute().catch(async (error) => {
    const obstacle = await pageScriptsObstacle();
    if (obstacle)
      throw new TabwrightError(obstacle === "not_allowed" ? "needs_permission" : "unavailable", WHY_NOT[obstacle]);
    return [{ error: error.message, result: undefined }];
  });
  if (typeof first?.result === "string") return resultOf(first.result);
  // The browser doesn't say why a script gave nothing. The sandbox finds a syntax error, without running the code.
  await inDocument("sandbox", { code: `async () => {${code}\n}`, skill_args: null, grants: [] }, signal);
  const cause = (first?.error as { message?: string } | undefined)?.message ?? first?.error;
  throw new TabwrightError("script_error", cause ? verbatim(String(cause)) : phrase("page_left_during_script"));
}
