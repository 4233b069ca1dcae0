/** Tabs in which the browser itself asks for a name and a password. Only the user ever answers that. */
import { listen } from "./tabs";

const PAGES = { urls: ["http://*/*", "https://*/*"], types: ["main_frame" as const] };
const REFUSALS = [401, 407];
// Another extension, such as a proxy's, may answer at once.
const OTHERS_TURN_MS = 300;

const challenges = new Map<number, { url: string; time: number; stop: AbortController }>();

/** The address that asks. */
export function challengeIn(tabId: number): string | undefined {
  return challenges.get(tabId)?.url;
}

export function waitsForUser(tabId: number): boolean {
  return Date.now() > (challenges.get(tabId)?.time ?? Number.POSITIVE_INFINITY) + OTHERS_TURN_MS;
}

export function forgetChallenge(tabId: number): void {
  challenges.get(tabId)?.stop.abort();
  challenges.delete(tabId);
}

function noteChallenge({ tabId, url }: { tabId: number; url: string }): undefined {
  if (tabId < 0) return;
  forgetChallenge(tabId);
  const stop = new AbortController();
  challenges.set(tabId, { url, time: Date.now(), stop });
  const onResponse = ({ statusCode }: { statusCode: number }) => {
    if (!REFUSALS.includes(statusCode)) forgetChallenge(tabId);
  };
  listen(chrome.webRequest.onResponseStarted, stop.signal, onResponse, { ...PAGES, tabId });
  listen(chrome.webNavigation.onCommitted, stop.signal, (page) => {
    // Chromium shows its prompt over an empty page at that address. Firefox shows no page until it is answered.
    const isBehindPrompt = page.url === "about:blank" || (BROWSER === "chrome" && page.url === url);
    if (page.tabId === tabId && !page.frameId && !isBehindPrompt) forgetChallenge(tabId);
  });
  listen(chrome.tabs.onRemoved, stop.signal, (id) => id === tabId && forgetChallenge(tabId));
}

function noteHeaders(response: chrome.webRequest.OnHeadersReceivedDetails): undefined {
  const isPrompted = ({ name, value = "" }: chrome.webRequest.HttpHeader) =>
    /^(www|proxy)-authenticate$/i.test(name) && /(^|[,\n])\s*(basic|digest|ntlm)\b/i.test(value);
  if (REFUSALS.includes(response.statusCode) && response.responseHeaders?.some(isPrompted)) noteChallenge(response);
}

// Firefox was not seen to tell of its prompt, so there the response that causes it counts.
if (BROWSER === "firefox") chrome.webRequest.onHeadersReceived.addListener(noteHeaders, PAGES, ["responseHeaders"]);
else chrome.webRequest.onAuthRequired.addListener(noteChallenge, PAGES);
