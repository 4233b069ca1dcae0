"""Acting on a page."""

import base64
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Annotated, Any, Literal, Unpack

from msgspec import Meta, Struct

from tabwright.bridge.protocol import pages
from tabwright.errors import TabwrightError
from tabwright.store.messages import Image
from tabwright.tools.context import Context
from tabwright.tools.definition import A, Card, Options, Tool, Touches, Users, its_tab, tool
from tabwright.tools.pages import MASK, PagePlan, perform, plan_reading
from tabwright.tools.plan import Effect, Load
from tabwright.tools.result import ToolResult

WAIT_SECS = 10
MAX_WAIT_SECS = 300
OFFSET = re.compile(r"\s*([+-]?\d{1,5})\s*,\s*([+-]?\d{1,5})\s*")
KEY_JOINT = re.compile(r"\+(?=.)", re.DOTALL)
ENTER_KEYS = {"enter", "return", "numpadenter"}
QUIET_KEYS = {
    *("backspace", "tab", "escape", "esc", "pageup", "pagedown", "end", "home", "insert", "delete", "del"),
    *("arrowleft", "arrowup", "arrowright", "arrowdown", "left", "up", "right", "down"),
    *(f"f{number}" for number in range(1, 13)),
}
Selector = Annotated[str, Meta(min_length=1, max_length=2000)]


class Click(Struct):
    selector: Selector
    button: Literal["left", "middle", "right"] = "left"
    count: Annotated[int, Meta(ge=1, le=3)] = 1
    dismiss: Annotated[bool, Meta(description="Answer a confirm dialog with Cancel")] = False
    tab_id: int | None = None


class Fill(Struct):
    selector: Selector
    value: Annotated[str, Meta(max_length=1_000_000)]
    submit: bool = False
    tab_id: int | None = None


class PressKey(Struct):
    key: Annotated[str, Meta(min_length=1, max_length=60)]
    selector: str | None = None
    tab_id: int | None = None


class Hover(Struct):
    selector: Selector
    tab_id: int | None = None


class Drag(Struct):
    selector: Selector
    to: Annotated[Selector, Meta(description='A selector, or pixels as "dx,dy"')]
    tab_id: int | None = None


class Scroll(Struct):
    selector: str | None = None
    direction: Literal["up", "down", "left", "right", "top", "bottom"] | None = None
    tab_id: int | None = None


class UploadFile(Struct):
    selector: Selector
    path: str
    tab_id: int | None = None


class Navigate(Struct):
    to: Literal["back", "forward", "reload"]
    tab_id: int | None = None


class WaitFor(Struct):
    text: str | None = None
    selector: str | None = None
    gone: bool = False
    timeout_secs: Annotated[float, Meta(gt=0, le=MAX_WAIT_SECS)] | None = None
    tab_id: int | None = None


class Screenshot(Struct):
    selector: str | None = None
    path: str | None = None
    tab_id: int | None = None


def page_action(
    effect: Effect, prepare: Callable[[A, Context], Awaitable[PagePlan]], **options: Unpack[Options]
) -> Callable[[Callable[[A, PagePlan, Context], Awaitable[ToolResult]]], Tool]:
    usual: Options = {
        "users": Users.USUAL | Users.PAGE_OPERATOR,
        "touches": its_tab,
        "is_step": True,
        "card": Card("pointer", ["to", "text", "selector"]),
    }
    return tool(effect, prepare, **(usual | options))


def _its_tab_and_files(arguments: Any) -> Touches:
    return replace(its_tab(arguments), workspace=True)


def _as_shown(typed: str, plan: PagePlan, context: Context) -> str:
    return context.services.secrets.redact(typed) if plan.shows_typed_text else MASK


def _has_no_secret_target(plan: PagePlan) -> bool:
    return plan.target is not None and not plan.target.descriptor.secret


