/** Noticing that the user has got through a login. A page is asked only yes-or-no questions, and only when it arrives. */
import { challengeIn } from "./challenges";
import type { TabSession } from "./session";
import { listen, sleep, withoutFragment } from "./tabs";

// A page that is only a hop on the way has gone again by then.
const STEADY_MS = 800;
const MIN_LINKS = 3;

/** Runs in the page, by itself. */
function glance() {
  const shown = (selector: string) => [...document.querySelectorAll(selector)].filter((one) => one.checkVisibility());
  const entries = "input:is(:not([type]), [type=text], [type=tel], [type=number], [type=email])";
  const isSearch = (field: Element) => field.closest("[role=search], header, nav, form[method=get i]") !== null;
  return {
    url: location.href,
    asksSecret: shown("input[type=password], input[autocomplete~=one-time-code]").length > 0,
    asksText: shown(entries).some((field) => !isSearch(field)),
    links: shown("a[href]").length,
  };
}

async function glanceAt(tabId: number): Promise<ReturnType<typeof glance> | undefined> {
  const [reply] = await chrome.scripting.executeScript({ target: { tabId }, func: glance }).catch(() => []);
  return reply?.result;
}

const firstFolder = (url: string) => new URL(url).pathname.split("/")[1];

/** Gives a test of whether the user is through, or nothing if the tab is at no login. */
export async function loginIn(tab: TabSession): Promise<(() => Promise<boolean>) | undefined> {
  const challenge = challengeIn(tab.id);
  const login = challenge ? undefined : await glanceAt(tab.id);
  if (!challenge && !login?.asksSecret) return undefined;
  const start = challenge ?? login?.url ?? "";
  const wanted = [tab.requestedUrl, ...tab.log.redirectedPages()]
    .map(withoutFragment)
    .filter((url) => url !== withoutFragment(start));
  const origins = new Set([start, ...wanted].map((url) => new URL(url).origin));
  return async () => {
    const page = challengeIn(tab.id) ? undefined : await glanceAt(tab.id);
    if (!page || page.asksSecret) return false;
    if (challenge || wanted.includes(withoutFragment(page.url))) return true;
    // A second factor's page asks for a code, or is nearly bare, or stands beside the login's.
    const hasLeft = origins.has(new URL(page.url).origin) && firstFolder(page.url) !== firstFolder(start);
    return hasLeft && !page.asksText && page.links >= MIN_LINKS;
  };
}

/** Calls `onThrough` once a page has arrived that passes the test. */
export function watchArrivals(
  tabId: number,
  stop: AbortSignal,
  isThrough: () => Promise<boolean>,
  onThrough: () => void,
) {
  let arrivals = 0;
  const note = (details: { tabId: number; frameId: number }) =>
    details.tabId === tabId && !details.frameId && ++arrivals;
  const check = async (details: { tabId: number; frameId: number }) => {
    const own = note(details);
    if (!own) return;
    await sleep(STEADY_MS);
    if (own === arrivals && !stop.aborted && (await isThrough())) onThrough();
  };
  listen(chrome.webNavigation.onBeforeNavigate, stop, note);
  listen(chrome.webNavigation.onCompleted, stop, check);
  listen(chrome.webNavigation.onHistoryStateUpdated, stop, check);
}
