/** Actions that need only the DOM, and no real click or key. Each is named as its message in `protocol/pages.py` is. */
import type { BrowserCalls, Phrase, Scroll } from "../protocol";
import { awaitFrames, watch } from "./activity";
import { elementOf } from "./held";
import { scroll } from "./scroll";

/** Each gets its target, if the call has one, and may give a remark for the result. */
const ACTIONS = {
  scroll: (element: Element | undefined, { direction }: Scroll) => scroll(element, direction),
};

type DomAction = Extract<BrowserCalls["page.act"]["call"]["action"], { action: keyof typeof ACTIONS }>;

export function perform(handle: number | null, action: DomAction): Phrase | null {
  const element = handle === null ? undefined : elementOf(handle);
  watch(element);
  awaitFrames();
  return (ACTIONS[action.action] as (element: Element | undefined, action: DomAction) => Phrase | null)(
    element,
    action,
  );
}
