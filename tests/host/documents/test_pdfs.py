import pytest

from tabwright.documents import pdf
from tabwright.documents.bidi import in_reading_order
from tabwright.documents.tables import read_table_file
from tests.bench.pdfs import score
from tests.support.office import convert
from tests.support.pdf import drawn, scanned
from tests.support.printed import sample

STATEMENT = [
    ["Date", "Item", "Paid out", "Paid in"],
    ["2026-03-02", "Rent", "840.00", ""],
    ["2026-03-05", "Wages", "", "2150.00"],
    ["2026-03-09", "Grocer", "61.35", ""],
]
FERRY = [
    "The ferry leaves the north quay at seven",
    "each morning, and takes about forty",
    "minutes to reach the island. Bicycles go",
    "free of charge on the lower deck.",
]
MUSEUM = [
    "The museum opens at ten and closes at",
    "five, except on Mondays. Its upper floor",
    "holds the charts of the old harbour, and",
    "a guide leads a tour of them.",
]


def placed(rows, top=700, lefts=(50, 150, 300, 400)):
    return [
        (x, top - 16 * at, cell) for at, row in enumerate(rows) for x, cell in zip(lefts, row, strict=False) if cell
    ]


@pytest.mark.parametrize("is_turned", [False, True])
async def test_a_table_keeps_its_empty_cells(is_turned):
    data = drawn([(50, 740, "Statement"), *placed(STATEMENT)], is_turned=is_turned)
    table = await read_table_file(data, "statement.pdf")
    assert [table.columns, *table.rows] == STATEMENT and not table.notes()
    assert "|2026-03-05|Wages||2150.00|" in pdf.read(data).text


@pytest.mark.parametrize("repeats_header", [False, True])
def test_a_table_goes_on_past_a_pages_heading_and_number(repeats_header):
    def page(number, rows, top):
        return [(50, 770, "Harbour Bank"), (400, 770, f"Sheet {number}"), *placed(rows, top), (280, 30, str(number))]

    later = [["2026-03-11", "Refund", "", "18.90"]]
    data = drawn(page(1, STATEMENT, 130), page(2, STATEMENT[:repeats_header] + later, 720))
    assert pdf.read_sheet(data, None).rows == STATEMENT + later


def test_two_tables_are_two_sheets():
    other = [["Code", "Name", "Count"], ["A1", "Tea", "3"], ["B2", "Jam", "4"]]
    data = drawn([*placed(STATEMENT), (50, 580, "Stock"), *placed(other, 550, (50, 200, 350))])
    assert pdf.read_sheet(data, None).other_tables == ["Table 2"]
    assert pdf.read_sheet(data, "2").rows == other


async def test_names_of_groups_join_their_columns():
    rows = [
        ["Shop", "Units", "Sales", "Units", "Sales"],
        ["Oslo", "3", "4.50", "5", "7.50"],
        ["Graz", "1", "2", "3", "4"],
    ]
    data = drawn([(180, 716, "2025"), (340, 716, "2026"), *placed(rows, lefts=(50, 150, 210, 310, 370))])
    table = await read_table_file(data, "shops.pdf")
    assert table.columns == ["Shop", "2025 Units", "2025 Sales", "2026 Units", "2026 Sales"]


def test_columns_are_read_in_turn_and_a_guess_is_named():
    across = placed(list(zip(FERRY, MUSEUM, strict=True)), lefts=(50, 305))
    in_turn, guessed = pdf.read(drawn(sorted(across, key=lambda text: text[0]))), pdf.read(drawn(across))
    assert in_turn.text.splitlines() == guessed.text.splitlines() == FERRY + MUSEUM
    assert not in_turn.warnings and [note.code for note in guessed.warnings] == ["pdf_pages_in_doubt"]


def test_a_list_is_no_table():
    data = drawn(placed([["1.", "Tea"], ["2.", "Jam"], ["3.", "Bread"]], lefts=(50, 72)))
    assert pdf.read(data).text == "1. Tea\n2. Jam\n3. Bread"


async def test_a_scan_is_not_said_to_have_no_table():
    with pytest.raises(Exception, match="scanned images"):
        await read_table_file(scanned(2), "scan.pdf")


def test_pages_past_the_time_for_layout_are_still_read(monkeypatch):
    monkeypatch.setattr(pdf, "LAYOUT_SECS", -1)
    document = pdf.read(drawn(placed(STATEMENT)))
    assert "Wages" in document.text and [note.code for note in document.warnings] == ["pdf_pages_plain"]


@pytest.mark.parametrize(
    ("shown", "read"),
    [
        (["ريال"[::-1], "1,450.50", "المبلغ"[::-1]], "المبلغ 1,450.50 ريال"),
        (["05-03-2026", "يوم"[::-1]], "يوم 2026-03-05"),
        (["2026-03-05", "יום"[::-1]], "יום 2026-03-05"),
        (["%15", "خصم"[::-1]], "خصم 15%"),
        ([f"({'חדש'[::-1]})", "Visa Card", "כרטיס"[::-1]], "כרטיס Visa Card (חדש)"),
    ],
)
def test_right_to_left_lines_keep_their_figures(shown, read):
    assert in_reading_order(list(" ".join(shown)), is_page_right_to_left=True) == read


@pytest.mark.full
@pytest.mark.parametrize("key", [("double", "he", "2"), ("striped", "ar", "1")], ids="-".join)
def test_a_last_row_with_a_sentence_close_below_is_right_or_in_doubt(key, tmp_path):
    (page := tmp_path / "page.html").write_text((made := sample(*key)).html)
    [file] = convert([page], "pdf:writer_pdf_Export", tmp_path, "--infilter=HTML (StarWriter)")
    right, count, is_warned = score(made, file.read_bytes())
    assert right == count or (is_warned and right == count - 1)
