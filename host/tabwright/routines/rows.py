"""Running a routine once for each row of a table. Each row's state is stored before it can take effect."""

import asyncio
import hashlib
import re
import time
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import PurePosixPath

import msgspec

from tabwright.agent.conversation import Conversation
from tabwright.agent.conversations import Conversations
from tabwright.bridge.protocol.routines import RowResult, TableView
from tabwright.documents.tables import Table
from tabwright.documents.writing import table_file
from tabwright.errors import TabwrightError
from tabwright.events import Answered, Failed, Outcome
from tabwright.phrases import joined, phrase
from tabwright.routines.columns import matched_columns, require_records
from tabwright.routines.progress import Row
from tabwright.routines.remembered import with_details
from tabwright.routines.replay import Replay
from tabwright.routines.run_log import RunLog
from tabwright.routines.values import plain_values, require_known, secret_values
from tabwright.store.locks import held_lock
from tabwright.store.routines import RoutineFiles
from tabwright.store.runs import RowState, Run, RunState
from tabwright.tools.services import Services

MAX_ROWS = 10_000
MAX_UNKNOWN_IN_A_ROW = 3
LABEL_CHARS = 80
# The next row would end in the same way.
FINAL = ("denied", "no_browser", "invalid_config", "disk_full", "history_failed", "interrupted")
RESULT_COLUMNS = ("outcome", "message")
HELD = phrase("row_held")


