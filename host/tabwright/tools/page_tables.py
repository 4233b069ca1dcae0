"""A table in a tab, through all of its pages."""

import asyncio
import re
import time
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import msgspec

from tabwright.bridge.protocol.tables import Pager, PageTable, ReadTable
from tabwright.documents.jobs import MAX_CELLS
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase, verbatim
from tabwright.tools.context import Context
from tabwright.tools.nesting import InnerCalls
from tabwright.tools.pages import PagePlan, plan_reading

if TYPE_CHECKING:
    from tabwright.documents.tables import Table

MAX_PAGES = 500
TURN_SECS = 5  # for other rows to show, after the page has gone quiet
POLL_SECS = 0.1
LAST_PAGE_SECS = 2  # for `next` to come back, where the page doesn't say that this is the last one
NAMED_TABLES = 5
CUT = re.compile(r"[^\s.…] ?(…|\.\.\.)$")
AGE = re.compile(r"\d+ ?\w+ ago")
LOADING = re.compile(r"\W*(loading|please wait|lädt|chargement|cargando|加载中)?\W*", re.IGNORECASE)

Column = tuple[str, str]  # its name and its key


@dataclass(frozen=True)
class Wanted:
    selector: str | None
    next: str | None
    include_links: bool


class PagedTable:
    """Each turn of a page is a `click` of its own, so the guard judges it, and where it leads, like any other."""

    def __init__(self, wanted: Wanted, plan: PagePlan, context: Context) -> None:
        self._wanted, self._plan, self._context = wanted, plan, context
        self._clicks = InnerCalls(context)
        self._columns: list[Column] = []
        self._rows: list[list[str]] = []
        self._links: list[list[str]] = []
        self._gaps: list[Phrase] = []  # why it may not be whole
        self._seen: set[str] = set()
        self.footer: list[str] = []

    async def read(self) -> tuple["Table", bool]:
        """The table, and whether it is known to be whole."""
        wanted = self._wanted
        call = ReadTable(self._plan.checked, wanted.selector, None, "", wanted.next, None, wanted.include_links)
        first = await self._context.services.browser.request(call)
        self._add(first, None)
        if first.has_earlier_pages:
            self._gaps.append(phrase("pages_before"))
        if wanted.next:
            await self._turn_pages(first)
        elif first.pager and first.pager.is_enabled:
            self._gaps.append(phrase("pages_after_with_control", selector=first.pager.selector))
        elif first.has_later_pages:
            self._gaps.append(phrase("pages_after"))
        elif first.possible_pagers:
            controls = [f'"{pager.name[:40]}" {pager.selector}' for pager in first.possible_pagers[:NAMED_TABLES]]
            self._gaps.append(phrase("pages_perhaps", controls=", ".join(controls)))
        if first.total and first.total > len(self._rows):
            self._gaps.append(phrase("pages_declare_rows", count=first.total))
        self._context.guard.saw_links((link for row in self._links for link in row if link), self._plan.tab)
        from tabwright.documents.cells import Clues
        from tabwright.documents.tables import tidied, with_links

        names = _names(self._columns)
        table = with_links(names, self._rows, self._links) if wanted.include_links else tidied(names, self._rows)
        table.clues = Clues(language=first.language)
        table.warnings = list({str(gap): gap for gap in self._gaps}.values())
        if cut := _cut_cells(names, self._rows):
            table.warnings.append(cut)
        if first.others:
            table.warnings.append(phrase("tables_other", selectors=", ".join(first.others[:NAMED_TABLES])))
        return table, not self._gaps

    async def _turn_pages(self, page: PageTable) -> None:
        if not page.pager and page.total != len(page.rows):
            self._gaps.append(phrase("pages_next_missing"))
        number = 1
        while page.pager and page.pager.is_enabled:
            if number == MAX_PAGES or len(self._rows) * len(self._columns) > MAX_CELLS / 2:
                self._gaps.append(phrase("pages_past_limit", pages=MAX_PAGES, cells=MAX_CELLS // 2))
                return
            try:
                turned = await self._turn(page, page.pager)
            except TabwrightError as error:
                if error.code == "denied" and number == 1:
                    raise
                self._gaps.append(phrase("pages_unreadable", page=number + 1, cause=error.phrase))
                return
            if _mark(turned) in self._seen:
                if page.total != len(self._rows):
                    self._gaps.append(phrase("pages_repeat", page=number))
                return
            if not _has_same_columns(turned, page):
                self._gaps.append(phrase("pages_other_columns", page=number + 1))
                return
            self._add(turned, page)
            if _is_placeholder(turned):
                return
            page, number = turned, number + 1
        if page.has_later_pages:
            self._gaps.append(phrase("pages_ended_early", page=number))

    async def _turn(self, page: PageTable, pager: Pager) -> PageTable:
        context, wanted = self._context, self._wanted
        (await self._clicks.call("click", {"selector": pager.selector, "tab_id": self._plan.tab.id})).require()
        plan = await plan_reading(context, self._plan.tab.id, region=wanted.selector)
        with context.off_the_clock():
            await self._clicks.admit(plan)
        call = ReadTable(
            plan.checked, wanted.selector, page.position, page.list_path, wanted.next, pager.name, wanted.include_links
        )
        deadline = time.monotonic() + TURN_SECS
        has_new_rows = False
        while True:
            is_last_try = time.monotonic() > deadline
            try:
                turned = await context.services.browser.request(call)
            except TabwrightError as error:
                if is_last_try or error.code not in ("not_found", "stale"):
                    raise
            else:
                if is_last_try:
                    return turned
                # While it loads, a table may keep its old rows, or show none, or disable its `next`.
                if _mark(turned) != _mark(page) and not _is_placeholder(turned):
                    is_known_end = turned.total and turned.total <= self._count_with(turned, page)
                    if is_known_end or (turned.pager and turned.pager.is_enabled):
                        return turned
                    if not has_new_rows:
                        has_new_rows, deadline = True, time.monotonic() + LAST_PAGE_SECS
            await asyncio.sleep(POLL_SECS)

    def _count_with(self, page: PageTable, before: PageTable) -> int:
        return len(self._rows) + len(page.rows) - (len(before.rows) if _keeps_rows(page, before) else 0)

    def _add(self, page: PageTable, before: PageTable | None) -> None:
        self._seen.add(_mark(page))
        if page.gap:
            self._gaps.append(verbatim(page.gap))
        if before and _is_placeholder(page):
            self._gaps.append(phrase("pages_last_empty"))
            return
        if before and _keeps_rows(page, before):
            kept = len(self._rows) - len(before.rows)
            del self._rows[kept:], self._links[kept:]
        places = self._places(list(zip(page.columns, page.keys, strict=True)))
        self._rows += [_placed(row, places) for row in page.rows]
        self._links += [_placed(row, places) for row in page.links]
        self.footer = page.footer

    def _places(self, columns: list[Column]) -> list[int]:
        """Where a page's columns go. Cards may have a part on one page that they lack on another."""
        places: list[int] = []
        for column in columns:
            free = (index for index, known in enumerate(self._columns) if known == column and index not in places)
            if (place := next(free, None)) is None:
                place = len(self._columns)
                self._columns.append(column)
            places.append(place)
        return places


def _names(columns: list[Column]) -> list[str]:
    """Like parts of a card are numbered."""
    counts: Counter[str] = Counter()
    names = []
    for name, key in columns:
        counts[name] += 1
        names.append(f"{name} {counts[name]}" if key and counts[name] > 1 else name)
    return names


def _cut_cells(names: list[str], rows: list[list[str]]) -> Phrase | None:
    """A page may show only the start of a long value."""
    cut = [
        (number, names[place] or str(place + 1))
        for number, row in enumerate(rows, 1)
        for place, cell in enumerate(row)
        if CUT.search(cell)
    ]
    if not cut:
        return None
    columns = ", ".join(dict.fromkeys(name for _, name in cut))
    return phrase("cells_cut", count=len(cut), columns=columns, row=cut[0][0])


def _is_placeholder(page: PageTable) -> bool:
    is_one_line = len(page.rows) == 1 and len(page.rows[0]) > 1 and len(set(page.rows[0])) == 1
    return is_one_line or all(LOADING.fullmatch(cell) for row in page.rows for cell in row)


def _keeps_rows(page: PageTable, before: PageTable) -> bool:
    """As "Load more" does. The rows that were there may have changed a little meanwhile."""

    def is_same(old: list[str], new: list[str]) -> bool:
        cells = set(filter(None, old))
        return 2 * len(cells & set(new)) >= len(cells)

    return len(page.rows) > len(before.rows) and all(map(is_same, before.rows, page.rows))


def _placed(row: list[str], places: list[int]) -> list[str]:
    placed = [""] * (max(places, default=0) + 1)
    for place, cell in zip(places, row, strict=False):
        placed[place] = cell
    return placed


def _mark(page: PageTable) -> str:
    """The same for the same rows, though their ages tick."""
    return AGE.sub("", msgspec.json.encode([page.rows, page.links]).decode())


def _has_same_columns(page: PageTable, before: PageTable) -> bool:
    return not page.rows or 2 * len(set(page.columns) & set(before.columns)) >= len(set(before.columns))
