/** `row=Words >> SELECTOR`: the row or card that has a cell of those words. */
import { ancestry } from "./dom";

const TABLE_ROW = "tr, [role=row]";
const CARD = "li, article, [role=listitem], [role=article]";
const WHOLE_PAGE = "html, body, main, [role=main]";

/**
 * The rows of these cells. `holdsTarget` tells whether SELECTOR matches inside an element. A row that lacks the target
 * is still the row, or the search would go on to its neighbour's button.
 */
export function rowsAround(cells: Element[], holdsTarget: (outer: Element) => boolean): Element[] {
  const inTables = cells.flatMap((cell) => ancestry(cell).find((outer) => outer.matches(TABLE_ROW)) ?? []);
  const others = () => cells.flatMap((cell) => cardAround(cell, holdsTarget) ?? []);
  return [...new Set(inTables.length ? inTables : others())];
}

function cardAround(cell: Element, holdsTarget: (outer: Element) => boolean): Element | undefined {
  for (const outer of ancestry(cell)) {
    if (outer.matches(WHOLE_PAGE)) break;
    // The words stand above a list, as its title does, and the target is in one of its rows.
    if (outer !== cell && listsRecords(outer, cell, holdsTarget)) break;
    if (holdsTarget(outer) || twinsOf(outer).some(holdsTarget)) return outer;
  }
  return undefined;
}

function listsRecords(outer: Element, cell: Element, holdsTarget: (outer: Element) => boolean): boolean {
  const isRecord = (row: Element) => row.matches(TABLE_ROW) || (row.matches(CARD) && row.childElementCount > 1);
  return [...outer.querySelectorAll(`${TABLE_ROW}, ${CARD}`)].some(
    (row) => !row.contains(cell) && isRecord(row) && holdsTarget(row),
  );
}

/** The other cards of its list. The cells of one row may share a class, but don't begin alike. */
function twinsOf(card: Element): Element[] {
  const shape = (box: Element) => `${box.localName} ${box.firstElementChild?.localName}`;
  const isAlike = (other: Element) =>
    card.matches(CARD) ? other.matches(CARD) : card.childElementCount > 0 && shape(other) === shape(card);
  return [...(card.parentElement?.children ?? [])].filter((other) => other !== card && isAlike(other));
}