class TableRun:
    def __init__(
        self,
        name: str,
        file_name: str,
        table: Table,
        inputs: Mapping[str, str],
        services: Services,
        conversations: Conversations,
    ) -> None:
        """`inputs` are for those that have no column."""
        self._name, self._table, self._inputs = name, table, inputs
        self._services, self._conversations = services, conversations
        self._routine = RoutineFiles(services.paths).read(name)
        require_known(name, self._routine, inputs)
        if not table.rows or len(table.rows) > MAX_ROWS:
            cause = f"has {len(table.rows):,} rows, and a table of inputs may have 1 to {MAX_ROWS:,}"
            raise TabwrightError("invalid_arguments", f"{file_name} {cause}.")
        require_records(table.rows, file_name)
        self._columns = matched_columns(table.columns, name, self._routine, inputs, file_name)
        self._keys = self._keys_of_rows()
        self._source = _source_of(file_name, name)
        self.view = TableView(
            file_name,
            rows=[RowResult(number + 1, self._label(number)) for number in range(len(table.rows))],
            unused_columns=[one for at, one in enumerate(table.columns) if at not in self._columns.values()],
            fixed_inputs=[one for one in self._routine.parameters if one not in self._columns],
            path=f"routines/{_as_file_name(name)}-{self._source}-results.csv",
            warnings=[str(note) for note in table.notes()],
        )
        self.on_conversation: Callable[[Conversation], None] = lambda conversation: None
        self.on_row: Callable[[RowResult], None] = lambda row: None
        self._current: Replay | None = None
        self._is_stopping = False
        self._done_before = 0
        self._cause = ""  # of an early end
        self._load()

    async def start(self, *, repeat_unknown: bool = False, again: bool = False) -> "asyncio.Task[Run]":
        """With `again`, what earlier runs did of this table is forgotten."""
        paths = self._services.paths
        routine = with_details(self._routine, paths)
        fixed: dict[str, str] = {}
        for key, parameter in routine.parameters.items():
            if key not in self._columns:
                single = msgspec.structs.replace(routine, parameters={key: parameter})
                given = {key: self._inputs[key]} if key in self._inputs else {}
                fixed |= plain_values(self._name, single, given)
                await secret_values(self._name, single, given, self._services.secrets)
        digest = hashlib.sha256(self._name.encode()).hexdigest()[:32]
        if not (lock := held_lock(paths.private("locks") / f"rows-{digest}.lock")):
            raise TabwrightError("busy", f"{self._name} is already running on a table, here or in another process.")
        with lock:
            if again:
                self._conversations.runs.forget_rows(self._name, self._source)
            self._load()
            self._keep_fixed(fixed)
            held = lock.pop_all()
        self.view.is_running = True
        task = asyncio.create_task(self._run(repeat_unknown))
        task.add_done_callback(lambda task: held.close())
        return task

    async def stop(self) -> None:
        """A row that has begun to take effect is finished first, unless this is the second time."""
        is_forced, self._is_stopping = self._is_stopping, True
        replay = self._current
        if replay and (is_forced or replay.conversation.questions.open or not replay.may_have_acted()):
            await replay.conversation.stop()

    async def catch_up(self) -> None:
        """Makes the view and the results file say what is stored of each row."""
        states = self._conversations.runs.states(self._name, self._source)
        for index, key in enumerate(self._keys):
            if self._current is None or self.view.rows[index].conversation != self._current.conversation.id:
                self._show(index, states.get(key))
        await self._save_results()

    async def _run(self, repeat_unknown: bool) -> Run:
        began, runs = time.time(), self._conversations.runs
        log = RunLog(self._name, began, self._services.paths, runs)
        approved: list[str] = []  # conversations in which the user answered a question
        unknown_in_a_row = 0
        try:
            for index, key in enumerate(self._keys):
                if self._is_stopping or self._cause:
                    break
                state = runs.row(self._name, self._source, key)
                if state is None or state.may_repeat or (repeat_unknown and state.outcome != "succeeded"):
                    log.note(self._summary(began, "running"))
                    await self._run_row(index, approved, lambda run: log.note(self._summary(began, run.state)))
                    state = runs.row(self._name, self._source, key)
                    await self.catch_up()
                    is_unknown = state is not None and state.outcome == "unknown"
                    unknown_in_a_row = unknown_in_a_row + 1 if is_unknown else 0
                self._show(index, state)
                self.on_row(self.view.rows[index])
                if unknown_in_a_row == MAX_UNKNOWN_IN_A_ROW:
                    self._cause = f"It ended early, after {MAX_UNKNOWN_IN_A_ROW} unknown outcomes in a row."
            trouble = await self._save_results()
            run = self._summary(began, "ended")
            run.message += f" The results could not be saved: {trouble}" if trouble else f" See {self.view.path}."
            log.note(run)
            return run
        finally:
            self.view.is_running = False
            log.close()

    async def _run_row(self, index: int, approved: list[str], on_wait: Callable[[Run], None]) -> None:
        name, row = self._name, Row(self._source, self._keys[index])
        conversation = self._conversations.new(self._routine.permissions.mode, f"{name}, row {index + 1}")
        replay = Replay(name, self._services, self._conversations, routine=self._routine, conversation=conversation)
        replay.earlier_runs = list(approved)
        shown = self.view.rows[index]
        shown.state, shown.conversation, shown.message = "running", conversation.id, ""

        def note(run: Run) -> None:
            if run.state in ("running", "waiting") and run.state != shown.state:
                shown.state = run.state
                on_wait(run)

        def listen(event: object) -> None:
            if isinstance(event, Answered) and event.answer in ("conversation", "opened_tabs"):
                approved.append(conversation.id)
            elif isinstance(event, Failed) and event.code in FINAL:
                self._cause = f"It ended early, at row {index + 1}."

        async def before_effect() -> None:
            await self._save_results()

        replay.on_note, replay.before_effect = note, before_effect
        conversation.listeners.append(listen)
        self.on_conversation(conversation)
        try:
            task = await replay.start({**self._inputs, **self._cells(index)}, in_background=True, row=row)
        except TabwrightError as error:
            if error.code != "invalid_arguments":
                raise
            self._conversations.runs.set_row(
                name, row.table, row.key, RowState("failed", str(error.phrase), True, "", error.phrase)
            )
            return
        self._current = replay
        try:
            if (await task).state == "stopped":
                self._is_stopping = True
                await replay.close_tabs()
        finally:
            self._current = None

    def _load(self) -> None:
        for index, key in enumerate(self._keys):
            self._show(index, self._conversations.runs.row(self._name, self._source, key))
        self._done_before = sum(row.state == "succeeded" for row in self.view.rows)

    def _keep_fixed(self, fixed: dict[str, str]) -> None:
        """With other inputs, a row that has succeeded can be neither passed over nor repeated in good faith."""
        runs = self._conversations.runs
        shape = msgspec.json.encode([fixed, sorted(self._columns)], order="sorted").decode()
        before = runs.swap_value(self._name, f"table {self._source}", shape)
        if before not in (None, shape) and runs.has_lasting_rows(self._name, self._source):
            runs.swap_value(self._name, f"table {self._source}", before)
            raise TabwrightError(
                "invalid_arguments",
                f"Rows of {self.view.name} have run with other columns or other inputs. Go on with those, or run "
                "all rows again (--again).",
            )

    def _show(self, index: int, state: RowState | None) -> None:
        row = self.view.rows[index]
        row.state, row.message = (state.outcome, state.message) if state else ("not_run", "")
        row.conversation = state.conversation if state else ""
        row.is_held = state is not None and state.outcome != "succeeded" and not state.may_repeat
        if row.is_held:
            row.message += f" {HELD}"
        row.phrase = joined(state.phrase, HELD if row.is_held else None) if state and state.phrase else None

    def _summary(self, began: float, state: RunState) -> Run:
        counts: Counter[str] = Counter(row.state for row in self.view.rows)
        outcome: Outcome = "failed"
        if counts["succeeded"] == len(self.view.rows):
            outcome = "succeeded"
        elif counts["unknown"] or state != "ended":
            outcome = "unknown"
        message = f"{self.view.name}: {counts['succeeded']} of {len(self.view.rows)} rows succeeded"
        if self._done_before:
            message += f" ({self._done_before} in an earlier run)"
        for kind, words in (("failed", "failed"), ("unknown", "unknown"), ("not_run", "not run")):
            if counts[kind]:
                message += f", {counts[kind]} {words}"
        message = f"{message}. {'It was stopped.' if self._is_stopping else self._cause}".strip()
        return Run(began, "", "replayed" if outcome == "succeeded" else "failed", message, outcome, state)

    async def _save_results(self) -> str:
        """Gives the cause if it can't. The rows' states are kept in any case."""
        secret = {at for name, at in self._columns.items() if self._routine.parameters[name].secret}
        # The table may be the results of an earlier run, with its bad rows corrected.
        kept = [
            at
            for at, column in enumerate(self._table.columns)
            if at not in secret and (column not in RESULT_COLUMNS or at in self._columns.values())
        ]
        columns = [self._table.columns[at] for at in kept]
        columns += [f"run {one}" if one in columns else one for one in RESULT_COLUMNS]
        # A row that is under way has the state that holds if this process dies now.
        states = self._conversations.runs.states(self._name, self._source)
        results = [
            (state.outcome, state.message) if state else ("not run", "") for state in map(states.get, self._keys)
        ]
        rows = [[*(cells[at] for at in kept), *result] for cells, result in zip(self._table.rows, results, strict=True)]
        try:
            await self._services.workspace.write(self.view.path, table_file(self.view.path, columns, rows))
        except TabwrightError as error:
            return error.message
        return ""

    def _cells(self, index: int) -> dict[str, str]:
        return {name: self._table.rows[index][at] for name, at in self._columns.items()}

    def _plain_cells(self, index: int) -> dict[str, str]:
        return {name: cell for name, cell in self._cells(index).items() if not self._routine.parameters[name].secret}

    def _label(self, index: int) -> str:
        return " ".join(", ".join(filter(None, self._plain_cells(index).values())).split())[:LABEL_CHARS]

    def _keys_of_rows(self) -> list[str]:
        """By their values, so that rows may be added, corrected and sorted between runs. Equal rows are counted."""
        seen: Counter[str] = Counter()
        keys = []
        for index in range(len(self._table.rows)):
            digest = hashlib.sha256(msgspec.json.encode(self._plain_cells(index), order="sorted")).hexdigest()
            seen[digest] += 1
            keys.append(f"{digest}-{seen[digest]}")
        return keys


def _source_of(file_name: str, routine: str) -> str:
    """A table is the same one in another format, and as its own results with the bad rows corrected."""
    stem = _as_file_name(PurePosixPath(file_name).stem)
    results = re.fullmatch(f"{re.escape(_as_file_name(routine))}-(.+)-results", stem)
    return results[1] if results else stem


def _as_file_name(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text)
