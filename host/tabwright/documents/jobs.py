"""What passes between the document reader and its child process."""

from msgspec import Raw, Struct

from tabwright.errors import ErrorCode, TabwrightError

MAX_CHARACTERS = 20_000_000
MAX_CELLS = 5_000_000


class BaseJob(Struct, tag=True):
    data: bytes


class ReadText(BaseJob):
    pass


class ReadSheet(BaseJob):
    name: str | None  # or its number, from 1; None for the first that holds anything


class RenderPages(BaseJob):
    numbers: list[int]


Job = ReadText | ReadSheet | RenderPages


class Scan(Struct):
    """A page that is a picture."""

    page: int
    offset: int  # of the line that names it in the text


class DocumentText(Struct):
    text: str
    media_type: str
    scans: list[Scan] = []


class Sheet(Struct):
    name: str
    rows: list[list[str]]
    all_names: list[str]
    warning: str = ""


class Outcome(Struct):
    value: Raw = Raw(b"\xc0")
    code: ErrorCode | None = None
    message: str = ""


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise TabwrightError("too_large", f"This document has more than {MAX_CHARACTERS:,} characters.")


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise TabwrightError("too_large", f"A table may hold at most {MAX_CELLS:,} cells.")


def sheet_named(wanted: str, names: list[str]) -> str:
    """By its name in any case, or by its number."""
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    known = numbered | {name.casefold().strip(): name for name in names}
    if (found := known.get(wanted.casefold().strip())) is None:
        raise TabwrightError("not_found", f"There is no sheet {wanted!r:.80}. The sheets are: {', '.join(names)}.")
    return found
