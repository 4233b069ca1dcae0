"""From the chosen calls to steps that hold what each was for: its target, its values' origin and its effect."""

import dataclasses
import re
from collections.abc import Sequence
from urllib.parse import quote, quote_plus

from msgspec.structs import replace

from tabwright.agent.steps import effect_of, own_requests, traits_of, writes_of
from tabwright.agent.witness import STAMP
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.routines.calls import SELECTORS, Call, commits, downloads_of, presses, target_of
from tabwright.routines.checks import Particulars
from tabwright.routines.expecting import Position, expect_of
from tabwright.routines.inputs import Inputs
from tabwright.routines.own_words import OwnWords
from tabwright.routines.placeholders import PLACEHOLDER, each_text, escaped, holds, names_in, whole, with_placeholders
from tabwright.routines.provenance import is_code, reading_of, text_of
from tabwright.routines.scripts import expected_calls
from tabwright.routines.selecting import Chosen, changes_something, innermost, sets_off, single_calls
from tabwright.routines.watching import lines_around
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.entries import Step
from tabwright.store.routines import DelegatedCall, Expect, RoutineStep
from tabwright.store.unrememberable import is_called_secret
from tabwright.tools.plan import Effect

LOGIN_FIELDS = 2
FILL = "fill"


class Recorder:
    def __init__(self) -> None:
        self.steps: list[RoutineStep] = []
        self.inputs = Inputs()
        self._own_words = OwnWords()
        self.tabs: dict[int, int] = {}  # their numbers by their ids
        self._openers: dict[int, RoutineStep] = {}  # by the id of a tab that no step has used yet
        self._filled: list[ElementDescriptor] = []
        self._unsent: list[ElementDescriptor] = []  # filled since the last press

    def add_all(self, all_chosen: Sequence[Chosen]) -> None:
        for at, chosen in enumerate(all_chosen):
            later = [other.step for other in all_chosen[at + 1 :]]
            acting = (step for step in later if step.target or traits_of(step.tool).shows_outcome)
            position = Position(
                is_last=not any(map(changes_something, later)),
                is_read_afterwards=any(traits_of(step.tool).is_watchable for step in later),
                next_target=next(map(target_of, acting), None),
                writes_later=any(map(writes_of, later)),
            )
            self._add(chosen, position)

    def _add(self, chosen: Chosen, position: Position) -> None:
        chosen = _with_box_filled(chosen)
        made, traits = chosen.step, traits_of(chosen.step.tool)
        arguments = escaped({name: value for name, value in made.arguments.items() if name != "tab_id"})
        if traits.waits and STAMP.search(str(arguments.get("selector", ""))):
            return
        step = RoutineStep(made.tool, traits.for_routine(arguments), tab=self._tab(made), watch=escaped(chosen.watch))
        step.watch_between = escaped(lines_around(reading_of(chosen.call), chosen.watch)) if chosen.watch else []
        self._own_words.note_targets(made.target or [])
        self._aim(step, made)
        self._reuse_inputs(step, chosen)
        self._take_answer(step, made)
        if not self._take_choice(step, made, position):
            self._take_inputs(step, chosen)
        if traits.calls_tools == "script":
            self._note_script(step, made)
        if traits.calls_tools == "agent":
            step.delegated = _delegated_calls(chosen.call)
        if traits.is_watchable and not chosen.is_source:
            step.arguments.pop("prompt", None)  # its summary was for the model
        step.expect = self._own_words.put_back(self._expect(chosen, position))
        pressed = [press for inner in innermost([chosen.call]) for press in inner.step.outcome.consequential]
        if pressed or presses(made) or traits.calls_tools:
            step.consequential = list(dict.fromkeys(pressed))
        self.steps.append(step)
        self._openers |= dict.fromkeys(made.outcome.new_tabs, step)

    def _tab(self, made: Step) -> int | None:
        traits = traits_of(made.tool)
        if not traits.calls_tools:
            return self._number(made.tab_id, made.url, opens_it=traits.opens_tab)
        first = next((inner for inner in made.inner if inner.tab_id is not None), None)
        if first is None or traits_of(first.tool).opens_tab:
            return self.tabs.get(made.arguments.get("tab_id"))
        if traits.calls_tools == "script" and "tab_id" in first.arguments:
            return None
        return self._number(first.tab_id, first.url)

    def _number(self, tab_id: int | None, url: str | None, *, opens_it: bool = False) -> int | None:
        """A tab that a step opened is the one that it opens in the replay. The user's own is opened anew."""
        if tab_id is None or tab_id in self.tabs:
            return self.tabs.get(tab_id) if tab_id is not None else None
        number = self.tabs[tab_id] = max([*self.tabs.values(), *(step.tab or 0 for step in self.steps), 0]) + 1
        opener = self._openers.pop(tab_id, None)
        if opener and opener.expect:
            opener.expect.opens.append(number)
        elif not opens_it:
            self.steps.append(RoutineStep("open_tab", {"url": escaped(url or "about:blank")}, tab=number))
        return number

    def _aim(self, step: RoutineStep, made: Step) -> None:
        arguments, targets, traits = step.arguments, made.target or [], traits_of(step.tool)
        selector = arguments.get("selector")
        if traits.is_watchable:
            step.elements = {stamp: self._element(region) for stamp, region in made.regions.items()}
            if traits.reads_page and STAMP.search(selector or "") and not step.elements:
                del arguments["selector"]
            return
        if not selector:  # at the focus, or at a point of the viewport
            if STAMP.search(str(arguments.get("to", ""))):
                raise TabwrightError("invalid_arguments", phrase("drag_from_point_unsaved"))
            return
        # Where a description did not find its own element, the model's selector is all that there is to go by.
        if STAMP.search(selector) or all(target.row or (target.name and not target.had_twins) for target in targets):
            step.find = list(map(self._element, targets))
            for name in SELECTORS[: len(step.find)]:
                arguments.pop(name, None)

    def _element(self, element: ElementDescriptor) -> ElementDescriptor:
        """A record that an input has brought up, as by a search, is named by that input."""
        around = " ".join([element.context, *element.row])

        def is_offered(name: str) -> bool:
            """A form shows all of a choice's options, whichever is chosen."""
            options = self.inputs.parameters[name].options if name in self.inputs.parameters else []
            return sum(holds(around, option) for option in options) > 1

        values = {name: value for name, value in self.inputs.distinctive.items() if not is_offered(name)}
        own = self._own_words
        values |= own.values

        def general(text: str) -> str:
            return own.put_back(with_placeholders(escaped(text), values))

        name = general(element.name) if element.role in ("link", "option") else escaped(element.name)
        row = each_text(element.row, general)
        context = escaped(element.context) if element.context in own.titles else general(element.context)
        return replace(
            element,
            name=name,
            context=context,
            row=row,
            options=[],
            multiline=False,
            amounts=[],
            language="",
            choice=None,
        )

    def _reuse_inputs(self, step: RoutineStep, chosen: Chosen) -> None:
        """So that no later step goes on with the recorded value of an input."""
        values, arguments, traits = self.inputs.distinctive, step.arguments, traits_of(step.tool)
        if not traits.sets_value:
            step.compose = chosen.composed
        if step.compose:
            return
        if is_code(step.tool, arguments):
            code = " ".join(map(text_of, arguments.values()))
            step.written_for = {name: value for name, value in values.items() if holds(code, value)}
        elif traits.text in arguments:
            arguments[traits.text] = each_text(arguments[traits.text], lambda text: with_placeholders(text, values))
        elif address := re.fullmatch(r"(\w+://[^/]*)(.*)", str(arguments.get(traits.address, ""))):
            rest = address[2]
            for name, value in values.items():
                spellings = "|".join(map(whole, {quote(value, safe=""), quote_plus(value)}))
                rest = re.sub(rf"(?<=[/=])(?:{spellings})(?=[/&?#]|$)", f"{{{{{name}|url}}}}", rest)
            arguments[traits.address] = address[1] + rest

    def _take_answer(self, step: RoutineStep, made: Step) -> None:
        """A prompt is a field too, unless its answer is written anew or from other inputs."""
        asked = next((dialog.text for dialog in made.outcome.dialogs if dialog.outcome == "answered"), None)
        if asked is None or "answer" not in made.arguments:
            return
        if is_called_secret(asked) or not (step.compose or names_in(step.arguments["answer"])):
            field = ElementDescriptor("textbox", asked)
            step.arguments["answer"], step.compose = self.inputs.placeholder(field, made.arguments["answer"], []), []

    def _take_choice(self, step: RoutineStep, made: Step, position: Position) -> bool:
        """One of several options, unless an input names it already, as when it was searched for."""
        target, traits = target_of(made), traits_of(step.tool)
        if not (target and target.choice and step.find) or target.choice.was_ticked is not None or traits.key:
            return False
        if (choice := target.choice).is_plain:
            if not (position.writes_later and target.name in target.options and _only_marks(made)):
                return False
            target = replace(target, row=[])
        is_named = any(map(PLACEHOLDER.search, [step.find[0].name, *step.find[0].row[:1]]))
        if is_named or not (presses(made) or traits.sets_value):
            return False
        if not (general := self.inputs.choose(target, choice, self.steps)):
            return False
        step.find[0] = replace(general, context=step.find[0].context)
        self._filled.append(replace(target, markup=choice.markup))
        return True

    def _take_inputs(self, step: RoutineStep, chosen: Chosen) -> None:
        field, given, traits = target_of(chosen.step), chosen.step.arguments, traits_of(step.tool)
        if field and field.secret and len(given.get(traits.key, "")) == 1:
            raise TabwrightError("denied", phrase("password_by_keys_unsaved"))
        if field and traits.uploads and not self._is_own_file(given[traits.uploads]):
            step.arguments[traits.uploads] = self.inputs.upload(field, given[traits.uploads])
        if field is None or not traits.typed:
            return
        text = given[traits.typed]
        if traits.sets_value:
            self._own_words.note_typed(field, text, self.inputs.values)
            earlier = next(iter(chosen.step.outcome.earlier_values), None)
            step.arguments[traits.typed] = self.inputs.placeholder(
                field, text, self.steps, earlier=earlier, is_composed=bool(chosen.composed)
            )
        elif "\t" in text:
            raise TabwrightError("denied", phrase("text_with_tab_unsaved"))
        elif field.secret:
            secret = text.rstrip("\r\n")
            step.arguments[traits.typed] = self.inputs.placeholder(field, secret, self.steps) + text.removeprefix(
                secret
            )
        self._filled.append(field)
        self._unsent.append(field)

    def _is_own_file(self, path: str) -> bool:
        """Whether an earlier step downloads or writes it."""
        downloads = [name for step in self.steps if step.expect for name in step.expect.downloads]
        earlier = [step.arguments for step in self.steps if not traits_of(step.tool).uploads]
        return holds(text_of([downloads, earlier]), path.rpartition("/")[2])

    def _expect(self, chosen: Chosen, position: Position) -> Expect | None:
        call, made, traits = chosen.call, chosen.step, traits_of(chosen.step.tool)
        if traits.calls_tools == "agent" and changes_something(made):
            changes = [inner for inner in single_calls(innermost([call])) if changes_something(inner.step)]
            call = next(
                (inner for inner in reversed(changes) if sets_off(inner.step)), changes[-1] if changes else call
            )
            expect = expect_of(call, Position(), self._particulars(call.step)) or Expect()
            return replace(expect, commits=True, downloads=downloads_of(made))
        if presses(made) and any(field.role == "password" for field in self._unsent):
            typed = {(field.name, field.markup) for field in self._unsent if field.role not in ("checkbox", "switch")}
            position = dataclasses.replace(position, logs_in=len(typed) <= LOGIN_FIELDS)
        if sets_off(made):
            self._unsent = []
        expected = expect_of(call, position, self._particulars(made))
        if expected and traits.is_watchable and not chosen.is_source:
            is_look_at_result = traits.reads_page and "save_to" not in made.arguments and any(map(commits, self.steps))
            expected.partial |= is_look_at_result or "prompt" in made.arguments
        return None if traits.typed and expected == Expect() and not presses(made) else expected

    def _particulars(self, made: Step) -> Particulars:
        target = target_of(made)
        secrets = {name: secret for secret, name in self.inputs.secrets.items()}
        values = self.inputs.values | secrets | self._own_words.values
        return Particulars(
            values, {field.markup for field in self._filled}, target.row[0] if target and target.row else ""
        )

    def _note_script(self, step: RoutineStep, made: Step) -> None:
        """Its tab ids and stamps mean something else in a replay, and its own calls are judged one by one."""
        code = step.arguments[traits_of(step.tool).code]
        opened: set[int | None] = set()
        targets: dict[str, list[ElementDescriptor]] = {}
        for inner in made.inner:
            tab_id = inner.arguments.get("tab_id")
            if tab_id not in opened and isinstance(tab_id, int) and holds(code, str(tab_id)):
                step.tab_ids[str(tab_id)] = self._number(tab_id, inner.url) or 0
            if traits_of(inner.tool).opens_tab and tab_id is None:
                opened.add(inner.tab_id)
            for single in single_calls([Call(inner)]) or [Call(inner)]:
                for name, target in zip(SELECTORS, single.step.target or [], strict=False):
                    targets.setdefault(str(single.step.arguments.get(name)), []).append(target)
            for stamp, region in inner.regions.items():
                targets.setdefault(stamp, []).append(region)
        for selector, found in targets.items():
            is_one_record = bool(found[0].row) and all(target == found[0] for target in found)
            if selector in code and (STAMP.fullmatch(selector) or is_one_record):
                step.elements[selector] = self._element(found[0])
        step.calls = expected_calls(made.inner, code)


