import base64
import io
import json
import re

import pytest
import xlsxwriter

from tabwright.documents.writing import table_file
from tests.support.pages import annotation, sample
from tests.support.pdf import pdf_with
from tests.support.screen import Screen

pytestmark = pytest.mark.sampled_in_chromium
full = pytest.mark.full


def table(numbers, after=""):
    rows = "".join(f"<tr><td><a href=/item/{number}>Item {number}</a><td>{number * 2}" for number in numbers)
    return f"<table><tr><th>Name<th>Price{rows}</table>{after}"


def items(numbers):
    return [[f"Item {number}", str(number * 2)] for number in numbers]


def store(browser, path, content):
    assert "size" in browser.call("opfs_write", path=path, content=f"data:;base64,{base64.b64encode(content).decode()}")


def test_a_table_is_read_as_it_is_drawn(show, browser):
    long = "word " * 30 + "end"
    page = show(f"""<table><tr><th>Small<tr><td>1<tr><td>2</table><table>
        <thead><tr><th rowspan=2><input type=checkbox><th rowspan=2>Name<th colspan=2>Price<th rowspan=2>In stock
        <tr><th>Net<th>Gross<th hidden>Margin</thead>
        <tr><td><input type=checkbox><th rowspan=2>{long}<td>$19<sup>99</sup><td><input value=5><td hidden>9<td><img alt=Yes>
        <tr hidden><td>Hidden</tr>
        <tr><td><input type=checkbox><td colspan=2>On request<br>only<td><input type=checkbox checked>
        <tfoot><tr><td><td>Total<td>19</table>""")
    result = page.read_table(save_to="t.xlsx")
    assert result["columns"] == ["Name", "Price Net", "Price Gross", "In stock"]
    assert result["rows"] == [[long, "$19^99", "5", "Yes"], [long, "On request\nonly", "On request\nonly", "true"]]
    assert (result["complete"], result["footer"]) == (True, ["Total | 19"])
    assert "Others are" in result["warning"]
    assert browser.call("read_table", path=result["path"])["rows"] == result["rows"]


PAGERS = {
    "a link that goes": lambda number: f"<a href=?p={number + 1}>Następna ›</a>" * (number < 3),
    "a button that is disabled": lambda number: (
        f"<button {'disabled' * (number == 3)} onclick=\"location='?p={number + 1}'\">Sonraki</button>"
    ),
    "forms in a table, and a caption that counts from zero": lambda number: (
        f"<p>Zeilen {number * 10 - 10} - {number * 10 - 1} (30 insgesamt, 0.0003 Sekunden)<table><tr><td>"
        + f"<form><input type=hidden name=p value={number + 1}><input type=submit value='&gt;'></form>" * (number < 3)
        + "</table>"
    ),
    "numbers": lambda number: (
        "<p class=paginator>"
        + " ".join(f"<b>{one}</b>" if one == number else f"<a href=?p={one}>{one}</a>" for one in (1, 2, 3))
    ),
}


@pytest.mark.parametrize("pager", ["numbers", *(pytest.param(one, marks=full) for one in list(PAGERS)[:3])])
def test_pages_are_turned_and_complete_is_true_only_for_all_of_them(show, site, pager):
    def serve(request):
        number = int(request.query.get("p", 1))
        return "<meta charset=utf-8>" + table(range(number * 10, number * 10 + 10), PAGERS[pager](number))

    page = show(url=site.add("/list", serve))
    first = page.read_table()
    assert (first["row_count"], first["complete"]) == (10, False)
    whole = page.read_table(next=re.search(r"\[w\d+\]", first["warning"])[0], include_links=True)
    assert (whole["complete"], whole["columns"]) == (True, ["Name", "Name URL", "Price"]), whole
    assert [[name, price] for name, _, price in whole["rows"]] == items(range(10, 40))
    assert whole["rows"][-1][1] == f"{site.origin}/item/39"
    assert page.read_table(next="#nothing")["complete"] is False


