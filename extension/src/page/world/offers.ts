/** The blob: and data: URLs that this page has made or clicked. A browser doesn't say which tab a download is from. */
import { wrap } from "./wrapping";

const MAX_KEPT = 200;
export const MAX_COMPARED_CHARS = 1000;

const clicks: Event[] = [];
let offered: string[] | undefined;

export function watchOffers(): void {
  if (offered) return;
  offered = [];
  const noteLink = (element: unknown) => element instanceof HTMLAnchorElement && note(element.href);
  const hear = (event: Event) => {
    event.composedPath().forEach(noteLink);
    if (event.composedPath().some(isDownloadLink)) clicks.push(event);
  };
  wrap(URL, "createObjectURL", (proceed) => note(proceed()));
  wrap(window, "open", (proceed, [url]) => {
    note(String(url));
    return proceed();
  });
  // A link that is in no document sends no event here.
  const noting = (proceed: () => unknown, [event]: (Event | undefined)[], self: unknown) => {
    noteLink(self);
    const isClick = event === undefined || event.type === "click";
    if (isClick && isDownloadLink(self) && !self.isConnected) clicks.push(event ?? new Event("click"));
    return proceed();
  };
  wrap(HTMLElement.prototype, "click", noting);
  wrap(EventTarget.prototype, "dispatchEvent", noting);
  addEventListener("click", hear, true);
}

const isDownloadLink = (element: unknown): element is HTMLAnchorElement =>
  element instanceof HTMLAnchorElement && element.matches("[download][href]");

/** How many downloads the page has asked for by a link, since the last call. */
export const takeAttempts = () => clicks.splice(0).filter(({ defaultPrevented }) => !defaultPrevented).length;

export const offeredUrls = () => offered ?? [];

function note(url: string): string {
  if (/^(blob|data):/.test(url)) offered = [...offeredUrls().slice(-MAX_KEPT), url.slice(0, MAX_COMPARED_CHARS)];
  return url;
}
