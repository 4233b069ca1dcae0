import re

import pytest

from tests.support.pages import annotation
from tests.support.waiting import wait

full = pytest.mark.full
pytestmark = pytest.mark.sampled_in_chromium


def test_masks_get_the_digits_in_order(widget):
    page = widget("masks")
    for number in ("2025550147", "(303) 555-0188"):
        for name in ("Inputmask", "IMask", "Maskedinput"):
            assert page.fill(selector=f"label={name}", value=number)["value"].endswith(f"555-{number[-4:]}")
        digits = re.sub(r"\D", "", number)
        assert [page.state()[name] for name in ("Inputmask", "IMask", "Maskedinput")] == [digits, f"1{digits}", digits]
    page.do("fill", "label=Amount", value="1234.5")
    assert page.fill(selector="label=Plate", value="ab123")["value"] == "AB-123"
    assert (float(page.state()["Amount"]), page.state()["Plate"]) == (1234.5, "AB123")
    assert page.refused("fill", "label=Inputmask", value="202555014799") == "mismatch"
    page.do("fill", "label=Amount", value="12,50")
    assert float(page.state()["Amount"]) == 12.5
    page.do("fill", "label=Inputmask", value="")
    assert page.state()["Inputmask"] == ""


@pytest.mark.parametrize("scrolls", [3, pytest.param(30, marks=full)])
def test_a_virtual_grid_says_its_size_and_scrolls_without_gaps(widget, scrolls):
    page = widget("ag-grid")
    content = page.do("wait_for", text="r0c0") + page.read()
    assert re.search(r"Shows rows 1-\d+ of 300, columns 1-\d+ of 12", content), content
    assert re.search(r"\|r1c0[^|]*\|r1c1[^|]*\|r1c2", content), content
    for _ in range(scrolls):
        content += changes if "(Cut." not in (changes := page.do("scroll")) else page.read()
    rows = {int(row) for row in re.findall(r"r(\d+)c0", content)}
    assert rows == set(range(max(rows) + 1)) and max(rows) >= min(10 * scrolls, 299)
    assert "c11" in "".join(page.do("scroll", annotation(content, "Shows"), direction="right") for _ in range(2))


@full
def test_a_grids_cell_is_edited(widget):
    page = widget("ag-grid")
    page.do("wait_for", text="r2c1")
    editing = page.do("click", "text=r2c1", count=2)
    page.do("fill", annotation(editing, "textbox"), value="Changed", submit=True)
    assert page.state()[2]["c1"] == "Changed"


def test_a_custom_combobox_is_chosen_from_and_keeps_its_label(widget):
    page = widget("react-select")
    page.do("wait_for", text="Origin")
    assert page.fill(selector="label=Country", value="Niger")["value"] == "Niger"
    assert 'combobox "Country"' in page.read()
    for country in ("Oman", "Norway"):
        page.do("fill", "label=Visited", value=country)
    page.do("fill", "label=Origin", value="oman")
    assert page.refused("fill", "label=Country", value="Peru") == "not_found"
    assert page.state() == {"Country": "niger", "Visited": ["oman", "norway"], "Origin": "oman"}


@full
def test_a_date_is_picked(widget):
    page = widget("flatpickr")
    assert page.refused("fill", "label=Arrival", value="2027-03-17") == "disabled"
    page.do("click", annotation(page.do("click", "label=Arrival"), " 17 "))
    assert page.state() == "2027-03-17"


def test_a_list_is_sorted_by_dragging(widget):
    page = widget("sortable")
    page.do("drag", page.find("Wash"), to=page.find("Fold"))
    assert page.state() == ["Dry", "Fold", "Wash", "Store"]
    page.do("drag", page.find("Store"), to=page.find("Dry"))
    assert page.state() == ["Store", "Dry", "Fold", "Wash"]


def test_a_map_is_clicked_and_dragged_at_a_point(widget):
    page = widget("leaflet")
    page.do("click", "#widget", x=450, y=80)
    page.do("drag", "#widget", x=200, y=200, to="-60,30")
    assert page.state() == {"pins": [[450, 80]], "origin": [240, 230]}
    assert page.refused("click", "#widget", x=700, y=10) == "invalid_arguments"


@full
def test_a_formula_reads_as_tex_in_a_tab_and_by_fetch(browser, widget, site):
    page = widget("katex")
    assert page.read() == r"Half is $\frac{1}{2}$ of it."
    assert browser.call("web_fetch", url=site.add("/drawn", page.state()))["content"] == page.read()


@full
def test_a_terminal_gets_its_keys(widget):
    page = widget("xterm")
    terminal = page.find("Terminal")
    assert "echo 'A&b' | wc" in page.do("type_text", terminal, text="echo 'A&b' | wc\né\n")
    page.do("fill", terminal, value="ls -l", submit=True)
    assert page.state() == "echo 'A&b' | wc\ré\rls -l\r"


@full
def test_drop_zones_take_a_file(browser, widget, site):
    site.add("/upload", "ok")
    page = widget("dropzone")
    for number, words in enumerate(["Drop or click", "Only drop"]):
        browser.call("opfs_write", path="a.txt", content=f"Cargo {number}")
        page.do("upload_file", f"text={words}", path="a.txt")
    wait(lambda: len([one for one in site.requests if one.path == "/upload"]) == 2, 10)
    assert re.findall(rb"Cargo \d", b"".join(one.body for one in site.requests)) == [b"Cargo 0", b"Cargo 1"]


@full
def test_a_form_of_web_components_is_sent(widget):
    page = widget("shoelace")
    content = page.read()
    values = {"Guest": "Ada", "Room": "Double", "Breakfast": "true"}
    fields = [{"selector": annotation(content, name), "value": value} for name, value in values.items()]
    assert "Reserved" in page.do("fill_form", fields=fields, submit=annotation(content, "Reserve"))
    assert page.state() == {"guest": "Ada", "room": "2", "breakfast": "on"}


@full
def test_a_restyled_select_is_chosen_from(widget):
    page = widget("tom-select")
    page.do("fill", "label=Country", value="Niger")
    for country in ("Oman", "Norway"):
        page.do("fill", "label=Visited", value=country)
    assert page.refused("fill", "label=Country", value="Peru") == "not_found"
    assert page.state() == ["Niger", ["Oman", "Norway"]]


@full
def test_a_virtual_table_without_counts_says_that_it_is_a_part_and_is_edited(widget):
    page = widget("tabulator")
    content = page.do("wait_for", text="Item 3.") + page.read()
    assert "Scroll for the rest" in content and re.search(r"\|Item 3\.[^|]*\|6", content), content
    assert "Item 499." in page.do("scroll", direction="bottom")
    page.do("fill", annotation(page.do("click", "text=Item 498."), "textbox"), value="Lamp", submit=True)
    assert page.state()[498]["name"] == "Lamp"


def test_a_virtual_grid_is_read_whole(widget):
    page = widget("ag-grid")
    result = page.read_table()
    assert (result["rows"], result["complete"]) == ([list(row.values()) for row in page.state()], True)
    assert result["columns"] == [f"C{column}" for column in range(12)]


@pytest.mark.full
def test_a_virtual_grid_without_row_numbers_is_read_whole(widget):
    page = widget("tabulator")
    result = page.read_table()
    assert (result["rows"], result["complete"]) == ([[row["name"], str(row["stock"])] for row in page.state()], True)
