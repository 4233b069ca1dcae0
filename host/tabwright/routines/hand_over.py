"""Giving the rest of a run to the agent, and judging what it did by the pages and not by its word."""

from collections.abc import Mapping, Sequence

import msgspec

from tabwright.routines import lines
from tabwright.routines.calls import Call, commits, effect_of
from tabwright.routines.expectations import has_written
from tabwright.routines.inputs import input_of
from tabwright.routines.judging import Standard, Verdict, judge_page, judge_result, said_by
from tabwright.routines.placeholders import PLACEHOLDER, filled, filled_element, holds
from tabwright.routines.progress import Progress
from tabwright.routines.provenance import text_of
from tabwright.routines.selecting import call_activates, changes_something, single_calls, target_of
from tabwright.store.routines import RoutineStep
from tabwright.tools.plan import Effect


def note_for_agent(progress: Progress, why: str) -> tuple[str, str]:
    """For a large model, and the job in words for a small one."""
    left = progress.routine.steps[progress.done :]
    steps = [
        {"tool": one.tool, "arguments": one.arguments, "find": one.find, "tab": progress.tabs.get(one.tab or 0)}
        | ({"write_anew": one.compose} if one.compose else {})
        | ({"page_then_says": one.expect.says} if one.expect and one.expect.says else {})
        for one in left
    ]
    doubt = " The next one may have taken effect, so never repeat it unasked." if progress.acting_since else ""
    files = (
        f" This run's downloads, in place of those in the steps: {progress.downloads}." if progress.downloads else ""
    )
    note = (
        f"the routine's first {progress.done} steps are done, in tabs {list(progress.tabs.values())}. Repeat none of "
        f"them.{doubt} {why} Read the page and do what the remaining steps mean: "
        f"{text_of(filled(msgspec.to_builtins(steps), progress.values))}. If the row or record that a step is for "
        f"is not there, act on no other: say so and stop.{files} A value in double braces is a secret, which the user "
        f"must type, or one to work out from the page. The routine was recorded, with other inputs, for this "
        f"request: {progress.routine.goal!r}"
    )
    return note, _in_words(left, progress.values)


def has_taken_effect(calls: Sequence[Call]) -> bool:
    """Whether any of the agent's calls may have done a part of the job for good."""
    return any(
        call_activates(call) or has_written(call) or effect_of(call.step.tool) is Effect.RUNS_COMMAND
        for call in _with_inner(calls)
        if not call.invalid_fields
    )


def judge_agent(steps: Sequence[RoutineStep], made: Sequence[Call], progress: Progress) -> Verdict:
    """It has succeeded if, for each of `steps` that matters, one of its calls had the recorded effect."""
    calls = [call for call in _with_inner(made) if changes_something(call) or has_written(call)]
    wanted = [step for step in steps if commits(step) or _writes_file(step)]
    if not calls and (wanted or any(input_of(step) for step in steps)):
        return Verdict("failed", "The agent did not do the remaining steps.")
    said = next((said_by(call.step.signs) for call in reversed(calls) if call.step.signs), "")
    unchecked = Verdict("unknown", "What the agent did is not what the recording did, so it can't be checked.", said)

    left = list(calls)
    for step in wanted:
        found = next((at for at, call in enumerate(left) if _does(call, step, progress)), None)
        if found is None:
            return _trouble_with(calls[-1], progress) or unchecked
        left = left[found + 1 :]
    if trouble := next(filter(None, (_trouble_with(call, progress) for call in left)), None):
        return Verdict("unknown", trouble.reason, trouble.said)
    if not calls or not _has_typed_inputs(steps, calls, progress):
        return unchecked
    writes = [
        call for call in calls if has_written(call) and call_activates(call) and not _trouble_with(call, progress)
    ]
    if all(step.expect for step in wanted) and len(writes) > len(wanted) and steps[0].tool != "agent":
        return Verdict("unknown", "The agent sent more than the recording did.", said)
    return Verdict("succeeded", "The agent did the remaining steps.", said)


def _with_inner(calls: Sequence[Call]) -> list[Call]:
    inner = [[Call(one.step, None) for one in call.step.inner if not one.error] or [call] for call in calls]
    return single_calls([one for some in inner for one in some])


def _writes_file(step: RoutineStep) -> bool:
    has_download = step.expect is not None and bool(step.expect.downloads)
    return effect_of(step.tool) is Effect.WRITES_FILES or "save_to" in step.arguments or has_download


def _trouble_with(call: Call, progress: Progress) -> Verdict | None:
    standard = Standard(None, call_activates(call), progress.values, progress.recorded)
    return judge_result(call, None) or (judge_page(call.step.signs, standard) if call.step.signs else None)


def _does(call: Call, step: RoutineStep, progress: Progress) -> bool:
    expect, signs = step.expect, call.step.signs
    if judge_result(call, expect):
        return False
    if expect and expect.downloads:
        return bool(call.downloads)
    if _writes_file(step):
        path = step.arguments.get("save_to") or step.arguments.get("path")
        is_stale = any(call.step.arguments.get(name) == step.arguments.get(name) for name in step.compose)
        return path in (call.step.arguments.get("save_to"), call.step.arguments.get("path")) and not is_stale
    if effect_of(step.tool) is Effect.RUNS_COMMAND:
        return call.step.tool == step.tool and (bool(step.compose) or call.step.arguments == _as_run(step, progress))
    if signs is None or judge_page(signs, Standard(expect, True, progress.values, progress.recorded)):
        return False
    has_proof = expect is not None and bool(expect.says or expect.sends or expect.removes)
    if not step.find:
        return has_proof
    target = target_of(call)
    wanted = filled_element(step.find[0], progress.values, progress.recorded)
    if target is None or not call_activates(call) or not (has_proof or target.name == wanted.name):
        return False
    if wanted.row:
        return wanted.row[0] in target.row
    # Version 1 has the row's text as its context.
    return has_proof or not target.row or lines.shape(target.row[0]) in lines.shape(wanted.context)


def _as_run(step: RoutineStep, progress: Progress) -> object:
    return filled(step.arguments, progress.values)


def _has_typed_inputs(steps: Sequence[RoutineStep], calls: Sequence[Call], progress: Progress) -> bool:
    """A value may also have been chosen by a click."""
    typed = [text_of(call.step.arguments.get(name, "")) for call in calls for name in ("value", "text")]
    typed += [target.name for call in calls if (target := target_of(call))]
    values = [progress.values.get(input_of(step) or "", "") for step in steps]
    return all(any(holds(one, value) for one in typed) for value in values if value.strip() and value != "false")


def _in_words(steps: Sequence[RoutineStep], values: Mapping[str, str]) -> str:
    """Empty unless all are plain clicks and fills, since a job with a step left out is another job."""
    sentences = []
    for step in steps:
        if step.tool not in ("click", "fill") or not step.find or step.arguments.keys() - {"value"}:
            return ""
        element = step.find[0]
        if element.row and step.tool == "click":
            return ""  # a small model would take the next best row
        where = element.row[0] if element.row else element.context
        target = f'"{element.name}" ({where})' if where else f'"{element.name}"'
        sentences.append(f'Set {target} to "{step.arguments["value"]}".' if step.tool == "fill" else f"Click {target}.")
    text: str = filled("\n".join(sentences), values)
    return "" if PLACEHOLDER.search(text) else text  # a secret, which the user must type
