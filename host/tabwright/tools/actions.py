"""Pointing at a page, and moving about in it."""

import re
from dataclasses import replace
from typing import Annotated, Literal

from msgspec import Meta, Struct

from tabwright.bridge.protocol import pages
from tabwright.bridge.protocol.triggers import Gesture
from tabwright.consequences.judging import is_action
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.store.unrememberable import has_card_number, is_called_secret
from tabwright.tools.context import Context
from tabwright.tools.definition import Card
from tabwright.tools.pages import PagePlan, Selector, its_tab_and_files, page_action, perform, plan_reading, pressing
from tabwright.tools.plan import Effect, Load
from tabwright.tools.result import ToolResult
from tabwright.tools.traits import Traits, always

WAIT_SECS = 10
MAX_WAIT_SECS = 300
OFFSET = re.compile(r"\s*([+-]?\d{1,5})\s*,\s*([+-]?\d{1,5})\s*")
Pixels = Annotated[float, Meta(ge=0, le=1_000_000)]


class Click(Struct):
    selector: Selector | None = None
    button: Literal["left", "middle", "right"] = "left"
    count: Annotated[int, Meta(ge=1, le=3)] = 1
    hold: Literal["Control", "Shift"] | None = None
    dismiss: Annotated[bool, Meta(description="Cancel a confirm dialog")] = False
    answer: Annotated[str, Meta(max_length=10_000, description="For a prompt dialog")] | None = None
    x: Annotated[Pixels, Meta(description="With y: CSS pixels within selector, or the viewport")] | None = None
    y: Pixels | None = None
    tab_id: int | None = None


class Hover(Struct):
    selector: Selector | None = None
    x: Pixels | None = None
    y: Pixels | None = None
    tab_id: int | None = None


class Drag(Struct, kw_only=True):
    selector: Selector | None = None
    to: Annotated[Selector, Meta(description='A selector, or pixels as "dx,dy"')]
    x: Pixels | None = None
    y: Pixels | None = None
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


def _spot(arguments: Click | Hover | Drag) -> pages.Spot | None:
    if arguments.x is not None and arguments.y is not None:
        return pages.Spot(arguments.x, arguments.y, in_viewport=arguments.selector is None)
    if arguments.selector is None or arguments.x is not None or arguments.y is not None:
        raise TabwrightError("invalid_arguments", phrase("selector_or_point_needed"))
    return None


async def _plan_pointing(arguments: Click | Hover | Drag, context: Context, doing: str, *others: str) -> PagePlan:
    """`doing` has `{}` where the target's description goes."""
    spot = _spot(arguments)
    targets = [arguments.selector or ":root", *others]
    plan = await plan_reading(context, arguments.tab_id, targets, for_secrets=spot is not None)
    return plan.described(doing.replace("{}", f"{{}} at {spot.x:g}, {spot.y:g}", 1) if spot else doing)


async def _plan_click(arguments: Click, context: Context) -> PagePlan:
    answers = arguments.answer is not None
    doing = (
        f"Click {{}}, and answer: {context.services.secrets.redact(arguments.answer or '')}" if answers else "Click {}"
    )
    plan = await _plan_pointing(arguments, context, doing)
    if spot := _spot(arguments):
        acting = plan.acting_anywhere(sends=answers)
    else:
        acting = plan.acting(sends=answers, submits=plan.may_submit)
    if arguments.button == "right":
        return acting
    acting = await pressing(acting, context, Gesture(at=spot))
    link = plan.target.link if plan.target else None
    if link is None or spot or answers or arguments.hold:
        return acting
    in_new_tab = link.in_new_tab or arguments.button == "middle"
    load = Load(link.url, "new_tab" if in_new_tab else plan.tab.id, is_link=True)
    plan = replace(plan.described(f"Follow {{}} to {link.url}"), loads=[load])
    # A real click runs the page's handlers, which may do anything. It is made only where acting is allowed already.
    if not context.guard.may_only_read(plan.tab) or not acting.trigger or is_action(acting.trigger):
        return replace(plan.acting(), trigger=acting.trigger)
    return plan.leaving() if link.leaves_edits and not in_new_tab else plan


@page_action(
    Effect.ACTS,
    _plan_click,
    advice="Pass a page's {selector} without the braces. An action's result shows what changed, so don't read again.",
    traits=Traits(presses=always, shows_outcome=True, text="answer"),
    is_common=True,
    may_only_read=True,
)
async def click(arguments: Click, plan: PagePlan, context: Context) -> ToolResult:
    """Click an element, and get what changed. A selector is an annotation, CSS, text=Words, label=Words
    or row=Words >> SELECTOR."""
    if plan.effect is Effect.ACTS:
        real_click = pages.Click(arguments.button, arguments.count, _spot(arguments), arguments.hold)
        result = await perform(real_click, plan, context, accept_dialogs=not arguments.dismiss, answer=arguments.answer)
        asked = [dialog.text for dialog in result.outcome.dialogs if dialog.kind == "prompt"]
        if arguments.answer and (any(map(is_called_secret, asked)) or has_card_number(arguments.answer)):
            context.guard.typed_secret(arguments.answer)
        return result
    [link] = plan.loads
    # A page that warns of unsaved work is left only if the guard has judged that loss.
    may_lose_work = any(page.use == "leaves" for page in plan.pages) and not arguments.dismiss
    return await perform(pages.Follow(link.url, link.into == "new_tab"), plan, context, accept_dialogs=may_lose_work)


