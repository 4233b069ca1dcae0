/** Which of a recorded tab's navigations are the user's own, and not a page's answer to a step. */
import { listen } from "../tabs/tabs";
import type { TabHistory } from "./history";

const OWN_TRAVEL_MS = 700; // a page's button may go back
const OWN_RELOAD_MS = 5000;

export interface Move {
  time: number;
  tool: "open_tab" | "navigate";
  arguments: Record<string, unknown>;
}

interface Followed {
  tab(id: number): TabHistory | undefined;
  /** When the last press was, in any tab. */
  lastPress(): number;
  moved(tab: TabHistory, move: Move): void;
}

type Commit = chrome.webNavigation.WebNavigationTransitionCallbackDetails;

export function watchNavigation(followed: Followed, signal: AbortSignal): void {
  /** By tab: the first address of its last load, and whether a page asked for it. */
  const loads = new Map<number, { id: string; url: string; time: number; isFromPage: boolean }>();
  const arrivals = new Map<number, number>();

  const began = (request: {
    requestId: string;
    tabId: number;
    url: string;
    initiator?: string;
    originUrl?: string;
  }) => {
    const { requestId: id, tabId, url, initiator, originUrl } = request;
    const isFromPage = /^(https?|file|blob):|^null$/.test(initiator ?? originUrl ?? "");
    if (followed.tab(tabId) && loads.get(tabId)?.id !== id) loads.set(tabId, { id, url, isFromPage, time: Date.now() });
    return undefined;
  };

  const arrived = ({ tabId, frameId, url, transitionType, transitionQualifiers }: Commit, isNewPage: boolean) => {
    const tab = followed.tab(tabId);
    if (!tab || frameId) return;
    const load = isNewPage ? loads.get(tabId) : undefined;
    const time = load?.time ?? Date.now();
    const [press, lastArrival] = [followed.lastPress(), arrivals.get(tabId) ?? 0];
    const answers = (milliseconds: number) => press > lastArrival && time < press + milliseconds;
    const move = (tool: Move["tool"], given: Move["arguments"]) =>
      followed.moved(tab, { time, tool, arguments: given });
    if (transitionQualifiers.includes("forward_back")) {
      const by = tab.visited[tab.position + 1] === url && tab.visited[tab.position - 1] !== url ? 1 : -1;
      const isNeighbour = tab.visited[tab.position + by] === url;
      if (url === tab.url && !isNewPage) return;
      // A replay's tab has no pages from before the recording.
      if (!answers(OWN_TRAVEL_MS))
        isNeighbour ? move("navigate", { to: by > 0 ? "forward" : "back" }) : move("open_tab", { url });
      if (isNeighbour) tab.position += by;
    } else if (isNewPage && transitionType === "reload") {
      if (!answers(OWN_RELOAD_MS) && !transitionQualifiers.includes("client_redirect"))
        move("navigate", { to: "reload" });
    } else if (url !== tab.url || isNewPage) {
      // A tab that a step has opened loads its first page by that step.
      if (load && !load.isFromPage && !(tab.isOpenedByStep && !lastArrival)) move("open_tab", { url: load.url });
      tab.visited = [...tab.visited.slice(0, ++tab.position), url];
    }
    if (isNewPage) loads.delete(tabId);
    if (url !== "about:blank") arrivals.set(tabId, Date.now());
    tab.url = url;
  };

  const { onCommitted, onHistoryStateUpdated, onReferenceFragmentUpdated } = chrome.webNavigation;
  listen(chrome.webRequest.onBeforeRequest, signal, began, { urls: ["<all_urls>"], types: ["main_frame"] });
  listen(onCommitted, signal, (commit) => arrived(commit, true));
  for (const event of [onHistoryStateUpdated, onReferenceFragmentUpdated])
    listen(event, signal, (commit) => arrived(commit, false));
}
