"""Giving each row of a table one cell for each column that a browser draws."""

import itertools

from lxml.html import HtmlElement

from tabwright.web.extraction.blocks import LAYOUT_SIGNS
from tabwright.web.extraction.styles import storable

NO_CELLS = "*[not(self::td or self::th or self::script or self::input)]"
HIDDEN = "@hidden or contains(translate(@style, ' ', ''), 'display:none')"
MAX_COLUMNS = 200
MAX_COPY_CHARS = 60
# A few bytes of markup can span millions of places.
MAX_COPIES = 200_000


def spread_merged_cells(tree: HtmlElement) -> None:
    """A merged cell's text stands in each place that it covers."""
    room = MAX_COPIES
    for table in list(tree.iter("table")):
        for footer in table.findall("tfoot"):
            table.append(footer)
        rows = table.xpath("tr | */tr")
        if not any(cell.get("rowspan") or cell.get("colspan") for row in rows for cell in row):
            continue
        if any(row.xpath(LAYOUT_SIGNS) or row.xpath(NO_CELLS) for row in rows):
            continue
        # What is not drawn takes no place.
        for hidden in table.xpath(f"(tr | */tr | tr/* | */tr/*)[{HIDDEN}]"):
            hidden.drop_tree()
        rows = table.xpath("tr | */tr")
        groups = [list(group) for _, group in itertools.groupby(rows, lambda row: row.getparent())]
        # Pages write colspan="100" for the whole width. A column in which no cell begins is not drawn.
        placed = [_placed(group) for group in groups]
        width = max((column + 1 for cells in placed for _, column, _ in cells), default=0)
        room -= width * len(rows)
        if room < 0:
            return
        for group, cells in zip(groups, placed, strict=True):
            _fill(group, cells, width)


def _span(cell: HtmlElement, name: str) -> int:
    given = cell.get(name, "").strip()
    return int(given[:6]) if given.isdecimal() else 1


def _rows_covered(cell: HtmlElement, row: int, count: int) -> range:
    return range(row, min(row + (_span(cell, "rowspan") or count), count))


def _placed(rows: list[HtmlElement]) -> list[tuple[int, int, HtmlElement]]:
    """Each cell with the row and column at which it begins. None reaches past its group of rows."""
    free_from: dict[int, int] = {}
    placed = []
    for number, row in enumerate(rows):
        column = 0
        for cell in row.iterchildren("td", "th"):
            while free_from.get(column, 0) > number:
                column += 1
            placed.append((number, column, cell))
            end = max(min(column + _span(cell, "colspan"), MAX_COLUMNS), column + 1)
            until = _rows_covered(cell, number, len(rows)).stop
            if until > number + 1:
                free_from |= {at: max(until, free_from.get(at, 0)) for at in range(column, end)}
            column = end
    return placed


def _fill(rows: list[HtmlElement], cells: list[tuple[int, int, HtmlElement]], width: int) -> None:
    own = {(row, column): cell for row, column, cell in cells}
    copies: dict[tuple[int, int], str] = {}
    for row, column, cell in cells:
        text = storable(" ".join(cell.text_content().split()))
        text = text if len(text) <= MAX_COPY_CHARS else f"{text[:MAX_COPY_CHARS]}…"
        columns = range(column, min(column + _span(cell, "colspan"), width))
        for place in itertools.product(_rows_covered(cell, row, len(rows)), columns):
            copies.setdefault(place, text)
        cell.attrib.pop("colspan", None)
    for number, element in enumerate(rows):
        filled = [column for column in range(width) if (number, column) in copies or (number, column) in own]
        places = [(number, column) for column in range(filled[-1] + 1 if filled else 0)]
        element[:] = [own[place] if place in own else _cell(element, copies.get(place)) for place in places]


def _cell(row: HtmlElement, text: str | None) -> HtmlElement:
    cell = row.makeelement("td")
    cell.text = text
    return cell