@full
@pytest.mark.parametrize("keeps_rows", [True, False])
def test_rows_that_a_script_brings_late(show, keeps_rows):
    page = show(f"""{table([0])}<button id=more>Load more</button><script>
        let number = 0; const rows = document.querySelector("tbody");
        more.onclick = () => {{
            if (!{json.dumps(keeps_rows)}) rows.lastChild.innerHTML = "<td colspan=2>Loading";
            setTimeout(() => {{
                if (!{json.dumps(keeps_rows)}) rows.lastChild.remove();
                rows.insertRow().innerHTML = `<td>Item ${{++number}}<td>${{number * 2}}`; more.disabled = number === 2;
            }}, 1200);
        }}</script>""")
    result = page.read_table(next=annotation(page.read(), "Load more"))
    assert (result["rows"], result["complete"]) == (items(range(3)), True)


async def test_an_endless_or_circular_next_ends(show, site, use, monkeypatch):
    monkeypatch.setattr("tabwright.tools.page_tables.MAX_PAGES", 3)

    def serve(request):
        number, length = int(request.query["p"]), int(request.query["n"])
        return table([number, number + 50], f"<a id=next href='?p={(number + 1) % length}&n={length}'>Next</a>")

    for length, count, cause in ((99, 6, "limit of 3 pages"), (2, 4, "no new rows")):
        page = show(url=site.add("/list", serve) + f"?p=0&n={length}")
        result = await use("read_table", tab_id=page.id, next="#next")
        assert (result["row_count"], result["complete"]) == (count, False) and cause in result["warning"]


def test_cards_are_rows_whose_like_parts_are_columns(show):
    def card(number):
        badge = "<span class=badge>Sale</span>" * (number == 1)
        return f"""<div class='card c{number}'>{badge}<h3><a href=/{number}>Lamp {number}</a></h3>
            <p class=price><span>$</span><span>{number}</span></p></div>"""

    page = show(f"<nav><a href=/a>Home</a><a href=/b>Shop</a></nav><main>{''.join(map(card, range(3)))}</main>")
    for result in (page.read_table(), page.read_table(selector=".card")):
        assert (result["columns"], result["complete"]) == (["Title", "price", "badge"], True)
        assert result["rows"] == [["Lamp 0", "$0", ""], ["Lamp 1", "$1", "Sale"], ["Lamp 2", "$2", ""]]


@pytest.mark.parametrize("selector", sample(None, rest=[".cards", ".card"]))
def test_a_last_page_of_one_card_is_read_as_the_same_list(show, site, selector):
    def serve(request):
        numbers, pager = ([9], "") if request.query else (range(9), "<a href=?p=2>Next</a>")
        cards = "".join(f"<div class=card><p>Lamp {number}<p>Made of brass</div>" for number in numbers)
        return f"<div><p>Sort by name<p>Sort by price</div><div class=cards>{cards}</div>{pager}"

    result = show(url=site.add("/list", serve)).read_table(selector=selector, next="text=Next")
    assert (result["rows"], result["complete"]) == ([[f"Lamp {number}", "Made of brass"] for number in range(10)], True)


@full
def test_a_list_that_loads_more_at_its_end_is_read_to_its_real_end(show):
    page = show("""<ul id=list></ul><script>let count = 0;
        const load = () => { for (let n = 0; n < 20 && count < 90; n++) list.insertAdjacentHTML("beforeend", `<li style=height:60px>Same ${count++ >> 2}`) };
        addEventListener("scroll", () => scrollY + innerHeight > document.body.scrollHeight - 50 && setTimeout(load)); load()</script>""")
    result = page.read_table()
    assert (result["rows"], result["complete"]) == ([[f"Same {number >> 2}"] for number in range(90)], True)


def test_save_to_stores_the_uncut_result(show, browser):
    page = show(f"<p>{'word ' * 9000}end</p>")
    saved = page.get_tab_content(save_to="page.md")
    assert "content" not in saved and saved["size"] > 45_000
    made = page.execute_script(code="return [{a: '007', b: 2}, {a: '=x'}]", target="page", save_to="made.csv")
    assert "result" not in made
    assert browser.call("opfs_read", path=made["path"])["content"] == "a,b\n007,2\n'=x,\n"


