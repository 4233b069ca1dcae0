import datetime
import io
import re
import zipfile

import openpyxl
import pytest
import xlsxwriter

from tabwright.documents.reader import read_document
from tabwright.documents.tables import read_table_file


def workbook(*rows, change=lambda sheet: None):
    sheet = (book := openpyxl.Workbook()).active
    for row in rows:
        sheet.append(row)
    change(sheet)
    book.save(file := io.BytesIO())
    return file.getvalue()


def rewritten(data, change):
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name).decode()))
    return file.getvalue()


async def read(data, sheet=None):
    table = await read_table_file(data, "t.xlsx", sheet)
    return table, " ".join(map(str, table.notes()))


GROUPED = [["Shop", 2025, None, 2026], [None, "Units", "Sales", "Units", "Sales"], ["North", 10, 200, 12, 260]]
JOINED = ["Shop", "2025 Units", "2025 Sales", "2026 Units", "2026 Sales"]


@pytest.mark.parametrize("title", [[], [["Report"], []]])
async def test_a_header_of_two_rows_is_joined(title):
    def merge(sheet):
        top = len(title) + 1
        for area in (f"B{top}:C{top}", f"D{top}:E{top}", f"A{top}:A{top + 1}", *["A1:E1"] * bool(title)):
            sheet.merge_cells(area)

    text = "\n".join(",".join(str(cell or "") for cell in [*row, *[""] * 5][:5]) for row in title + GROUPED)
    for data in (workbook(*title, *GROUPED, change=merge), text.encode()):
        table, _ = await read(data)
        assert (table.columns, table.rows) == (JOINED, [["North", "10", "200", "12", "260"]])


async def test_a_cell_keeps_its_own_format_in_a_column_that_has_another():
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet, (padded, percent) = book.add_worksheet(), [book.add_format({"num_format": code}) for code in ("000", 9)]
        sheet.write_row(0, 0, ["Code", "Share"])
        for row in range(1, 41):
            sheet.write(row, 0, 7, {1: None, 2: percent}.get(row, padded))
            sheet.write(row, 1, 1, percent if row == 40 else None)
    rows = (await read_table_file(file.getvalue(), "t.xlsx")).rows
    assert [*rows[:3], rows[-1]] == [["7", "1"], ["700%", "1"], ["007", "1"], ["007", "100%"]]


async def test_what_is_hidden_is_named():
    def hide(sheet):
        sheet.row_dimensions[3].hidden = sheet.column_dimensions["B"].hidden = True
        sheet.parent.create_sheet("Rates").sheet_state = "hidden"

    data = workbook(["Item", "Cost"], ["Kettle", 11], ["Toaster", 9], change=hide)
    table, notes = await read(data)
    assert (len(table.rows), table.hidden_rows) == (2, [1])
    for text in (notes, " ".join(map(str, (await read_document(data)).warnings))):
        assert "here: 3." in text and "here: Cost." in text and "Hidden sheets: Rates." in text


async def test_formats_give_dates_and_codes():
    cells = {(46000, number): "2025-12-09" for number in (14, 15, 22, 27, 31, 36, 50, 57, 58, 71, 81)} | {
        (0.5, 32): "12:00:00",
        (1.5, 46): "36:00:00",
        (199001234, '0#" "##" "##" "##" "##'): "01 99 00 12 34",
        (12345, r"000\-0000"): "001-2345",
        (42, '"INV-"0000'): "INV-0042",
        (2125550100, r"[<=9999999]###\-####;\(###\)\ ###\-####"): "(212) 555-0100",
        (5, '0" days"'): "5",
        (-1234.5, 44): "-1234.50",
        (1e-7, 11): "0.0000001",
        (100 / 3, 2): "33.3333333333333",
    }
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "Value")
        for row, (value, code) in enumerate(cells, 1):
            sheet.write(row, 0, value, book.add_format({"num_format": code}))
    table, _ = await read(file.getvalue())
    assert [text for (text,) in table.rows] == list(cells.values())
    assert str(table.typed[0].shown_number(len(cells) - 1).value) == "33.33"


async def test_formulas_without_a_value_are_worked_out_or_named():
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["n", 21, "=A2*2", "=A2-21", '=A2&"x"'])
    assert (await read(file.getvalue()))[0].rows == [["21"], ["42"], ["0"], ["21x"]]
    table, notes = await read(workbook(["a", "b"], [2, "=A2+1"], [3, "=NOSUCH(A3)"]))
    assert (table.rows, table.uncomputed) == ([["2", "3"], ["3", ""]], [(1, 1)]) and "empty: B3" in notes


async def test_a_total_is_known_by_its_formula_and_a_running_count_is_none():
    rows = [[f"=MAX(A$1:A{row - 1})+1", name, 7, f"=SUM(C$2:C{row})"] for row, name in enumerate("xyz", 2)]
    table, _ = await read(workbook(["No", "Name", "Sum", "So far"], *rows, [9, "Mean", "=AVERAGE(C2:C4)", 1]))
    assert table.odd_rows == {3: "total"}


async def test_merged_cells_are_filled():
    table, _ = await read(
        workbook(["group", "sum"], ["Fruit", 1], [None, 2], change=lambda at: at.merge_cells("A2:A3"))
    )
    assert table.rows == [["Fruit", "1"], ["Fruit", "2"]]


@pytest.mark.parametrize(("active", "chosen"), [(0, "January"), (1, "January"), (2, "February")])
async def test_the_sheet_that_was_open_is_read_unless_it_is_only_notes(active, chosen):
    def add_months(sheet):
        for name in ("January", "February"):
            month = sheet.parent.create_sheet(name)
            month.append(["Month", "Sum"])
            month.append([name, 1])
        sheet.parent.active = active

    table, notes = await read(workbook(["Read me"], ["Fill in each month."], change=add_months))
    assert table.rows == [[chosen, "1"]] and chosen in notes


def strict(name, text):
    for old, new in (
        ("spreadsheetml/2006/main", "spreadsheetml/main"),
        ("officeDocument/2006/rel", "officeDocument/rel"),
    ):
        text = text.replace(f"http://schemas.openxmlformats.org/{old}", f"http://purl.oclc.org/ooxml/{new}")
    return re.sub(r't="n"><v>46000</v>', 't="d"><v>2025-12-09</v>', text)


def prefixed(name, text):
    return re.sub(r"<(/?)(?=\w)", r"<\1x:", text).replace("xmlns=", "xmlns:x=") if "sheet1.xml" in name else text


WRITERS = {
    "an empty fill": lambda name, text: re.sub(r"<fill>.*?</fill>", "<fill/>", text),
    "Strict OOXML": strict,
    "no places": lambda name, text: re.sub(r' r="\w+"', "", text),
    "prefixes": prefixed,
}


@pytest.mark.parametrize("change", WRITERS.values(), ids=list(WRITERS))
async def test_other_writers_files_read_the_same(change):
    def pad(sheet):
        sheet["A2"].number_format = "000"

    data = workbook(["Code", "Day", "Ratio"], [7, datetime.date(2025, 12, 9), "#N/A"], change=pad)
    assert (await read(rewritten(data, change)))[0].rows == [["007", "2025-12-09", "#N/A"]]


async def test_a_format_with_arabic_separators_is_no_mask():
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Amount", "Units"])
        sheet.write(1, 0, 300, book.add_format({"num_format": "#٬##0٫00"}))
        sheet.write(1, 1, 42, book.add_format({"num_format": "#\\٬##0"}))
    assert (await read_table_file(file.getvalue(), "a.xlsx")).rows == [["300.00", "42"]]
