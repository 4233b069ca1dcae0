import { bare } from "../../page/notation";
import { answer } from "../host";
import { noteStart, outcomeOf } from "../tabs/outcome";
import { withPage } from "../tabs/page";

const session = crypto.randomUUID();

answer("browser.session", async () => session);

answer("page.begin", (call, signal) =>
  withPage(call.page, signal, async (page) => {
    await page.top.call("noteFields").catch(() => undefined);
    noteStart({ page, hasBegun: true }, await page.words(false).catch(() => []), [page.top]);
    return null;
  }),
);

answer("page.outcome", (call, signal) => withPage(call.page, signal, (page) => outcomeOf(page, call)));

answer("page.describe", ({ page, selector }, signal) => withPage(page, signal, (one) => one.describe(bare(selector))));
