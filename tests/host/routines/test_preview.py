"""What a table run would send, without a browser."""

import io

import pytest
import xlsxwriter

from tabwright.bridge.protocol.routine_tables import TableChoices
from tabwright.routines.preview import TableFile, preview_of
from tabwright.routines.results import Results
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.routines import VERSION, Parameter, Routine, RoutineFiles, RoutineStep
from tabwright.store.runs import RowState

PAYMENT = {"full_name": Parameter("Ada", label="Full name"), "amount": Parameter("12.50", label="Amount")}


@pytest.fixture
def preview(app):
    async def preview(content, parameters=PAYMENT, name="t.csv", step=None, **choices):
        routine = Routine(version=VERSION, parameters=parameters, steps=[step or RoutineStep("list_tabs")])
        RoutineFiles(app.services.paths).create("pay", routine, replaces=True)
        file = TableFile(name, content.encode() if isinstance(content, str) else content)
        return await preview_of("pay", file, TableChoices(**choices), app.services, app.conversations.runs)

    return preview


def codes(preview):
    """Of its problems, by line. Those of the whole table are at 0."""
    found = {0: [problem.said.code for problem in preview.view.problems]}
    for row in preview.view.rows:
        found[row.line] = [problem.said.parameters.get("said", problem.said).code for problem in row.problems]
    return {line: own[0] for line, own in found.items() if own}


def workbook(sheets, active=0, number_format="General", hidden=()):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row, book.add_format({"num_format": number_format}))
                sheet.set_row(at, options={"hidden": at in hidden})
        book.worksheets()[active].activate()
    return file.getvalue()


@pytest.mark.parametrize(
    ("field", "cells", "typed"),
    [
        (Parameter("12,50"), ["1,234.5", "7"], ["1234,50", "7"]),
        (Parameter("12.50"), ["1.234,50 €", "-3,00 €"], ["1234.50", "-3.00"]),
        (Parameter("12.50"), ["12.5", "0.125"], ["12.5", "0.125"]),
        (Parameter("$5.00"), ["1,200.00", "7.25 USD"], ["$1200.00", "$7.25"]),
        (Parameter("2", control="number"), ["1.200", "12.500"], ["1200", "12500"]),
        (Parameter("2", control="number"), ["١٢٫٥", "007"], ["12.5", "007"]),
        (Parameter("2", language="de"), ["1 234,5", "3"], ["1234,5", "3"]),
        (Parameter("09:00"), ["14:30:00", "14:30:05"], ["14:30", "14:30:05"]),
        (Parameter("10115"), ["01067", "80331"], ["01067", "80331"]),
        (Parameter("A note"), ["1.200", "03.04.2027"], ["1.200", "03.04.2027"]),
        (Parameter("true", control="box"), ["ja", "Nein", "", "いいえ"], ["true", "false", "false", "false"]),
        (Parameter("2026-01-05", control="date"), ["03.04.2027", "4 mars 2027"], ["2027-04-03", "2027-03-04"]),
        (Parameter("25/01/2026"), ["2027-04-03"], ["03/04/2027"]),
        (Parameter("01/05/2026", language="en-US"), ["03.04.2027"], ["04/03/2027"]),
        (Parameter("01/05/2026"), ["03/04/2027"], ["03/04/2027"]),
        (Parameter("Yes", control="choice", options=["Yes", "No"]), ["WAHR", " no"], ["Yes", "No"]),
    ],
)
async def test_a_cell_is_typed_as_its_field_takes_it(preview, field, cells, typed):
    text = "n;v\n" + "".join(f"row {chr(97 + at)};{cell}\n" for at, cell in enumerate(cells))
    found = await preview(text, {"v": field, "n": Parameter("x")})
    assert ([row.values["v"] for row in found.view.rows], codes(found)) == (typed, {})


