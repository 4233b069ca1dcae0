"""CSV and TSV files."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable

from tabwright.documents.jobs import MAX_CHARACTERS, check_cells
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

SEPARATORS = "\t;,|"  # of two that fit equally well, the first is less likely to be a part of the values
SAMPLE_CHARS = 200_000
SAMPLE_ROWS = 200
QUOTED = re.compile(r'"((?:[^"]|"")*)"')
DECLARED_SEPARATOR = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(\r\n?|\n)', re.IGNORECASE)
# A spreadsheet may split at any usual separator, whichever the file has.
NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^\s|\s$')
CURRENCIES = "$€£¥₹₩₽₪₺"
SPACES = " \u00a0\u202f"
FORMULA = re.compile(r"[\s\x00-\x1f]*[=+\-@＝＋－＠]")
# A signed amount with its unit has no operator, reference or call in it. Nor has a dash alone.
AMOUNT = re.compile(
    rf"[+-]\s?(?:[A-Z]{{0,2}}[{CURRENCIES}]\s?)?[.,]?\d[\d.,'{SPACES}]*(?:[eE][+-]?\d+)?"
    rf"(?:[%‰°{CURRENCIES}{SPACES}]|[^\W\d_]|/(?=[^\W\d_])){{0,20}}|-+"
)
# How exports keep a spreadsheet from dropping a code's zeros.
TEXT_FORMULA = re.compile(r'="([^"]*)"')


def delimited_file(rows: Iterable[Iterable[str]], separator: str) -> bytes:
    return delimited_bytes(delimited_line(row, separator) for row in rows)


def delimited_line(row: Iterable[str], separator: str) -> str:
    def cell(value: str) -> str:
        text = with_formula_guard(value)
        return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text

    return (separator.join(map(cell, row)) or '""') + "\n"


def delimited_bytes(lines: Iterable[str]) -> bytes:
    text = "".join(lines)
    # Excel needs the mark to read UTF-8. Commands trip over it, so plain ASCII goes without.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig", "replace")


def with_formula_guard(text: str) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    bare = text.lstrip("'")  # so that the text's own apostrophes outlast `without_formula_guard`
    return f"'{text}" if FORMULA.match(bare) and (bare != text or not AMOUNT.fullmatch(text)) else text


def without_formula_guard(text: str) -> str:
    if text.startswith("=") and (literal := TEXT_FORMULA.fullmatch(text)):
        return literal[1]
    return text[1:] if text.startswith("'") and FORMULA.match(text.lstrip("'")) else text


def delimited_rows(text: str, name: str) -> tuple[list[list[str]], str]:
    """The rows, and their separator."""
    csv.field_size_limit(MAX_CHARACTERS)
    if declared := DECLARED_SEPARATOR.match(text):
        separator, text = declared[1], "\n" + text[declared.end() :]
    else:
        separator = max(SEPARATORS, key=lambda candidate: _fit(text[:SAMPLE_CHARS], candidate))
        if not _fit(text[:SAMPLE_CHARS], separator):  # one column, whose values may hold commas
            separator = "\t"
    if separator == "\t" and (plain := _plain_tab_rows(text)):
        return plain, separator
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    rows, count, line = [], 0, 1
    try:
        for row in reader:
            check_cells(count := count + len(row) + 1)
            rows.append([without_formula_guard(cell) for cell in row])
            line = reader.line_num + 1
    except csv.Error:
        raise TabwrightError("unreadable", phrase("table_quote_unclosed", line=line, name=name)) from None
    return rows, separator


def _plain_tab_rows(text: str) -> list[list[str]] | None:
    """Where each line is one row. Many programs that write tabs quote nothing, so a quotation mark is only text."""
    lines = re.split(r"\r\n?|\n", text)
    widths = {line.count("\t") for line in lines if line}
    if len(widths) != 1 or widths == {0}:
        return None
    check_cells(len(lines) * (widths.pop() + 1))

    def cell(written: str) -> str:
        quoted = QUOTED.fullmatch(written)
        return without_formula_guard(quoted[1].replace('""', '"') if quoted else written)

    return [list(map(cell, line.split("\t"))) for line in lines]


def _fit(sample: str, separator: str) -> float:
    """The share of rows that have the usual number of cells. Zero if it separates none, or too few."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    rows = list(itertools.islice((row for row in reader if "".join(row).strip()), SAMPLE_ROWS))
    counts = Counter(len(row) for row in rows if len(row) > 1)
    if not counts:
        return 0
    usual, count = counts.most_common(1)[0]
    first = next(row for row in rows if len(row) > 1)
    # Right under a header of one name, "12,50" is a number and "King, Ada" a name.
    is_prose = sample.count(",") == sample.count(", ") and "\n\n" not in sample.replace("\r", "").strip()
    is_value = len(rows[0]) == 1 and separator == "," and (is_prose or (usual == 2 and _is_one_number(first)))
    return 0 if is_value or counts.total() * 3 < len(rows) else count / len(rows)


def _is_one_number(halves: list[str]) -> bool:
    return halves[0][-1:].isdigit() and halves[1][:1].isdigit()
