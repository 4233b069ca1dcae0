/** Firefox all but stops a hidden tab's animation frames, in which grids and editors draw. They are run by hand. */
import { wrap } from "./wrapping";

const waiting = new Map<number, FrameRequestCallback>();

export function watchFrames(): void {
  wrap(window, "requestAnimationFrame", (proceed, inputs) => {
    const [callback] = inputs;
    if (!document.hidden || typeof callback !== "function") return proceed();
    inputs[0] = (time: number) => {
      waiting.delete(id);
      callback(time);
    };
    const id: number = proceed();
    waiting.set(id, callback);
    return id;
  });
  wrap(window, "cancelAnimationFrame", (proceed, [id]) => {
    waiting.delete(id);
    return proceed();
  });
}

export function runFrames(): void {
  for (const [id, callback] of [...waiting]) {
    if (!waiting.has(id)) continue;
    cancelAnimationFrame(id);
    try {
      callback(performance.now());
    } catch (error) {
      reportError(error);
    }
  }
}
