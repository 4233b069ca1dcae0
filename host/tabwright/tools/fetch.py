"""Fetching a URL from the host."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from tabwright.errors import TabwrightError
from tabwright.tools.context import Context
from tabwright.tools.definition import Card, Touches, Users, tool
from tabwright.tools.excerpt import Find, MaxLength, Offset, SummaryPrompt, excerpt
from tabwright.tools.plan import Effect, Load, Plan
from tabwright.tools.result import ToolResult
from tabwright.web import urls
from tabwright.web.recent import Hop, Kept

if TYPE_CHECKING:
    from tabwright.web.document import Document
    from tabwright.web.download import Download


class WebFetch(Struct):
    url: str
    find: Find | None = None
    prompt: SummaryPrompt | None = None
    max_length: MaxLength | None = None
    offset: Offset = 0
    include_links: bool = False
    save_to: Annotated[str, Meta(description="Workspace path at which to store the body, of any type")] | None = None


class Fetched(Struct, kw_only=True, omit_defaults=True):
    url: str
    final_url: str
    content_type: str
    title: str = ""
    content: str
    truncated: bool
    next_offset: int | None = None
    warning: str | None = None
    path: str | None = None  # with `size`, what `save_to` stored
    size: int | None = None


async def _plan(arguments: WebFetch, context: Context) -> Plan:
    url = urls.typed(arguments.url)
    plan = Plan(effect=Effect.READS, loads=[Load(url, "host")])
    if arguments.save_to:
        return replace(plan, effect=Effect.WRITES_FILES, writes_workspace=True, detail=f"{url} → {arguments.save_to}")
    return plan


@tool(
    Effect.READS,
    _plan,
    users=Users.USUAL | Users.RESEARCHER,
    touches=lambda arguments: Touches(workspace=bool(arguments.save_to)),
    replayed=lambda arguments: bool(arguments.save_to),
    changes="adds",
    card=Card("globe", ["url"], file="download", urls="sources"),
    advice="web_fetch is quicker than a tab for a public page, but has no logins and runs no scripts.",
)
async def web_fetch(arguments: WebFetch, plan: Plan, context: Context) -> ToolResult:
    """Fetch a URL without the browser's cookies. Gives a page's main text as Markdown, JSON, or a PDF's text."""
    url = plan.loads[0].url
    recent, key = context.services.web.recent, (url, arguments.include_links)
    if arguments.offset and not arguments.save_to and (kept := recent.get(key)):
        for hop in kept.hops:
            await _admit(context, *hop)
        return await _result(kept.document, arguments, context)

    from tabwright.web.document import read
    from tabwright.web.media import identify

    fetched, hops = await _download(url, context)
    path = None
    if arguments.save_to:
        with context.off_the_clock():
            path = await context.services.workspace.write(arguments.save_to, fetched.body)
    try:
        document = await read(fetched, include_links=arguments.include_links)
    except TabwrightError as error:
        if path is None:
            raise TabwrightError(error.code, f"{error.message} save_to stores it as a file.") from None
        only_saved = Fetched(
            url=arguments.url,
            final_url=fetched.url,
            content_type=identify(fetched.body, fetched.content_type)[1],
            content=f"Saved as {path}. {error.message}",
            truncated=False,
        )
        result = ToolResult(only_saved)
    else:
        recent.put(key, Kept(document, hops))
        result = await _result(document, arguments, context)
    if path is not None:
        result.value.path, result.value.size = path, len(fetched.body)
    return result


async def _admit(context: Context, url: str, addresses: Sequence[str]) -> None:
    with context.off_the_clock():
        await context.guard.admit_hop(url, addresses)


async def _download(first_url: str, context: Context) -> tuple["Download", list[Hop]]:
    from tabwright.web.download import StatusError, download

    hops: list[Hop] = []

    async def admit(url: str, addresses: Sequence[str]) -> None:
        await _admit(context, url, addresses)
        hops.append((url, addresses))

    try:
        return await download(context.services.web.transport, first_url, admit), hops
    except StatusError as error:
        if error.status not in (401, 403):
            raise
        hint = f"It may need a login, or serve browsers only.{_browser_hint(context)}"
        raise TabwrightError(error.code, f"{error.message} {hint}") from None


async def _result(document: "Document", arguments: WebFetch, context: Context) -> ToolResult:
    context.guard.saw_links(document.links)
    text, prompt, find = document.text, arguments.prompt, arguments.find
    if document.needs_javascript:
        text = f"This page is empty without JavaScript.{_browser_hint(context)}\n\n{text}".strip()
        prompt = find = None
    part = await excerpt(
        text, context, find=find, prompt=prompt, offset=arguments.offset, max_length=arguments.max_length
    )
    fetched = Fetched(
        url=arguments.url,
        final_url=document.url,
        content_type=document.content_type,
        title=document.title,
        **part.fields(),
    )
    return ToolResult(fetched, cut=part.cut)


def _browser_hint(context: Context) -> str:
    return " Load it in the browser with open_tab." if "open_tab" in context.caller.tool_names else ""
