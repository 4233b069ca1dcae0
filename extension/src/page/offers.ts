/** What tells a download that a tool caused from one of the user's own. */
import { askWorld } from "./world/channel";

const MAX_TOUCHES = 100;

const usedBefore = navigator.userActivation?.hasBeenActive ? Date.now() : 0;
let touches: number[] = [];

function noteTouch({ isTrusted }: Event): void {
  if (isTrusted) touches = [...touches.slice(-MAX_TOUCHES), Date.now()];
}

for (const type of ["pointerdown", "keydown"]) addEventListener(type, noteTouch, true);

export function offers() {
  const urls = askWorld("offeredUrls", window);
  return { urls: Array.isArray(urls) ? urls : [], touches, usedBefore };
}
