"""What cells mean, judged by the workbook that another library reads."""

import datetime
import io
import random
from decimal import Decimal

import openpyxl
import pytest
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal, format_percent

from tabwright.documents.cells import Clues
from tabwright.documents.dates import written_like
from tabwright.documents.tables import Table, read_table_file
from tabwright.documents.writing import table_file, writer_for


def day(text):
    return datetime.datetime.fromisoformat(text)


def saved(table):
    book = openpyxl.load_workbook(io.BytesIO(writer_for("t.xlsx")(table, table.rows)))
    return [list(column) for column in book.active.iter_cols(min_row=2, values_only=True)]


def column_of(cells, **clues):
    return Table(["c"], [[cell] for cell in cells], Clues(**clues))


def said(table):
    return " ".join(map(str, table.notes()))


async def test_one_notation_holds_for_the_whole_file():
    text = "Ware;Stück;Umsatz;Tag;PLZ\nTee;1.200;1.234,50 €;03.04.2026;01067\nÖl;12.500;80,00 €;05.04.2026;10115\n"
    table = await read_table_file(text.encode(), "t.csv")
    assert table.rows[0] == ["Tee", "1.200", "1.234,50 €", "03.04.2026", "01067"] and not table.notes()
    assert saved(table)[1:] == [[1200, 12500], [1234.5, 80], [day("2026-04-03"), day("2026-04-05")], ["01067", "10115"]]
    assert saved(table.with_columns(["stück"])) == [[1200, 12500]]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.200 €", "3.500 €", "950 €"], [1200, 3500, 950]),
        (["$1,200", "($3.25)", "n/a"], [1200, -3.25, "n/a"]),
        (["1,200", "12,5"], [1.2, 12.5]),
        (["1,200", "1,234,567"], [1200, 1234567]),
        (["0.30000000000000004", "-80.09999999999999"], [0.30000000000000004, -80.09999999999999]),
        (["0,125", "1,200"], [0.125, 1.2]),
        (["+5", "-2", "+2.5%"], [5, -2, 0.025]),
        (["1 200,50", "555 100"], [1200.5, 555100]),
        (["1'234.50", "CHF 12.50", "12.50-"], [1234.5, 12.5, -12.5]),
        (["12,34,567.50", "₹1,200"], [1234567.5, 1200]),
        (["١٬٢٣٤٫٥", "٧"], [1234.5, 7]),
        (["12,50 zł", "7 zł"], [12.5, 7]),
        (["2026-04-03", "2026-04-03 14:30"], [day("2026-04-03"), day("2026-04-03 14:30")]),
        (["03/04/2026", "25/04/2026"], [day("2026-04-03"), day("2026-04-25")]),
        (["03/04/2026", "4/25/2026 2:05 PM"], [day("2026-03-04"), day("2026-04-25 14:05")]),
        (["3. März 2026", "Apr 3, 2026", "2026年5月6日"], [day("2026-03-03"), day("2026-04-03"), day("2026-05-06")]),
    ],
)
def test_a_column_is_read_by_its_evidence(cells, values):
    table = column_of(cells)
    assert saved(table) == [values] and not table.notes()


@pytest.mark.parametrize(
    "cells",
    [
        ["612 345 678", "699 000 111"],
        ["+49301", "+49402"],
        ["1.10", "1.2.3", "2.0"],
        ["10115", "SW1A 1AA"],
        ["1" * 16, "12"],
        ["1.2.10", "2.1.11"],
        ["12 kg", "7 kg"],
        ["1984", "Emma", "Ulysses"],
        ["a\x01b", "_x0041_", "<&>", " x"],
    ],
)
async def test_codes_stay_text(cells):
    table = await read_table_file(table_file("t.xlsx", ["c"], [[cell] for cell in cells]), "t.xlsx")
    assert table.rows == [[cell.strip()] for cell in cells] and not table.places


@pytest.mark.parametrize(
    ("cells", "clue", "values"),
    [
        (["1.200", "950"], {"language": "de"}, [1200, 950]),
        (["1.200", "950"], {"separator": ";"}, [1200, 950]),
        (["1,200", "950"], {"locale": "en"}, [1200, 950]),
        (["03/04/2026"], {"language": "en-GB"}, [day("2026-04-03")]),
        (["03/04/2026"], {"locale": "en-US"}, [day("2026-03-04")]),
    ],
)
def test_what_is_ambiguous_stays_text_until_a_clue_settles_it(cells, clue, values):
    assert saved(column_of(cells)) == [cells] and "stays text" in said(column_of(cells))
    assert saved(settled := column_of(cells, **clue)) == [values]
    assert ("is taken as" in said(settled)) == ("locale" not in clue)


def test_exponents_and_full_width_digits_are_numbers_unless_digits_were_lost():
    assert saved(column_of(["1.2345E+03", "1.225E+00", "１２．５"])) == [[1234.5, 1.225, 12.5]]
    assert saved(column_of(["1.23457E+11"])) == [["1.23457E+11"]]


