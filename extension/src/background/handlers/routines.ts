import { bare } from "../../page/notation";
import { answer } from "../host";
import { withPage } from "../tabs/page";
import { signsOf } from "../tabs/signs";

const session = crypto.randomUUID();

answer("browser.session", async () => session);

answer("page.signs", (call, signal) => withPage(call.page, signal, (page) => signsOf(page, call)));

answer("page.describe", ({ page, selector }, signal) => withPage(page, signal, (one) => one.describe(bare(selector))));
