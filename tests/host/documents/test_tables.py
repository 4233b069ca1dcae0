import csv
import datetime
import io
import json
import re

import openpyxl
import pytest
import xlsxwriter
from hypothesis import assume, given
from hypothesis import strategies as st

from tabwright.documents.tables import _read_text, read_table_file, with_links
from tabwright.documents.writing import table_file
from tabwright.errors import TabwrightError
from tabwright.tools.lines import lines_of


def said(table):
    return " ".join(map(str, table.notes()))


COLUMNS = ["name", "code", "price"]
ROWS = [["José", "007", "1,50"], ["Zoë; Müller", "012", "20"]]
CLEAN = 'name,code,price\nJosé,007,"1,50"\nZoë; Müller,012,20\n'
SEMICOLONS = 'name;code;price\nJosé;007;1,50\n"Zoë; Müller";012;20\n'
SAVED = {
    "clean": CLEAN.encode(),
    "semicolons": SEMICOLONS.encode(),
    "declared separator": f"sep=;\r\n{SEMICOLONS}".encode("utf-8-sig"),
    "tabs in UTF-16": "name\tcode\tprice\r\nJosé\t007\t1,50\r\nZoë; Müller\t012\t20".encode("utf-16"),
    "pipes": "name|code|price\nJosé|007|1,50\nZoë; Müller|012|20\n".encode(),
    "Windows-1252": CLEAN.encode("cp1252"),
    "old Mac lines": CLEAN.replace("\n", "\r").encode(),
    "empty rows": CLEAN.replace("\n", "\n,,\n\n").encode(),
    "a title": f"Prices, as of March\n\n{SEMICOLONS}".encode(),
    "a padded title": f"Prices,,\nAccount:,12,\n,,\n{CLEAN}".encode(),
    "a margin": "".join(f",{line},\n" for line in CLEAN.splitlines()).encode(),
    "spaces": 'name, code , price\nJosé, 007, "1,50"\nZoë; Müller, 012 , 20\n'.encode(),
}


@pytest.mark.parametrize("data", SAVED.values(), ids=list(SAVED))
async def test_a_table_reads_the_same_however_it_was_saved(data):
    table = await read_table_file(data, "t.csv")
    assert (table.columns, table.rows) == (COLUMNS, ROWS)


@pytest.mark.parametrize(
    ("text", "columns", "rows"),
    [
        ("price\n1,50\n2,75\n", ["price"], [["1,50"], ["2,75"]]),
        (",total\nTea,3\n", ["Column 1", "total"], [["Tea", "3"]]),
        ("a,b,note\n1,2,\n3,4,\n", ["a", "b", "note"], [["1", "2", ""], ["3", "4", ""]]),
        ("a,b\n", ["a", "b"], []),
        ("address\n1 Main St, Rome\n2 High St, Oslo\n", ["address"], [["1 Main St, Rome"], ["2 High St, Oslo"]]),
        (
            "a,b\nx,1\ny,2,,Total,3\nz,3\n",
            ["a", "b", "Column 3", "Column 4"],
            [["x", "1", "", ""], ["y", "2", "Total", "3"], ["z", "3", "", ""]],
        ),
        ("a,b,\nx,y,\n\nz,w,note\n", ["a", "b", "Column 3"], [["x", "y", ""], ["z", "w", "note"]]),
        ("Account;12345\n\nday;sum\nMonday;3\n", ["day", "sum"], [["Monday", "3"]]),
        ("Sales\nplace,2025,2026\nRome,1,2\n", ["place", "2025", "2026"], [["Rome", "1", "2"]]),
        ('a\tb\n"Best\t1\n"Big" lamp\t27"\n', ["a", "b"], [['"Best', "1"], ['"Big" lamp', '27"']]),
        ('a,b\n"x\ny",5" disk\n', ["a", "b"], [["x\ny", '5" disk']]),
    ],
)
async def test_odd_shapes(text, columns, rows):
    table = await read_table_file(text.encode(), "t.csv")
    assert (table.columns, table.rows) == (columns, rows)


async def test_what_is_left_out_or_doubtful_is_said():
    assert "Prices, as of March" in said(await read_table_file(SAVED["a title"], "t.csv"))
    assert "more cells" in said(await read_table_file(b"a,b\n1,2\n3,4\nKing, Ada,5\n", "t.csv"))
    assert "a total" in said(await read_table_file(b"a,b\nx,2\ny,4\nTotal:,6\n", "t.csv"))
    for data, cause in ((b'a,b\n1,2\n"3,4\n5,6\n', "line 3"), (b"\n", "empty"), (b"<html>Log in", "login page")):
        with pytest.raises(TabwrightError, match=cause):
            await read_table_file(data, "t.xlsx")