async def test_a_csv_file_may_have_one_group_of_columns():
    table = await read_table_file(b"Shop,2026,\nName,Units,Sales\nOslo,3,40\nRome,5,62\n", "t.csv")
    assert (table.columns, len(table.rows)) == (["Shop Name", "2026 Units", "2026 Sales"], 2)


async def test_a_price_may_have_three_decimals():
    table = await read_table_file("Preis;Summe\n1,859 €;45,20 €\n1,799 €;12,10 €\n".encode(), "t.csv")
    assert saved(table)[0] == [1.859, 1.799]
    for cells, separator in ((["$3.299", "$1.859"], ","), (["1,859 €"], ";"), (["$3.299"], "")):
        assert saved(table := column_of(cells, separator=separator)) == [cells] and "stays text" in said(table)


def test_a_separator_makes_no_decimals_among_whole_numbers():
    for cells, separator in ((["1.200", "7"], ","), (["1,200", "7"], ";")):
        assert saved(table := column_of(cells, separator=separator)) == [cells] and "stays text" in said(table)


def test_evidence_that_disagrees_settles_nothing():
    for cells in (["1,200", "12,5", "1.5"], ["03/04/2026", "25/04/2026", "04/25/2026"]):
        assert saved(column_of(cells)) == [cells] and "stays text" in said(column_of(cells))
    assert "stays text" in said(column_of(["03/04/2026"], language="en"))


@pytest.mark.parametrize(
    "locale",
    [
        "en_US",
        "en_GB",
        "en_IN",
        "de",
        "de_CH",
        "fr",
        "es",
        "it",
        "pt",
        "nl",
        "pl",
        "cs",
        "sv",
        "fi",
        "ru",
        "tr",
        "ja",
        "zh",
        "ko",
        "ar_EG",
    ],
)
def test_seeded_values_are_read_as_a_locale_writes_them(locale):
    chance = random.Random(locale)
    amounts = [Decimal(chance.randrange(-(10**8), 10**8)) / 100 for _ in range(20)]
    counts = [chance.randrange(1000, 99_999) for _ in amounts]
    days = [day("2020-01-01") + datetime.timedelta(chance.randrange(3000)) for _ in amounts]
    options = {"locale": locale, "numbering_system": "default"}
    columns = [
        [format_currency(amount, "EUR", **options) for amount in amounts],
        [format_decimal(count, **options) for count in counts],
        [format_percent(count % 100 / 100, **options) for count in counts],
        [format_date(date, "medium", locale) for date in days],
    ]
    table = Table(list("abcd"), [list(row) for row in zip(*columns, strict=True)])
    assert saved(table) == [list(map(float, amounts)), counts, [count % 100 / 100 for count in counts], days]


@pytest.mark.parametrize(
    ("example", "order", "text"),
    [
        ("24.12.2025", "DMY", "03.04.2027"),
        ("1/2/25", "MDY", "4/3/27"),
        ("2025年12月1日", "YMD", "2027年4月3日"),
        ("December 24th, 2025", "MDY", "April 3, 2027"),
        ("24. Dezember 2025", "DMY", "3. April 2027"),
        ("2025-12-24T09:30", "YMD", "2027-04-03T00:00"),
    ],
)
def test_a_date_is_written_like_another(example, order, text):
    assert written_like(datetime.date(2027, 4, 3), example, order) == text


@pytest.mark.parametrize(
    ("text", "odd"),
    [
        ("Ann,12.50\nBob,7.25\n,19.75", {2: "total"}),
        ("Ann,12.50\nBob,7.25\nYhteensä,19.75", {2: "total"}),
        ("Ann,10\nBob,20\nTotal due,30", {2: "total"}),
        ("Ann,10\nBob,20\nCy,30", {}),
        ("Ann,1\nBob,1\nCy,1\nDi,3", {}),
        ("Ann,10\nTotal Energies,25\nBob,7", {}),
        ("Ann,12\nBob,7\n,19\nCy,4\nDi,9\n,13\n,32", {2: "total", 5: "total", 6: "total"}),
        (",31\nAnn,12\nBob,19", {0: "total"}),
        ("Ann,3.33\nBob,3.33\nCy,3.33\n,10.00", {3: "total"}),
        (",EUR\nAnn,12\nname,Sum\n--,--\nBob,5\nCy,2", {0: "units", 2: "header", 3: "rule"}),
        ("Ann,12.50\nBob,7.25\nNet,19.75\n\nExported by Cy", {2: "total", 3: "remark"}),
        ("Ann,12.50\nBob,7.25\nNet,19.75\nPrices in euros,", {2: "total", 3: "remark"}),
        ("Ann,12.50\nBob,7.25\nSubtotal,19.75\nTax,3.75\nDue,23.50", {2: "total", 3: "remark", 4: "total"}),
        ("Ann,12.50\nBob,7.25\nCy,", {}),
        ("Ann,n/a\nBob,5\nCy,2", {}),
    ],
)
async def test_rows_that_are_no_records(text, odd):
    assert (await read_table_file(f"Name,Sum\n{text}".encode(), "t.csv")).odd_rows == odd
