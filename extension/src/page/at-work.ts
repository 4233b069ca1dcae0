/** A call on a huge page blocks it for long. This tells the background that the page is at work, and not stuck. */

export const AT_WORK = "tabwright-at-work";
const HUGE_ELEMENTS = 10_000;

export function announceLongWork(): void {
  if (document.getElementsByTagName("*").length > HUGE_ELEMENTS)
    chrome.runtime.sendMessage(AT_WORK).catch(() => undefined);
}
