import io
import json
import zipfile

import openpyxl
import pytest
import xlsxwriter

from tabwright.documents.tables import read_table_file
from tabwright.documents.writing import table_file
from tests.support.chat import Chat
from tests.support.office import convert
from tests.support.pdf import scanned
from tests.support.scripted_model import call
from tests.support.site import Response

LETTER = """<meta charset=utf-8><h1>Report</h1><p>The <b>ferry</b> leaves at nine, 九点.</p>
<table><tr><th>Item<th>Code<tr><td>Tea<td>007</table>"""
FORM = """<form><p>Name <input name=holder value="Ada King"> <input type=checkbox name=bicycle checked>
<input type=checkbox name=dog></p></form>"""
SLIDES = """<?xml version="1.0" encoding="UTF-8"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0" xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"
office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.presentation"><office:body><office:presentation>
<draw:page><draw:frame><draw:text-box><text:p>Sales rose</text:p></draw:text-box></draw:frame></draw:page>
</office:presentation></office:body></office:document>"""
full = pytest.mark.full


@pytest.fixture
def fetch(use, site):
    return lambda body, kind=None, **more: use("web_fetch", url=site.add("/f", Response(body, kind)), **more)


@pytest.fixture
def written(tmp_path):
    def written(name, text, target, *options):
        (source := tmp_path / name).write_text(text)
        return convert([source], target, tmp_path, *options)[0].read_bytes()

    return written


@full
@pytest.mark.parametrize("ending", ["docx", "odt", "doc", "rtf"])
async def test_a_letter_that_libreoffice_wrote(fetch, written, ending):
    letter = written("letter.html", LETTER, ending, "--infilter=HTML (StarWriter)")
    content = (await fetch(letter))["content"]
    assert "Report\n" in content and "The **ferry** leaves at nine, 九点." in content and "| Tea | 007 |" in content
    assert (await read_table_file(letter, "letter")).rows == [["Tea", "007"]]


@full
@pytest.mark.parametrize("ending", ["pptx", "odp"])
async def test_slides_that_libreoffice_wrote(fetch, written, ending):
    assert "Sales rose" in (await fetch(written("slides.fodp", SLIDES, ending)))["content"]


@full
@pytest.mark.parametrize("ending", ["xlsx", "ods", "xls"])
async def test_a_workbook_that_libreoffice_wrote(fetch, written, ending):
    book = written("book.csv", "Item,Price,Day\nTea,2.5,2026-03-04\nSum,=B2*2,\n", ending)
    table = await read_table_file(book, "book")
    assert (table.rows, table.warnings) == ([["Tea", "2.5", "2026-03-04"], ["Sum", "5", ""]], [])
    assert "|Tea|2.5|2026-03-04|" in (await fetch(book))["content"].replace(" ", "")


@full
async def test_what_is_hidden_in_other_formats_is_told(tmp_path):
    with xlsxwriter.Workbook(source := tmp_path / "book.xlsx") as book:
        for name in ("January", "February", "Old"):
            sheet = book.add_worksheet(name)
            for at, row in enumerate([["Name", "Sum", "Cost"], ["Al", 5, 5], ["Al", 5, 5], [], [name, 7, 1]]):
                sheet.write_row(at, 0, row)
        sheet.hide()
        (sheet := book.worksheets()[1]).activate()
        sheet.set_row(2, options={"hidden": True})
        sheet.set_column(2, 2, options={"hidden": True})
    # LibreOffice without a window doesn't store which sheet was open.
    ods, xls = [
        await read_table_file(convert([source], to, tmp_path)[0].read_bytes(), to, "February") for to in ("ods", "xls")
    ]
    assert (ods.rows[1:], ods.numbers, ods.hidden_rows) == ([["Al", "5", "5"], ["February", "7", "1"]], [2, 3, 5], [1])
    assert [note.parameters["names"] for note in ods.warnings] == ["Old", "Cost"]
    assert [note.code for note in xls.warnings] == ["hidden_cells_left_out"]


@full
async def test_a_filled_form_gives_its_values(fetch, written):
    target = 'pdf:writer_pdf_Export:{"ExportFormFields":{"type":"boolean","value":"true"}}'
    content = (await fetch(written("form.html", FORM, target, "--infilter=HTML (StarWriter)")))["content"]
    for line in ('"holder": Ada King', '"bicycle": checked', '"dog": not checked'):
        assert f"Form field {line}" in content


