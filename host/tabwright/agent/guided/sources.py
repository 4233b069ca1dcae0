"""Reading the tabs, files and web pages that a request is about, whole."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from tabwright.agent.guided.request import Request
from tabwright.agent.guided.session import Session
from tabwright.agent.guided.text import address_in
from tabwright.errors import TabwrightError
from tabwright.events import Citation, Notice
from tabwright.phrases import phrase
from tabwright.ranking.passages import Passage, split_passages
from tabwright.tools.result import ToolResult

MAX_SOURCE_CHARS = 1_000_000
PASTED_CHARS = 300  # a message this long brings a text of its own
MAX_FILE_READS = 30
SEARCH_RESULTS = 5
FETCHED_RESULTS = 3


@dataclass(frozen=True)
class Source:
    title: str
    passages: list[Passage]
    url: str | None = None
    tab_id: int | None = None
    path: str | None = None

    def citation(self, passage: str) -> Citation:
        return Citation(passage, self.title, self.url, self.tab_id, self.path)


async def sources_of(request: Request, session: Session, *, given_first: bool = False) -> list[Source]:
    """With `given_first`, attached files or a pasted text stand in place of the tab that the user happened to be on."""
    around = request.surroundings
    calls: list[tuple[str, dict[str, object]]] = []
    tab_ids = [tab.id for tab in around.attached]
    is_pasted = len(request.text) > PASTED_CHARS
    address = None if is_pasted else address_in(request.text)  # a pasted text's links are not the user's to follow
    if address and not (around.current and address == around.current.url):
        calls.append(("web_fetch", {"url": address, "max_length": MAX_SOURCE_CHARS}))
    elif session.agent.caller.default_tab is not None and not (given_first and (around.files or is_pasted)):
        tab_ids.insert(0, session.agent.caller.default_tab)
    calls += [("get_tab_content", {"tab_id": one, "max_length": MAX_SOURCE_CHARS}) for one in dict.fromkeys(tab_ids)]
    sources: list[Source] = []
    if is_pasted:
        sources.append(
            Source(session.words(phrase("guided_your_message")), await asyncio.to_thread(split_passages, request.text))
        )
    failures: list[TabwrightError] = []
    for result in await session.call_together(calls) if calls else []:
        try:
            sources.append(await _page(result, session))
        except TabwrightError as error:
            failures.append(error)
    for path in around.files:
        try:
            sources.append(await _file(path, session))
        except TabwrightError as error:
            failures.append(error)
    if failures and not sources:
        raise failures[0]
    for failure in failures:
        session.emit(Notice.of(phrase("source_left_out", cause=failure.phrase)))
    return sources


async def search_results(query: str, session: Session) -> list[Source]:
    """The best results' pages, and the snippet of each other result."""
    found = (await session.call("web_search", query=query, max_results=SEARCH_RESULTS)).require()
    if not found:
        return []
    fetches: Sequence[tuple[str, dict[str, object]]] = [
        ("web_fetch", {"url": one["url"], "max_length": MAX_SOURCE_CHARS}) for one in found[:FETCHED_RESULTS]
    ]
    results = await session.call_together(fetches)
    sources = []
    for position, one in enumerate(found):
        is_fetched = position < len(results) and not results[position].error
        passages = (await _page(results[position], session)).passages if is_fetched else []
        sources.append(Source(one["title"], passages or split_passages(one["snippet"]), one["url"]))
    return sources


async def _page(result: ToolResult, session: Session) -> Source:
    page = result.require()
    url = page.get("final_url") or page["url"]
    title = page.get("title") or url
    if page["truncated"]:
        session.emit(Notice.of(phrase("only_start_read", title=title)))
    return Source(title, await asyncio.to_thread(split_passages, page["content"]), url, page.get("tab_id"))


async def _file(path: str, session: Session) -> Source:
    pieces: list[str] = []
    place = {"offset": 1}
    for _ in range(MAX_FILE_READS):
        part = (await session.call("opfs_read", path=path, limit=MAX_SOURCE_CHARS, **place)).require()
        if "content" not in part:
            raise TabwrightError(
                "unavailable",
                phrase("source_unreadable", path=path, cause=part.get("warning") or phrase("source_has_no_text")),
            )
        is_mid_line = part.get("next_column") is not None
        pieces.append(part["content"] if is_mid_line else part["content"].removesuffix("\n") + "\n")
        if not part.get("truncated"):
            break
        place = {"offset": part["next_offset"], "column": part.get("next_column") or 0}
    else:
        session.emit(Notice.of(phrase("only_start_read", title=path)))
    return Source(path, await asyncio.to_thread(split_passages, "".join(pieces)), path=path)
