"""From a finished conversation to a routine."""

from collections.abc import Iterator, Sequence

import msgspec

from tabwright.agent.conversation import Conversation
from tabwright.agent.conversations import Conversations
from tabwright.agent.permissions.wording import describe_press
from tabwright.agent.steps import traits_of
from tabwright.errors import TabwrightError
from tabwright.events import Done, UserSaid
from tabwright.phrases import Phrase, phrase
from tabwright.routines import permissions, watching
from tabwright.routines.calls import Call, calls_in, commits, step_activates
from tabwright.routines.hand_over import has_taken_effect
from tabwright.routines.hiding import hidden_in_argument, hidden_in_words
from tabwright.routines.placeholders import each_text, names_in
from tabwright.routines.progress import Progress, progress_in
from tabwright.routines.provenance import Sources
from tabwright.routines.recorder import Recorder
from tabwright.routines.remembered import tied_to_details
from tabwright.routines.selecting import Chosen, changes_something, chosen_of, innermost, require_finished
from tabwright.store.entries import Entry, Shown, Step
from tabwright.store.routines import VERSION, Routine, RoutineFiles, RoutineStep


def save(
    name: str, conversation: Conversation, files: RoutineFiles, conversations: Conversations, *, by_agent: bool = False
) -> Routine:
    """A run that the agent has mended may take its own routine's place."""
    routine, chosen = _recorded(conversation, by_agent=by_agent)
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
    watching.begin(name, routine, [kept.call for kept in chosen], conversations.runs)
    return routine


def routine_of(conversation: Conversation, *, by_agent: bool = False) -> Routine:
    return _recorded(conversation, by_agent=by_agent)[0]


def remarks_on(routine: Routine) -> Iterator[Phrase]:
    """What its user should know before they leave it alone."""
    if routine.needs_model:
        yield phrase("routine_needs_model")
    last = max((number for number, step in enumerate(routine.steps, 1) if commits(step)), default=0)
    for number, step in enumerate(routine.steps, 1):
        expect = step.expect
        for press in step.consequential or []:
            yield phrase("step_is_consequential", number=number, need=describe_press(press))
        if any(element.had_twins and not element.row for element in step.find):
            yield phrase("step_unfindable", number=number)
        lacks_check = expect.commits and not expect.checks and not expect.downloads if expect else number == last
        if lacks_check and (step_activates(step) or traits_of(step.tool).calls_tools == "agent"):
            yield phrase("step_lacks_check", number=number)


def _recorded(conversation: Conversation, *, by_agent: bool) -> tuple[Routine, list[Chosen]]:
    """`by_agent` says that the run under way has asked for this, between two of its steps."""
    if conversation.running and not by_agent:
        raise TabwrightError("busy", phrase("conversation_unfinished"))
    entries = conversation.journal.entries()
    events = [entry.event for entry in entries if isinstance(entry, Shown)]
    said = [event.text for event in events if isinstance(event, UserSaid)]
    answer = next((event.text for event in reversed(events) if isinstance(event, Done)), "")
    progress = progress_in(entries)
    calls = calls_in(entries)[progress.own_steps if progress else 0 :]
    require_finished(calls)
    if any(
        traits_of(call.step.tool).runs_routine and call.step.outcome.error in (None, "aborted")
        for call in innermost(calls)
    ):
        raise TabwrightError("invalid_arguments", phrase("chat_ran_routine"))
    goal = "\n".join([progress.routine.goal, *said[1:]] if progress else said)
    sources = Sources("\n".join([goal, *progress.values.values()]) if progress else goal)
    for reading in progress.readings if progress else ():
        sources.add(Call(Step(reading.tool, {}), reading.text))
    chosen = chosen_of(calls, sources, answer)

    if progress and not any(changes_something(kept.step) or kept.call.changes for kept in chosen):
        chosen = []  # the agent only looked, so the routine stays as it is
    elif progress and any(map(commits, progress.routine.steps[_replayed(progress) :])) and not has_taken_effect(calls):
        raise TabwrightError("invalid_arguments", phrase("run_half_done"))

    recorder = Recorder()
    if progress:
        _begin_with(progress, recorder, is_mended=bool(chosen))
    recorder.add_all(chosen)
    if not recorder.steps:
        raise TabwrightError("invalid_arguments", phrase("nothing_to_repeat"))
    routine = _assembled(recorder, goal, conversation, entries, progress)
    return tied_to_details(routine, conversation.agent.services.paths), chosen


def _replayed(progress: Progress) -> int:
    """How many steps were done before the agent took over. One that is in doubt counts."""
    return progress.done + bool(progress.acting_since and not progress.mismatch)


def _begin_with(progress: Progress, recorder: Recorder, *, is_mended: bool) -> None:
    """The steps that were replayed before the agent took over."""
    routine, inputs = progress.routine, recorder.inputs
    count = _replayed(progress) if is_mended else len(routine.steps)
    recorder.steps = routine.steps[:count]
    recorder.tabs = {tab_id: number for number, tab_id in progress.tabs.items()}
    used = names_in(recorder.steps)
    inputs.parameters = {name: parameter for name, parameter in routine.parameters.items() if name in used}
    inputs.values = {name: value for name, value in progress.values.items() if name in used}
    inputs.left_over = {name: value for name, value in progress.values.items() if name not in used}
    for step in recorder.steps:
        inputs.adopt(step)


def _assembled(
    recorder: Recorder, goal: str, conversation: Conversation, entries: Sequence[Entry], progress: Progress | None
) -> Routine:
    secrets = recorder.inputs.secrets
    steps = [without_secrets(step, secrets) for step in recorder.steps]
    used = names_in(steps)
    parameters = {name: parameter for name, parameter in recorder.inputs.labelled().items() if name in used}
    for name, earlier in progress.routine.parameters.items() if progress else ():
        # This run's values were for this run.
        if name in parameters and not parameters[name].secret and not earlier.secret:
            parameters[name].default, parameters[name].composed = earlier.default, earlier.composed
            parameters[name].detail = earlier.detail
    return Routine(
        version=VERSION,
        goal=hidden_in_words(goal, secrets),
        parameters=parameters,
        permissions=permissions.recorded(conversation, entries, progress),
        steps=steps,
    )


def without_secrets(step: RoutineStep, secrets: dict[str, str]) -> RoutineStep:
    hidden = each_text(msgspec.to_builtins(step), lambda text: hidden_in_argument(text, secrets))
    return msgspec.convert(hidden, RoutineStep)
