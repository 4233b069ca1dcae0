"""From the chosen calls to steps that hold what each was for: its target, its values' origin and its effect."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, quote_plus

from msgspec.structs import replace

from tabwright.agent.witness import STAMP
from tabwright.errors import TabwrightError
from tabwright.routines import lines
from tabwright.routines.calls import SELECTORS, Call, commits, effect_of
from tabwright.routines.expectations import Position, expect_of, has_written, reads_as_refusal, was_refused
from tabwright.routines.inputs import Inputs
from tabwright.routines.judging import is_partial
from tabwright.routines.placeholders import each_text, escaped, holds, whole, with_placeholders
from tabwright.routines.provenance import CODE_FILE, text_of
from tabwright.routines.selecting import WATCHABLE, Chosen, call_activates, changes_something, single_calls
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.routines import Expect, ExpectedCall, RoutineStep
from tabwright.tools.plan import Effect

MAX_SHOWN_ROWS = 1000
# Arguments that are plain text, where an input that was typed earlier may stand again.
TEXT_ARGUMENTS = {
    "wait_for": "text",
    "click": "answer",
    "type_text": "text",
    "opfs_write": "content",
    "write_table": "rows",
    "get_tab_content": "find",
    "web_search": "query",
    "agent": "prompt",
}


class Recorder:
    def __init__(self) -> None:
        self.steps: list[RoutineStep] = []
        self.inputs = Inputs()
        self.tabs: dict[int, int] = {}  # their numbers by their ids
        self._openers: dict[int, RoutineStep] = {}  # by the id of a tab that no step has used yet
        self._has_typed_password = False

    def add_all(self, chosen: Sequence[Chosen]) -> None:
        for at, one in enumerate(chosen):
            later = chosen[at + 1 :]
            is_last = not any(changes_something(other.call) or other.delegated for other in later)
            is_read_afterwards = any(other.call.step.tool in WATCHABLE for other in later)
            activates = call_activates(one.call) or (one.call.step.tool == "click" and has_written(one.call))
            self._add(one, Position(activates, is_last, is_read_afterwards))

    def _add(self, chosen: Chosen, position: Position) -> None:
        call = chosen.call
        tool = call.step.tool
        arguments = escaped({name: value for name, value in call.step.arguments.items() if name != "tab_id"})
        if tool == "wait_for" and STAMP.search(str(arguments.get("selector", ""))):
            return
        step = RoutineStep(tool, arguments, tab=self._tab(chosen), watch=escaped(chosen.watch))
        self._aim(step, call)
        self._reuse_inputs(step, chosen)
        self._take_inputs(step, chosen)
        if tool == "run_tools":
            self._note_script(step, call)
        if tool in WATCHABLE and not chosen.is_source:
            step.arguments.pop("prompt", None)  # its summary was for the model
        if tool == "read_table":
            # A limit that showed all rows then may not now. Those that are saved need not be shown.
            step.arguments.pop("limit", None)
            if "save_to" in arguments:
                step.arguments["limit"] = MAX_SHOWN_ROWS
        step.expect = self._expect(chosen, position)
        self.steps.append(step)
        self._openers |= dict.fromkeys(call.new_tabs, step)

    def _tab(self, chosen: Chosen) -> int | None:
        step = chosen.call.step
        if step.tool == "agent":
            tab_id = step.arguments.get("tab_id") or next((one.step.tab_id for one in chosen.delegated), None)
            url = next((one.step.url for one in chosen.delegated if one.step.tab_id == tab_id), None)
            return self._number(tab_id, url) if tab_id in self.tabs or (url and "tab_id" in step.arguments) else None
        if step.tool == "run_tools":
            first = next((one.step for one in step.inner if one.step.tab_id is not None), None)
            uses_default = first is not None and first.tool != "open_tab" and "tab_id" not in first.arguments
            return self._number(first.tab_id, first.url) if first and uses_default else None
        return self._number(step.tab_id, step.url, opens_it=step.tool == "open_tab")

    def _number(self, tab_id: int | None, url: str | None, *, opens_it: bool = False) -> int | None:
        """A tab that a step opened is the one that it opens in the replay. The user's own is opened anew."""
        if tab_id is None or tab_id in self.tabs:
            return self.tabs.get(tab_id) if tab_id is not None else None
        number = self.tabs[tab_id] = max([*self.tabs.values(), *(one.tab or 0 for one in self.steps), 0]) + 1
        opener = self._openers.pop(tab_id, None)
        if opener and opener.expect:
            opener.expect.opens.append(number)
        elif not opens_it:
            self.steps.append(RoutineStep("open_tab", {"url": escaped(url or "about:blank")}, tab=number))
        return number

    def _aim(self, step: RoutineStep, call: Call) -> None:
        arguments, targets = step.arguments, call.step.target or []
        selector = arguments.get("selector")
        if step.tool in WATCHABLE:
            step.elements = {stamp: self._element(one) for stamp, one in call.step.regions.items()}
            if step.tool == "get_tab_content" and STAMP.search(selector or "") and not step.elements:
                del arguments["selector"]
            return
        if not selector:  # at the focus, or at a point of the viewport
            if STAMP.search(str(arguments.get("to", ""))):
                raise TabwrightError("invalid_arguments", "A drag from a point to an element can't be saved.")
            return
        # For an element with no name of its own and no row, the model's selector is all that there is to go by.
        if STAMP.search(selector) or all(one.row or (one.name and not one.had_twins) for one in targets):
            step.find = [self._element(one) for one in targets]
            for name in SELECTORS[: len(step.find)]:
                arguments.pop(name, None)

    def _element(self, element: ElementDescriptor) -> ElementDescriptor:
        """A record that an input has brought up, as by a search, is named by that input."""
        values = self.inputs.distinctive

        def general(text: str) -> str:
            return with_placeholders(escaped(text), values)

        name = general(element.name) if element.role in ("link", "option") else escaped(element.name)
        row = each_text(element.row, general)
        return replace(element, name=name, context=general(element.context), row=row, options=[], multiline=False)

    def _reuse_inputs(self, step: RoutineStep, chosen: Chosen) -> None:
        """So that no later step goes on with the recorded value of an input."""
        values, arguments = self.inputs.distinctive, step.arguments
        if step.tool != "fill":
            step.compose = chosen.composed
        is_code = step.tool in ("execute_script", "run_tools") or effect_of(step.tool) is Effect.RUNS_COMMAND
        if step.compose:
            return
        if is_code or (step.tool == "opfs_write" and CODE_FILE.search(arguments["path"])):
            code = " ".join(map(text_of, arguments.values()))
            step.written_for = {name: value for name, value in values.items() if holds(code, value)}
        elif (name := TEXT_ARGUMENTS.get(step.tool)) in arguments:
            arguments[name] = each_text(arguments[name], lambda text: with_placeholders(text, values))
        elif address := re.fullmatch(r"(\w+://[^/]*)(.*)", str(arguments.get("url", ""))):
            rest = address[2]
            for name, value in values.items():
                spellings = "|".join(whole(one) for one in {quote(value, safe=""), quote_plus(value)})
                rest = re.sub(rf"(?<=[/=])(?:{spellings})(?=[/&?#]|$)", f"{{{{{name}|url}}}}", rest)
            arguments["url"] = address[1] + rest

    def _take_inputs(self, step: RoutineStep, chosen: Chosen) -> None:
        field, given = chosen.target, chosen.call.step.arguments
        if field is None:
            return
        if step.tool == "fill":
            is_composed = bool(chosen.composed)
            step.arguments["value"] = self.inputs.placeholder(
                field, given["value"], self.steps, is_composed=is_composed
            )
        elif step.tool == "press_key" and field.secret and len(given["key"]) == 1:
            raise TabwrightError("denied", "A password was typed key by key, so this can't be saved.")
        elif step.tool == "type_text" and "\t" in given["text"]:
            raise TabwrightError(
                "denied", "A text with a tab may have gone into a password field, so this can't be saved."
            )
        elif step.tool == "type_text" and field.secret:
            secret = given["text"].rstrip("\r\n")
            placeholder = self.inputs.placeholder(field, secret, self.steps, is_composed=False)
            step.arguments["text"] = placeholder + given["text"].removeprefix(secret)
        self._has_typed_password |= field.role == "password"

    def _expect(self, chosen: Chosen, position: Position) -> Expect | None:
        call = chosen.call
        if chosen.delegated:
            last = next((one for one in reversed(chosen.delegated) if call_activates(one)), chosen.delegated[-1])
            expect = self._page_expect(last, Position(call_activates(last), True, False)) or Expect()
            return replace(expect, commits=True)
        expect = self._page_expect(call, position) or Expect()
        expect.downloads, expect.asks = call.downloads, bool(call.questions)
        if call.step.signs is None:
            _expect_of_result(expect, chosen, position)
            if call.step.tool == "get_tab_content" and not chosen.is_source and any(map(commits, self.steps)):
                expect.partial |= "save_to" not in call.step.arguments  # it is only a look at the result
            is_on_page = bool(call.changes) or call.step.tool in ("fill", "open_tab")
            if is_on_page and not (call.downloads or call.new_tabs):
                return None  # nothing is known of its effect, as in a conversation of an earlier release
        if position.activates and self._has_typed_password:
            self._has_typed_password = False
            if not position.is_last and not any(map(lines.confirms, expect.says)):
                expect.commits, expect.says = False, []  # it only logs in
        return expect

    def _page_expect(self, call: Call, position: Position) -> Expect | None:
        if call.step.signs is None:
            return None
        if call.step.signs.status >= 400 and not position.activates:
            # The agent may have tried an address in vain, and then found the right one.
            is_on_the_way = not position.is_last or position.is_read_afterwards
            return Expect(status=call.step.signs.status if is_on_the_way else 0)
        if was_refused(call) or (position.is_last and position.activates and reads_as_refusal(call.step.signs)):
            return Expect(commits=position.activates)  # a refusal is nothing to hold a later run to
        return expect_of(call.step.signs, position, self.inputs.values)

    def _note_script(self, step: RoutineStep, call: Call) -> None:
        """Its tab ids and stamps mean something else in a replay, and its own calls are judged one by one."""
        code = step.arguments["code"]
        opened: set[int | None] = set()
        typed: list[str] = []
        targets: dict[str, list[ElementDescriptor]] = {}
        kinds: dict[tuple[str, str, str], ExpectedCall] = {}
        for inner in call.step.inner:
            made, tab_id = inner.step, inner.step.arguments.get("tab_id")
            if tab_id not in opened and isinstance(tab_id, int) and holds(code, str(tab_id)):
                step.tab_ids[str(tab_id)] = self._number(tab_id, made.url) or 0
            if made.tool == "open_tab" and tab_id is None:
                opened.add(made.tab_id)
            singles = [Call(made, None)] if inner.error else single_calls([Call(made, None)])
            for single in singles:
                for name, target in zip(SELECTORS, single.step.target or [], strict=False):
                    targets.setdefault(str(single.step.arguments.get(name)), []).append(target)
            for stamp, region in made.regions.items():
                targets.setdefault(stamp, []).append(region)
            kind = (made.tool, selector_in(made.arguments, code), inner.error)
            position = Position(call_activates(singles[-1]), True, False)
            expect = self._page_expect(singles[-1], position) if position.activates else None
            typed += [str(one.step.arguments.get("value", "")) for one in singles if one.step.tool == "fill"]
            if expect:
                # What the script typed is its own data, which a later run doesn't have.
                expect.says = [line for line in expect.says if not any(one and holds(line, one) for one in typed)]
            kinds[kind] = _in_common(kinds.get(kind), ExpectedCall(*kind[:2], expect, inner.error))
        for selector, found in targets.items():
            is_one_record = bool(found[0].row) and all(one == found[0] for one in found)
            if selector in code and (STAMP.fullmatch(selector) or is_one_record):
                step.elements[selector] = self._element(found[0])
        step.calls = [one for one in kinds.values() if one.expect or one.error]


