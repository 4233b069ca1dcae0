/** Leaving a tab to the user, and telling afterwards what they changed. */
import { answer } from "../host";
import { whatChanged } from "../tabs/act";
import { challengeIn } from "../tabs/challenges";
import { Frame } from "../tabs/frame";
import { withPage } from "../tabs/page";
import { tabSession } from "../tabs/session";
import { loginIn, watchArrivals } from "../tabs/signing-in";
import { listen } from "../tabs/tabs";

answer("tabs.prepare_loan", async ({ page: checked, may_read }, signal) => {
  const tab = await tabSession(checked.tab_id);
  tab.baseline = undefined;
  if (may_read && !challengeIn(tab.id)) {
    const read = withPage(checked, signal, async (page) => {
      page.baseline = await page.read();
      const frames = [0, ...tab.frameOwners.keys()].map((id) => new Frame(tab, id));
      await Promise.allSettled(frames.map((frame) => frame.call("giveWay")));
    });
    await read.catch(() => undefined);
  }
  return null;
});

answer("tabs.lend", async ({ tab_id, until_signed_in }, signal) => {
  const tab = await tabSession(tab_id);
  signal.throwIfAborted();
  const [loan, ending] = [tab.lend(), Promise.withResolvers<"signed_in" | "closed">()];
  signal.addEventListener("abort", () => {
    loan.abort();
    ending.resolve("closed"); // nobody hears it
  });
  try {
    listen(chrome.tabs.onRemoved, loan.signal, (id) => id === tab_id && ending.resolve("closed"));
    const isThrough = until_signed_in ? await loginIn(tab) : undefined;
    signal.throwIfAborted();
    if (isThrough) watchArrivals(tab_id, loan.signal, isThrough, () => ending.resolve("signed_in"));
    return await ending.promise;
  } finally {
    loan.abort();
  }
});

answer("tabs.take_back", ({ page: checked }, signal) =>
  withPage(checked, signal, async (page) => {
    const report = await whatChanged(page);
    return { ...report, notes: page.takeNotes(), new_tabs: [] };
  }),
);
