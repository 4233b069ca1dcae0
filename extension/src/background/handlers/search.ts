import { TabwrightError } from "../../bridge/errors";
import { answer } from "../host";

answer("search.fetch", async ({ url, form }, signal) => {
  const post = form === null ? {} : { method: "POST", body: new URLSearchParams(form) };
  const response = await fetch(url, { ...post, credentials: "omit", referrerPolicy: "no-referrer", signal }).catch(
    () => {
      throw new TabwrightError("unavailable", "The browser could not reach it either.");
    },
  );
  return { status: response.status, text: await response.text(), location: response.redirected ? response.url : "" };
});
