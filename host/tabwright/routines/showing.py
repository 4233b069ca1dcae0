"""From what the user did in their tabs to a routine."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from msgspec.structs import replace

from tabwright.agent.conversations import Conversations
from tabwright.agent.permissions.consequential import Press
from tabwright.agent.permissions.rules import grants_for
from tabwright.agent.permissions.scope import WORKSPACE
from tabwright.agent.permissions.sites import place
from tabwright.agent.steps import effect_of, traits_of
from tabwright.bridge.protocol.recording import Pointed, Recorded, ShownStep
from tabwright.bridge.protocol.triggers import Trigger
from tabwright.consequences.addresses import is_deletion
from tabwright.consequences.judging import consequence_of, consequence_of_name
from tabwright.errors import TabwrightError
from tabwright.events import Review
from tabwright.phrases import phrase
from tabwright.routines import permissions, watching
from tabwright.routines.calls import Call, presses
from tabwright.routines.expecting import Position
from tabwright.routines.placeholders import ANY, escaped, holds, names_in
from tabwright.routines.progress import Reading
from tabwright.routines.recorder import Recorder
from tabwright.routines.recording import without_secrets
from tabwright.routines.remembered import tied_to_details
from tabwright.routines.selecting import Chosen, require_finished, without_refused
from tabwright.routines.volatile import base_language
from tabwright.routines.words import generalised
from tabwright.store.entries import Step
from tabwright.store.grant import Grant
from tabwright.store.routines import VERSION, Check, Expect, Parameter, Permissions, Routine, RoutineFiles, RoutineStep
from tabwright.store.settings import Mode
from tabwright.store.unrememberable import CARDS, has_card_number
from tabwright.tools.plan import Effect

HOURLY = "0 * * * *"
MAX_COLUMN_CHARS = 40


class ShownRecorder(Recorder):
    """It also takes what the user pointed at."""

    def __init__(self) -> None:
        super().__init__()
        self.readings: list[Reading] = []  # of the values that are kept
        self._pointed: dict[int, Pointed] = {}  # by the ids of their steps
        self._last_press: tuple[RoutineStep, Step] | None = None
        self._is_checked = False  # by the user
        self._whole_cards: list[str] = []  # that were typed in parts

    def add_shown(self, shown: Sequence[ShownStep]) -> None:
        steps = list(map(as_step, shown))
        for card, places in _split_cards(steps):
            self._whole_cards.append(card)
            for at in places:
                steps[at] = replace(steps[at], target=[replace(field, secret=True) for field in shown[at].targets])
        self._pointed = {id(step): given.pointed for step, given in zip(steps, shown, strict=True) if given.pointed}
        self.add_all([Chosen(call, []) for call in without_refused(list(map(Call, steps)))])

    def finished(self, steps: Sequence[RoutineStep]) -> list[RoutineStep]:
        """Without secrets. A page may repeat a card's number in other groups than it was typed in."""
        secrets = dict.fromkeys(self._whole_cards, "*") | self.inputs.secrets
        for secret, name in list(secrets.items()):
            if re.fullmatch(r"\d{14,19}", digits := re.sub(r"[ -]", "", secret)):
                groups = re.findall(r"\d{1,4}", digits)
                secrets |= dict.fromkeys([digits, " ".join(groups), "-".join(groups)], name)
        return [without_secrets(step, secrets) for step in steps]

    def _add(self, chosen: Chosen, position: Position) -> None:
        made, pointed = chosen.step, self._pointed.get(id(chosen.step))
        if pointed and pointed.purpose == "check" and self._add_check(pointed.text):
            return
        super()._add(chosen, position)
        step = self.steps[-1]
        if presses(made):
            self._last_press, self._is_checked = (step, made), False
        if pointed and pointed.purpose in ("keep", "watch"):
            self._keep(step, pointed.text)

    def _add_check(self, text: str) -> bool:
        """False if the last press didn't bring these words up, so that a step of its own must look for them."""
        step, made = self._last_press or (None, None)
        page = made.outcome.page if made else None
        line = next((line for line in page.fresh if holds(line.text, text)), None) if page else None
        if step is None or page is None or line is None:
            return False
        wanted = generalised(line.text, self.inputs.values, base_language(page.language))
        step.expect = step.expect or Expect()
        step.expect.checks = step.expect.checks or [Check(allows_other_words=True)]
        check = step.expect.checks[0]
        lines = check.rows if line.kind == "record" else check.says
        if wanted not in lines:
            lines.append(wanted)
        self._is_checked = True
        return True

    def _keep(self, step: RoutineStep, text: str) -> None:
        [(stamp, value)] = step.elements.items()
        # Only an input names a record for certain. Without one, the row matters where there are several.
        named = [cell for cell in value.row if names_in(cell)]
        step.elements[stamp] = replace(value, row=named or (value.row[:1] if value.had_twins else []))
        label = value.context[:MAX_COLUMN_CHARS] or "value"
        taken = {other.keep for other in self.steps}
        step.keep = next(name for number in range(1, len(taken) + 2) if (name := _numbered(label, number)) not in taken)
        self.readings.append(Reading(len(self.steps) - 1, step.tool, text))

        press, made = self._last_press or (None, None)
        if press and press.expect and made and made.outcome.page and not self._is_checked:
            # What a look-up brings up differs from record to record. That the value is there shows that it worked.
            for check in press.expect.checks:
                if made.outcome.page.marked("message"):
                    check.says = [line.replace(escaped(text), ANY) for line in check.says]
                else:
                    check.says, check.rows, check.may_say, check.allows_other_words = [], [], [], True


