"""Acting on a page."""

import base64
import re
import time
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tabwright.bridge.protocol import pages
from tabwright.errors import TabwrightError
from tabwright.store.messages import Image
from tabwright.tools.access import Access, Effect
from tabwright.tools.acting import Changed, ResolvedTarget, perform, resolve_target
from tabwright.tools.context import Context
from tabwright.tools.definition import Illustrated, tool
from tabwright.tools.tabs import checked

WAIT_SECS = 10
MAX_WAIT_SECS = 300
OFFSET = re.compile(r"\s*([+-]?\d{1,5})\s*,\s*([+-]?\d{1,5})\s*")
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


async def _clicks(arguments: Click, context: Context) -> Access:
    aim = await resolve_target(context, arguments.tab_id, arguments.selector)
    return aim.access(Effect.ACTS, "Click {}", submits=bool(aim.target and aim.target.is_button))


@tool(Effect.ACTS, access=_clicks)
async def click(arguments: Click, context: Context) -> Changed:
    """Click an element, and get what changed. A selector is an annotation, CSS, or text=Visible words."""
    return await perform(pages.Click(arguments.button, arguments.count), context, accept_dialogs=not arguments.dismiss)


async def _fills(arguments: Fill, context: Context) -> Access:
    aim = await resolve_target(context, arguments.tab_id, arguments.selector)
    doing = f"Fill {{}}{' and submit' * arguments.submit}: {arguments.value}"
    submits = arguments.submit or bool(aim.target and aim.target.is_button)
    access = aim.access(Effect.ACTS, doing, sends=True, submits=submits)
    access.submits_secret |= arguments.submit and aim.target is not None and aim.target.descriptor.secret
    return access


@tool(Effect.ACTS, access=_fills)
async def fill(arguments: Fill, context: Context) -> Changed:
    """Set a field's text, date or number, choose a select's option, or check a box with "true"."""
    return await perform(pages.Fill(arguments.value, arguments.submit), context)


async def _presses(arguments: PressKey, context: Context) -> Access:
    aim = await resolve_target(context, arguments.tab_id, arguments.selector or None)
    key = (arguments.key.lower().rpartition("+")[2] or "+").strip()
    activates = key in ("", "space", "spacebar") and bool(aim.target and aim.target.is_button)
    submits = activates or key in ("enter", "return", "numpadenter")
    return aim.access(Effect.ACTS, f"In {{}}, press {arguments.key}", sends=len(key) == 1, submits=submits)


@tool(Effect.ACTS, access=_presses)
async def press_key(arguments: PressKey, context: Context) -> Changed:
    """Press a key, such as Enter, ArrowDown or Control+a."""
    return await perform(pages.Press(arguments.key), context)


async def _hovers(arguments: Hover, context: Context) -> Access:
    return (await resolve_target(context, arguments.tab_id, arguments.selector)).access(Effect.ACTS, "Hover over {}")


@tool(Effect.ACTS, access=_hovers)
async def hover(arguments: Hover, context: Context) -> Changed:
    """Move the pointer over an element."""
    return await perform(pages.Hover(), context)


async def _drags(arguments: Drag, context: Context) -> Access:
    destination = [] if OFFSET.fullmatch(arguments.to) else [arguments.to]
    aim = await resolve_target(context, arguments.tab_id, arguments.selector, *destination)
    # A short drag on a button is a click.
    return aim.access(Effect.ACTS, f"Drag {{}} to {arguments.to}", submits=bool(aim.target and aim.target.is_button))


@tool(Effect.ACTS, access=_drags)
async def drag(arguments: Drag, context: Context) -> Changed:
    """Drag an element."""
    aim: ResolvedTarget = context.prepared
    aim.require()
    if offset := OFFSET.fullmatch(arguments.to):
        return await perform(pages.Drag(None, [float(number) for number in offset.groups()]), context)
    if aim.targets[0].document != aim.targets[1].document:
        raise TabwrightError("unavailable", "Nothing can be dragged from one frame to another.")
    return await perform(pages.Drag(aim.targets[1], []), context)


async def _looks(arguments: Any, context: Context) -> Access:
    aim = await resolve_target(context, arguments.tab_id, *filter(None, [arguments.selector]))
    return aim.access(Effect.READS, "Look at {}")


@tool(Effect.READS, access=_looks)
async def scroll(arguments: Scroll, context: Context) -> Changed:
    """Scroll the page or a region, or bring an element into view."""
    return await perform(pages.Scroll(arguments.direction), context)


async def _uploads(arguments: UploadFile, context: Context) -> Access:
    aim = await resolve_target(context, arguments.tab_id, arguments.selector)
    access = aim.access(Effect.ACTS, f"Into {{}}, upload {arguments.path}", sends=True)
    access.reads_workspace = True
    return access


@tool(Effect.ACTS, access=_uploads)
async def upload_file(arguments: UploadFile, context: Context) -> Changed:
    """Put a workspace file into a file input."""
    await context.services.workspace.flush_mirror()
    return await perform(pages.Attach(arguments.path), context)


async def _navigates(arguments: Navigate, context: Context) -> Access:
    access = (await resolve_target(context, arguments.tab_id)).access(Effect.READS, f"Navigate: {arguments.to}")
    access.leaves_tab = True
    return access


@tool(Effect.READS, access=_navigates)
async def navigate(arguments: Navigate, context: Context) -> Changed:
    """Go back, go forward, or reload."""
    return await perform(pages.Travel(arguments.to), context)


async def _waits(arguments: WaitFor, context: Context) -> Access:
    return (await resolve_target(context, arguments.tab_id)).access(Effect.READS, "Watch {}")


@tool(Effect.READS, access=_waits, timeout_secs=MAX_WAIT_SECS + 30)
async def wait_for(arguments: WaitFor, context: Context) -> Changed:
    """Wait until text or an element appears, or is gone. With neither, wait timeout_secs."""
    if not (arguments.text or arguments.selector or arguments.timeout_secs):
        raise TabwrightError("invalid_arguments", "Give text, selector or timeout_secs.")
    seconds = arguments.timeout_secs or WAIT_SECS
    return await perform(
        pages.Wait(arguments.text or None, arguments.selector or None, arguments.gone, seconds), context
    )


async def _captures(arguments: Screenshot, context: Context) -> Access:
    access = await _looks(arguments, context)
    if arguments.path:  # which may replace a file
        access.effect = Effect.WRITES_FILES
    return access


@tool(Effect.READS, access=_captures)
async def screenshot(arguments: Screenshot, context: Context) -> Illustrated:
    """Take a PNG of the visible page or an element, and save it in the workspace."""
    aim: ResolvedTarget = context.prepared
    aim.require()
    png = await context.services.browser.request(pages.Capture(checked(aim.tab, context), aim.target))
    name = f"screenshots/{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() // 10**6 % 1000:03}.png"
    path = await context.services.workspace.write(arguments.path or name, png)
    result = {"tab_id": aim.tab.id, "url": aim.tab.url, "changes": f"Saved {path}", "path": path, "size": len(png)}
    return Illustrated(result, [Image("image/png", base64.b64encode(png).decode())])
