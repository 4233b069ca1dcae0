/** When the control that has focus is removed or moved, focus stays near it, and doesn't fall to the page's start. */
export function keepFocus(): void {
  let around: HTMLElement[] = [];
  addEventListener("focusin", (event) => {
    const path = event.composedPath().filter((one) => one instanceof HTMLElement);
    if (path.some((one) => one.matches("main"))) around = path;
  });
  addEventListener("pointerdown", () => {
    around = []; // a click on nothing leaves a control on purpose
  });
  new MutationObserver((changes) => {
    const [last] = around;
    if (!last || document.activeElement !== document.body) return;
    if (!changes.some(({ removedNodes }) => [...removedNodes].some((node) => node.contains(last)))) return;
    const nearest = around.find((one) => one.isConnected);
    if (!nearest?.closest("main")) return;
    if (nearest !== last) nearest.tabIndex = -1;
    nearest.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
