"""From a finished conversation to a routine."""

from collections.abc import Sequence

import msgspec

from tabwright.agent.conversation import Conversation
from tabwright.agent.conversations import Conversations
from tabwright.errors import TabwrightError
from tabwright.events import Done, UserSaid
from tabwright.routines import permissions, watching
from tabwright.routines.calls import Call, calls_in, commits
from tabwright.routines.hand_over import has_taken_effect
from tabwright.routines.hiding import hidden_in_argument, hidden_in_words
from tabwright.routines.placeholders import each_text, names_in
from tabwright.routines.progress import Progress, progress_in
from tabwright.routines.provenance import Sources, reading_of
from tabwright.routines.recorder import Recorder
from tabwright.routines.selecting import Chosen, changes_something, chosen_of
from tabwright.store.entries import Entry, Shown, Step
from tabwright.store.routines import VERSION, Expect, Routine, RoutineFiles, RoutineStep

RUN_OPENING = "Run the routine “"
NEEDS_MODEL = "This routine needs a model: each run asks it again for what it wrote from what it had read."


def save(name: str, conversation: Conversation, files: RoutineFiles, conversations: Conversations) -> Routine:
    """A run that the agent has mended may take its own routine's place."""
    routine, chosen = _recorded(conversation)
    progress = progress_in(conversation.journal.entries())
    replaces = progress is not None and progress.name == name and bool(chosen) and name in files.names()
    if replaces:
        current = files.read(name)
        routine.schedule, routine.notify = current.schedule, current.notify
        routine.scheduled_inputs = {
            key: value for key, value in current.scheduled_inputs.items() if key in routine.parameters
        }
    files.create(name, routine, replaces=replaces)
    if not replaces:
        conversations.runs.forget(name)
    conversations.grants.revoke_all_of(permissions.owner(name))
    permissions.grant(name, routine, conversations.grants)
    watching.begin(name, routine, [(one.call.step.tool, reading_of(one.call)) for one in chosen], conversations.runs)
    return routine


def routine_of(conversation: Conversation) -> Routine:
    return _recorded(conversation)[0]


def _recorded(conversation: Conversation) -> tuple[Routine, list[Chosen]]:
    if conversation.running:
        raise TabwrightError("busy", "Let this conversation finish first.")
    entries = conversation.journal.entries()
    events = [entry.event for entry in entries if isinstance(entry, Shown)]
    said = [event.text for event in events if isinstance(event, UserSaid)]
    answer = next((event.text for event in reversed(events) if isinstance(event, Done)), "")
    progress, calls = progress_in(entries), calls_in(entries)
    if progress is None and said and said[0].startswith(RUN_OPENING):
        raise TabwrightError("invalid_arguments", "This run kept only the agent's part. Run the routine again first.")
    goal = "\n".join([progress.routine.goal, *said[1:]] if progress else said)
    sources = Sources("\n".join([goal, *progress.values.values()]) if progress else goal)
    for reading in progress.readings if progress else ():
        sources.add(Call(Step(reading.tool, {}), reading.text))
    chosen = chosen_of(calls[progress.own_calls :] if progress else calls, sources, answer)

    if progress and not any(changes_something(one.call) or one.call.changes for one in chosen):
        chosen = []  # the agent only looked, so the routine stays as it is
    elif progress and _is_half_done(progress, calls):
        raise TabwrightError("invalid_arguments", "The agent did not finish this run, so it is only half the job.")

    recorder = Recorder()
    if progress:
        _begin_with(progress, recorder, is_mended=bool(chosen))
    recorder.add_all(chosen)
    if not recorder.steps:
        raise TabwrightError("invalid_arguments", "This conversation took no action that a routine could repeat.")
    return _assembled(recorder, goal, conversation, entries, progress), chosen


def _is_half_done(progress: Progress, calls: Sequence[Call]) -> bool:
    left = progress.routine.steps[progress.done + bool(progress.acting_since) :]
    return any(map(commits, left)) and not has_taken_effect(calls[progress.own_calls :])


def _begin_with(progress: Progress, recorder: Recorder, *, is_mended: bool) -> None:
    """The steps that were replayed before the agent took over."""
    routine, inputs = progress.routine, recorder.inputs
    count = progress.done + bool(progress.acting_since) if is_mended else len(routine.steps)
    recorder.steps = routine.steps[:count]
    recorder.tabs = {tab_id: number for number, tab_id in progress.tabs.items()}
    used = names_in(recorder.steps)
    inputs.parameters = {name: one for name, one in routine.parameters.items() if name in used}
    inputs.values = {name: value for name, value in progress.values.items() if name in used}
    inputs.left_over = {name: value for name, value in progress.values.items() if name not in used}
    for step in recorder.steps:
        inputs.adopt(step)


def _assembled(
    recorder: Recorder, goal: str, conversation: Conversation, entries: Sequence[Entry], progress: Progress | None
) -> Routine:
    secrets = recorder.inputs.secrets
    steps = [_without_secrets(step, secrets) for step in recorder.steps]
    used = names_in(steps)
    parameters = {name: one for name, one in recorder.inputs.labelled().items() if name in used}
    for name, earlier in progress.routine.parameters.items() if progress else ():
        # This run's values were for this run.
        if name in parameters and not parameters[name].secret and not earlier.secret:
            parameters[name].default, parameters[name].composed = earlier.default, earlier.composed
    is_plain = all(step == RoutineStep(step.tool, step.arguments, step.find, step.tab) for step in steps)
    return Routine(
        version=1 if is_plain else VERSION,
        goal=hidden_in_words(goal, secrets),
        parameters=parameters,
        permissions=permissions.recorded(conversation, entries, progress),
        steps=steps,
    )


def _without_secrets(step: RoutineStep, secrets: dict[str, str]) -> RoutineStep:
    def hidden(value: object) -> object:
        return each_text(msgspec.to_builtins(value), lambda text: hidden_in_argument(text, secrets))

    step = msgspec.convert(hidden(step), RoutineStep)
    if expect := step.expect:
        # A line that quotes a secret can't be kept, and so can't be expected.
        for kept in (expect.says, expect.removes, expect.despite):
            kept[:] = [line for line in kept if not names_in(hidden_in_words(line, secrets)) & set(secrets.values())]
        if expect == Expect() and step.tool in ("fill", "type_text"):
            step.expect = None
    return step