def _only_marks(made: Step) -> bool:
    """Next, Clear or a tab would have sent a request, changed a field, or brought other controls."""
    outcome, page = made.outcome, made.outcome.page
    if page is None or outcome.dialogs or outcome.downloads or outcome.new_tabs or own_requests(page) or page.edits:
        return False
    return not any(line.kind in ("control", "record", "heading") for line in (*page.fresh, *page.gone))


def _delegated_calls(call: Call) -> list[DelegatedCall]:
    made = [inner.step for inner in innermost([call]) if not inner.step.outcome.error]
    return [
        DelegatedCall(step.tool, escaped({name: value for name, value in step.arguments.items() if name != "tab_id"}))
        for step in made
        if effect_of(step.tool) is Effect.RUNS_COMMAND or (traits_of(step.tool).code and presses(step))
    ]


def _with_box_filled(chosen: Chosen) -> Chosen:
    """A click that only ticks a form's box is saved as setting it, which an input can do either way."""
    made, box = chosen.step, target_of(chosen.step)
    if not (box and box.choice) or box.choice.was_ticked is None or box.row or writes_of(made):
        return chosen
    if not presses(made) or made.arguments.keys() - {"selector", "tab_id"}:
        return chosen
    arguments = made.arguments | {"value": str(not box.choice.was_ticked).lower()}
    filling = replace(made, tool=FILL, arguments=arguments)
    return dataclasses.replace(chosen, call=dataclasses.replace(chosen.call, step=filling))