def test_workspace_files_are_read_in_any_encoding_and_format(browser):
    for encoding, text in (("gb18030", "姓名,城市\n谢小伟,北京\n李娜,上海"), ("cp932", "名前,住所\n山田太郎,東京")):
        store(browser, "old.csv", text.encode(encoding))
        result = browser.call("opfs_read", path="old.csv")
        assert (result["content"], result["encoding"]) == (text, encoding)
    store(browser, "name.txt", "谢小伟".encode("gbk"))
    assert browser.call("opfs_read", path="name.txt", encoding="GBK")["content"] == "谢小伟"
    store(browser, "long.pdf", pdf_with(*(f"Page {number}" for number in range(150))))
    first = browser.call("opfs_read", path="long.pdf")
    assert (first["type"], first["blobUrl"][:5], first["next_offset"]) == ("binary", "blob:", 201)
    assert browser.call("opfs_read", path="long.pdf", offset=201)["content"].startswith("Page 100")
    store(browser, "cut.pdf", pdf_with("One")[:60])
    assert "damaged" in browser.call("opfs_read", path="cut.pdf")["warning"]


@full
def test_a_table_previews_as_a_table_in_its_own_encoding(browser):
    store(browser, "shown/old.csv", "name;city\nJosé;Zürich\n".encode("cp1252"))
    store(browser, "shown/new.xlsx", table_file("new.xlsx", ["name"], [["<b>Ada</b>"]]))
    for name, cells in (("old.csv", ["José", "Zürich"]), ("new.xlsx", ["<b>Ada</b>"])):
        files = Screen(browser, f"admin.html#files?path=shown/{name}")
        files.find(".table-preview")
        assert files.texts(".table-preview td") == cells


BODY = "<table><thead><tr><th>Name<th>Price<tbody id=rows></table>"
ROWS = "const draw = (from, to) => Array.from({length: to - from}, (_, n) => `<tr><td>Item ${from + n}<td>${2 * (from + n)}`).join('');"
GROWING = {
    "next comes back late": f"""{BODY}<button id=more>Load more</button><script>{ROWS} let end = 3; rows.innerHTML = draw(0, 3);
        more.onclick = () => {{ more.disabled = true; rows.innerHTML = draw(0, end += 3); setTimeout(() => more.disabled = end === 9, 700) }}</script>""",
    "rows that say they load": f"""{BODY}<button id=more>Next</button><script>{ROWS} let end = 3; rows.innerHTML = draw(0, 3);
        more.onclick = () => {{ more.disabled = true; rows.innerHTML = "<tr><td><td>Loading…".repeat(3);
        setTimeout(() => {{ rows.innerHTML = draw(end, end += 3); more.disabled = end === 9 }}, 1500) }}</script>""",
    "a button in the last row": f"""{BODY}<script>{ROWS} let end = 0; function grow() {{ rows.innerHTML = draw(0, end += 3) +
        (end < 9 ? `<tr><td colspan=2><button id=more onclick=grow()>Show ${{9 - end}} more</button>` : "") }} grow()</script>""",
}


@full
@pytest.mark.parametrize("html", GROWING.values(), ids=list(GROWING))
def test_each_row_comes_once_however_next_behaves(show, html):
    page = show(html)
    assert page.read_table()["complete"] is False
    result = page.read_table(next="#more")
    assert (result["rows"], result["complete"]) == (items(range(9)), True)


