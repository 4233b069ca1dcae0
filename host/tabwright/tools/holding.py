"""Running an action that the browser holds, at each press, question and request to delete, for the guard to judge."""

import asyncio
import uuid
from collections.abc import Sequence
from contextlib import suppress

import msgspec

from tabwright.bridge.protocol.pages import Act, Acted, Checked, Target
from tabwright.bridge.protocol.triggers import (
    Clearance,
    ForeseeTrigger,
    Gesture,
    HeldPress,
    NextHold,
    Trigger,
    TypedValue,
)
from tabwright.errors import TabwrightError, as_known
from tabwright.tools.context import Context


async def foresee(
    context: Context,
    page: Checked,
    target: Target,
    gesture: Gesture,
    typed: Sequence[tuple[Target, str]],
    *,
    adds: bool,
) -> Trigger | None:
    """What the gesture would press once `typed` is in its fields. The press itself is judged again."""
    values = [TypedValue(field.handle, value, adds) for field, value in typed if field.document == target.document]
    with suppress(TabwrightError):  # the action meets the same fault, and reports it
        trigger = await context.services.browser.request(ForeseeTrigger(page, target, gesture, values))
        return trigger and _without_keys(trigger, context)
    return None


async def run_action(act: Act, context: Context) -> Acted:
    if not context.guard.judges_presses:
        return await context.services.browser.request(act)
    hold_id = uuid.uuid4().hex
    refusals: list[TabwrightError] = []
    judging = asyncio.create_task(_judge_holds(hold_id, refusals, context))
    try:
        acted = await context.services.browser.request(msgspec.structs.replace(act, hold_id=hold_id))
    except TabwrightError:
        if not refusals:
            raise
    finally:
        judging.cancel()  # this also withdraws a question that the user has answered in the page itself
        await asyncio.gather(judging, return_exceptions=True)
    if refusals:
        raise refusals[0]
    return acted


async def _judge_holds(hold_id: str, refusals: list[TabwrightError], context: Context) -> None:
    clearance: Clearance | None = None
    while hold := await context.services.browser.request(NextHold(hold_id, clearance)):
        if isinstance(hold, HeldPress):
            hold = HeldPress(_without_keys(hold.trigger, context))
        try:
            with context.off_the_clock():
                clearance = "refused" if refusals else await context.guard.admit_hold(hold)
        except Exception as error:
            refusals.append(as_known(error))
            clearance = "refused"


def _without_keys(trigger: Trigger, context: Context) -> Trigger:
    replace, redact = msgspec.structs.replace, context.services.secrets.redact
    fields = [replace(field, value=redact(field.value)) for field in trigger.review.fields]
    return replace(trigger, review=replace(trigger.review, fields=fields))