def _split_cards(steps: Sequence[Step]) -> Iterator[tuple[str, range]]:
    """A form may have a box for each group of a card's digits."""
    for start, (_, groups) in product(range(len(steps)), CARDS.values()):
        typed = [str(step.arguments.get("value", "")) for step in steps[start : start + len(groups)]]
        if list(map(len, typed)) == groups and (card := "".join(typed)).isdigit() and has_card_number(card):
            yield card, range(start, start + len(groups))


def as_step(shown: ShownStep) -> Step:
    if traits_of(shown.tool).names_region:
        regions = {shown.arguments["selector"]: shown.targets[0]}
        return Step(shown.tool, shown.arguments, [], shown.tab_id, shown.url, shown.outcome, regions)
    targets = [] if shown.pointed else shown.targets
    outcome = replace(shown.outcome, consequential=_consequences_of(shown))
    return Step(shown.tool, shown.arguments, targets, shown.tab_id, shown.url, outcome)


def routine_of(recorded: Recorded, mode: Mode) -> tuple[Routine, list[Reading]] | None:
    """With the values that it keeps. None while there is no step."""
    recorder = ShownRecorder()
    recorder.add_shown(recorded.steps)
    if not recorder.steps:
        return None
    steps = recorder.finished(recorder.steps)
    allowed = permissions_for(recorded.steps, mode)
    routine = Routine(version=VERSION, parameters=used_by(steps, recorder), permissions=allowed, steps=steps)
    if recorded.is_watch:
        routine.schedule, routine.notify = HOURLY, "changes"
    return routine, recorder.readings


def used_by(steps: Sequence[RoutineStep], recorder: Recorder) -> dict[str, Parameter]:
    used = names_in(steps)
    return {name: parameter for name, parameter in recorder.inputs.labelled().items() if name in used}


def save(name: str, recorded: Recorded, mode: Mode, files: RoutineFiles, conversations: Conversations) -> Routine:
    require_finished([Call(as_step(shown)) for shown in recorded.steps])
    if (made := routine_of(recorded, mode)) is None:
        raise TabwrightError("invalid_arguments", phrase("nothing_was_shown"))
    routine, readings = tied_to_details(made[0], files.paths), made[1]
    files.create(name, routine)
    conversations.runs.forget(name)
    conversations.grants.revoke_all_of(permissions.owner(name))
    permissions.grant(name, routine, conversations.grants)
    values = {key: given.default for key, given in routine.parameters.items() if given.default}
    watching.changes_in(name, routine, values, readings, conversations.runs)
    return routine


def permissions_for(shown: Sequence[ShownStep], mode: Mode) -> Permissions:
    """What the user did themselves. An agent that takes over gets none of it unasked."""
    sites: list[str] = []
    grants: list[Grant] = []
    for step in shown:
        traits, page = traits_of(step.tool), step.outcome.page
        here = [place(url) for url in (step.url, step.frame_url) if not traits.opens_tab]
        loaded = [place(step.arguments[traits.address])] if traits.address else []
        sources = [*sites, *([WORKSPACE] if traits.uploads else [])]
        for site in (found.site for found in [*here, *loaded] if found.host):
            sites.append(site)
            grants += [Grant("act", site)] if effect_of(step.tool) is Effect.ACTS else []
            if traits.typed or traits.uploads or traits.key or traits.address or "answer" in step.arguments:
                grants += [Grant("send", site, source) for source in sources if source != site]
        reached = [*step.outcome.new_tabs.values(), *([page.url] if page else [])]
        sites += [found.site for found in map(place, reached) if found.host]
    grants = list(dict.fromkeys(grants))
    return Permissions("ask" if mode == "read" else mode, list(dict.fromkeys(sites)), grants, steps_only=grants)


def _consequences_of(step: ShownStep) -> list[Grant]:
    """A press that pays, deletes or sends is granted for that control, as if the user had approved it on a card."""
    name = step.targets[0].name if step.targets else ""
    trigger = step.trigger or Trigger(Review(name), step.frame_url)
    asked = [dialog.text for dialog in step.outcome.dialogs if dialog.is_question and dialog.outcome != "dismissed"]
    kinds = [consequence_of(trigger) if step.trigger else None]
    kinds += [consequence_of_name(question) or "confirms" for question in asked]
    if step.outcome.page and any(is_deletion(sent.method, sent.url) for sent in step.outcome.page.requests):
        kinds.append("deletes")
    made = (Press(trigger, place(step.frame_url).site, kind) for kind in kinds if kind)
    return [grant for press in made for grant in grants_for(press.concern)]


def _numbered(label: str, number: int) -> str:
    return label if number == 1 else f"{label} {number}"
