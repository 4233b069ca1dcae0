"""A read and a fetch say what a person would take from the page."""

import random
import re

import pytest

from tests.support.pages import ANNOTATION, annotation, sample
from tests.support.site import Response

pytestmark = pytest.mark.sampled_in_chromium
ALIKE = {
    "$19<sup>99</sup>, 10<sup>n + 1</sup>, 1<sup>st</sup>, H<sub>2</sub>O, 101<sub>2</sub>": "$19^99, 10^(n + 1), 1st, H2O, 101_2",
    "2<sup>a</sup> x<sup>2</sup>3": "2^a x^(2)3",
    "<del><span>$</span>40</del> $25 <span style='text-decoration:line-through'>was </span>new": "~~$40~~ $25 ~~was~~ new",
    "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>": "1/2",
    "<math><msup><mi>x</mi><mn>2</mn></msup><mo>+</mo><msqrt><mi>y</mi></msqrt></math>": "x^2 + sqrt(y)",
    "<math><mfrac><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><mn>2</mn></mfrac><mi>c</mi></math>": "((a + b)/2) c",
    "<pre><div>if a:</div><div>&nbsp; b</div><div><br></div><div>c</div></pre>": "```\nif a:\n  b\n\nc\n```",
}
# Each cell's text, at each column and row that the browser draws it over.
DRAWN = """return [...document.querySelectorAll("table")].map((table) => {
    const cells = [...table.querySelectorAll("td")].map((cell) => [cell.textContent, cell.getBoundingClientRect()]);
    const lefts = [...new Set(cells.map(([, box]) => box.left))].sort((one, other) => one - other);
    const tops = [...table.rows].map((row) => row.getBoundingClientRect().top);
    const at = (x, y) => cells.find(([, box]) => box.left <= x && x < box.right && box.top <= y && y < box.bottom)?.[0] ?? "";
    return tops.map((top) => lefts.map((left) => at(left + 1, top + 1)));
})"""


def rows_in(markdown):
    lines = [line for line in markdown.splitlines() if line.startswith("|") and not line.startswith("|-")]
    return [[cell.strip() for cell in line[1:-1].split("|")] for line in lines]


def merged_table(chance, width=4):
    """Without overlaps. Its first row has every column, so that each is drawn."""
    groups = ["<tr>" + "".join(f"<td>h{column}" for column in range(width))]
    for group in range(chance.randint(1, 2)):
        height, taken, rows = chance.randint(1, 4), set(), []
        for row in range(height):
            rows.append("<tr>")
            for column in range(width):
                if (row, column) in taken:
                    continue
                across, down = 1, chance.choice([1, 1, 1, 2, 3, 0])
                while column + across < width and (row, column + across) not in taken and chance.random() < 0.3:
                    across += 1
                taken |= {(row + y, column + x) for y in range(down or height) for x in range(across)}
                rows.append(f"<td colspan={across} rowspan={down}>c{group}{row}{column}")
        groups.append("".join(rows))
    return "<table>" + "".join(f"<tbody>{group}</tbody>" for group in groups) + "</table>"


def test_styles_that_carry_meaning_read_alike_in_a_tab_and_by_fetch(browser, show):
    page = show("".join(f"<div>{html}</div>" for html in ALIKE))
    assert page.read() == "\n".join(ALIKE.values())
    assert browser.call("web_fetch", url=page.url)["content"] == "\n\n".join(ALIKE.values())


@pytest.mark.parametrize("count", sample(10, rest=[200]))
def test_any_table_with_spans_reads_as_it_is_drawn(browser, show, site, count):
    chance = random.Random(count)
    tables = [merged_table(chance) for _ in range(count)]
    page = show("<style>tr {height: 30px} table {border-spacing: 0}</style>" + "".join(tables))
    drawn = page.run(DRAWN)
    assert rows_in(page.read(max_length=1_000_000)) == [row for table in drawn for row in table]
    for table, grid in list(zip(tables, drawn, strict=True))[:40]:
        url = site.add(f"/{abs(hash(table))}", f"<!doctype html>{table}")
        assert rows_in(browser.call("web_fetch", url=url)["content"]) == grid, table


def test_what_shows_beside_the_markup_is_read(show, site):
    elsewhere = site.add("/other.css", Response(".far::after {content: 'Sold out'}", "text/css")).replace(
        "127.0.0.1", "localhost"
    )
    content = show(f"""<link rel=stylesheet href={elsewhere}><style>.new::after {{content: " New: " attr(data-count)}}
        .icon::before {{content: "\\f101"}} .tip::after {{content: "UNSEEN"; opacity: 0}}</style>
        <div style="overflow:hidden;height:0">UNSEEN<div><div style="position:fixed;bottom:0">Save failed</div></div></div>
        <p class="new icon" data-count=3>Inbox</p><p class=tip>Help</p><p class=far></p>
        <p>$7<span style="font-size:9px;position:relative;top:-5px">49</span></p>
        <p><button data-tooltip="Print"></button></p><p><button><svg width=9 height=9><use href=#icon-cart /></svg></button></p>
        <table><tr><td style=opacity:0>UNSEEN<td>Second</table>""").read()
    assert re.sub(f" ?{ANNOTATION}", "", content).splitlines() == [
        *(
            "Save failed",
            "Inbox New: 3",
            "Help",
            "Sold out",
            "$7^49",
            'button "Print" button "icon cart"',
            "||Second|",
        )
    ]


def test_a_virtual_list_says_so_and_a_chart_is_one_entry(show):
    squares = "".join(f"<rect x={number * 5} width=4 height=4 style=cursor:pointer />" for number in range(60))
    rows = "".join(f"<p style='position:absolute;top:{number * 20}px'>Row {number}</p>" for number in range(10))
    page = show(f"""<svg>{squares}</svg><div style="height:100px;overflow:auto"><div style="height:2000px;position:relative">
        {rows}</div></div>""")
    content = page.read()
    assert "graphic with 60 nameless clickables" in content and "Shows about 10% of its length" in content
    assert page.read(selector=annotation(content, "graphic")).count("clickable") == 60


def test_untidy_tables_lose_nothing(browser, show, site):
    grid = """<div role=grid aria-rowcount=1><div role=row aria-rowindex=1><b role=columnheader aria-colindex=1>A</b></div>
        <div role=row aria-rowindex=1><b role=gridcell aria-colindex=1>One</b> overdue</div></div>"""
    assert rows_in(show(grid).read()) == [["A"], ["One", "overdue"]]
    for table, expected in {
        "<tr><th colspan=2>A</th></tr><tr><form><td>one</td><td>two</td></form></tr>": "one two",
        "<tr style='display: none'><td rowspan=2>h<td>1</tr><tr><td>y<td>3</tr>": "| y | 3 |\n",
        "<tr><div colspan=2>text</div></tr>": "text",
    }.items():
        content = browser.call("web_fetch", url=site.add(f"/{len(table)}", f"<table>{table}</table>"))["content"]
        assert expected in content and "| h |" not in content