@pytest.mark.parametrize(
    ("field", "cell", "code", "choices", "typed"),
    [
        (Parameter("2", control="number"), "1.200", "cell_number_unclear", {"locale": "de"}, "1200"),
        (Parameter("2026-01-05", control="date"), "03/04/2027", "cell_date_unclear", {"locale": "en-GB"}, "2027-04-03"),
        (Parameter("2", language="en"), "12,50", "field_mark_unknown", {"form_locale": "en"}, "12.50"),
        (Parameter("01/05/2026"), "2027-04-03", "field_order_unknown", {"form_locale": "en-US"}, "04/03/2027"),
        (Parameter("01/05/2026"), "25/04/2027", "field_order_unknown", {"form_locale": "en-US"}, "04/25/2027"),
        (
            Parameter("5", control="choice", options=["5", "1,000"]),
            "0",
            "cell_is_no_option",
            {"as_written": ["v"]},
            "0",
        ),
        (Parameter("12.50"), "n/a", "cell_is_no_number", {"as_written": ["v"]}, "n/a"),
        (Parameter("$5.00"), "7,00 €", "cell_has_other_unit", {"as_written": ["v"]}, "7,00 €"),
        (Parameter("S", control="choice", options=["S", "XL"]), "L", "cell_is_no_option", {"as_written": ["v"]}, "L"),
        (Parameter("x"), "#NV", "cell_is_error", {"as_written": ["v"]}, "#NV"),
        (Parameter("123"), "4.00123E+12", "cell_was_shortened", {"as_written": ["v"]}, "4.00123E+12"),
        (Parameter("2026-01-05", control="date"), "46000", "cell_is_no_date", {"as_written": ["v"]}, "46000"),
    ],
)
async def test_what_is_in_doubt_is_a_problem_until_the_user_settles_it(preview, field, cell, code, choices, typed):
    text, parameters = f"n\tv\na\t{cell}\n", {"v": field, "n": Parameter("x")}
    assert codes(await preview(text, parameters)) == {2: code}
    settled = await preview(text, parameters, **choices)
    assert (codes(settled), settled.view.rows[0].values["v"]) == ({}, typed)


async def test_a_workbooks_number_is_typed_as_its_cell_shows_it(preview):
    book = workbook({"A": [["Full name", "Amount"], ["Al", 100 / 3], ["Bo", 1234.5]]}, number_format="#,##0.00")
    found = await preview(book, PAYMENT | {"amount": Parameter("12,50")}, "t.xlsx")
    assert [row.values["amount"] for row in found.view.rows] == ["33,33", "1234,50"]


async def test_an_input_without_a_column_is_a_problem(preview):
    parameters = PAYMENT | {"email_required": Parameter("a@b.example", label="Email (required)")}
    text = "Name,Sum,EMAIL\nBo,3,bo@b.example\n"
    found = await preview(text, parameters)
    assert [problem.input for problem in found.view.problems] == ["full_name", "amount"]
    assert "Is it the column Name?" in str(found.problems()[0])
    mapped = await preview(text, parameters, columns={"Full name": "name"}, defaults=True)
    assert not mapped.problems() and mapped.inputs_of(0) == {"full_name": "Bo", "email_required": "bo@b.example"}


@pytest.mark.parametrize(
    ("last", "code"),
    [
        (",30.75", "row_is_total"),
        ("Zu zahlen,30.75", "row_is_total"),
        ("Full name,Amount", "row_is_header"),
        ("Cy,1,200.00", "row_is_overlong"),
    ],
)
async def test_a_row_that_is_no_record_is_sent_only_on_request(preview, last, code):
    text = f"Full name,Amount\nAl,10.50\nBo,20.25\n{last}\n"
    assert codes(await preview(text)) == {4: code}
    assert not (await preview(text, skip_problems=True)).problems()
    assert code not in codes(await preview(text, include=[4])).values()


async def test_the_sheet_is_the_one_that_was_open_or_the_only_one_that_fits(preview):
    def month(name):
        return [["Full name", "Amount"], [name, 1], ["Other", 5]]

    async def chosen(sheets, **options):
        found = await preview(workbook(sheets, **options), name="t.xlsx")
        return found.view.sheet, codes(found)

    notes = [["Read me", "First"], ["Step", "One"], ["Step", "Two"]]
    assert await chosen({"Jan": month("Al"), "Feb": month("Bo")}, active=1) == ("Feb", {})
    assert await chosen({"Read me": notes, "Jan": month("Al")}) == ("Jan", {})
    assert (await chosen({"Read me": notes, "Jan": month("Al"), "Feb": month("Bo")}))[1] == {0: "table_sheet_unclear"}
    assert await chosen({"Jan": month("Al")}, hidden=[2]) == ("Jan", {3: "row_is_hidden"})


async def test_one_odd_cell_does_not_turn_off_a_columns_notation(preview):
    found = await preview("v;n\n12,50;a\nca. 100;b\n1.200,00;c\n", {"v": Parameter("750")}, form_locale="en")
    assert ([row.values["v"] for row in found.view.rows[::2]], codes(found)) == (
        ["12.50", "1200.00"],
        {3: "cell_is_no_number"},
    )


