/** Scrolling to a cited passage and highlighting it, with no change to the page's DOM or address. */
import { ancestry, shadowOf } from "./dom";
import { findPassage, lengthOf, lettersOf, type Span } from "./passage";
import { canScroll, hidesContent } from "./sight";

const HIGHLIGHT_MS = 4000;
const UNREAD = /^(script|style|noscript|template|head|title|desc|select|textarea|iframe|video|audio|canvas|object)$/;

/** A text node, and where its letters lie among the page's. */
interface Run {
  node: Text;
  parent: Element;
  start: number;
  end: number;
}

let found: { range: Range; parent: Element }[] = [];
let fading: number | undefined;

/** Looks for the passage in this frame, and gives how many of its letters are here. */
export function find(passage: string): number {
  const runs: Run[] = [];
  let letters = "";
  for (const [node, parent] of innerWidth && innerHeight ? shownText(document.documentElement) : []) {
    const start = letters.length;
    letters += lettersOf(node.data);
    if (letters.length > start) runs.push({ node, parent, start, end: letters.length });
  }
  const spans = findPassage(passage, letters);
  // One range for each node, since a range can't cross a shadow root's edge.
  found = spans.flatMap((span) =>
    runs
      .filter(({ start, end }) => start < span[1] && end > span[0])
      .map((run) => ({ range: rangeOf(run, span), parent: run.parent })),
  );
  return lengthOf(spans);
}

/** Shows what `find` found last. `highlight` is the name that the injected style gives its colours to. */
export function show(highlight: string): void {
  if (!found[0]) return;
  scrollToRange(found[0].range, found[0].parent);
  CSS.highlights.set(highlight, new Highlight(...found.map(({ range }) => range)));
  clearTimeout(fading);
  fading = setTimeout(() => CSS.highlights.delete(highlight), HIGHLIGHT_MS);
  found = [];
}

function* shownText(element: Element): Generator<[Text, Element]> {
  if (UNREAD.test(element.localName)) return;
  const style = getComputedStyle(element);
  if (hidesContent(element, style)) return;
  for (const child of renderedChildren(element)) {
    if (child.nodeType === Node.ELEMENT_NODE) yield* shownText(child as Element);
    else if (child.nodeType === Node.TEXT_NODE && style.visibility === "visible") yield [child as Text, element];
  }
}

function renderedChildren(element: Element): Iterable<Node> {
  if (element.matches("details:not([open])")) return element.querySelectorAll(":scope > summary");
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : (shadowOf(element) ?? element).childNodes;
}

function rangeOf({ node, start, end }: Run, [from, to]: Span): Range {
  const range = new Range();
  range.selectNodeContents(node);
  let [offset, position] = [0, start];
  for (const character of node.data) {
    const next = position + lettersOf(character).length;
    if (position <= from && from < next) range.setStart(node, offset);
    offset += character.length;
    if (position < to && to <= next && to < end) range.setEnd(node, offset);
    if (next >= to) break;
    position = next;
  }
  return range;
}

function scrollToRange(range: Range, parent: Element): void {
  // This also scrolls the frames around this one.
  const boxed = ancestry(parent).find((element) => element.getClientRects().length > 0);
  boxed?.scrollIntoView({ block: "center", behavior: "instant" });
  // The element may be far taller than its window, as a plain text file's is.
  const centre = (scroller: Element | Window, top: number, height: number) => {
    const line = range.getClientRects()[0];
    if (line && (line.top < top + height * 0.2 || line.bottom > top + height * 0.7))
      scroller.scrollBy({ top: line.top - top - height * 0.4, behavior: "instant" });
  };
  for (const box of ancestry(parent))
    if (box !== document.scrollingElement && canScroll(box))
      centre(box, box.getBoundingClientRect().top, box.clientHeight);
  centre(window, 0, innerHeight);
}
