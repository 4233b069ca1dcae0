"""What passes between the document reader and its child process."""

from msgspec import Raw, Struct

from tabwright.errors import ErrorCode, TabwrightError
from tabwright.phrases import Phrase, phrase

MAX_CHARACTERS = 20_000_000
MAX_CELLS = 5_000_000
# In place of the decimals that a cell shows.
ALL_PLACES = -1
NO_NUMBER = -2
# PDF; a ZIP file, as Office's and OpenDocument's are; the older Office formats; RTF.
SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")

Area = tuple[int, int, int, int]  # top, left, bottom and right, from 0, and all within it


class BaseJob(Struct, tag=True):
    data: bytes


class ReadText(BaseJob):
    pass


class ReadSheet(BaseJob):
    name: str | None  # or its number, from 1; None for the one that was open, or else the first that holds a table


class RenderPages(BaseJob):
    numbers: list[int]


class ReadMail(BaseJob):
    pass


class ReadAttachment(BaseJob):
    name: str | None


Job = ReadText | ReadSheet | RenderPages | ReadMail | ReadAttachment


class Attachment(Struct):
    name: str
    data: bytes
    all_names: list[str]


class Scan(Struct):
    """A page that is a picture."""

    page: int
    offset: int  # of the line that names it in the text


class DocumentText(Struct):
    text: str
    media_type: str
    scans: list[Scan] = []
    warnings: list[Phrase] = []


class Sheet(Struct):
    """Cells as a file has them, before a header is looked for. Rows and columns count from 0."""

    rows: list[list[str]]
    name: str = ""
    all_names: list[str] = []
    other_tables: list[str] = []  # the visible sheets that might as well have been meant
    warnings: list[Phrase] = []
    was_open: bool = False  # when its workbook was saved
    places: dict[int, list[int]] = {}  # by column: the decimals that each stored number shows
    merged: list[Area] = []
    hidden_rows: list[int] = []
    hidden_columns: list[int] = []
    summing_rows: list[int] = []  # in which a formula sums up other rows
    uncomputed: list[tuple[int, int]] = []  # formulas without a value


class Outcome(Struct):
    value: Raw = Raw(b"\xc0")
    code: ErrorCode | None = None
    said: Phrase | None = None


def may_be_document(data: bytes) -> bool:
    return data[:1024].lstrip().startswith(SIGNATURES)


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise TabwrightError("too_large", phrase("document_too_long", limit=MAX_CHARACTERS))


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise TabwrightError("too_large", phrase("table_too_large", limit=MAX_CELLS))


def sheet_named(wanted: str, names: list[str]) -> str:
    """By its name in any case, or by its number."""
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    known = numbered | {name.casefold().strip(): name for name in names}
    if (found := known.get(wanted.casefold().strip())) is None:
        raise TabwrightError("not_found", phrase("sheet_missing", name=wanted[:80], names=", ".join(names)))
    return found


def column_letters(index: int) -> str:
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def listed(numbers: list[int], most: int = 10) -> str:
    """With a run of numbers as a range."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    parts = [str(first) if first == last else f"{first}–{last}" for first, last in runs[:most]]
    return ", ".join(parts + ["…"] * (len(runs) > most))


def markdown_table(rows: list[list[str]]) -> list[str]:
    """Its lines. The first row is the header."""
    width = max(map(len, rows), default=0)
    lines = []
    length = 0
    for row in rows:
        cells = [" ".join(cell.split()).replace("|", r"\|") for cell in row] + [""] * (width - len(row))
        lines.append(f"|{'|'.join(cells)}|")
        check_length(length := length + len(lines[-1]))
    return [*lines[:1], "|-" * width + "|", *lines[1:]] if lines else []
