"""Giving the rest of a run to the agent, and judging what it did by the pages and not by its word."""

from collections.abc import Mapping, Sequence

import msgspec

from tabwright.agent.steps import effect_of, traits_of, writes_of
from tabwright.phrases import phrase
from tabwright.routines.calls import Call, commits, downloads_of, target_of, writes_file
from tabwright.routines.checks import Particulars, keywords_of
from tabwright.routines.fields import has_same_fields
from tabwright.routines.inputs import input_of
from tabwright.routines.judging import StepExpectation, Verdict, judge_page, judge_result, said_by
from tabwright.routines.placeholders import PLACEHOLDER, filled, filled_element
from tabwright.routines.progress import Progress
from tabwright.routines.provenance import text_of
from tabwright.routines.selecting import changes_something, innermost, sets_off, single_calls
from tabwright.routines.words import is_same
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.entries import Step
from tabwright.store.routines import Expect, RoutineStep
from tabwright.tools.plan import Effect


def note_for_agent(progress: Progress, why: str) -> tuple[str, str]:
    """For a large model, and the job in words for a small one."""
    left = progress.routine.steps[progress.done :]
    steps = [
        {"tool": step.tool, "arguments": step.arguments, "find": step.find, "tab": progress.tabs.get(step.tab or 0)}
        | ({"write_anew": step.compose} if step.compose else {})
        | ({"page_then_says": step.expect.checks[0].says[:3]} if step.expect and step.expect.checks else {})
        for step in left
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
    return any(call.step.outcome.took_effect != "no" for call in calls)


def judge_agent(steps: Sequence[RoutineStep], made: Sequence[Call], progress: Progress) -> Verdict:
    """It has succeeded if, for each of `steps` that matters, one of its calls had the recorded effect."""
    done = single_calls(innermost(made))
    calls = [call for call in done if changes_something(call.step) or _has_words(call.step)]
    wanted = [step for step in steps if commits(step) or writes_file(step)]
    if not calls and (wanted or any(map(input_of, steps))) and not has_taken_effect(made):
        return Verdict("failed", phrase("agent_did_nothing"))
    pages = [call.step.outcome.page for call in calls if call.step.outcome.page]
    said = said_by(pages[-1]) if pages else ""
    unchecked = Verdict("unknown", phrase("agent_did_otherwise"), said)
    fields = {target.markup for call in calls if traits_of(call.step.tool).typed for target in call.step.target or []}
    fields |= {field.markup for step in progress.routine.steps if input_of(step) for field in step.find}

    left, particulars = list(calls), Particulars(progress.values, fields)
    for step in wanted:
        found = next((at for at, call in enumerate(left) if _does(call, step, progress, particulars)), None)
        if found is None:
            trouble = _trouble_with(calls[-1], progress) if calls else None
            return trouble if trouble and not any(map(_has_stored, calls[:-1])) else unchecked
        left = left[found + 1 :]
    if trouble := next(filter(None, (_trouble_with(call, progress) for call in left)), None):
        return Verdict("unknown", trouble.reason, trouble.said)
    if traits_of(steps[0].tool).calls_tools != "agent":
        if not calls or not has_same_fields(steps, [call.step for call in calls], progress):
            return Verdict("unknown", phrase("agent_filled_otherwise"), said)
        sending = [step for step in steps if step in wanted or (step.expect and step.expect.checks)]
        if sum(_has_stored(call) and not _trouble_with(call, progress) for call in calls) > len(sending):
            return Verdict("unknown", phrase("agent_sent_more"), said)
    return Verdict("succeeded", phrase("agent_did_the_rest"), said)


def _has_words(step: Step) -> bool:
    """A link may do a job too."""
    return traits_of(step.tool).presses(step.arguments) and step.outcome.page is not None


def _has_stored(call: Call) -> bool:
    return sets_off(call.step) and any(not sent.was_refused for sent in writes_of(call.step))


def _trouble_with(call: Call, progress: Progress) -> Verdict | None:
    page = call.step.outcome.page
    expectation = StepExpectation(Expect(), sets_off(call.step), progress.values, progress.recorded)
    return judge_result(call, None) or (judge_page(page, expectation) if page else None)


def _does(call: Call, step: RoutineStep, progress: Progress, particulars: Particulars) -> bool:
    expect, made, page = step.expect, call.step, call.step.outcome.page
    if judge_result(call, expect):
        return False
    if expect and expect.downloads:
        return bool(downloads_of(made))
    if writes_file(step):
        path = step.arguments.get("save_to") or step.arguments.get("path")
        is_stale = any(made.arguments.get(name) == step.arguments.get(name) for name in step.compose)
        return path in (made.arguments.get("save_to"), made.arguments.get("path")) and not is_stale
    if effect_of(step.tool) is Effect.RUNS_COMMAND:
        is_as_recorded = bool(step.compose) or made.arguments == filled(step.arguments, progress.values)
        return made.tool == step.tool and is_as_recorded
    if expect is None or page is None or not expect.checks:
        return False
    if judge_page(page, StepExpectation(expect, True, progress.values, progress.recorded)):
        return False
    if not step.find:
        return True
    keywords = keywords_of(page, particulars).items()
    recorded = [
        {name: word for name, word in check.keywords.items() if name not in particulars.fields}
        for check in expect.checks
    ]
    has_request = any(check.sends for check in expect.checks)
    wanted = filled_element(step.find[0], progress.values, progress.recorded)
    return any(keywords == known.items() for known in recorded) and _is_alike(target_of(made), wanted, has_request)


def _is_alike(target: ElementDescriptor | None, wanted: ElementDescriptor, has_request: bool) -> bool:
    """Another control may stand for the recorded one only if it is in its row, and sends the same."""
    if target is None:
        return has_request and not wanted.row
    cells = target.row[:1] if 0 in wanted.given_cells else target.row
    if wanted.row and not any(is_same(wanted.row[0], cell) for cell in cells):
        return False
    # A button's markup is its form's path, and then the name and value that it adds.
    if target.role == wanted.role == "button" and target.markup.split()[1:] != wanted.markup.split()[1:]:
        return False
    # Outside a row, only the figures in a form's path may tell one slot from the next.
    if not wanted.row and target.name != wanted.name and wanted.markup and target.role == wanted.role:
        return target.markup == wanted.markup
    return has_request or target.name == wanted.name


def _in_words(steps: Sequence[RoutineStep], values: Mapping[str, str]) -> str:
    """Empty unless all are plain clicks and fills, since a job with a step left out is another job."""
    if all(traits_of(step.tool).sets_value for step in steps):
        return ""  # a small model would send the form too
    sentences = []
    for step in steps:
        traits = traits_of(step.tool)
        is_plain = traits.sets_value or (traits.presses({}) and not step.arguments and len(step.find) == 1)
        if not is_plain or not step.find or step.arguments.keys() - {traits.typed}:
            return ""
        element = step.find[0]
        if element.row and not traits.sets_value:
            return ""  # a small model would take the next best row
        where = element.row[0] if element.row else element.context
        target = f'"{element.name}" ({where})' if where else f'"{element.name}"'
        sentences.append(
            f'Set {target} to "{step.arguments[traits.typed]}".' if traits.sets_value else f"Click {target}."
        )
    text: str = filled("\n".join(sentences), values)
    return "" if PLACEHOLDER.search(text) else text  # a secret, which the user must type