async def _plan_click(arguments: Click, context: Context) -> PagePlan:
    plan = await plan_reading(context, arguments.tab_id, [arguments.selector])
    link = plan.target.link if plan.target and arguments.button != "right" else None
    if link is None:
        return plan.described("Click {}").acting(submits=plan.may_submit)
    in_new_tab = link.in_new_tab or arguments.button == "middle"
    load = Load(link.url, "new_tab" if in_new_tab else plan.tab.id, is_link=True)
    plan = replace(plan.described(f"Follow {{}} to {link.url}"), loads=[load])
    # A real click runs the page's handlers, which may do anything. It is made only where acting is allowed already.
    if not context.guard.may_only_read(plan.tab):
        return plan.acting()
    return plan.leaving() if link.leaves_edits and not in_new_tab else plan


@page_action(
    Effect.ACTS,
    _plan_click,
    advice="In a page's text, {selector} follows each thing that you can use: pass it without the braces. An action's "
    "result shows what changed, so you seldom need to read the page again.",
)
async def click(arguments: Click, plan: PagePlan, context: Context) -> ToolResult:
    """Click an element, and get what changed. A selector is an annotation, CSS, or text=Visible words."""
    if plan.effect is Effect.ACTS:
        real_click = pages.Click(arguments.button, arguments.count)
        return await perform(real_click, plan, context, accept_dialogs=not arguments.dismiss)
    [link] = plan.loads
    # A page that warns of unsaved work is left only if the guard has judged that loss.
    may_lose_work = any(page.use == "leaves" for page in plan.pages) and not arguments.dismiss
    return await perform(pages.Follow(link.url, link.into == "new_tab"), plan, context, accept_dialogs=may_lose_work)


async def _plan_fill(arguments: Fill, context: Context) -> PagePlan:
    plan = await plan_reading(context, arguments.tab_id, [arguments.selector])
    plan = replace(plan, shows_typed_text=_has_no_secret_target(plan))
    doing = "Fill {} and submit" if arguments.submit else "Fill {}"
    plan = plan.described(f"{doing}: {_as_shown(arguments.value, plan, context)}")
    return plan.acting(sends=True, submits=arguments.submit or plan.may_submit)


@page_action(Effect.ACTS, _plan_fill, card=Card("pointer", ["value", "selector"], typed="value"))
async def fill(arguments: Fill, plan: PagePlan, context: Context) -> ToolResult:
    """Set a field's text, date or number, choose a select's option, or check a box with "true"."""
    return await perform(pages.Fill(arguments.value, arguments.submit), plan, context)


async def _plan_key(arguments: PressKey, context: Context) -> PagePlan:
    plan = await plan_reading(context, arguments.tab_id, [arguments.selector or None])
    key = "".join(KEY_JOINT.split(arguments.key)[-1].lower().split())
    # Any name but these is taken to type and to submit, so that no spelling of a key can pass as another.
    is_quiet, is_enter = key in QUIET_KEYS, key in ENTER_KEYS
    is_character = len(key) == 1 and key.isprintable()
    is_space = key in ("", "space", "spacebar")
    types = not is_quiet and not is_enter
    submits = plan.may_submit if is_space else not is_quiet and not is_character
    plan = replace(plan, shows_typed_text=not types or _has_no_secret_target(plan))
    plan = plan.described(f"In {{}}, press {_as_shown(arguments.key, plan, context)}")
    return plan.acting(sends=types, submits=submits)


@page_action(Effect.ACTS, _plan_key, card=Card("pointer", ["key"], typed="key"))
async def press_key(arguments: PressKey, plan: PagePlan, context: Context) -> ToolResult:
    """Press a key, such as Enter, ArrowDown or Control+a."""
    return await perform(pages.Press(arguments.key), plan, context)


async def _plan_hover(arguments: Hover, context: Context) -> PagePlan:
    plan = await plan_reading(context, arguments.tab_id, [arguments.selector])
    return plan.described("Hover over {}").acting()


@page_action(Effect.ACTS, _plan_hover, changes="adds")
async def hover(arguments: Hover, plan: PagePlan, context: Context) -> ToolResult:
    """Move the pointer over an element."""
    return await perform(pages.Hover(), plan, context)


async def _plan_drag(arguments: Drag, context: Context) -> PagePlan:
    destination = [] if OFFSET.fullmatch(arguments.to) else [arguments.to]
    plan = await plan_reading(context, arguments.tab_id, [arguments.selector, *destination])
    # A short drag on a button is a click.
    return plan.described(f"Drag {{}} to {arguments.to}").acting(submits=plan.may_submit)


