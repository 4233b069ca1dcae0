"""Listing, opening, closing and reading tabs."""

import asyncio
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from tabwright.bridge.protocol.pages import Checked, ReadPage
from tabwright.bridge.protocol.tabs import ActivateTab, CloseTab, ListTabs, OpenTab, Tab
from tabwright.errors import TabwrightError
from tabwright.tools.access import Access, Effect
from tabwright.tools.context import Context
from tabwright.tools.definition import tool
from tabwright.tools.excerpt import Find, MaxLength, Offset, SummaryPrompt, excerpt
from tabwright.web import urls
from tabwright.web.pdf import pdf_text

LOAD_SECS = 30
PATTERN_SECS = 1
Pattern = Annotated[str, Meta(max_length=1000, description="Regular expression")]


class TabFilter(Struct):
    url_pattern: Pattern | None = None
    title_pattern: Pattern | None = None
    active: bool = False
    window_id: int | None = None
    audible: bool = False


class OpenArguments(Struct):
    url: str
    tab_id: int | None = None
    active: bool = True
    window_id: int | None = None
    wait_until_loaded: bool = True


class OneTab(Struct):
    tab_id: int


class ReadArguments(Struct):
    tab_id: int
    selector: str | None = None
    prompt: SummaryPrompt | None = None
    max_length: MaxLength | None = None
    offset: Offset = 0
    include_links: bool = False
    find: Find | None = None


class TabContent(Struct, kw_only=True, omit_defaults=True):
    tab_id: int
    url: str
    title: str
    content: str
    truncated: bool
    used_selector: str
    next_offset: int | None = None
    warning: str | None = None


def checked(tab: Tab, context: Context) -> Checked:
    return Checked(tab.id, tab.url, context.guard.blocked_sites())


async def admit_arrival(tab: Tab, context: Context) -> None:
    with context.off_the_clock():
        await context.guard.admit_arrival(tab)


@tool(Effect.NONE)
async def list_tabs(arguments: TabFilter, context: Context) -> list[Any]:
    """List the open tabs."""
    shown = [
        context.guard.redact(tab) or msgspec.to_builtins(tab)
        for tab in await context.services.browser.request(ListTabs())
        if (tab.active or not arguments.active)
        and (tab.audible or not arguments.audible)
        and arguments.window_id in (None, tab.window_id)
    ]
    # Only what may be shown is matched, or a pattern could spell out a hidden address letter by letter.
    for field, pattern in (("url", arguments.url_pattern), ("title", arguments.title_pattern)):
        if pattern:
            texts = [str(one.get(field, one.get("site"))) for one in shown]
            matches = await asyncio.to_thread(_matches, f"{field}_pattern", pattern, texts)
            shown = [one for one, is_match in zip(shown, matches, strict=True) if is_match]
    return shown


async def _opens(arguments: OpenArguments, context: Context) -> Access:
    url = arguments.url.strip()
    context.prepared = url if url == "about:blank" else urls.typed(url)
    tab = None if arguments.tab_id is None else await context.tab(arguments.tab_id)
    return Access(effect=Effect.READS, opens=context.prepared, tab=tab, leaves_tab=True)


@tool(Effect.READS, access=_opens, timeout_secs=None)
async def open_tab(arguments: OpenArguments, context: Context) -> dict[str, Any]:
    """Open a URL in a new tab, or in the tab tab_id."""
    wait_secs = context.timeout(LOAD_SECS) if arguments.wait_until_loaded else 0
    blocked = context.guard.blocked_sites()
    tab = await context.services.browser.request(
        OpenTab(context.prepared, arguments.tab_id, arguments.active, arguments.window_id, wait_secs, blocked)
    )
    if arguments.tab_id is None:
        context.guard.opened(tab.id)
    context.caller.turn_to(tab.id)
    await admit_arrival(tab, context)
    return _fields(tab, "id", "url", "title", "windowId", "index", "status")


async def _closes(arguments: OneTab, context: Context) -> Access:
    tab = await context.tab(arguments.tab_id)
    return Access(effect=Effect.READS, tab=tab, leaves_tab=True, detail=tab.url)


@tool(Effect.READS, access=_closes)
async def close_tab(arguments: OneTab, context: Context) -> dict[str, Any]:
    """Close a tab."""
    await context.services.browser.request(CloseTab(arguments.tab_id))
    if context.caller.default_tab == arguments.tab_id and not context.caller.pinned:
        context.caller.default_tab = None
    return {"success": True, "tab_id": arguments.tab_id}


@tool(Effect.NONE)
async def activate_tab(arguments: OneTab, context: Context) -> dict[str, Any]:
    """Bring a tab to the front."""
    tab = await context.services.browser.request(ActivateTab(arguments.tab_id))
    context.caller.turn_to(tab.id)
    return context.guard.redact(tab) or _fields(tab, "id", "url", "title", "active", "windowId")


async def _reads(arguments: ReadArguments, context: Context) -> Access:
    tab = await context.tab(arguments.tab_id)
    return Access(effect=Effect.READS, tab=tab, detail=tab.url)


@tool(Effect.READS, access=_reads)
async def get_tab_content(arguments: ReadArguments, context: Context) -> TabContent:
    """Read a tab as Markdown. A {selector} follows each control, link and main region: pass it to other tools."""
    tab = await context.tab(arguments.tab_id)
    page = await context.services.browser.request(
        ReadPage(
            checked(tab, context), arguments.selector or None, arguments.include_links, context.caller.lists_controls
        )
    )
    context.controls = page.controls
    context.guard.saw_links(page.links, page.tab)
    text = page.text if page.pdf is None else await pdf_text(page.pdf)
    part = await excerpt(
        text,
        context,
        prompt=arguments.prompt,
        offset=arguments.offset,
        max_length=arguments.max_length,
        find=arguments.find,
    )
    about = {"tab_id": tab.id, "url": page.tab.url, "title": page.tab.title, "used_selector": page.root}
    return msgspec.convert(about | msgspec.structs.asdict(part), TabContent)


def _fields(tab: Tab, *names: str) -> dict[str, Any]:
    whole = msgspec.to_builtins(tab)
    return {name: whole[name] for name in names}


def _matches(argument: str, pattern: str, texts: list[str]) -> list[bool]:
    import regex

    try:
        compiled = regex.compile(pattern, regex.IGNORECASE)
        return [bool(compiled.search(text, timeout=PATTERN_SECS)) for text in texts]
    except regex.error as error:
        raise TabwrightError("invalid_arguments", f"{argument} is not a regular expression: {error}.") from None
    except TimeoutError:
        raise TabwrightError("timeout", f"{argument} took over {PATTERN_SECS} s. Use a simpler one.") from None
