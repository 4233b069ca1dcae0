"""Fetching a URL: from the host, or with a tab's login."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from tabwright.bridge.protocol.transfers import FetchWithLogin, Response
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.tools.context import Context
from tabwright.tools.definition import Card, Touches, Users, tool
from tabwright.tools.excerpt import Find, MaxLength, Offset, SummaryPrompt, excerpt, joined
from tabwright.tools.pages import PagePlan, plan_reading
from tabwright.tools.plan import Effect, Load, Plan
from tabwright.tools.result import ToolResult
from tabwright.tools.saving import SaveTo, save, saves, saving
from tabwright.tools.scans import Scans
from tabwright.tools.traits import Traits
from tabwright.web import urls
from tabwright.web.recent import Hop, Kept
from tabwright.web.secret_fields import without_secret_values

if TYPE_CHECKING:
    from tabwright.web.document import Document
    from tabwright.web.download import Download

PAGE_ENDINGS = ("", "htm", "html", "xhtml", "php", "asp", "aspx", "jsp")
SHOWN_OF_SAVED = 1000  # the point of saving is that a model needn't read it


class WebFetch(Struct):
    url: str
    find: Find | None = None
    prompt: SummaryPrompt | None = None
    max_length: MaxLength | None = None
    offset: Offset = 0
    include_links: bool = False
    save_to: SaveTo | None = None
    encoding: str | None = None
    tab_id: Annotated[int, Meta(description="Use this tab's login, on its own site")] | None = None


async def _plan(arguments: WebFetch, context: Context) -> Plan:
    url = urls.typed(arguments.url)
    if arguments.tab_id is None:
        return saving(Plan(effect=Effect.READS, loads=[Load(url, "host")], detail=url), arguments.save_to)
    plan = await plan_reading(context, arguments.tab_id)
    detail = f"{url}\nwith the login of {plan.tab.url}"
    # Another site's address is refused after the guard's check, since the refusal tells where the tab is.
    loads = [Load(url, plan.tab.id)] if _is_on_site(url, plan, context) else []
    return saving(replace(plan, loads=loads, detail=detail), arguments.save_to)


@tool(
    Effect.READS,
    _plan,
    users=Users.USUAL | Users.RESEARCHER,
    touches=lambda arguments: Touches(tab=arguments.tab_id, workspace=saves(arguments), web=True),
    replayed=saves,
    changes="adds",
    card=Card("globe", ["url"], file="download", urls="sources"),
    advice="web_fetch is quicker than a tab, but runs no scripts, and has a login only with tab_id.",
    traits=Traits(reading="content", is_watchable=True, address="url"),
    is_common=True,
)
async def web_fetch(arguments: WebFetch, plan: Plan, context: Context) -> ToolResult:
    """Fetch a URL. Gives the main text of a page, PDF or Office document as Markdown."""
    url = urls.typed(arguments.url)
    # What a login fetched is not kept, since other conversations share the cache.
    is_shared = arguments.tab_id is None and not arguments.encoding
    key = url, arguments.include_links
    if is_shared and arguments.offset and not arguments.save_to and (kept := context.services.web.recent.get(key)):
        for hop in kept.hops:
            await _admit(context, *hop)
        return await _result(kept.document, b"", arguments, plan, context)

    from tabwright.web.document import read
    from tabwright.web.media import identify

    fetched, hops = await _download(url, plan, context)
    kind, media_type = identify(fetched.body, fetched.content_type)
    if kind == "html" and arguments.tab_id is not None:
        fetched = replace(
            fetched, body=await asyncio.to_thread(without_secret_values, fetched.body, fetched.content_type)
        )
    saved = await save(arguments.save_to, fetched.body, context) if arguments.save_to else {}
    try:
        with context.off_the_clock():  # the reader keeps its own time
            document = await read(
                fetched,
                include_links=arguments.include_links,
                encoding=arguments.encoding,
                is_private=arguments.tab_id is not None,
            )
    except TabwrightError as error:
        if error.code == "invalid_arguments":
            raise
        if not saved:
            raise TabwrightError(error.code, phrase("fetch_could_be_saved", cause=error.phrase)) from None
        about = {"url": arguments.url, "final_url": fetched.url, "content_type": media_type}
        return ToolResult(about | {"content": f"Saved as {saved['path']}. {error.message}", "truncated": False} | saved)
    if is_shared and not document.scans:
        context.services.web.recent.put(key, Kept(document, hops))
    result = await _result(document, fetched.body, arguments, plan, context)
    result.value.update(saved)
    if saved and kind == "html" and _names_a_file(saved["path"], url):
        how = "The login may have expired." if arguments.tab_id else "With tab_id, a fetch has that tab's login."
        is_page = f"{saved['path']} holds a web page, and not the file that was named. It may be a login page. {how}"
        result.value["warning"] = joined(is_page, result.value.get("warning"))
        result.outcome.is_page_for_file = True
    return result


def _names_a_file(path: str, url: str) -> bool:
    def ending(name: str) -> str:
        return name.rpartition("/")[2].partition(".")[2].rpartition(".")[2].lower()

    named = ending(path)
    return (ending(urlsplit(url).path) if named in ("", "txt") else named) not in PAGE_ENDINGS


def _is_on_site(url: str, plan: PagePlan, context: Context) -> bool:
    return context.guard.site_of(url) == context.guard.site_of(plan.tab.url)


async def _admit(context: Context, url: str, addresses: Sequence[str]) -> None:
    with context.off_the_clock():
        await context.guard.admit_hop(url, addresses)


async def _download(first_url: str, plan: Plan, context: Context) -> tuple["Download", list[Hop]]:
    from tabwright.web.download import MAX_DOWNLOAD, FromHost, StatusError, download

    hops: list[Hop] = []

    async def admit(url: str, addresses: Sequence[str]) -> None:
        await _admit(context, url, addresses)
        hops.append((url, addresses))

    async def with_login(url: str) -> Response:
        assert isinstance(plan, PagePlan)
        if not _is_on_site(url, plan, context):
            what = phrase("redirect_target", url=url[:300]) if hops else url[:300]
            site = context.guard.site_of(plan.tab.url)
            raise TabwrightError("denied", phrase("login_not_for_site", address=what, site=site, tab=plan.tab.id))
        await admit(url, ())
        return await context.services.browser.request(FetchWithLogin(plan.checked, url, MAX_DOWNLOAD))

    get = with_login if isinstance(plan, PagePlan) else FromHost(context.services.web.transport, admit)
    try:
        return await download(get, first_url), hops
    except StatusError as error:
        if error.status not in (401, 403):
            raise
        said = phrase("may_need_login", cause=error.phrase, hint=_browser_hint(context).strip())
        raise TabwrightError(error.code, said) from None


async def _result(document: "Document", body: bytes, arguments: WebFetch, plan: Plan, context: Context) -> ToolResult:
    context.guard.saw_links(document.links, plan.tab)
    text, prompt, find = document.text, arguments.prompt, arguments.find
    if document.needs_javascript:
        text = f"This page is empty without JavaScript.{_browser_hint(context)}\n\n{text}".strip()
        prompt = find = None
    length = arguments.max_length
    if arguments.save_to and context.caller.is_model and not (length or prompt or find or context.wants_whole):
        length = SHOWN_OF_SAVED
    scans = Scans(body, document.scans)
    part = await excerpt(
        text, context, find=find, prompt=prompt, offset=arguments.offset, max_length=length, scans=scans
    )
    part.warning = joined(part.warning, *map(str, document.warnings))
    value: dict[str, Any] = {"url": arguments.url, "final_url": document.url, "content_type": document.content_type}
    value |= {name: one for name, one in (("title", document.title), ("encoding", document.encoding)) if one}
    return ToolResult(value | part.fields(), cut=part.cut, images=part.images)


def _browser_hint(context: Context) -> str:
    return " Load it in the browser with open_tab." if "open_tab" in context.caller.tool_names else ""
