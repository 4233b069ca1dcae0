import { TabwrightError } from "../../bridge/errors";
import { inDocument } from "../../offscreen/client";
import { resultOf, wrapped } from "../../sandbox/script";
import { causingDownloads } from "../downloads/causes";
import { answer } from "../host";
import { ACCEPT, answerDialogs } from "../tabs/dialogs";
import { type Page, withPage } from "../tabs/page";
import { type Obstacle, pageScriptsObstacle } from "../user-scripts";

const HOW_TO_ALLOW =
  BROWSER === "firefox"
    ? "The user can allow them with the button on this step in the chat, or in Tabwright's settings."
    : 'The user can turn on "Allow user scripts" in Tabwright\'s details at chrome://extensions.';
const WHY_NOT: Record<Obstacle, string> = {
  not_allowed: `The browser doesn't allow page scripts yet. ${HOW_TO_ALLOW}`,
  old_browser: "Page scripts need Firefox 153 or later. Use the other page tools.",
  signed_package: "The signed Firefox add-on has no page scripts. Use the other page tools.",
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
  throw new TabwrightError("script_error", String(cause ?? "The page went away before the script ended."));
}
