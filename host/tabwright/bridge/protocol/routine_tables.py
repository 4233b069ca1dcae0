"""Running a routine once for each row of a table."""

from typing import Literal

from msgspec import Struct

from tabwright.bridge.protocol.base import HostCall
from tabwright.events import Outcome
from tabwright.phrases import Phrase

# The choice that settles a problem, apart from correcting the file or leaving its row out.
Remedy = Literal["columns", "sheet", "locale", "form_locale", "as_written", "include", "again"]


class TableChoices(Struct, omit_defaults=True):
    """How the user has settled a table's problems."""

    sheet: str = ""
    columns: dict[str, str] = {}  # by input; empty for none. `#2` is the second.
    inputs: dict[str, str] = {}  # the values of inputs that are the same in every row
    defaults: bool = False  # other inputs without a column keep their recorded values
    locale: str = ""  # of the file
    form_locale: str = ""
    as_written: list[str] = []  # inputs whose cells are typed unchanged and unchecked
    include: list[int] = []  # lines that are sent although they seem to be no records, or to have been sent
    skip_problems: bool = False  # rows that have one are left out


class Problem(Struct, omit_defaults=True):
    said: Phrase
    remedy: Remedy | None = None
    input: str = ""


class InputSource(Struct):
    name: str
    label: str
    column: int | None  # from 0
    is_settled: bool  # it has a column, or the same value in every row
    is_secret: bool


class RowResult(Struct):
    number: int  # among the rows, from 1
    label: str
    line: int  # in the file, as a spreadsheet numbers it
    id: str
    values: dict[str, str]  # as they are typed, of the inputs that have a column, without secrets
    problems: list[Problem]
    state: Outcome | Literal["not_run", "running", "waiting"] = "not_run"
    message: str = ""
    phrase: Phrase | None = None
    conversation: str = ""
    is_held: bool = False  # it may have taken effect, so it is repeated only on request
    kept: dict[str, str] = {}  # the values that the user pointed at, by their columns


class TableView(Struct):
    routine: str
    name: str
    sheet: str
    sheets: list[str]
    columns: list[str]
    inputs: list[InputSource]
    choices: TableChoices  # without secrets
    rows: list[RowResult]
    problems: list[Problem]  # of the whole table
    notes: list[Phrase]
    path: str  # of the results, in the workspace
    state: Literal["preview", "running", "stopped", "ended"] = "preview"
    conversation: str = ""  # its entry in the history, once it runs
    is_paused: bool = False
    receipt: str = ""  # the conversation that holds it, once a row has changed something


class LoadTable(HostCall[TableView], tag="routines.load_table"):
    """Runs nothing yet."""

    name: str
    file_name: str
    content: bytes


class PreviewTable(HostCall[TableView], tag="routines.preview_table"):
    """The one that was loaded."""

    name: str
    choices: TableChoices


class RunTable(HostCall[None], tag="routines.run_table"):
    """The one that was loaded. It is refused while it has a problem."""

    name: str
    choices: TableChoices
    repeat_unknown: bool = False
    again: bool = False
    first_only: bool = False


class ViewTable(HostCall[TableView | None], tag="routines.table"):
    name: str


class ViewTableRun(HostCall[TableView], tag="routines.table_run"):
    """One from the history."""

    conversation: str


class PauseTable(HostCall[None], tag="routines.pause_table"):
    name: str
    paused: bool


class StopTable(HostCall[None], tag="routines.stop_table"):
    name: str