@pytest.mark.parametrize(("column", "label"), [("Weight (lb)", "Weight (kg)"), ("Discount %", "Discount €")])
async def test_a_column_in_another_unit_is_only_suggested(preview, column, label):
    found = await preview(f"{column},Other\n5,x\n", {label.split()[0].lower(): Parameter("2", label=label)})
    assert codes(found) == {0: "table_column_may_fit"}


async def test_headings_and_split_amounts_are_no_records(preview):
    text = "Full name,Amount,City\nNorth,,\nAl,10.50,Oslo\nBo,1,200.00\nCy,7.25,Rome\n"
    assert codes(await preview(text)) == {2: "row_is_remark", 4: "row_is_split"}


@pytest.mark.parametrize(
    ("target", "cells", "lines"),
    [
        (ElementDescriptor("link", "Medium"), ["medium", "Large"], [3]),
        (ElementDescriptor("link", "Medium", "Size:"), ["Small", "Large"], [2, 3]),
        (ElementDescriptor("button", "Pay", row=["Ada", "Oslo"]), ["Bo", "Ada"], [2]),
        (ElementDescriptor("button", "Pay"), ["Small", "Large"], []),
    ],
)
async def test_a_column_that_means_another_click_is_not_passed_over(preview, target, cells, lines):
    text = f"Full name,Amount,Size\nAl,10.50,{cells[0]}\nBo,3.10,{cells[1]}\n"
    found = await preview(text, step=RoutineStep("click", find=[target]))
    assert codes(found) == dict.fromkeys(lines, "row_means_other_click")


class Workspace:
    async def write(self, path, content, supersedes):
        self.text = content.decode("utf-8-sig")


def send_first_row(preview, app):
    preview.ledger.keep(preview.records)
    place = preview.places[0]
    app.conversations.runs.set_row("pay", place.table, place.key, RowState("succeeded", "", False, ""))


async def test_a_row_that_was_sent_is_known_with_other_columns_and_in_another_notation(preview, app):
    parameters = {"n": Parameter("x"), "note": Parameter("x")}
    text = 'n,Memo\n2027-04-03,"1,200.00"\nb,c\n'
    send_first_row(await preview(text, parameters, defaults=True), app)
    assert codes(await preview(text, parameters, columns={"note": "Memo"})) == {2: "row_was_sent"}
    assert codes(await preview("n,note\n4/3/27,1200\n4/5/27,1200\n", parameters)) == {2: "row_was_sent"}


async def test_a_results_file_does_not_settle_what_its_table_left_unclear(preview):
    parameters = {"n": Parameter("x"), "v": Parameter("2", control="number")}
    first = await preview("n\tv\na\t1.200\n", parameters, skip_problems=True)
    first.ledger.keep(first.records)
    results = Results(first.view.path, first.table, first.columns.values(), (), ())
    results.note(first.view.rows[0], None)
    await results.save(workspace := Workspace())
    assert codes(await preview(workspace.text, parameters)) == {2: "cell_number_unclear"}
    assert (await preview(workspace.text, parameters, locale="de")).inputs_of(0)["v"] == "1200"
    assert not codes(await preview(workspace.text.replace("1.200", "1200"), parameters))


async def test_a_row_is_known_again_after_a_spreadsheet_has_saved_its_results(preview, app):
    parameters = PAYMENT | {"code": Parameter("10115"), "units": Parameter("2", control="number")}
    first = await preview("Full name;Amount;Code;Units\nAl;12,50;01067;1.200\nBo;3,10;01099;2.500\n", parameters)
    first.ledger.keep(first.records)
    place, sent = first.places[0], RowState("succeeded", "", False, "")
    app.conversations.runs.set_row("pay", place.table, place.key, sent)
    results = Results(first.view.path, first.table, first.columns.values(), (), ())
    results.note(first.view.rows[0], sent), results.note(first.view.rows[1], None)
    await results.save(workspace := Workspace())

    again = await preview(workspace.text, parameters, "results (1).csv")
    assert [row.values for row in again.view.rows] == [row.values for row in first.view.rows]
    assert (again.view.path, codes(again)) == (first.view.path, {})
    saved = await preview(workspace.text.replace("12,50", "12,5").replace(",010", ",10"), parameters, "x.csv")
    assert (saved.view.rows[0].state, codes(saved)) == ("succeeded", {3: "cell_lost_zero"})
    without_ids = await preview("Full name,Amount,Code,Units\nAL,12.5,1067,1200\nCy,1.5,1,1\n", parameters, "y.csv")
    assert codes(without_ids) == {2: "row_was_sent"}