@full
@pytest.mark.parametrize("ending", ["xlsx", "csv"])
def test_libreoffice_finds_the_right_sum_and_no_formula(tmp_path, ending):
    rows = [
        [amount, text]
        for amount, text in zip(["$30.00", "-$20.00", "-.5", -4.5], ["=1+1", "+1+1", "@x", "-1+2"], strict=True)
    ]
    (file := tmp_path / f"sums.{ending}").write_bytes(table_file(file.name, ["Amount", "Note"], rows))
    # A person who opens a CSV file has its currencies recognised.
    options = ["--infilter=CSV:44,34,76,1,,1033,false,true"] if ending == "csv" else []
    [opened] = convert([file], "ods", tmp_path, *options)
    amounts, notes = openpyxl.load_workbook(convert([opened], "xlsx", tmp_path)[0]).active.iter_cols(min_row=2)
    assert sum(cell.value for cell in amounts) == 5
    assert {cell.data_type for cell in notes} == {"s"}


@full
async def test_100_000_rows_are_read_within_the_readers_memory():
    book = xlsxwriter.Workbook(file := io.BytesIO(), {"constant_memory": True})
    sheet = book.add_worksheet()
    for row in range(100_001):
        sheet.write_row(row, 0, [row, f"Name {row}", row / 2])
    book.close()
    table = await read_table_file(file.getvalue(), "big.xlsx")
    assert (len(table.rows), table.rows[-1]) == (100_000, ["100000", "Name 100000", "50000"])


@pytest.mark.parametrize("part", ["xl/workbook.xml", pytest.param("word/document.xml", marks=full)])
async def test_a_zip_bomb_is_refused(fetch, part):
    with (
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb,
        bomb.open(part, "w") as inner,
    ):
        for _ in range(51):
            inner.write(bytes(10_000_000))
    result = await fetch(file.getvalue())
    assert result["code"] == "too_large" and "500 MB" in result["error"]


async def test_scanned_pages_are_named_and_go_as_images_to_a_model_that_sees(fetch, app, model, home, site):
    result = await fetch(scanned(8))
    assert "(Page 8 is a scanned image" in result["content"] and "1 to 8" in result["warning"]
    home.configure({"model.vision": True})
    url = f"{site.origin}/f"

    def read_on(request):
        answer = next(one for one in reversed(request["messages"]) if one["role"] == "tool")
        return call("web_fetch", url=url, offset=json.loads(answer["content"])["next_offset"])

    model.will(call("web_fetch", url=url), read_on, "Done")
    await (chat := Chat(app)).say(f"Read {url}")
    assert [json.dumps(prompt).count("data:image/") for prompt in model.prompts] == [0, 6, 8]
    assert "7, 8" in chat.results[1]["warning"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("姓名,城市\n谢小伟,北京\n李娜,上海\n", "gbk"), ("الاسم,المدينة\nمحمد,القاهرة\n", "windows-1256")],
)
async def test_a_fetch_names_the_encoding_that_it_assumed(fetch, text, encoding):
    result = await fetch(text.encode(encoding), "text/csv")
    assert (result["content"], result["encoding"]) == (text, encoding)
    assert (await fetch("谢小伟".encode("gbk"), "text/csv", encoding="gbk"))["content"] == "谢小伟"
    assert (await fetch(b"a", "text/csv", encoding="hex"))["code"] == "invalid_arguments"


async def test_a_csv_that_is_served_as_html_keeps_its_lines(fetch):
    text = "name,note\nTea,R&D\nJam,<b>sweet</b>\n"
    assert (await fetch(text, "text/html"))["content"] == text


@pytest.mark.parametrize(
    ("head", "is_followed"),
    [
        ("<meta http-equiv=Refresh content=\"0; URL='/there?a=1&amp;b=2'\">", True),
        ("<meta content='3;/there' http-equiv='refresh'>", True),
        ("<meta http-equiv=refresh content='900; url=/there'>", False),
        ("<noscript><meta http-equiv=refresh content='0; url=/there'></noscript>", False),
        ("<!-- <meta http-equiv=refresh content='0; url=/there'> -->", False),
        ("<meta http-equiv=refresh content='5'>", False),
    ],
)
async def test_a_fetch_follows_a_page_that_passes_it_on(fetch, site, head, is_followed):
    site.add("/there", Response("There", "text/plain"))
    result = await fetch(f"<html><head>{head}</head><p>Here</p>", "text/html")
    assert result["content"] == ("There" if is_followed else "Here")
