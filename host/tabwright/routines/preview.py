"""What a table run would send, and all that speaks against it. Nothing here sends or stores anything."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

import msgspec

from tabwright.bridge.protocol.routine_tables import InputSource, Problem, RowResult, TableChoices, TableView
from tabwright.bridge.protocol.workspace import ViewFile
from tabwright.documents.jobs import listed
from tabwright.documents.languages import require_locale
from tabwright.documents.tables import Table, read_table_file
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, joined, phrase, verbatim
from tabwright.routines.clicked import other_choices
from tabwright.routines.columns import column_named, columns_named_like, input_named, label_of, nearest_column
from tabwright.routines.entering import CannotEnter, Entering, FormNotation
from tabwright.routines.ledger import ID, Ledger, RowRecord, id_of, keys_of, record_of
from tabwright.routines.progress import Row
from tabwright.routines.remembered import with_details
from tabwright.routines.results import RESULT_COLUMNS
from tabwright.routines.values import plain_values
from tabwright.store.routines import Routine, RoutineFiles
from tabwright.store.runs import RowState, Runs
from tabwright.tools.services import Services

MAX_ROWS = 10_000
MAX_TRIED_SHEETS = 12
LABEL_CHARS = 80
SPLIT_AMOUNT = re.compile(r"\D?\d{1,3},\d{3}\.\d+")


class TableFile:
    """It keeps its readings, since each of the user's choices asks for a new preview."""

    def __init__(self, name: str, content: bytes) -> None:
        self.name, self._content = name, content
        self._tables: dict[tuple[str, str], Table] = {}

    async def table(self, sheet: str, locale: str) -> Table:
        if (sheet, locale) not in self._tables:
            self._tables[sheet, locale] = await read_table_file(self._content, self.name, sheet or None, locale=locale)
        return self._tables[sheet, locale]


async def preview_of(
    name: str, file: TableFile, choices: TableChoices, services: Services, runs: Runs, *, again: bool = False
) -> "Preview":
    """With `again`, as if no row had been sent."""
    routine = with_details(RoutineFiles(services.paths).read(name), services.paths)
    require_locale(choices.form_locale)
    choices = msgspec.structs.replace(
        choices,
        columns={input_named(key, routine.parameters): column for key, column in choices.columns.items()},
        inputs={input_named(key, routine.parameters): value for key, value in choices.inputs.items()},
        as_written=[input_named(key, routine.parameters) for key in choices.as_written],
    )
    table, rivals = await _chosen_sheet(file, routine, choices)
    if len(table.rows) > MAX_ROWS:
        raise TabwrightError("too_large", phrase("table_rows_past_limit", count=len(table.rows), limit=MAX_ROWS))
    preview = Preview(name, routine, file.name, table, choices, runs, again=again)
    if rivals:
        said = phrase("table_sheet_unclear", names=", ".join([table.sheet, *rivals]))
        preview.view.problems.insert(0, Problem(said, "sheet"))
    await preview.check_files(services)
    return preview


async def _chosen_sheet(file: TableFile, routine: Routine, choices: TableChoices) -> tuple[Table, list[str]]:
    """The one that was named or open, or else the one that has the inputs' columns, with any that fit as well."""

    def fit(table: Table) -> int:
        mapped = {name.casefold() for name in table.columns} & {name.casefold() for name in choices.columns.values()}
        return len(columns_named_like(table.columns, routine.parameters)) + len(mapped) if table.rows else 0

    first = await file.table(choices.sheet, choices.locale)
    if not first.other_sheets or (first.was_open and fit(first)):
        return first, []
    tables = [first]
    for sheet in first.other_sheets[:MAX_TRIED_SHEETS]:
        with suppress(TabwrightError):  # it is empty, or no table
            tables.append(await file.table(sheet, choices.locale))
    best, *others = sorted(tables, key=lambda table: -fit(table))
    untried = first.other_sheets[MAX_TRIED_SHEETS:]
    return best, [table.sheet for table in others if fit(table) == fit(best)] + untried


