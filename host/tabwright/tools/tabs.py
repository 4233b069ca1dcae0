"""Listing, opening, closing and reading tabs."""

from dataclasses import replace
from typing import Any

import msgspec
from msgspec import Struct

from tabwright.bridge.protocol.pages import ReadPage
from tabwright.bridge.protocol.tabs import ActivateTab, CloseTab, GetTab, ListTabs, OpenTab, Tab
from tabwright.documents.reader import read_document
from tabwright.phrases import phrase
from tabwright.tools.context import Context
from tabwright.tools.definition import Card, Touches, Users, its_tab, tool
from tabwright.tools.downloads import Saved, save_downloads
from tabwright.tools.excerpt import WHOLE, Find, MaxLength, Offset, SummaryPrompt, excerpt, joined
from tabwright.tools.notes import lines_of
from tabwright.tools.pages import PAGE_SECS, PagePlan, admit_arrival, plan_reading
from tabwright.tools.patterns import Pattern, matches_of
from tabwright.tools.plan import Effect, Load, PageUse, Plan
from tabwright.tools.result import ToolResult
from tabwright.tools.saving import SaveTo, save, saves, saving
from tabwright.tools.scans import NO_SCANS, Scans
from tabwright.tools.traits import Traits
from tabwright.web import urls

LOAD_SECS = 30
OPERATORS = Users.USUAL | Users.PAGE_OPERATOR
READERS = OPERATORS | Users.RESEARCHER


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
    read: bool | None = None


class OneTab(Struct):
    tab_id: int


class ReadArguments(Struct):
    tab_id: int | None = None
    selector: str | None = None
    prompt: SummaryPrompt | None = None
    max_length: MaxLength | None = None
    offset: Offset = 0
    include_links: bool = False
    find: Find | None = None
    save_to: SaveTo | None = None


@tool(
    Effect.NONE,
    users=READERS,
    touches=lambda arguments: Touches(tab="all"),
    replayed=False,
    card=Card("tab", urls="given"),
)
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
            matches = await matches_of(f"{field}_pattern", pattern, texts)
            shown = [one for one, is_match in zip(shown, matches, strict=True) if is_match]
    return shown


def _tab_in_front(arguments: OpenArguments | OneTab) -> Touches:
    return Touches(tab="new" if arguments.tab_id is None else arguments.tab_id, sets_default_tab=True)


async def _plan_leaving(tab_id: int, context: Context) -> Plan:
    tab = await context.services.browser.request(GetTab(tab_id))
    return Plan(effect=Effect.READS, pages=[PageUse(tab.id, tab.url, "leaves")], tab=tab, detail=tab.url)


async def _plan_opening(arguments: OpenArguments, context: Context) -> Plan:
    url = arguments.url.strip()
    if url != "about:blank":
        url = urls.typed(url)
    if arguments.tab_id is None:
        return Plan(effect=Effect.READS, loads=[Load(url, "new_tab")])
    return replace(await _plan_leaving(arguments.tab_id, context), loads=[Load(url, arguments.tab_id)], detail=url)


@tool(
    Effect.READS,
    _plan_opening,
    users=OPERATORS,
    touches=_tab_in_front,
    is_step=True,
    changes="adds",
    card=Card("tab", ["url"], urls="sources"),
    timeout_secs=None,
    traits=Traits(only_moves=True, shows_outcome=True, opens_tab=True, address="url"),
    is_common=True,
)
async def open_tab(arguments: OpenArguments, plan: Plan, context: Context) -> ToolResult:
    """Open a URL in a new tab, or in the tab tab_id, and read it."""
    wait_secs = context.timeout(LOAD_SECS) if arguments.wait_until_loaded else 0
    blocked = context.guard.blocked_sites()
    opened = await context.services.browser.request(
        OpenTab(plan.loads[0].url, arguments.tab_id, arguments.active, arguments.window_id, wait_secs, blocked)
    )
    tab = opened.tab
    if arguments.tab_id is None:
        context.guard.opened(tab.id)
    shown: dict[str, Any] = {"url": plan.loads[0].url}
    if not opened.has_closed:
        context.caller.turn_to(tab.id)
        await admit_arrival(tab, context)
        shown = _fields(tab, "id", "url", "title", "windowId", "index", "status")
    if opened.wants_sign_in:
        shown["warning"] = phrase("browser_wants_sign_in", tab=tab.id).for_model()
    saved = await save_downloads(tab.id, context) if opened.has_downloads else Saved()
    result = ToolResult(shown | saved.fields(), tab_id=None if opened.has_closed else tab.id, outcome=saved.outcome())
    is_default = context.caller.is_model and not context.wants_whole and arguments.wait_until_loaded
    wants_page = arguments.read or (arguments.read is None and is_default and not opened.has_downloads)
    return await _with_page(result, tab.id, context) if wants_page and not opened.has_closed else result


