"""A picture of a page."""

import base64
import time
from dataclasses import replace

from msgspec import Struct

from tabwright.bridge.protocol import pages
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.store.messages import Image
from tabwright.tools.context import Context
from tabwright.tools.definition import Card
from tabwright.tools.pages import PagePlan, its_tab_and_files, page_action, plan_reading
from tabwright.tools.plan import Effect
from tabwright.tools.result import ToolResult
from tabwright.tools.scans import CANNOT_SEE
from tabwright.tools.traits import Traits


class Screenshot(Struct):
    selector: str | None = None
    full_page: bool = False
    path: str | None = None
    tab_id: int | None = None


async def _plan(arguments: Screenshot, context: Context) -> PagePlan:
    if arguments.selector and arguments.full_page:
        raise TabwrightError("invalid_arguments", phrase("selector_and_full_page"))
    plan = await plan_reading(context, arguments.tab_id, [arguments.selector] if arguments.selector else [])
    # A path may replace a file. Without one, the picture gets a new name.
    effect = Effect.WRITES_FILES if arguments.path else Effect.READS
    return replace(plan.described("Look at {}"), effect=effect, writes_workspace=True)


@page_action(
    Effect.READS,
    _plan,
    touches=its_tab_and_files,
    is_step=False,
    changes="adds",
    card=Card("pointer", ["path", "selector"], file="image"),
    traits=Traits(only_moves=True, is_picture=True),
)
async def screenshot(arguments: Screenshot, plan: PagePlan, context: Context) -> ToolResult:
    """Take a PNG of the page or an element, and save it in the workspace. Its pixels times scale are x and y."""
    plan.require_targets()
    captured = await context.services.browser.request(pages.Capture(plan.checked, plan.target, arguments.full_page))
    whole, sent = captured.whole, captured.reduced or captured.whole
    name = f"screenshots/{time.strftime('%Y%m%d-%H%M%S')}-{time.time_ns() // 10**6 % 1000:03}.png"
    path = await context.services.workspace.write(arguments.path or name, whole.png)
    saved = {
        "tab_id": plan.tab.id,
        "url": plan.tab.url,
        "changes": f"Saved {path}\n{captured.note}".strip(),
        "path": path,
        "size": len(whole.png),
        "scale": whole.scale,
    }
    if context.caller.is_model and not context.caller.sees_images:
        saved["warning"] = CANNOT_SEE
    image = Image("image/png", base64.b64encode(sent.png).decode())
    return ToolResult(saved, images=[image], image_fields={"scale": sent.scale})