class Preview:
    def __init__(
        self,
        name: str,
        routine: Routine,
        file_name: str,
        table: Table,
        choices: TableChoices,
        runs: Runs,
        *,
        again: bool,
    ) -> None:
        self.routine, self.table, self.choices, self.is_again = routine, table, choices, again
        self.ledger = Ledger(name, runs)
        self._secrets = {key for key, parameter in routine.parameters.items() if parameter.secret}
        shown = {key: value for key, value in choices.inputs.items() if key not in self._secrets}
        choices = msgspec.structs.replace(choices, inputs=shown)
        self.view = TableView(name, file_name, table.sheet, table.sheets, table.columns, [], choices, [], [], [], "")
        self._id_column = self._own_column(0)
        self.columns = self._matched_columns()
        self._fixed = self._fixed_values()
        self.source = self._source()
        self.view.path = f"routines/{_as_file_name(name)}-{self.source}-results.csv"
        self.places: list[Row] = []  # where each row's state is kept
        self.records: dict[str, RowRecord] = {}
        self.no_records: set[int] = set()  # rows that the results leave out, since they would pass for records there
        self._add_rows()
        self._check_table(runs)

    @property
    def shape(self) -> str:
        """What must stay the same while a table is gone on with."""
        return msgspec.json.encode([self._fixed, sorted(self.columns)], order="sorted").decode()

    def inputs_of(self, index: int) -> dict[str, str]:
        secret = {key: self.table.rows[index][at] for key, at in self.columns.items() if key in self._secrets}
        return self.choices.inputs | self.view.rows[index].values | secret

    def problems(self) -> list[Phrase]:
        """Those that stop a run."""
        rows = [] if self.choices.skip_problems else self.view.rows
        of_rows = [phrase("table_line", line=row.line, said=problem.said) for row in rows for problem in row.problems]
        return [problem.said for problem in self.view.problems] + of_rows

    async def check_files(self, services: Services) -> None:
        """Those that are to be uploaded."""
        missing: dict[str, Phrase | None] = {}
        for key in (key for key, parameter in self.routine.parameters.items() if parameter.control == "file"):
            await services.workspace.flush_mirror()
            wanted = [(row.problems, row.values.get(key)) for row in self.view.rows if row.state != "succeeded"]
            for problems, path in [(self.view.problems, self._fixed.get(key)), *wanted]:
                if path and path not in missing:
                    missing[path] = await _why_missing(path, services)
                if path and (said := missing[path]):
                    problems.append(Problem(self._about(key, said), input=key))

    def _own_column(self, position: int) -> int | None:
        """One that a run added to its results."""
        names = (RESULT_COLUMNS[position], f"run {RESULT_COLUMNS[position]}")
        places = [at for at, column in enumerate(self.table.columns) if column.casefold() in names]
        if position == 0:
            places = [at for at in places if any(ID.fullmatch(row[at].lower()) for row in self.table.rows)]
        return places[-1] if places else None

    def _matched_columns(self) -> dict[str, int]:
        parameters, choices, names = self.routine.parameters, self.choices, self.table.columns
        matched = {key: column_named(column, names) for key, column in choices.columns.items() if column}
        free = [name if at not in (*matched.values(), self._id_column) else "" for at, name in enumerate(names)]
        open_inputs = {key: parameter for key, parameter in parameters.items() if key not in choices.columns}
        named = columns_named_like(free, open_inputs)
        matched |= {key: places[0] for key, places in named.items() if len(places) == 1}
        unused = [name for at, name in enumerate(free) if name and at not in matched.values()]
        for key, parameter in parameters.items():
            label, said = label_of(key, parameters), None
            may_keep = (choices.defaults or parameter.detail) and parameter.default is not None
            needs_none = parameter.secret or parameter.composed or may_keep
            if key in matched and key in choices.inputs:
                said = phrase("table_input_given_twice", input=label)
            elif len(named.get(key, ())) > 1:
                said = phrase("table_input_has_two_columns", input=label)
            elif key not in matched and key not in choices.inputs and not needs_none:
                near = nearest_column(key, parameters, unused)
                said = phrase("table_input_has_no_column", input=label, recorded=parameter.default or "")
                said = phrase("table_column_may_fit", said=said, column=near) if near else said
            if said:
                self.view.problems.append(Problem(said, "columns", key))
            self.view.inputs.append(InputSource(key, label, matched.get(key), not said, parameter.secret))
        if not matched and not self.view.problems:
            self.view.problems.append(Problem(phrase("table_feeds_nothing", names=", ".join(names[:20])), "columns"))
        return matched

    def _fixed_values(self) -> dict[str, str]:
        fixed: dict[str, str] = {}
        for source in self.view.inputs:
            if source.column is None and source.is_settled:
                key = source.name
                single = msgspec.structs.replace(self.routine, parameters={key: self.routine.parameters[key]})
                given = {key: self.choices.inputs[key]} if key in self.choices.inputs else {}
                fixed |= plain_values(self.view.routine, single, given)
        return fixed

    def _carried_id(self, index: int) -> str:
        cell = "" if self._id_column is None else self.table.rows[index][self._id_column].lower()
        return cell if ID.fullmatch(cell) else ""

    def _source(self) -> str:
        """A table is the same one in another format, and as its own results under any name."""
        known = (self.ledger.records.get(self._carried_id(index)) for index in range(len(self.table.rows)))
        if record := next(filter(None, known), None):
            return record.source
        stem = _as_file_name(PurePosixPath(self.view.name).stem)
        if results := re.fullmatch(f"{re.escape(_as_file_name(self.view.routine))}-(.+)-results", stem):
            return results[1]
        is_later_sheet = self.table.sheets and self.table.sheet != self.table.sheets[0]
        return f"{stem}-{_as_file_name(self.table.sheet)}" if is_later_sheet else stem

    def _add_rows(self) -> None:
        table, rows = self.table, self.view.rows
        plain = {key: at for key, at in self.columns.items() if key not in self._secrets}
        form = FormNotation(self.routine.parameters, self.choices.form_locale)
        fields = {key: Entering(table.typed[at], self.routine.parameters[key], form) for key, at in plain.items()}
        keys = keys_of({key: cells[at] for key, at in plain.items()} for cells in table.rows)
        oddities, uncomputed = self._oddities(), set(table.uncomputed)
        unused = [table.typed[at] for at in self._data_columns() if at not in self.columns.values()]
        unchosen = other_choices(self.routine, unused)
        for index, cells in enumerate(table.rows):
            place = Row(self.source, self._carried_id(index) or keys[index])
            row = RowResult(index + 1, "", table.number_of(index), id_of(place), {}, [])
            earlier = self.ledger.records.get(self._carried_id(index))
            for key, at in plain.items():
                row.values[key] = cells[at]
                if (index, at) in uncomputed:
                    row.problems.append(Problem(self._about(key, phrase("cell_has_no_value")), input=key))
                elif key not in self.choices.as_written:
                    try:
                        if earlier and key in earlier.unread:
                            fields[key].require_read(index, has_locale=bool(self.choices.locale))
                        row.values[key] = fields[key].text(index)
                    except CannotEnter as error:
                        row.problems.append(Problem(self._about(key, error.said), error.remedy, key))
            if row.line not in self.choices.include:
                if index in oddities:
                    row.problems = [Problem(oddities[index], "include")]
                    if not self.ledger.state(row.id):
                        self.no_records.add(index)
                elif index in unchosen:
                    row.problems.append(Problem(unchosen[index], "include"))
            row.label = " ".join(", ".join(filter(None, row.values.values())).split())[:LABEL_CHARS]
            show_state(row, None if self.is_again else self.ledger.state(row.id))
            self.places.append(self.ledger.place(row.id, place))
            rows.append(row)
        self._check_against_sent(keys)
        self.view.notes += [note for field in fields.values() for note in field.notes.values()]

    def _data_columns(self) -> list[int]:
        """All but those of secrets, and those that a run added to its results."""
        secret = {at for key, at in self.columns.items() if key in self._secrets}
        own = {self._id_column, self._own_column(1), self._own_column(2)} if self._id_column is not None else set()
        return [at for at in range(len(self.table.columns)) if at not in secret | own]

    def _oddities(self) -> dict[int, Phrase]:
        said = {
            "total": phrase("row_is_total"),
            "header": phrase("row_is_header"),
            "units": phrase("row_is_units"),
            "rule": phrase("row_is_rule"),
            "remark": phrase("row_is_remark"),
        }
        used = list(self.columns.values())
        blank = (index for index, cells in enumerate(self.table.rows) if used and not any(cells[at] for at in used))
        return (
            dict.fromkeys(blank, phrase("row_is_blank"))
            | {index: said[oddity] for index, oddity in self.table.odd_rows.items()}
            | dict.fromkeys(_split_rows(self.table), phrase("row_is_split"))
            | dict.fromkeys(self.table.overlong_rows, phrase("row_is_overlong"))
            | dict.fromkeys(self.table.hidden_rows, phrase("row_is_hidden"))
        )

    def _check_against_sent(self, keys: list[str]) -> None:
        rows = self.view.rows
        sent = {} if self.is_again else self.ledger.sent_apart_from(row.id for row in rows)
        outcome_column, seen, changed = self._own_column(1), set(), []
        data_columns = self._data_columns()
        for index, row in enumerate(rows):
            cells = (self.table.rows[index][at] for at in data_columns)
            record = record_of(self.source, self._fixed | row.values, cells, _unread_inputs(row))
            earlier = self.ledger.records.get(row.id)
            is_alike = earlier is not None and earlier.likeness == record.likeness
            told = "" if outcome_column is None else self.table.rows[index][outcome_column]
            doubt = None
            if row.id in seen:
                row.problems.append(Problem(phrase("row_id_repeated")))
                show_state(row, None)
            elif row.state == "succeeded" or row.is_held:
                changed += [row.line] if earlier and not is_alike else []
                if row.state == "succeeded":
                    row.problems = []
            elif (
                source := sent.get(record.likeness) or sent.get(record.cells) or sent.get(keys[index].partition("-")[0])
            ):
                doubt = phrase("row_was_sent", table=source)
            elif row.state == "not_run" and told in ("succeeded", "unknown") and not self.is_again:
                doubt = phrase("row_says_sent")
            elif earlier and (lost := _lost_zeros(earlier, record, row)):
                doubt = self._about(lost, phrase("cell_lost_zero", text=row.values[lost]))
            if doubt and row.line not in self.choices.include:
                row.problems.append(Problem(doubt, "include"))
            # What was sent stays on record, and so do the zeros of a row that can't be sent yet.
            if row.id not in seen and not (earlier and (row.state == "succeeded" or row.problems)):
                self.records[row.id] = record
            seen.add(row.id)
        if changed:
            self.view.notes.append(phrase("rows_changed_since_sent", rows=listed(changed)))

    def _check_table(self, runs: Runs) -> None:
        table, view = self.table, self.view
        if not table.rows:
            view.problems.append(Problem(phrase("table_has_no_rows"), "sheet" if table.sheets else None))
        doubts = [note for note in table.warnings if note.code in ("pdf_pages_in_doubt", "pdf_pages_plain")]
        view.problems += [Problem(phrase("table_needs_checking", said=note)) for note in doubts]
        before = runs.values_under(view.routine, f"table {self.source}").get(f"table {self.source}")
        has_gone_on = any(row.state == "succeeded" or row.is_held for row in view.rows)
        if before and has_gone_on and not view.problems and before != self.shape:
            view.problems.append(Problem(phrase("table_had_other_inputs"), "again"))
        view.notes[:0] = self._notes(doubts)

    def _notes(self, left_out: list[Phrase]) -> Iterator[Phrase]:
        table = self.table
        if table.sheets:
            yield phrase("sheet_chosen", name=table.sheet)
        yield from (note for note in table.warnings if note not in left_out)
        own = {self._id_column, self._own_column(1), self._own_column(2)}
        if unused := [name for at, name in enumerate(table.columns) if at not in own | {*self.columns.values()}]:
            yield phrase("table_columns_unused", names=", ".join(unused))
        for key, at in self.columns.items():
            if key not in self._secrets:
                yield from (note for note in table.typed[at].notes() if note.code == "table_value_assumed")
                if empty := [row.line for row in self.view.rows if not row.values[key] and not row.problems]:
                    yield self._about(key, phrase("rows_without_value", rows=listed(empty)))
        counts = Counter(tuple(row.values.values()) for row in self.view.rows)
        if self.columns and (twins := [row.line for row in self.view.rows if counts[tuple(row.values.values())] > 1]):
            yield phrase("rows_equal", rows=listed(twins))

    def _about(self, key: str, said: Phrase) -> Phrase:
        return phrase("table_about_input", input=label_of(key, self.routine.parameters), said=said)


