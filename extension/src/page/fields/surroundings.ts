/** What becomes of a field, and of its text, beyond the field itself. */
import { isEditable } from "../controls";
import { ancestry, elementAt } from "../dom";
import { isShown } from "../sight";
import { lettersOf } from "./compare";

const LEVELS = 3;
const POPUP_GAP_PX = 20;
const MAX_CHARS = 5000;
const SPARE_LETTERS = 2; // of a tag's own, such as the x that removes it

/** Gives a function that tells whether the page has since moved a text into tags or boxes beside the field. */
export function watchBeside(field: Element): (text: string) => boolean {
  const holders = [...ancestry(field).drop(1).take(LEVELS)];
  const lettersIn = (holder: Element, withField: boolean) => {
    const values = [
      ...holder.querySelectorAll<HTMLInputElement>("input:not([type=hidden], [type=checkbox], [type=radio])"),
    ];
    const text = holder.textContent.length > MAX_CHARS ? "" : holder.textContent;
    return lettersOf(text + values.map((one) => (one === field && !withField ? "" : one.value)).join("")).toUpperCase();
  };
  const before = holders.map((holder) => lettersIn(holder, false));
  return (text) => {
    const pieces = text
      .toUpperCase()
      .split(/[,;\s]+/)
      .map(lettersOf)
      .filter(Boolean);
    const length = pieces.join("").length;
    return holders.some((holder, level) => {
      const now = lettersIn(holder, true);
      const added = now.length - (before[level]?.length ?? 0);
      const fits = length > 0 && added >= length && added <= length + SPARE_LETTERS * pieces.length;
      return fits && pieces.every((piece) => now.includes(piece));
    });
  };
}

/** Gives a function that finds the field that a page has drawn in this one's place. */
export function watchForSuccessor(field: Element): () => Element | undefined {
  const [root, parent] = [field.getRootNode() as Document | ShadowRoot, field.parentElement];
  const position = [...(parent?.children ?? [])].indexOf(field);
  const isTwin = (other: Element, names: string[]) =>
    other.localName === field.localName && names.every((name) => other.getAttribute(name) === field.getAttribute(name));
  const naming = ["id", "name", "aria-label", "placeholder"].filter((name) => field.hasAttribute(name)).slice(0, 1);
  const same = [...naming, "type", ...(field.matches("[type=radio], [type=checkbox]") ? ["value"] : [])];
  return () => {
    const twins = naming.length ? [...root.querySelectorAll(field.localName)].filter((one) => isTwin(one, same)) : [];
    const inPlace = parent?.isConnected ? parent.children[position] : undefined;
    return twins.length === 1 ? twins[0] : inPlace && isTwin(inPlace, same) ? inPlace : undefined;
  };
}

/** Gives a function that finds the editors which the page has made since, as a block editor does for each paragraph. */
export function watchForNewEditors(editor: Element): () => Element[] {
  const root = editor.getRootNode() as Document | ShadowRoot;
  const editors = () =>
    [...root.querySelectorAll("[contenteditable]")].filter(
      (found) => isEditable(found) && !found.parentElement?.isContentEditable && isShown(found),
    );
  const before = new Map(editors().map((found) => [found, found.textContent]));
  return () => {
    // A page that draws all its blocks again makes new elements for the others too.
    const redrawn = [...before].filter(([old]) => old !== editor && !old.isConnected).map(([, text]) => text);
    return editors().filter((found) => {
      if (before.has(found)) return false;
      const twin = redrawn.indexOf(found.textContent);
      if (twin >= 0) redrawn.splice(twin, 1);
      return twin < 0;
    });
  };
}

/** Gives a function that finds what has since opened above or below the field, such as a list or a calendar. */
export function watchForPopup(field: Element): () => Element | null | undefined {
  const neighbours = () => {
    const { left, width, top, bottom } = field.getBoundingClientRect();
    return [top - POPUP_GAP_PX, bottom + POPUP_GAP_PX].map((y) => elementAt(left + Math.min(width / 2, 30), y));
  };
  const before = neighbours();
  return () => neighbours().find((found) => found && !before.includes(found) && !found.contains(field));
}