@page_action(Effect.ACTS, _plan_drag)
async def drag(arguments: Drag, plan: PagePlan, context: Context) -> ToolResult:
    """Drag an element."""
    plan.require_targets()
    if offset := OFFSET.fullmatch(arguments.to):
        return await perform(pages.Drag(None, [float(number) for number in offset.groups()]), plan, context)
    source, destination = plan.targets
    if source.document != destination.document:
        raise TabwrightError("unavailable", "Nothing can be dragged from one frame to another.")
    return await perform(pages.Drag(destination, []), plan, context)


async def _plan_look(arguments: Any, context: Context) -> PagePlan:
    plan = await plan_reading(context, arguments.tab_id, [arguments.selector] if arguments.selector else [])
    return plan.described("Look at {}")


@page_action(Effect.READS, _plan_look)
async def scroll(arguments: Scroll, plan: PagePlan, context: Context) -> ToolResult:
    """Scroll the page or a region, or bring an element into view."""
    return await perform(pages.Scroll(arguments.direction), plan, context)


async def _plan_upload(arguments: UploadFile, context: Context) -> PagePlan:
    plan = await plan_reading(context, arguments.tab_id, [arguments.selector])
    return replace(plan.described(f"Into {{}}, upload {arguments.path}").acting(sends=True), reads_workspace=True)


@page_action(Effect.ACTS, _plan_upload, touches=_its_tab_and_files, card=Card("pointer", ["path"]))
async def upload_file(arguments: UploadFile, plan: PagePlan, context: Context) -> ToolResult:
    """Put a workspace file into a file input."""
    await context.services.workspace.flush_mirror()
    return await perform(pages.Attach(arguments.path), plan, context)


async def _plan_navigation(arguments: Navigate, context: Context) -> PagePlan:
    plan = await plan_reading(context, arguments.tab_id)
    return plan.described(f"Navigate: {arguments.to}").leaving()


@page_action(Effect.READS, _plan_navigation, changes="adds")
async def navigate(arguments: Navigate, plan: PagePlan, context: Context) -> ToolResult:
    """Go back, go forward, or reload."""
    return await perform(pages.Travel(arguments.to), plan, context)


async def _plan_wait(arguments: WaitFor, context: Context) -> PagePlan:
    return await plan_reading(context, arguments.tab_id, region=arguments.selector)


@page_action(Effect.READS, _plan_wait, timeout_secs=MAX_WAIT_SECS + 30)
async def wait_for(arguments: WaitFor, plan: PagePlan, context: Context) -> ToolResult:
    """Wait until text or an element appears, or is gone. With neither, wait timeout_secs."""
    if not (arguments.text or arguments.selector or arguments.timeout_secs):
        raise TabwrightError("invalid_arguments", "Give text, selector or timeout_secs.")
    seconds = arguments.timeout_secs or WAIT_SECS
    wait = pages.Wait(arguments.text or None, arguments.selector or None, arguments.gone, seconds)
    return await perform(wait, plan, context)


async def _plan_screenshot(arguments: Screenshot, context: Context) -> PagePlan:
    # A path may replace a file. Without one, the picture gets a new name.
    effect = Effect.WRITES_FILES if arguments.path else Effect.READS
    return replace(await _plan_look(arguments, context), effect=effect, writes_workspace=True)


@page_action(
    Effect.READS,
    _plan_screenshot,
    touches=_its_tab_and_files,
    is_step=False,
    changes="adds",
    card=Card("pointer", ["path", "selector"], file="image"),
)
async def screenshot(arguments: Screenshot, plan: PagePlan, context: Context) -> ToolResult:
    """Take a PNG of the visible page or an element, and save it in the workspace."""
    plan.require_targets()
    png = await context.services.browser.request(pages.Capture(plan.checked, plan.target))
    name = f"screenshots/{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() // 10**6 % 1000:03}.png"
    path = await context.services.workspace.write(arguments.path or name, png)
    saved = {"tab_id": plan.tab.id, "url": plan.tab.url, "changes": f"Saved {path}", "path": path, "size": len(png)}
    return ToolResult(saved, images=[Image("image/png", base64.b64encode(png).decode())])