def show_state(row: RowResult, state: RowState | None) -> None:
    row.state, row.conversation = (state.outcome, state.conversation) if state else ("not_run", "")
    row.is_held = state is not None and state.outcome != "succeeded" and not state.may_repeat
    said = state and (state.phrase or verbatim(state.message))
    row.phrase = joined(said, phrase("row_held") if row.is_held else None) if said else None
    row.message, row.kept = str(row.phrase or ""), state.kept if state else {}


def _split_rows(table: Table) -> Iterator[int]:
    """Where the last cell may be left off, 1,200.00 without quotes makes no row too long. Its end is among words."""
    for left, right in itertools.pairwise(table.typed if table.clues.separator == "," else ()):
        if left.kind == "number" and right.kind != "number":
            pairs = map(",".join, zip(left.texts, right.texts, strict=True))
            yield from (row for row, pair in enumerate(pairs) if SPLIT_AMOUNT.fullmatch(pair))


def _unread_inputs(row: RowResult) -> list[str]:
    def is_unread(problem: Problem) -> bool:
        return problem.remedy == "locale" or problem.said.parameters.get("said") == phrase("cell_has_no_value")

    return [problem.input for problem in row.problems if is_unread(problem)]


def _lost_zeros(earlier: RowRecord, now: RowRecord, row: RowResult) -> str | None:
    """The input whose code has fewer zeros in front than when the row was first seen."""
    lost = (key for key, count in earlier.zeros.items() if now.zeros.get(key, 0) < count)
    return next((key for key in lost if row.values.get(key, "").isdigit()), None)


async def _why_missing(path: str, services: Services) -> Phrase | None:
    try:
        await services.browser.request(ViewFile(path, "text"))
    except TabwrightError as error:
        if error.code not in ("not_found", "invalid_arguments"):
            raise
        return phrase("cell_file_missing", path=path)
    return None


def _as_file_name(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text)
