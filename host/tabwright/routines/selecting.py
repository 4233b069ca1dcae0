"""Which of a conversation's calls a routine repeats."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec.structs import replace

from tabwright.agent.toolbox import declared_tools
from tabwright.agent.witness import as_object
from tabwright.errors import TabwrightError
from tabwright.routines.calls import READING, Call, activates, effect_of
from tabwright.routines.expectations import complaints, has_written, was_refused
from tabwright.routines.provenance import Sources, reading_of
from tabwright.routines.watching import lines_quoted
from tabwright.store.descriptor import ElementDescriptor
from tabwright.tools.plan import Effect
from tabwright.tools.schema import nearest_argument, read_arguments, unknown_arguments

WATCHABLE = ("get_tab_content", "read_table", "web_fetch", "opfs_read")
ONLY_MOVING = ("open_tab", "close_tab", "activate_tab", "navigate", "scroll", "hover", "wait_for", "screenshot")


@dataclass
class Chosen:
    call: Call
    composed: list[str]  # arguments that the model wrote from what it had read
    delegated: list[Call] = field(default_factory=list)  # what its sub-agent changed
    watch: list[str] = field(default_factory=list)
    is_source: bool = False  # it reads for a later step

    @property
    def target(self) -> ElementDescriptor | None:
        return target_of(self.call)


def target_of(call: Call) -> ElementDescriptor | None:
    return call.step.target[0] if call.step.target else None


def call_activates(call: Call) -> bool:
    return activates(call.step.tool, call.step.arguments, target_of(call))


def changes_something(call: Call) -> bool:
    """More than where the browser is, or what it shows."""
    tool = call.step.tool
    if tool in ("click", "execute_script"):
        return call_activates(call) or has_written(call) or bool(call.downloads or call.step.arguments.get("save_to"))
    if tool == "run_tools":
        return any(changes_something(Call(inner.step, None)) for inner in call.step.inner)
    if tool in ONLY_MOVING:
        return bool(call.downloads)
    return effect_of(tool) not in (Effect.NONE, Effect.READS) or bool(call.step.arguments.get("save_to"))


def single_calls(calls: Sequence[Call]) -> list[Call]:
    """With their arguments as their tools read them. A form is split, so that each field is found again."""
    singles = []
    for call in calls:
        step = replace(call.step, arguments=_as_read(call.step.tool, call.step.arguments))
        if step.tool != "fill_form":
            singles.append(Call(step, call.result))
            continue
        parts = [("fill", one) for one in step.arguments["fields"]]
        if submit := step.arguments.get("submit"):
            parts.append(("click", {"selector": submit}))
        for number, ((tool, arguments), target) in enumerate(zip(parts, step.target or [], strict=True), 1):
            part = replace(step, tool=tool, arguments=arguments, target=[target])
            singles.append(Call(part, call.result) if number == len(parts) else Call(replace(part, signs=None), None))
    return singles


def chosen_of(calls: Sequence[Call], sources: Sources, answer: str) -> list[Chosen]:
    all_chosen: list[Chosen] = []
    delegated: list[Call] = []
    for call in _without_refused(single_calls(calls)):
        if call.step.is_delegated:
            if changes_something(call):
                delegated.append(call)
            continue
        one = Chosen(call, _composed(call, sources))
        if call.step.tool == "agent" and call.step.arguments.get("type") != "researcher":
            one.delegated, delegated = delegated, []
        all_chosen.append(one)
        sources.add(call)
    last_composed = max((at for at, one in enumerate(all_chosen) if one.composed), default=-1)
    last_change = max((at for at, one in enumerate(all_chosen) if changes_something(one.call)), default=-1)
    last_read = max((at for at, one in enumerate(all_chosen) if one.call.step.tool in WATCHABLE), default=-1)
    kept = []
    for at, one in enumerate(all_chosen):
        tool = one.call.step.tool
        one.is_source = tool in READING and at < last_composed
        quoted = lines_quoted(reading_of(one.call), answer) if tool in WATCHABLE else []
        is_watched = tool in WATCHABLE and at > last_change and (at == last_read or bool(quoted))
        one.watch = quoted if is_watched else []
        if one.is_source or is_watched or one.delegated or one.call.downloads or _is_repeated(one.call):
            kept.append(one)
    return kept


def _as_read(name: str, given: Any) -> dict[str, Any]:
    """Without a model's slips, such as JSON in a string, and without what was left at its default."""
    arguments, tool = as_object(given), declared_tools().get(name)
    if tool is None:
        return arguments
    try:
        read = msgspec.to_builtins(read_arguments(tool, known_arguments(name, arguments)))
    except TabwrightError:  # a script's call, of which not all was kept
        return arguments
    return {key: read[key] for key in arguments if read.get(key) is not None}


def known_arguments(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """A recording of an earlier release may hold arguments that its tool passed over then, and would refuse now."""
    tool = declared_tools().get(name)
    if tool is None:
        return arguments
    ignored = [one for one in unknown_arguments(tool, arguments) if not nearest_argument(one, tool, arguments)]
    return {key: value for key, value in arguments.items() if key not in ignored}


def _is_repeated(call: Call) -> bool:
    tool = declared_tools().get(call.step.tool)
    if tool is None:  # a custom or MCP tool
        return True
    return (
        tool.replayed if isinstance(tool.replayed, bool) else tool.replayed(read_arguments(tool, call.step.arguments))
    )


def _composed(call: Call, sources: Sources) -> list[str]:
    step, target = call.step, target_of(call)
    if step.tool == "fill":
        return ["value"] if target and sources.is_composed(step.arguments["value"], target) else []
    if target and target.secret:
        return []
    return sources.composed_arguments(step.tool, step.arguments)


def _without_refused(calls: list[Call]) -> list[Call]:
    """A try that the site turned down, and that the agent then made again, is no part of the job."""
    kept = []
    for at, call in enumerate(calls):
        later = [one for one in calls[at + 1 :] if call_activates(one)]
        is_retried = any(_is_same_target(one, call) for one in later)
        has_complaint = call.step.signs is not None and bool(complaints(call.step.signs, {}))
        if not call_activates(call) or not ((was_refused(call) and later) or (has_complaint and is_retried)):
            kept.append(call)
        elif call.step.tool == "fill":
            arguments = {name: value for name, value in call.step.arguments.items() if name != "submit"}
            kept.append(Call(replace(call.step, arguments=arguments, signs=None), None))
    return kept


def _is_same_target(one: Call, other: Call) -> bool:
    first, second = target_of(one), target_of(other)
    return first is not None and second is not None and (first.name, first.row) == (second.name, second.row)
