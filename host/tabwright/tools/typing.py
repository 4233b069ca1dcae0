"""Putting text and keys into a page."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tabwright.bridge.protocol import pages
from tabwright.bridge.protocol.triggers import Gesture
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.tools.actions import click
from tabwright.tools.context import Context
from tabwright.tools.definition import Card
from tabwright.tools.pages import PagePlan, Selector, page_action, perform, plan_reading, pressing
from tabwright.tools.plan import Effect
from tabwright.tools.result import ToolResult
from tabwright.tools.traits import Arguments, Traits

MASK = "••••••••"
MAX_FIELDS = 60
MAX_TYPED_CHARS = 2000
MANY_KEYS_SECS = 120
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
KEY_JOINT = re.compile(r"\+(?=.)", re.DOTALL)
ENTER_KEYS = {"enter", "return", "numpadenter"}
ENTER = Gesture("Enter")
QUIET_KEYS = {
    *("backspace", "tab", "escape", "esc", "pageup", "pagedown", "end", "home", "insert", "delete", "del"),
    *("arrowleft", "arrowup", "arrowright", "arrowdown", "left", "up", "right", "down"),
    *(f"f{number}" for number in range(1, 13)),
}
Value = Annotated[str, Meta(max_length=1_000_000)]


class Fill(Struct):
    selector: Selector
    value: Value
    submit: bool = False
    find: Annotated[Value, Meta(description="Replace only this text, which must occur once")] | None = None
    format: Literal["text", "markdown"] | None = None
    tab_id: int | None = None


class FormField(Struct, forbid_unknown_fields=True):
    selector: Selector
    value: Value


class FillForm(Struct):
    fields: Annotated[list[FormField], Meta(min_length=1, max_length=MAX_FIELDS)]
    submit: Annotated[Selector, Meta(description="A button's selector")] | None = None
    tab_id: int | None = None


class TypeText(Struct):
    text: Annotated[str, Meta(min_length=1, max_length=MAX_TYPED_CHARS)]
    selector: str | None = None
    tab_id: int | None = None


class PressKey(Struct):
    key: Annotated[str, Meta(min_length=1, max_length=60)]
    selector: str | None = None
    tab_id: int | None = None


def _submits(arguments: Arguments) -> bool:
    return bool(arguments.get("submit"))


def _types_enter(arguments: Arguments) -> bool:
    return re.search(r"[\r\n]", str(arguments.get("text", ""))) is not None


def _is_command_key(arguments: Arguments) -> bool:
    """Delete may remove what is selected, and a function key may do anything."""
    key = str(arguments.get("key", "")).lower().removeprefix("shift+")
    return key not in QUIET_KEYS or re.fullmatch(r"del(ete)?|f\d+", key) is not None


def _parts_of_form(arguments: Arguments) -> list[tuple[str, dict[str, Any]]]:
    parts = [(fill.name, field) for field in arguments["fields"]]
    return [*parts, (click.name, {"selector": arguments["submit"]})] if arguments.get("submit") else parts


def _as_shown(typed: str, plan: PagePlan, context: Context) -> str:
    return context.services.secrets.redact(typed) if plan.shows_typed_text else MASK


def _has_no_secret_target(plan: PagePlan) -> bool:
    return not plan.failure and not any(target.descriptor.secret for target in plan.targets)


def _with_secrets(plan: PagePlan, typed: Sequence[str]) -> PagePlan:
    """Once a text is known for a password or a card, it is masked in all that is stored."""
    pairs = zip(plan.elements, typed, strict=False)
    return replace(plan, typed_secrets=[text.strip("\r\n") for element, text in pairs if element.secret])


async def _plan_fill(arguments: Fill, context: Context) -> PagePlan:
    plan = await plan_reading(context, arguments.tab_id, [arguments.selector], for_typing=True)
    plan = replace(plan, shows_typed_text=_has_no_secret_target(plan))
    plan = _with_secrets(plan, [arguments.value])
    doing = f"In {{}}, replace “{_as_shown(arguments.find, plan, context)}”" if arguments.find else "Fill {}"
    if arguments.submit:
        doing += " and submit"
    plan = plan.described(f"{doing}: {_as_shown(arguments.value, plan, context)}")
    plan = plan.acting(sends=True, submits=arguments.submit or plan.may_submit)
    typed = [] if arguments.find else [arguments.value]
    return await pressing(plan, context, ENTER, typed) if arguments.submit else plan


@page_action(
    Effect.ACTS,
    _plan_fill,
    card=Card("pointer", ["value", "selector"], typed="value"),
    advice="fill replaces an editor's whole document.",
    traits=Traits(presses=_submits, shows_outcome=True, typed="value", sets_value=True),
    is_common=True,
)
async def fill(arguments: Fill, plan: PagePlan, context: Context) -> ToolResult:
    """Set a field's or an editor's text, a date or a number, choose an option, or check a box with "true"."""
    action = pages.Fill(arguments.value, arguments.submit, arguments.find, arguments.format)
    return await perform(action, plan, context)


async def _plan_form(arguments: FillForm, context: Context) -> PagePlan:
    selectors = [field.selector for field in arguments.fields]
    if arguments.submit:
        selectors.append(arguments.submit)
    plan = await plan_reading(context, arguments.tab_id, selectors, for_typing=True)
    plan = replace(plan, shows_typed_text=_has_no_secret_target(plan))
    typed = [field.value for field in arguments.fields]
    plan = _with_secrets(plan, typed)
    lines = ["Fill a form"]
    for field, element in zip(arguments.fields, plan.elements, strict=False):
        value = MASK if element.secret else context.services.secrets.redact(field.value)
        lines.append(f'{element.role} "{element.name}": {value}')
    lines += [f'Then click {button.role} "{button.name}"' for button in plan.elements[len(arguments.fields) :]]
    submits = bool(arguments.submit) or any(target.is_button for target in plan.targets)
    plan = plan.detailed("\n".join(lines)).acting(sends=True, submits=submits)
    return await pressing(plan, context, Gesture(), typed) if arguments.submit else plan


@page_action(
    Effect.ACTS,
    _plan_form,
    card=Card("pointer", ["submit"], typed="fields"),
    timeout_secs=MANY_KEYS_SECS,
    traits=Traits(presses=_submits, shows_outcome=True, sets_value=True, parts=_parts_of_form),
    is_common=True,
)
async def fill_form(arguments: FillForm, plan: PagePlan, context: Context) -> ToolResult:
    """Fill fields in turn, then click submit. It stops at the first failure."""
    fields = [
        pages.FormField(target, field.value) for target, field in zip(plan.targets, arguments.fields, strict=False)
    ]
    if not plan.failure:
        return await perform(pages.FillForm(fields, plan.targets[-1] if arguments.submit else None), plan, context)
    # Those before it are filled, since one of them may be what brings it up.
    if fields:
        await perform(pages.FillForm(fields, None), replace(plan, failure=None), context)
    filled, cause = len(fields), plan.failure.phrase
    if filled == len(arguments.fields):
        raise TabwrightError(plan.failure.code, phrase("form_button_missing", cause=cause, filled=filled))
    selector = arguments.fields[filled].selector
    said = phrase("form_field_missing", number=filled + 1, selector=selector, cause=cause, filled=filled)
    raise TabwrightError(plan.failure.code, said)


async def _plan_typing(arguments: TypeText, context: Context) -> PagePlan:
    text = arguments.text
    if CONTROL_CHARACTER.search(text):
        raise TabwrightError("invalid_arguments", phrase("control_character_typed"))
    # After these the focus may be in any field, or on any button.
    may_move = re.search(r"\t|[\r\n].", text.rstrip("\r\n"), re.DOTALL) is not None
    target = arguments.selector or None
    plan = await plan_reading(context, arguments.tab_id, [target], for_secrets=may_move, for_typing=True)
    plan = replace(plan, shows_typed_text=_has_no_secret_target(plan) and "\t" not in text)
    plan = _with_secrets(plan, text.split("\t")[:1])
    plan = plan.described(f"In {{}}, type: {_as_shown(text, plan, context)}")
    if may_move:
        return plan.acting_anywhere(sends=True)
    plan = plan.acting(sends=True, submits=plan.may_submit or text[-1] in "\r\n")
    return await pressing(plan, context, ENTER, [text.rstrip("\r\n")], adds=True) if text[-1] in "\r\n" else plan


@page_action(
    Effect.ACTS,
    _plan_typing,
    card=Card("pointer", ["text", "selector"], typed="text"),
    timeout_secs=MANY_KEYS_SECS,
    traits=Traits(presses=_types_enter, shows_outcome=True, typed="text", text="text"),
    summary="For terminals",
)
async def type_text(arguments: TypeText, plan: PagePlan, context: Context) -> ToolResult:
    """Type at the caret, key by key, clearing nothing. A newline is Enter."""
    return await perform(pages.TypeText(re.sub(r"\r\n?", "\n", arguments.text)), plan, context)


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
    return await pressing(plan.acting(sends=types, submits=submits), context, Gesture(arguments.key))


@page_action(
    Effect.ACTS,
    _plan_key,
    card=Card("pointer", ["key"], typed="key"),
    traits=Traits(presses=_is_command_key, shows_outcome=True, key="key"),
)
async def press_key(arguments: PressKey, plan: PagePlan, context: Context) -> ToolResult:
    """Press a key, such as Enter, ArrowDown or Control+a."""
    return await perform(pages.Press(arguments.key), plan, context)