async def test_a_workbook_gives_whole_values_and_keeps_codes():
    book = xlsxwriter.Workbook(file := io.BytesIO())
    book.add_worksheet("Empty")
    sheet = book.add_worksheet("Orders")
    sheet.write(0, 0, "Orders of March")
    cells = [
        (501, "00000"),
        (0.256, "0%"),
        (1234.567, "$#,##0.00"),
        (datetime.date(2026, 3, 4), "dd/mm/yy"),
        (0.1 + 0.2, ""),
    ]
    sheet.write_row(2, 0, list("abcdef"))
    for column, (value, pattern) in enumerate(cells):
        sheet.write(3, column, value, book.add_format({"num_format": pattern}))
    sheet.write_formula(3, 5, "=1/0", None, "#DIV/0!")
    book.close()
    table = await read_table_file(file.getvalue(), "t.xlsx")
    assert table.rows == [["00501", "25.6%", "1234.567", "2026-03-04", "0.3", "#DIV/0!"]]
    assert table.sheets == ["Empty", "Orders"]
    with pytest.raises(TabwrightError, match="The sheets are: Empty, Orders"):
        await read_table_file(file.getvalue(), "t.xlsx", "April")


def test_a_csv_guards_formulas_and_leaves_amounts_alone():
    amounts = ["-$20.00", "-.5", "-3 °C", "+1.5e3", "-12,5 €", "-", "007", "-5 m/s"]
    formulas = ["=A1", "\t+x", "-1+2", "@SUM(1)", "-2*cmd|'x'!A0", "+1 555-0100", "-1(2)"]
    written = table_file("t.csv", ["c"], [[one] for one in amounts + formulas]).decode("utf-8-sig")
    assert [row[0] for row in csv.reader(io.StringIO(written))][1:] == amounts + [f"'{one}" for one in formulas]
    assert table_file("t.csv", ["a", "b"], [["x;=1+1", -2.5]]) == b'a,b\n"x;=1+1",-2.5\n'


def test_a_workbook_gets_numbers_as_numbers_and_text_as_text():
    english = {
        "-$20.00": -20,
        "-.5": -0.5,
        "($3.25)": -3.25,
        "1,234.5": 1234.5,
        "25%": 0.25,
        "007": "007",
        "=1+1": "=1+1",
        "1" * 16: "1" * 16,
    }
    german = {
        "1.234": 1234,
        "12,50 €": 12.5,
        "1.234,5": 1234.5,
        "+49301": "+49301",
        "(030)": "(030)",
        "x": "x",
        3: 3,
        True: True,
    }
    book = openpyxl.load_workbook(
        io.BytesIO(table_file("t.xlsx", ["=a", "b"], list(zip(english, german, strict=True))))
    )
    first, second = book.active.iter_cols()
    assert [cell.value for cell in first] == ["=a", *english.values()]
    assert [cell.value for cell in second] == ["b", *german.values()]
    assert "f" not in {cell.data_type for cell in first}


def test_json_and_links():
    written = table_file("t.json", ["a", "a", "b"], [["1.50", "007"]])
    assert json.loads(written) == [{"a": 1.5, "a 2": "007", "b": None}]
    table = with_links(["Name", "Price"], [["Tea", "3"], ["Jam"]], [["http://t/", ""], [""]])
    assert (table.columns, table.rows) == (["Name", "Name URL", "Price"], [["Tea", "http://t/", "3"], ["Jam", "", ""]])


CELL = st.text("ab1é中'\"=+-,;|\t\n ", min_size=1, max_size=6).map(str.strip).filter(bool)


@given(
    st.lists(st.lists(CELL, min_size=3, max_size=3), min_size=1, max_size=5),
    st.sampled_from(["t.csv", "t.tsv", "t.json"]),
)
def test_what_is_written_is_read_back(rows, name):
    assume(name != "t.json" or not re.search(r"[,+]1|1 1|-1", str(rows)))  # there, a number loses its notation
    table = _read_text(table_file(name, COLUMNS, rows), name, None)
    assert (table.columns, table.rows) == (COLUMNS, rows)


@given(st.text("ab😀\n", max_size=40), st.integers(1, 4), st.integers(1, 9))
def test_the_parts_of_a_text_join_to_the_whole(text, limit, max_length):
    whole, first, column = "", 1, 0
    while True:
        part = lines_of(io.StringIO(text), first=first, limit=limit, column=column, max_length=max_length)
        whole += part.content
        if part.next_column is not None:
            first, column = part.last, part.next_column
        elif part.last < part.total:
            whole, first, column = whole + "\n", part.last + 1, 0
        else:
            break
    assert whole == text
