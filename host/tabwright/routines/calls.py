"""The calls that a conversation made, and what kind of step a routine's is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from tabwright.agent.steps import activates, effect_of, own_requests, traits_of, writes_of
from tabwright.agent.witness import as_object
from tabwright.events import ToolFinished
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.entries import Entry, Shown, Step
from tabwright.store.routines import RoutineStep
from tabwright.tools.plan import Effect
from tabwright.tools.tabs import get_tab_content

SELECTORS = ("selector", "to")


@dataclass(frozen=True)
class Call:
    """A step, with its result as the model had it."""

    step: Step
    result: Any = None

    def field(self, name: str, default: Any = None) -> Any:
        return self.result.get(name, default) if isinstance(self.result, dict) else default

    @property
    def changes(self) -> str:
        return str(self.field("changes", ""))


def calls_in(entries: Sequence[Entry]) -> list[Call]:
    """A step is stored just before the event that shows its result."""
    calls = []
    for index, entry in enumerate(entries):
        if isinstance(entry, Step):
            shown = next((later.event for later in entries[index : index + 4] if isinstance(later, Shown)), None)
            calls += _with_read_apart(Call(entry, shown.result if isinstance(shown, ToolFinished) else None))
    return calls


def _with_read_apart(call: Call) -> list[Call]:
    """A tab that was opened and read in one call makes two steps, since a routine keeps a read only if it needs it."""
    step = call.step
    if not traits_of(step.tool).opens_tab or call.field("content") is None:
        return [call]
    opening = replace(
        step, arguments={name: value for name, value in as_object(step.arguments).items() if name != "read"}
    )
    reading = Step(get_tab_content.name, {"tab_id": step.tab_id}, [], step.tab_id, call.field("url"))
    return [Call(opening, call.result), Call(reading, call.result)]


def target_of(step: Step) -> ElementDescriptor | None:
    return step.target[-1] if step.target and traits_of(step.tool).parts else next(iter(step.target or []), None)


def presses(step: Step) -> bool:
    return traits_of(step.tool).presses(step.arguments)


def downloads_of(step: Step) -> list[str]:
    return [*step.outcome.downloads, *(path for inner in step.inner for path in downloads_of(inner))]


def was_refused(step: Step) -> bool:
    """For certain, so that it did nothing."""
    requests = own_requests(step.outcome.page) if step.outcome.page else []
    decisive = writes_of(step) or [sent for sent in requests if sent.is_page][:1]
    return bool(step.outcome.invalid_fields) or (bool(decisive) and all(sent.was_refused for sent in decisive))


def step_activates(step: RoutineStep) -> bool:
    return activates(step.tool, step.arguments, step.find)


def commits(step: RoutineStep) -> bool:
    """Whether doing it twice may do its job twice."""
    if step.expect:
        return step.expect.commits
    return step_activates(step) or effect_of(step.tool) is Effect.RUNS_COMMAND or bool(traits_of(step.tool).calls_tools)


def writes_file(step: RoutineStep) -> bool:
    has_download = step.expect is not None and bool(step.expect.downloads)
    return effect_of(step.tool) is Effect.WRITES_FILES or "save_to" in step.arguments or has_download


def reads(tool: str) -> bool:
    """Whether its result is data, which a model may write from and which can be watched."""
    return bool(traits_of(tool).reading) or effect_of(tool) is Effect.RUNS_COMMAND
