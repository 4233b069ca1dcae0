"""Which of a conversation's calls a routine repeats."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec.structs import replace

from tabwright.agent.steps import activates, effect_of, traits_of, writes_of
from tabwright.agent.toolbox import declared_tools
from tabwright.agent.witness import as_object
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.routines.calls import Call, downloads_of, presses, target_of, was_refused
from tabwright.routines.provenance import Sources, reading_of
from tabwright.routines.watching import lines_quoted
from tabwright.store.entries import Step
from tabwright.store.outcome import StepOutcome
from tabwright.tools.plan import Effect
from tabwright.tools.schema import read_arguments


@dataclass
class Chosen:
    call: Call
    composed: list[str]  # arguments that the model wrote from what it had read
    watch: list[str] = field(default_factory=list)
    is_source: bool = False  # it reads for a later step

    @property
    def step(self) -> Step:
        return self.call.step


def sets_off(step: Step) -> bool:
    """Whether it pressed something other than a link that only leads on."""
    return activates(step.tool, step.arguments, step.target) or (presses(step) and bool(writes_of(step)))


def changes_something(step: Step) -> bool:
    """More than where the browser is, or what it shows."""
    traits = traits_of(step.tool)
    if traits.calls_tools:
        return any(map(changes_something, step.inner))
    if step.outcome.downloads or step.arguments.get("save_to"):
        return True
    if effect_of(step.tool) is Effect.ACTS:
        return sets_off(step) or bool(traits.typed or traits.key or traits.parts)
    return effect_of(step.tool) not in (Effect.NONE, Effect.READS)


def single_calls(calls: Sequence[Call]) -> list[Call]:
    """Those that were done, with their arguments as their tools read them. A form is split into its fields."""
    singles = []
    for call in calls:
        if call.step.outcome.error and call.step.outcome.took_effect != "yes":
            continue
        step = replace(call.step, arguments=_as_read(call.step.tool, call.step.arguments))
        if (split := traits_of(step.tool).parts) is None:
            singles.append(Call(step, call.result))
            continue
        parts, earlier = split(step.arguments), step.outcome.earlier_values
        for at, ((tool, arguments), target) in enumerate(zip(parts, step.target or [], strict=False)):
            is_last = at == len(parts) - 1
            outcome = replace(step.outcome if is_last else StepOutcome(), earlier_values=earlier[at : at + 1])
            part = replace(step, tool=tool, arguments=arguments, target=[target], outcome=outcome)
            singles.append(Call(part, call.result if is_last else None))
    return singles


def innermost(calls: Sequence[Call]) -> list[Call]:
    """With a script's or a sub-agent's calls in its place."""
    nested = (innermost([Call(inner) for inner in call.step.inner]) if call.step.inner else [call] for call in calls)
    return [call for some in nested for call in some]


def require_finished(calls: Sequence[Call]) -> None:
    """A routine without its last step would succeed at every run, and store nothing."""
    steps = [call.step for call in innermost(calls)]
    # Cancel, or a link to somewhere else, finishes nothing.
    tries = [at for at, step in enumerate(steps) if sets_off(step) or (presses(step) and step.outcome.error)]
    if not tries:
        return
    last = steps[tries[-1]]
    has_failed = last.outcome.error is not None and last.outcome.took_effect == "no"
    pressed_at = max((at for at in tries if not steps[at].outcome.error), default=-1)
    has_unsent = any(traits_of(step.tool).typed or traits_of(step.tool).parts for step in steps[pressed_at + 1 :])
    denied_at = max((at for at in tries if steps[at].outcome.error == "denied"), default=None)
    is_denied = denied_at is not None and not any(step.outcome.took_effect == "yes" for step in steps[denied_at:])
    is_retried = (
        denied_at is not None and pressed_at > denied_at and _is_same_target(steps[denied_at], steps[pressed_at])
    )
    if (is_denied and not is_retried) or (has_failed and has_unsent) or was_refused(last):
        raise TabwrightError("invalid_arguments", phrase("job_not_finished"))


def chosen_of(calls: Sequence[Call], sources: Sources, answer: str) -> list[Chosen]:
    candidates: list[Chosen] = []
    for call in without_refused(single_calls(calls)):
        candidates.append(Chosen(call, _composed(call.step, sources)))
        sources.add(call)
    last_composed = max((at for at, chosen in enumerate(candidates) if chosen.composed), default=-1)
    last_change = max((at for at, chosen in enumerate(candidates) if changes_something(chosen.step)), default=-1)
    watchable = [at for at, chosen in enumerate(candidates) if traits_of(chosen.step.tool).is_watchable]
    kept = []
    for at, chosen in enumerate(candidates):
        step = chosen.step
        chosen.is_source = bool(traits_of(step.tool).reading) and at < last_composed
        may_watch = at in watchable and at > last_change
        chosen.watch = lines_quoted(reading_of(chosen.call), answer) if may_watch else []
        is_watched = may_watch and (at == watchable[-1] or bool(chosen.watch))
        if chosen.is_source or is_watched or downloads_of(step) or _is_repeated(step):
            kept.append(chosen)
    return kept


def _as_read(name: str, given: Any) -> dict[str, Any]:
    """Without a model's slips, such as JSON in a string, and without what was left at its default."""
    arguments, tool = as_object(given), declared_tools().get(name)
    if tool is None:
        return arguments
    try:
        read = msgspec.to_builtins(read_arguments(tool, arguments))
    except TabwrightError:  # a script's call, of which not all was kept
        return arguments
    return {key: read[key] for key in arguments if read.get(key) is not None}


def _is_repeated(step: Step) -> bool:
    tool = declared_tools().get(step.tool)
    if tool is None or (step.inner and changes_something(step)):  # a custom or MCP tool may do anything
        return True
    return tool.replayed if isinstance(tool.replayed, bool) else tool.replayed(read_arguments(tool, step.arguments))


def _composed(step: Step, sources: Sources) -> list[str]:
    target, traits = target_of(step), traits_of(step.tool)
    if traits.typed and traits.sets_value:
        return [traits.typed] if target and sources.is_composed(step.arguments[traits.typed], target) else []
    if target and target.secret:
        return []
    return sources.composed_arguments(step.tool, step.arguments)


def without_refused(calls: list[Call]) -> list[Call]:
    """A try that the site turned down, and that the agent then made again, is no part of the job."""
    kept = []
    for at, call in enumerate(calls):
        step = call.step
        later = [other.step for other in calls[at + 1 :] if sets_off(other.step)]
        has_error = step.outcome.page is not None and bool(step.outcome.page.marked("error"))
        is_retried = has_error and any(_is_same_target(other, step) for other in later)
        if not sets_off(step) or not ((was_refused(step) and later) or is_retried):
            kept.append(call)
        elif traits_of(step.tool).sets_value:
            arguments = {name: value for name, value in step.arguments.items() if name != "submit"}
            kept.append(Call(replace(step, arguments=arguments, outcome=StepOutcome())))
    return kept


def _is_same_target(step: Step, other: Step) -> bool:
    first, second = target_of(step), target_of(other)
    return first is not None and second is not None and (first.name, first.row) == (second.name, second.row)