async def _with_page(opened: ToolResult, tab_id: int, context: Context) -> ToolResult:
    """The read is a call of its own, which the guard judges. If it fails, the tab is open all the same."""
    assert context.run
    guard = context.guard.for_inner_call()
    read = await context.run(
        get_tab_content.name, {"tab_id": tab_id}, context.caller, guard, context.call_id, context.outer
    )
    page = {name: value for name, value in read.value.items() if name not in ("tab_id", "used_selector")}
    if read.error:
        page = {"warning": phrase("opened_but_unread", cause=read.error.phrase).for_model()}
    if warning := joined(opened.value.get("warning"), page.get("warning")):
        page["warning"] = warning
    return replace(opened, value=opened.value | page, cut=read.cut, images=read.images)


async def _plan_closing(arguments: OneTab, context: Context) -> Plan:
    return await _plan_leaving(arguments.tab_id, context)


@tool(
    Effect.READS,
    _plan_closing,
    users=OPERATORS,
    touches=its_tab,
    is_step=True,
    changes="destroys",
    card=Card("tab"),
    traits=Traits(only_moves=True, closes_tab=True),
)
async def close_tab(arguments: OneTab, plan: Plan, context: Context) -> dict[str, Any]:
    """Close a tab."""
    await context.services.browser.request(CloseTab(arguments.tab_id))
    context.caller.forget_tab(arguments.tab_id)
    return {"success": True, "tab_id": arguments.tab_id}


@tool(
    Effect.NONE,
    users=OPERATORS,
    touches=_tab_in_front,
    is_step=True,
    changes="adds",
    card=Card("tab"),
    traits=Traits(only_moves=True, brings_to_front=True),
)
async def activate_tab(arguments: OneTab, context: Context) -> ToolResult:
    """Bring a tab to the front."""
    tab = await context.services.browser.request(ActivateTab(arguments.tab_id))
    context.caller.turn_to(tab.id)
    shown = context.guard.redact(tab) or _fields(tab, "id", "url", "title", "active", "windowId")
    return ToolResult(shown, tab_id=tab.id)


async def _plan_read(arguments: ReadArguments, context: Context) -> PagePlan:
    return saving(await plan_reading(context, arguments.tab_id, region=arguments.selector), arguments.save_to)


@tool(
    Effect.READS,
    _plan_read,
    users=READERS,
    touches=lambda arguments: replace(its_tab(arguments), workspace=saves(arguments)),
    replayed=saves,
    card=Card("tab", ["selector", "prompt"], file="download", urls="sources"),
    advice='"This page" is the user\'s current tab: read it before you answer.',
    traits=Traits(reading="content", reads_page=True, is_watchable=True, names_region=True, text="find"),
    is_common=True,
    timeout_secs=PAGE_SECS,
)
async def get_tab_content(arguments: ReadArguments, plan: PagePlan, context: Context) -> ToolResult:
    """Read a tab as Markdown. A {selector} follows each control."""
    page = await context.services.browser.request(
        ReadPage(plan.checked, arguments.selector or None, arguments.include_links, context.caller.wants_data)
    )
    context.guard.saw_links(page.links, page.tab)
    text, scans = "\n".join([*lines_of(page.notes), page.text]) if page.notes else page.text, NO_SCANS
    if page.pdf is not None:
        document = await read_document(page.pdf)
        text, scans = document.text, Scans(page.pdf, document.scans)
    part = await excerpt(
        text,
        context,
        prompt=arguments.prompt,
        offset=arguments.offset,
        max_length=WHOLE if arguments.save_to and not arguments.find else arguments.max_length,
        find=arguments.find,
        scans=NO_SCANS if arguments.save_to else scans,
    )
    tab = page.tab
    saved = await save_downloads(tab.id, context) if page.has_downloads else Saved()
    part.warning = joined(part.warning, *saved.warnings)
    value = {"tab_id": tab.id, "url": tab.url, "title": tab.title, "used_selector": page.root}
    value |= saved.fields() | part.fields()
    if arguments.save_to:
        del value["content"]
        return ToolResult(
            value | await save(arguments.save_to, part.content.encode(), context), outcome=saved.outcome()
        )
    return ToolResult(value, controls=page.controls, cut=part.cut, images=part.images, outcome=saved.outcome())


def _fields(tab: Tab, *names: str) -> dict[str, Any]:
    whole = msgspec.to_builtins(tab)
    return {name: whole[name] for name in names}