SIGNS_OF_MORE = [
    "<p><b>1</b> <a href=?2>2</a>",
    "<p><a href=?1>١</a> <b>٢</b>",
    "<p>Strona 1 z 5",
    "<p>第1页/共5页",
    "<p>1 to 3 of 9",
    "<p>137件中 1～3件",
    "<p>1.137 kayıttan 1 - 3 arası",
    "<a href=?after=x7>Następna</a>",
    "<button>Sonraki</button>",
    "<form method=post><input type=submit value=Seuraava></form>",
    "<button>Edellinen</button><button disabled>Seuraava</button>",
    "<button class=btn-next style=margin-top:400px></button>",
]
NO_SIGNS = [
    "<a href=/about>About</a> <a href=/other>Read on ›</a>",
    "<p>Updated on 3 May 2026. 0 of 3 selected",
    "<button disabled>Önceki</button><button disabled>Sonraki</button>",
    "<p>1–3 / 3 <button>Export</button>",
    "<button style=margin-top:400px>Log out</button>",
]


def test_complete_is_true_only_where_nothing_around_the_table_may_turn_pages(show):
    page = show("<div>" * 6 + table(range(3)) + "</div>" * 6 + "<div id=below></div>")
    for after in [*SIGNS_OF_MORE, *NO_SIGNS]:
        page.run(f"below.innerHTML = {json.dumps(after)}")
        assert page.read_table()["complete"] is (after in NO_SIGNS), after


def test_cells_that_the_page_has_cut_are_named(show):
    result = show("<table><tr><th>Id<th>Note<tr><td>1<td>Whole<tr><td>2<td>Lorem ips...<tr><td>…<td>Sit…").read_table()
    assert "2 cells end in “…”, so the page may have cut them. They are in Note, from row 2." in result["warning"]


@full
def test_a_list_that_waits_for_an_observer_is_never_taken_for_whole(show):
    page = show(f"""{BODY}<p id=edge>.</p><script>{ROWS} let end = 0; const grow = () => rows.innerHTML = draw(0, end += 60); grow();
        new IntersectionObserver((seen) => seen.at(-1).isIntersecting && end < 180 && grow()).observe(edge)</script>""")
    result = page.read_table()
    assert result["complete"] == (result["row_count"] == 180)


@full
def test_a_header_of_its_own_and_cards_without_names(show):
    split = "<div><div><table><tr><th>Name<th>Price</table></div></div><div><div><div><table><thead><tr style=height:0>"
    result = show(
        f"{split}<th style=padding:0><th style=padding:0></thead><tr><td>A<td>1<tr><td>B<td>2</table>"
    ).read_table()
    assert (result["columns"], result["row_count"]) == (["Name", "Price"], 2)
    cards = [
        "<li><p class=font-bold>A<p class=text-lg>$1",
        "<li><p class=font-bold>B<p class=text-red>Sale<p class=text-lg>$2",
    ]
    page = show("".join(f"<section><h2>Group</h2><ul>{''.join(cards)}</ul></section>" for _ in range(2)))
    assert page.read_table()["rows"] == [["A", "$1", ""], ["B", "$2", "Sale"]] * 2


def test_the_files_view_shows_every_sheet(browser):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        for month in ("Januar", "Februar"):
            book.add_worksheet(month).write_column(0, 0, ["Name", f"Gast im {month}"])
    store(browser, "months.xlsx", file.getvalue())
    files = Screen(browser, "admin.html#files")
    files.click("[data-path='months.xlsx'] button")
    files.sees("Gast im Januar", "dialog")
    files.choose("dialog select", "Februar")
    files.sees("Gast im Februar", "dialog")
    browser.call("opfs_delete", path="months.xlsx")


def test_only_the_named_columns_are_read_and_saved(show, browser):
    page = show(
        "<table lang=de><tr><th>Ware<th>Tag<th>Stück<tr><td>Tee<td>2026-04-03<td>1.200<tr><td>Öl<td><td>3</table>"
    )
    result = browser.call("read_table", columns=["stück", "Tag"], save_to="chosen.xlsx", tab_id=page.id)
    assert (result["columns"], result["rows"][0]) == (["Stück", "Tag"], ["1.200", "2026-04-03"])
    assert browser.call("read_table", path="chosen.xlsx")["rows"] == [["1200", "2026-04-03"], ["3", ""]]
