"""The user's "that was right", after a run whose outcome was unknown."""

from dataclasses import dataclass
from functools import partial

import msgspec
from msgspec.structs import replace

from tabwright.agent.conversation import Conversation
from tabwright.agent.conversations import Conversations
from tabwright.errors import TabwrightError
from tabwright.events import Done, Notice, Outcome
from tabwright.phrases import Phrase, joined, phrase
from tabwright.routines import editing
from tabwright.routines.calls import commits, writes_file
from tabwright.routines.judging import StepExpectation, judge_page
from tabwright.routines.placeholders import each_text
from tabwright.routines.progress import Doubt, Progress, changes_of, progress_in
from tabwright.routines.words import without_id_words
from tabwright.store.routines import Check, Expect, Routine, RoutineFiles
from tabwright.store.runs import RowState, Runs

MAX_CHECKS = 20  # of one step


@dataclass(frozen=True)
class Confirmed:
    message: Phrase
    checks: list[Check]  # that are accepted from now on
    name: str


def latest_unknown(name: str, conversations: Conversations) -> str:
    """The conversation of the routine's last run, or of that table's last unknown row."""
    runs = conversations.runs
    last = next((run for run in runs.of(name) if run.result != "skipped"), None)
    if last and last.result == "unknown":
        rows = [row.conversation for *_, row in runs.rows(name) if row.outcome == "unknown"]
        if conversation := next(reversed(rows), "") if last.is_table or not last.conversation else last.conversation:
            return conversation
    raise TabwrightError("not_found", phrase("nothing_to_confirm"))


def confirm(conversation_id: str, files: RoutineFiles, conversations: Conversations) -> Confirmed:
    conversation, progress = _ended_run(conversation_id, conversations)
    if not _is_unknown(conversation_id, progress.name, conversations.runs):
        raise TabwrightError("not_found", phrase("nothing_to_confirm"))
    for doubt in progress.doubts:
        if doubt.expect:
            change = partial(_accepting, doubt.expect)
            editing.change_expect(progress.name, progress.routine, doubt.step, change, files, doubt.call)
    checks = [check for doubt in progress.doubts if doubt.expect for check in doubt.expect.checks]
    message = _settle(conversation, progress, conversations)
    routine, other_rows = files.read(progress.name), 0
    for *_, row in conversations.runs.rows(progress.name) if checks else ():
        if row.outcome == "unknown":
            other_rows += _settle_alike(row, routine, conversations)
    others = phrase("other_rows_confirmed", count=other_rows) if other_rows else None
    return Confirmed(joined(message, others), checks, progress.name)


def _ended_run(conversation_id: str, conversations: Conversations) -> tuple[Conversation, Progress]:
    conversation = conversations.get(conversation_id)
    conversation.require_not_elsewhere()
    progress = progress_in(conversation.journal.entries())
    if progress is None or conversation.running:
        raise TabwrightError("not_found", phrase("nothing_to_confirm"))
    return conversation, progress


def _is_unknown(conversation_id: str, name: str, runs: Runs) -> bool:
    rows = [(row.conversation, row.outcome) for *_, row in runs.rows(name)]
    whole_runs = [(run.conversation, run.result) for run in runs.of(name)]
    return (conversation_id, "unknown") in [*rows, *whole_runs]


def _accepting(answer: Expect, known: Expect) -> Expect:
    """A partial check makes way for the whole one."""
    checks = [check for check in known.checks if not check.is_partial and check not in answer.checks]
    general = list(map(_for_any_id, checks))
    # Letters that differ for the third time, as in flight numbers, are no word.
    added = [_for_any_id(check) if general.count(_for_any_id(check)) > 1 else check for check in answer.checks]
    return replace(
        known,
        checks=[*checks, *added][-MAX_CHECKS:],
        known_harmless=list(dict.fromkeys([*known.known_harmless, *answer.known_harmless])),
        shows_login=known.shows_login or answer.shows_login,
    )


def _for_any_id(check: Check) -> Check:
    return msgspec.convert(each_text(msgspec.to_builtins(check), without_id_words), Check)


def _settle_alike(row: RowState, routine: Routine, conversations: Conversations) -> bool:
    """Another row whose page gave the answer that has just been accepted."""

    def is_accepted(doubt: Doubt) -> bool:
        step = editing.step_in(routine, progress.routine, doubt.step)[1]
        expectation = StepExpectation(step.expect, True, progress.values, progress.recorded)
        return doubt.page is not None and doubt.call is None and judge_page(doubt.page, expectation) is None

    try:
        conversation, progress = _ended_run(row.conversation, conversations)
        # A row that was cut off at a later step has no answer there to compare.
        has_last = progress.done in (len(progress.routine.steps), *(doubt.step for doubt in progress.doubts))
        if progress.mismatch or not has_last or not progress.doubts or not all(map(is_accepted, progress.doubts)):
            return False
    except TabwrightError:  # it was deleted, is running, or had other steps
        return False
    _settle(conversation, progress, conversations)
    return True


def _settle(conversation: Conversation, progress: Progress, conversations: Conversations) -> Phrase:
    """If steps that matter were left undone, the run can be continued after the confirmed one."""
    steps, runs = progress.routine.steps, conversations.runs
    is_inside_script = any(doubt.call and not doubt.is_unchecked for doubt in progress.doubts)
    if progress.acting_since and not progress.mismatch and not is_inside_script:
        progress.done, progress.acting_since = progress.done + 1, 0
    left = [] if progress.mismatch else steps[progress.done :]
    is_done = not any(commits(step) or writes_file(step) for step in left)
    progress.doubts, progress.has_committed, progress.is_over = [], True, is_done or is_inside_script
    message = phrase("run_confirmed") if is_done else phrase("run_confirmed_in_part", number=progress.done + 1)
    done = (
        Done("", outcome="succeeded") if is_done else Done("", "finished" if progress.is_over else "stopped", "failed")
    )
    conversation.journal.record(changes_of(progress, {}))
    conversation.emit(Notice.of(message))
    conversation.emit(done)
    outcome: Outcome = "succeeded" if is_done else "failed"
    if row := progress.row:
        kept = known.kept if (known := runs.row(progress.name, row.table, row.key)) else {}
        state = RowState(outcome, str(message), False, conversation.id, message, kept)
        runs.set_row(progress.name, row.table, row.key, state)
    for run in runs.of(progress.name):
        if run.conversation == conversation.id:
            how = "replayed" if is_done and run.outcome == "failed" else run.outcome
            runs.add(progress.name, replace(run, outcome=how, result=outcome, message=str(message), phrase=message))
    return message