def _expect_of_result(expect: Expect, chosen: Chosen, position: Position) -> None:
    call, step = chosen.call, chosen.call.step
    is_command = effect_of(step.tool) is Effect.RUNS_COMMAND
    is_acting_script = any(one.step.signs and call_activates(Call(one.step, None)) for one in step.inner)
    expect.commits = position.activates or is_command or is_acting_script
    # A command that failed on the way, as a search without a match does, may fail in the same way again.
    expect.exit_code = 0 if position.is_last else call.field("exit_code", 0)
    expect.partial = is_partial(call) or ("prompt" in step.arguments and not chosen.is_source)
    if step.tool == "read_table":
        expect.columns = call.field("columns", [])


def selector_in(arguments: dict[str, Any], code: str) -> str:
    """What a script's call is known by: the selector of what it sets off, if the script spells that out."""
    selector = arguments.get("submit") if isinstance(arguments.get("submit"), str) else arguments.get("selector")
    return selector if isinstance(selector, str) and selector in code else ""


def _in_common(known: ExpectedCall | None, new: ExpectedCall) -> ExpectedCall:
    """Each turn of a loop has its own data, so only what all of them showed is expected."""
    if known and known.expect and new.expect:
        shapes = set(map(lines.shape, known.expect.says))
        new.expect.says = [line for line in new.expect.says if lines.shape(line) in shapes]
        new.expect.removes = []
        new.expect.commits |= known.expect.commits
    return new
