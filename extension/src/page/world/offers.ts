/** The blob: and data: URLs that this page has made or clicked. A browser doesn't say which tab a download is from. */
import { wrap } from "./wrapping";

const MAX_KEPT = 200;
export const MAX_COMPARED_CHARS = 1000;

let offered: string[] | undefined;

export function watchOffers(): void {
  if (offered) return;
  offered = [];
  const noteLink = (element: unknown) => element instanceof HTMLAnchorElement && note(element.href);
  wrap(URL, "createObjectURL", (proceed) => note(proceed()));
  wrap(window, "open", (proceed, [url]) => {
    note(String(url));
    return proceed();
  });
  // A link that is in no document sends no event here.
  const noting = (proceed: () => unknown, _: unknown[], self: unknown) => {
    noteLink(self);
    return proceed();
  };
  wrap(HTMLElement.prototype, "click", noting);
  wrap(EventTarget.prototype, "dispatchEvent", noting);
  addEventListener("click", (event) => event.composedPath().forEach(noteLink), true);
}

export const offeredUrls = () => offered ?? [];

function note(url: string): string {
  if (/^(blob|data):/.test(url)) offered = [...offeredUrls().slice(-MAX_KEPT), url.slice(0, MAX_COMPARED_CHARS)];
  return url;
}