async def _plan_hover(arguments: Hover, context: Context) -> PagePlan:
    return (await _plan_pointing(arguments, context, "Hover over {}")).acting()


@page_action(Effect.ACTS, _plan_hover, changes="adds", traits=Traits(only_moves=True))
async def hover(arguments: Hover, plan: PagePlan, context: Context) -> ToolResult:
    """Move the pointer over an element."""
    return await perform(pages.Hover(_spot(arguments)), plan, context)


async def _plan_drag(arguments: Drag, context: Context) -> PagePlan:
    destination = [] if OFFSET.fullmatch(arguments.to) else [arguments.to]
    plan = await _plan_pointing(arguments, context, f"Drag {{}} to {arguments.to}", *destination)
    # A short drag on a button is a click.
    plan = plan.acting_anywhere() if _spot(arguments) else plan.acting(submits=plan.may_submit)
    is_dropped = destination and plan.target
    gesture = Gesture(dragged=plan.targets[0].handle) if is_dropped else Gesture(at=_spot(arguments))
    return await pressing(plan, context, gesture)


@page_action(
    Effect.ACTS, _plan_drag, traits=Traits(presses=always, shows_outcome=True), summary='to: a selector or "dx,dy"'
)
async def drag(arguments: Drag, plan: PagePlan, context: Context) -> ToolResult:
    """Drag an element."""
    plan.require_targets()
    if offset := OFFSET.fullmatch(arguments.to):
        by = [float(number) for number in offset.groups()]
        return await perform(pages.Drag(None, by, _spot(arguments)), plan, context)
    source, destination = plan.targets
    if source.document != destination.document:
        raise TabwrightError("unavailable", phrase("drag_across_frames"))
    return await perform(pages.Drag(destination, [], _spot(arguments)), plan, context)


async def _plan_scroll(arguments: Scroll, context: Context) -> PagePlan:
    plan = await plan_reading(context, arguments.tab_id, [arguments.selector] if arguments.selector else [])
    return plan.described("Look at {}")


@page_action(Effect.READS, _plan_scroll, traits=Traits(only_moves=True))
async def scroll(arguments: Scroll, plan: PagePlan, context: Context) -> ToolResult:
    """Scroll the page or a region, or bring an element into view."""
    return await perform(pages.Scroll(arguments.direction), plan, context)


async def _plan_upload(arguments: UploadFile, context: Context) -> PagePlan:
    plan = await plan_reading(context, arguments.tab_id, [arguments.selector])
    # What is no file input is clicked, to see whether it opens a chooser.
    plan = plan.described(f"Into {{}}, upload {arguments.path}").acting(sends=True, submits=plan.may_submit)
    return replace(plan, reads_workspace=True)


@page_action(
    Effect.ACTS,
    _plan_upload,
    touches=its_tab_and_files,
    card=Card("pointer", ["path"]),
    traits=Traits(presses=always, shows_outcome=True, uploads="path"),
)
async def upload_file(arguments: UploadFile, plan: PagePlan, context: Context) -> ToolResult:
    """Give a workspace file to a file input, a button that opens a chooser, or a drop zone."""
    await context.services.workspace.flush_mirror()
    return await perform(pages.Attach(arguments.path), plan, context)


async def _plan_navigation(arguments: Navigate, context: Context) -> PagePlan:
    plan = await plan_reading(context, arguments.tab_id)
    return plan.described(f"Navigate: {arguments.to}").leaving()


@page_action(Effect.READS, _plan_navigation, changes="adds", traits=Traits(only_moves=True, shows_outcome=True))
async def navigate(arguments: Navigate, plan: PagePlan, context: Context) -> ToolResult:
    """Go back, go forward, or reload."""
    return await perform(pages.Travel(arguments.to), plan, context)


async def _plan_wait(arguments: WaitFor, context: Context) -> PagePlan:
    return await plan_reading(context, arguments.tab_id, region=arguments.selector)


@page_action(
    Effect.READS, _plan_wait, timeout_secs=MAX_WAIT_SECS + 30, traits=Traits(only_moves=True, waits=True, text="text")
)
async def wait_for(arguments: WaitFor, plan: PagePlan, context: Context) -> ToolResult:
    """Wait until text or an element appears, or is gone. With neither, wait timeout_secs."""
    if not (arguments.text or arguments.selector or arguments.timeout_secs):
        raise TabwrightError("invalid_arguments", phrase("nothing_to_wait_for"))
    seconds = arguments.timeout_secs or WAIT_SECS
    wait = pages.Wait(arguments.text or None, arguments.selector or None, arguments.gone, seconds)
    return await perform(wait, plan, context)
