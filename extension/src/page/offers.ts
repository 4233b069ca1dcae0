/** What tells a download that a tool caused from one of the user's own. */
import { askWorld } from "./world/channel";

// A page that was used before this script came may have been used just now.
let touchedAt = navigator.userActivation?.hasBeenActive ? Date.now() : 0;

function noteTouch({ isTrusted }: Event): void {
  if (isTrusted) touchedAt = Date.now();
}

for (const type of ["pointerdown", "keydown"]) {
  addEventListener(type, noteTouch, true);
}

export function offers(): { urls: string[]; touchedAt: number } {
  const urls = askWorld("offeredUrls", window);
  return { urls: Array.isArray(urls) ? urls : [], touchedAt };
}
