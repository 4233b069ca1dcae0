"""Running a routine once for each row of a table. Each row's state is stored before it can take effect."""

import asyncio
import hashlib
import time
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

import msgspec

from tabwright.agent.conversation import Conversation
from tabwright.agent.conversations import Conversations
from tabwright.agent.receipts.items import changes_in, new_id
from tabwright.agent.receipts.running import RunningReceipt
from tabwright.bridge.protocol.routine_tables import RowResult, TableChoices, TableView
from tabwright.errors import TabwrightError
from tabwright.events import Answered, Failed, Notice, Outcome, Paused, Receipt
from tabwright.phrases import Phrase, joined, phrase
from tabwright.routines import keeping
from tabwright.routines.ledger import Ledger
from tabwright.routines.preview import Preview, TableFile, preview_of, show_state
from tabwright.routines.replay import Replay
from tabwright.routines.results import Results, catch_up_file
from tabwright.routines.run_log import RunLog, runs_of
from tabwright.routines.values import secret_values
from tabwright.store.entries import Shown
from tabwright.store.history import Heading
from tabwright.store.locks import held_lock
from tabwright.store.runs import RowState, Run, RunState
from tabwright.tools.services import Services

MAX_UNKNOWN_IN_A_ROW = 3
SEARCHABLE_ROWS = 500
# The next row would end in the same way.
FINAL = ("denied", "no_browser", "invalid_config", "disk_full", "history_failed", "interrupted")


