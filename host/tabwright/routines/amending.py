"""Putting steps that the user has shown into a saved routine, and going on with a run that had stopped there."""

import re
from collections.abc import Mapping, Sequence

import msgspec
from msgspec.structs import replace

from tabwright.agent.conversation import Conversation
from tabwright.agent.conversations import Conversations
from tabwright.agent.steps import traits_of
from tabwright.bridge.protocol.recording import Amendment, Recorded, ShownStep
from tabwright.errors import TabwrightError
from tabwright.phrases import joined, phrase, verbatim
from tabwright.routines import editing, permissions
from tabwright.routines.calls import calls_in, commits, step_activates
from tabwright.routines.checks import Particulars
from tabwright.routines.doubts import note_doubt
from tabwright.routines.hand_over import has_taken_effect
from tabwright.routines.inputs import input_of
from tabwright.routines.judging import StepExpectation, Verdict, judge_page
from tabwright.routines.placeholders import each_text, names_in
from tabwright.routines.progress import Progress, progress_in
from tabwright.routines.replay import Replay
from tabwright.routines.showing import ShownRecorder, permissions_for
from tabwright.store.routines import Expect, Permissions, Routine, RoutineFiles, RoutineStep
from tabwright.tools.services import Services


def mendable(conversation: Conversation, files: RoutineFiles) -> tuple[Amendment, int] | None:
    """The step that no longer matched, and its tab, unless the agent has changed something since."""
    entries = conversation.journal.entries()
    progress = progress_in(entries)
    if progress is None or not progress.mismatch or progress.in_background or conversation.running:
        return None
    if progress.acting_since or has_taken_effect(calls_in(entries)[progress.own_steps :]):
        return None
    step = progress.routine.steps[progress.done]
    tab_id = progress.tabs.get(step.tab or 0)
    if tab_id is None or not step.find or progress.name not in files.names():
        return None
    if files.read(progress.name).steps[progress.done : progress.done + 1] != [step]:
        return None
    return Amendment(progress.name, progress.done, step, replaces=True, conversation=conversation.id), tab_id


def amend(amendment: Amendment, recorded: Recorded, files: RoutineFiles, conversations: Conversations) -> None:
    routine = files.read(amendment.name)
    values = {name: given.default for name, given in routine.parameters.items() if given.default}
    amended, _ = _amended(routine, amendment, recorded.steps, values)
    _store(amendment, routine, amended, files, conversations)


def mend(amendment: Amendment, recorded: Recorded, services: Services, conversations: Conversations) -> Replay:
    """Gives the run, ready to be resumed. What the user did is held to the old step's check."""
    files, conversation = RoutineFiles(services.paths), conversations.get(amendment.conversation)
    entries = conversation.journal.entries()
    progress = progress_in(entries)
    if progress is None or mendable(conversation, files) is None:
        raise TabwrightError("stale", phrase("routine_changed"))
    routine = files.read(amendment.name)
    amended, recorder = _amended(routine, amendment, recorded.steps, progress.values)
    added = len(amended.steps) - len(routine.steps)
    old, last = amendment.step, amended.steps[amendment.index + added]
    _require_not_done(amendment, routine, amended.steps[amendment.index : amendment.index + added + 1])
    # A field is filled once more, so that it holds this run's value whatever the user typed.
    is_repeated = input_of(last) is not None and not step_activates(last)
    if not is_repeated and input_of(old) and input_of(old) not in names_in(amended.steps):
        raise TabwrightError("invalid_arguments", phrase("shown_step_lacks_input", name=input_of(old) or ""))
    verdict = None if is_repeated else _verdict_on(old, recorded.steps[-1], progress)
    if verdict and verdict.outcome == "failed":
        raise TabwrightError("invalid_arguments", joined(verdict.reason, verbatim(verdict.said)))
    if old.expect and old.expect.checks and not is_repeated:
        last.expect = replace(old.expect, asks=last.expect.asks if last.expect else [])
    _store(amendment, routine, amended, files, conversations)

    progress.routine, progress.done = amended, amendment.index + added
    values = recorder.inputs.values | progress.values
    progress.values = {name: value for name, value in values.items() if name in amended.parameters}
    if verdict:
        verdict.is_unchecked = True
        note_doubt(progress, verdict, Particulars(progress.values), services.secrets.redact)
    opened = recorded.steps[-1].outcome.new_tabs
    progress.tabs |= zip(old.expect.opens if old.expect else [], opened, strict=False)
    progress.has_committed |= not is_repeated and commits(last)
    progress.done += not is_repeated
    progress.mismatch, progress.is_over, progress.own_steps = None, False, len(calls_in(entries))
    replay = Replay(amendment.name, services, conversations, routine=amended, conversation=conversation)
    replay.progress, replay.can_be_shown = progress, True
    return replay


