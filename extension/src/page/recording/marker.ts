/** A frame drawn over the page. It is outside the body, so no read has it, and the pointer passes through it. */
import { ending } from "./channel";

export class Marker {
  private element: HTMLElement | undefined;

  constructor(private readonly border: string) {
    ending.signal.addEventListener("abort", () => this.remove());
  }

  /** Without an element, it surrounds the viewport. */
  surround(target?: Element): void {
    this.element ??= document.createElement("tabwright-recording");
    const box = target?.getBoundingClientRect();
    const place = box
      ? `left: ${box.x - 4}px; top: ${box.y - 4}px; width: ${box.width + 8}px; height: ${box.height + 8}px`
      : "inset: 0";
    this.element.style.cssText = `all: initial; position: fixed; ${place}; box-sizing: border-box;
      border: ${this.border}; pointer-events: none; z-index: 2147483647`;
    if (!this.element.isConnected) document.documentElement?.append(this.element);
  }

  remove(): void {
    this.element?.remove();
  }
}