class TableRun:
    def __init__(self, preview: Preview, services: Services, conversations: Conversations) -> None:
        self.preview, self.view = preview, preview.view
        self._name, self._services, self._conversations = preview.view.routine, services, conversations
        self.on_conversation: Callable[[Conversation], None] = lambda conversation: None
        self.on_row: Callable[[RowResult], None] = lambda row: None
        self._heading = Heading(uuid.uuid4().hex, f"{self._name}: {self.view.name}", preview.routine.permissions.mode)
        secret = {at for key, at in preview.columns.items() if preview.routine.parameters[key].secret}
        self._results = Results(
            self.view.path,
            preview.table,
            preview.columns.values(),
            secret,
            preview.no_records,
            keeping.columns_of(preview.routine),
        )
        self._stored_receipt = RunningReceipt(conversations.history, f"↶ {self._heading.title}")
        self.receipt = Receipt(new_id(), [])  # of all the rows that this run has run
        self._current: Replay | None = None
        self._is_stopping = False
        self._done_before = 0
        self._early_end: Phrase | None = None

    @classmethod
    async def of(
        cls,
        name: str,
        file: TableFile,
        choices: TableChoices,
        services: Services,
        conversations: Conversations,
        *,
        again: bool = False,
    ) -> "TableRun":
        """With `again`, what earlier runs did of this table is forgotten when it starts."""
        return cls(
            await preview_of(name, file, choices, services, conversations.runs, again=again), services, conversations
        )

    async def start(self, *, repeat_unknown: bool = False, first_only: bool = False) -> "asyncio.Task[Run]":
        """Refuses while the table has a problem."""
        preview, runs = self.preview, self._conversations.runs
        if problems := preview.problems():
            raise TabwrightError(
                "invalid_arguments", phrase("table_has_problems", count=len(problems), first=problems[0])
            )
        fixed = {key: parameter for key, parameter in preview.routine.parameters.items() if key not in preview.columns}
        without_column = msgspec.structs.replace(preview.routine, parameters=fixed)
        await secret_values(self._name, without_column, preview.choices.inputs, self._services.secrets)
        digest = hashlib.sha256(self._name.encode()).hexdigest()[:32]
        if not (lock := held_lock(self._services.paths.private("locks") / f"rows-{digest}.lock")):
            raise TabwrightError("busy", phrase("table_already_running", name=self._name))
        with lock:
            if not preview.ledger.is_current():
                raise TabwrightError("stale", phrase("table_run_meanwhile"))
            if preview.is_again:
                runs.forget_rows(self._name, [(place.table, place.key) for place in preview.places])
            preview.ledger.keep(preview.records)
            runs.set_values(self._name, {f"table {preview.source}": preview.shape})
            self._done_before = sum(row.state == "succeeded" for row in self.view.rows)
            self.view.state, self.view.conversation = "running", self._heading.id
            labels = [row.label for row in self.view.rows[:SEARCHABLE_ROWS]]
            self._enter_in_history(phrase("table_run_began", name=self._name, table=self.view.name), *labels)
            held = lock.pop_all()
        task = asyncio.create_task(self._run(repeat_unknown, first_only))
        task.add_done_callback(lambda task: held.close())
        return task

    async def stop(self) -> None:
        """A row that has begun to take effect is finished first, unless this is the second time."""
        is_forced, self._is_stopping = self._is_stopping, True
        replay = self._current
        if replay and (is_forced or replay.conversation.questions.open or not replay.may_have_acted()):
            await replay.conversation.stop()

    def set_paused(self, *, paused: bool) -> None:
        """If the present row ends first, the next one is held before its first step."""
        self.view.is_paused = paused and self.view.state == "running"
        if self._current:
            self._current.conversation.set_paused(paused=paused)

    def catch_up(self) -> None:
        """Makes the view say what is stored of each row that is in doubt, which the user may have confirmed."""
        for row in self.view.rows:
            if row.state == "unknown":
                self._show(row)

    async def _run(self, repeat_unknown: bool, first_only: bool) -> Run:
        began = time.time()
        log = RunLog(self._name, began, self._services.paths, self._conversations.runs)
        approved: list[str] = []  # conversations in which the user answered a question
        unknown_in_a_row = 0
        try:
            for row in self.view.rows:
                self._results.note(row, self.preview.ledger.state(row.id) if row.state != "not_run" else None)
            for row in self.view.rows:
                if self._is_stopping or self._early_end:
                    break
                if not row.problems and row.state != "succeeded" and (repeat_unknown or not row.is_held):
                    log.note(self._summary(began, "running"))
                    await self._run_row(row, approved, lambda run: log.note(self._summary(began, run.state)))
                    self._show(row)
                    self.catch_up()
                    await self._save_results()
                    unknown_in_a_row = unknown_in_a_row + 1 if row.state == "unknown" else 0
                    if first_only:
                        self._early_end = self._early_end or phrase("table_tried_one_row")
                self.on_row(row)
                if unknown_in_a_row == MAX_UNKNOWN_IN_A_ROW:
                    self._early_end = phrase("table_ended_after_unknown", count=MAX_UNKNOWN_IN_A_ROW)
            trouble = await self._save_results()
            is_whole = all(row.state == "succeeded" or row.problems for row in self.view.rows)
            self.view.state = "stopped" if self._is_stopping and not is_whole else "ended"
            run = self._summary(began, self.view.state, trouble or phrase("table_results_are_in", path=self.view.path))
            log.note(run)
            with suppress(TabwrightError):  # the user has deleted its entry
                self._enter_in_history(run.phrase or phrase("table_run_began", name=self._name, table=self.view.name))
            return run
        finally:
            self.view.is_paused = False
            if self.view.state == "running":
                self.view.state = "ended"
            log.close()

    async def _run_row(self, row: RowResult, approved: list[str], on_wait: Callable[[Run], None]) -> None:
        name, routine, place = self._name, self.preview.routine, self.preview.places[row.number - 1]
        conversation = self._conversations.new(routine.permissions.mode, f"{name}: {row.label}")
        self._conversations.table_runs.add_row(self._heading.id, conversation.id)
        replay = Replay(name, self._services, self._conversations, routine=routine, conversation=conversation)
        replay.earlier_runs = list(approved)
        show_state(row, None)
        row.state, row.conversation = "running", conversation.id

        def note(run: Run) -> None:
            if run.state in ("running", "waiting") and run.state != row.state:
                row.state = run.state
                on_wait(run)

        def listen(event: object) -> None:
            if isinstance(event, Answered) and event.answer in ("conversation", "opened_tabs"):
                approved.append(conversation.id)
            elif isinstance(event, Paused):
                self.view.is_paused = event.state != "continued"
            elif isinstance(event, Receipt) and not event.undoes:
                self._stored_receipt.add(self.receipt.id, changes_in(conversation.journal.all_entries(), event.id))
                if self.view.receipt != (stored := self._stored_receipt.conversation):
                    self.view.receipt = stored
                    self._conversations.table_runs.add_row(self._heading.id, stored)  # the run's entry leads to it
                self.receipt.items += event.items
            elif isinstance(event, Failed) and event.code in FINAL:
                self._early_end = phrase("table_ended_at_line", line=row.line)

        async def before_effect() -> None:
            self._results.note(row, self._state_of(row))
            await self._save_results()

        replay.on_note, replay.before_effect = note, before_effect
        conversation.listeners.append(listen)
        self.on_conversation(conversation)
        try:
            task = await replay.start(self.preview.inputs_of(row.number - 1), in_background=True, row=place)
        except TabwrightError as error:
            if error.code != "invalid_arguments":
                raise
            state = RowState("failed", str(error.phrase), True, "", error.phrase)
            self._conversations.runs.set_row(name, place.table, place.key, state)
            return
        self._current = replay
        conversation.set_paused(paused=self.view.is_paused)
        try:
            if (await task).state == "stopped":
                self._is_stopping = True
                await replay.close_tabs()
        finally:
            self._current = None
            conversation.listeners.remove(listen)

    def _state_of(self, row: RowResult) -> RowState | None:
        place = self.preview.places[row.number - 1]
        return self._conversations.runs.row(self._name, place.table, place.key)

    def _show(self, row: RowResult) -> None:
        show_state(row, state := self._state_of(row))
        self._results.note(row, state)

    def _enter_in_history(self, said: Phrase, *searchable: str) -> None:
        words = " ".join([self._heading.title, *searchable])
        self._conversations.history.append(self._heading, [Shown(Notice.of(said))], words)
        self._conversations.table_runs.keep(self._heading.id, msgspec.json.encode(self.view))

    def _summary(self, began: float, state: RunState, ending: Phrase | None = None) -> Run:
        counts: Counter[str] = Counter("left_out" if row.problems else row.state for row in self.view.rows)
        total = len(self.view.rows) - counts["left_out"]
        outcome: Outcome = "failed"
        if total and counts["succeeded"] == total:
            outcome = "succeeded"
        elif counts["unknown"] or state in ("running", "waiting"):
            outcome = "unknown"
        said = joined(
            phrase("table_succeeded", table=self.view.name, count=counts["succeeded"], total=total),
            phrase("table_done_before", count=self._done_before) if self._done_before else None,
            phrase("table_failed", count=counts["failed"]) if counts["failed"] else None,
            phrase("table_unknown", count=counts["unknown"]) if counts["unknown"] else None,
            phrase("table_not_run", count=counts["not_run"]) if counts["not_run"] else None,
            phrase("table_left_out", count=counts["left_out"]) if counts["left_out"] else None,
            phrase("table_stopped") if state == "stopped" else self._early_end,
            ending,
        )
        run = Run(
            began, self._heading.id, "replayed" if outcome == "succeeded" else "failed", str(said), outcome, state
        )
        return msgspec.structs.replace(run, phrase=said, is_table=True)

    async def _save_results(self) -> Phrase | None:
        """Gives the cause if it can't. The rows' states are kept in any case."""
        try:
            await self._results.save(self._services.workspace)
        except TabwrightError as error:
            return phrase("table_results_unsaved", cause=error.phrase)
        return None


async def stored_view(conversation: str, services: Services, conversations: Conversations) -> TableView:
    """Of a run in the history. It may be under way in another process, or have died there."""
    if (stored := conversations.table_runs.view(conversation)) is None:
        raise TabwrightError("not_found", phrase("conversation_gone"))
    view = msgspec.json.decode(stored, type=TableView)
    ledger, own = Ledger(view.routine, conversations.runs), set(conversations.table_runs.rows_of([conversation]))
    for row in view.rows:
        if (state := ledger.state(row.id)) and (state.conversation in own or state.conversation == row.conversation):
            show_state(row, state)
    live = [
        run for run in runs_of(view.routine, services.paths, conversations.runs) if run.state in ("running", "waiting")
    ]
    if view.state == "running" and not any(run.conversation == conversation for run in live):
        view.state = "ended"
    if not live:
        with suppress(TabwrightError):  # the view is right without it
            await catch_up_file(view.path, ledger, services.workspace)
    return view