def move_step(name: str, index: int, seen: RoutineStep, by: int, files: RoutineFiles) -> None:
    routine = files.read(name)
    editing.require_unchanged(routine.steps, index, seen)
    if not 0 <= index + by < len(routine.steps):
        return
    steps, first = list(routine.steps), min(index, index + by)
    steps[first : first + 2] = reversed(steps[first : first + 2])
    _require_tabs(steps)
    files.splice_steps(name, first, 2, steps[first : first + 2], routine)


def _require_not_done(amendment: Amendment, routine: Routine, shown: Sequence[RoutineStep]) -> None:
    """The user may have gone on to finish the job."""

    def aim_of(step: RoutineStep) -> list[object]:
        return [step.tool, *((target.role, target.name, target.markup, target.row[:1]) for target in step.find)]

    done = [aim_of(step) for step in shown if step.find and aim_of(step) != aim_of(amendment.step)]
    for number, step in enumerate(routine.steps[amendment.index + 1 :], amendment.index + 2):
        if commits(step) and aim_of(step) in done:
            raise TabwrightError("invalid_arguments", phrase("shown_too_much", number=number))


def _verdict_on(step: RoutineStep, shown: ShownStep, progress: Progress) -> Verdict | None:
    expectation = StepExpectation(step.expect, step_activates(step), progress.values, progress.recorded)
    if shown.outcome.page is None:
        return Verdict("unknown", phrase("step_unchecked")) if commits(step) else None
    return judge_page(shown.outcome.page, expectation)


def _amended(
    routine: Routine, amendment: Amendment, shown: Sequence[ShownStep], values: Mapping[str, str]
) -> tuple[Routine, ShownRecorder]:
    index, old = amendment.index, amendment.step
    editing.require_unchanged(routine.steps, index, old)
    recorder = ShownRecorder()
    recorder.steps = [step for step in routine.steps if step is not routine.steps[index] or not amendment.replaces]
    recorder.inputs.parameters, recorder.inputs.values = dict(routine.parameters), dict(values)
    if shown and old.tab is not None:
        recorder.tabs = {shown[0].tab_id: old.tab}
    count = len(recorder.steps)
    recorder.add_shown(shown)
    if not (new := recorder.finished(recorder.steps[count:])):
        raise TabwrightError("invalid_arguments", phrase("nothing_was_shown"))

    if amendment.replaces:
        _inherit(new[-1], old)
    steps = [*routine.steps[: index + (not amendment.replaces)], *new, *routine.steps[index + 1 :]]
    _require_tabs(steps)
    used = names_in(steps)
    parameters = {name: given for name, given in recorder.inputs.parameters.items() if name in used}
    before, needed = routine.permissions, permissions_for(shown, routine.permissions.mode)
    sites, grants = dict.fromkeys([*before.sites, *needed.sites]), dict.fromkeys([*before.grants, *needed.grants])
    steps_only = [*before.steps_only, *(grant for grant in needed.grants if grant not in before.grants)]
    allowed = Permissions(before.mode, list(sites), list(grants), steps_only)
    return replace(routine, steps=steps, parameters=parameters, permissions=allowed), recorder


def _inherit(step: RoutineStep, old: RoutineStep) -> None:
    """What other steps, and tables of inputs, know the old one by."""
    if input_of(step) and input_of(old):
        new_name, old_name = (rf"\{{\{{{input_of(step)}(?=[|}}])", f"{{{{{input_of(old)}")
        renamed = each_text(msgspec.to_builtins(step), lambda text: re.sub(new_name, old_name, text))
        same = msgspec.convert(renamed, RoutineStep)
        step.arguments, step.find, step.expect = same.arguments, same.find, same.expect
    if step.keep and old.keep:
        step.keep = old.keep
    if old.expect and old.expect.opens:
        step.expect = replace(step.expect or Expect(), opens=old.expect.opens)


def _store(
    amendment: Amendment, before: Routine, amended: Routine, files: RoutineFiles, conversations: Conversations
) -> None:
    start, removed = amendment.index + (not amendment.replaces), int(amendment.replaces)
    count = len(amended.steps) - len(before.steps) + removed
    files.splice_steps(amendment.name, start, removed, amended.steps[start : start + count], amended)
    permissions.grant(amendment.name, amended, conversations.grants)


def _require_tabs(steps: Sequence[RoutineStep]) -> None:
    opened: set[int | None] = {None}
    for number, step in enumerate(steps, 1):
        if step.tab not in opened and not traits_of(step.tool).opens_tab:
            raise TabwrightError("invalid_arguments", phrase("step_before_its_tab", number=number))
        opened |= {step.tab, *(step.expect.opens if step.expect else ())}
