/** The pages that came as the answer to a form. Reloading one would send that form again, and Chromium does so unasked. */
import { withoutFragment } from "./tabs";

const PAGES = { urls: ["http://*/*", "https://*/*"], types: ["main_frame" as const] };

// Going back may bring one up again without a request, so a tab keeps all of its own.
const answers = new Map<number, Set<string>>();

export const isFormsAnswer = (tabId: number, url: string) => answers.get(tabId)?.has(withoutFragment(url)) ?? false;

chrome.webRequest.onSendHeaders.addListener(({ tabId, method, url }) => {
  if (method === "GET") answers.get(tabId)?.delete(withoutFragment(url));
  else answers.set(tabId, (answers.get(tabId) ?? new Set<string>()).add(withoutFragment(url)));
}, PAGES);

chrome.tabs.onRemoved.addListener((tabId) => void answers.delete(tabId));
