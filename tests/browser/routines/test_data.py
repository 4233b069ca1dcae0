"""Data that a routine moves is read afresh, and text that the model wrote is asked for again."""

import re
import time

import pytest

from tabwright.service.routines import note_missed, start_due
from tests.support.pages import annotation
from tests.support.routines import posted, posts
from tests.support.scripted_model import call, results
from tests.support.site import Response

pytestmark = pytest.mark.sampled_in_chromium
YEAR = 366 * 86_400


def prices(tea, rows=""):
    return f"<h1>Prices</h1><table><tr><th>Item<th>Price<tr><td>Tea<td>{tea}<tr><td>Coffee<td>41{rows}</table>"


@pytest.fixture
def file(app):
    async def file(path):
        return (await app.services.workspace.read(path)).decode("utf-8-sig").replace("\r\n", "\n")

    return file


@pytest.fixture
def shell(home):
    home.configure({"runtime.backend": "native"})


async def test_a_table_is_read_afresh_without_a_model(routines, site, show, file):
    tab = show(url=site.add("/", prices(30))).id
    routine = await routines.record("Copy this table to a CSV", tab, call("read_table", save_to="prices.csv"))
    site.add("/", prices(35, "<tr><td>Milk<td>12"))
    assert ((await routines.run()).result, routine.needs_model, routines.model.prompts) == ("succeeded", False, [])
    assert await file("prices.csv") == "Item,Price\nTea,35\nCoffee,41\nMilk,12\n"


async def test_text_that_the_model_wrote_is_asked_for_again(routines, site, show, file, model):
    tab = show(url=site.add("/", prices(30))).id
    writing = [
        call("opfs_write", path="total.txt", content="71\n"),
        call("write_table", path="copy.csv", columns=["Item", "Price"], rows=[["Tea", "30"], ["Coffee", "41"]]),
    ]
    routine = await routines.record("Total this table", tab, call("get_tab_content", tab_id=tab), writing)
    assert routine.needs_model
    site.add("/", prices(35))

    def tea(request):
        return re.search(r"Tea\W+(\d+)", request["messages"][-1]["content"])[1]

    model.will(lambda request: str(int(tea(request)) + 41), lambda request: f'```json\n[["Tea", {tea(request)}]]\n```')
    assert (await routines.run()).result == "succeeded"
    assert (await file("total.txt"), await file("copy.csv")) == ("76\n", "Item,Price\nTea,35\n")
    model.will("CANNOT")
    assert ((await routines.run()).result, await file("total.txt")) == ("failed", "76\n")


async def test_a_value_that_was_copied_into_a_field_is_copied_again(routines, site, show, model):
    def page(code):
        return f"<p>Your code is {code}</p><form method=post action=/sent><label>Code <input name=code></label></form>"

    site.add("/sent", "Thanks")
    tab = show(url=site.add("/", page("K7Q-221"))).id
    typing = call("fill", selector="input", value="K7Q-221", submit=True)
    await routines.record("Enter the code", tab, call("get_tab_content", tab_id=tab), typing)
    site.add("/", page("Z9X-005"))
    model.will(lambda request: re.search(r"code is (\S+)", request["messages"][-1]["content"])[1])
    assert [(await routines.run(inputs)).result for inputs in ({}, {"code": "Mine"})] == ["succeeded"] * 2
    assert [body["code"] for _, body in posts(site)] == ["K7Q-221", "Z9X-005", "Mine"]


async def test_a_command_gets_this_runs_download_and_its_failure_counts(routines, site, show, file, shell):
    def export(text, name="sales.csv"):
        site.add(
            "/export", Response(text, "text/csv", headers={"Content-Disposition": f'attachment; filename="{name}"'})
        )

    def totals(request):
        path = results(request)[0]["downloads"][0]["path"]
        return call("shell", command=f"awk '{{s+=$1}} END {{print s; exit !s}}' {path} > total.txt")

    export("1\n2\n")
    tab = show("<a href=/export>Export</a>").id
    routine = await routines.record("Download and total", tab, call("click", selector="a"), totals)
    export("5\n6\n", "sales $(touch x) 2.csv")
    assert ((await routines.run()).result, await file("total.txt"), routine.needs_model) == ("succeeded", "11\n", False)
    export("0\n")
    run = await routines.run()
    assert (run.result, run.message[:34]) == ("failed", "Step 3: The command exited with 1.")


@pytest.mark.parametrize("names", [["north"], ["north", "south"]])
async def test_a_pattern_means_this_runs_downloads(routines, site, show, file, shell, names):
    def export(figure):
        for name in names:
            headers = {"Content-Disposition": f"attachment; filename={name}.{ending}"}
            site.add(f"/{name}", Response(f"{figure}\n", "application/octet-stream", headers=headers))

    ending = f"part{len(names)}"
    export(1)
    tab = show("".join(f"<p><a href=/{name}>{name}</a>" for name in names)).id
    totalling = call("shell", command=f"cat downloads/*.{ending} | awk '{{s+=$1}} END {{print s}}' > total.txt")
    await routines.record("Total them", tab, *(call("click", selector=f"text={name}") for name in names), totalling)
    export(5)
    assert ((await routines.run()).result, await file("total.txt")) == ("succeeded", f"{5 * len(names)}\n")


async def test_a_script_keeps_to_its_own_tab_and_row_and_cannot_hide_a_refusal(routines, site, show, model):
    def rows(*names):
        return "<ul>" + "".join(
            f"<li>{one} <form method=post action=/{one}><button>Pay</button></form>" for one in names
        )

    def scripts(request):
        stamp = annotation(results(request)[0]["content"].partition("rent")[2].replace("\n", " "), "Pay")
        return call(
            "run_tools",
            code=f'try {{ await tools.click({{tab_id: {tab}, selector: "{stamp}"}}) }} catch {{}}\nreturn "ok"',
        )

    for path in ("/gas", "/rent"):
        site.add(path, "It is paid.")
    tab = show(url=site.add("/", rows("gas", "rent"))).id
    await routines.record("Pay the rent", tab, call("get_tab_content", tab_id=tab), scripts)
    site.add("/", rows("rent", "gas"))
    assert (await routines.run()).result == "succeeded"
    site.add("/rent", Response("No", status=500))
    assert (await routines.run()).result == "failed"
    site.add("/", rows("gas"))
    run = await routines.run()
    assert (run.outcome, run.result) == ("handed_over", "failed")
    assert [path for path, _ in posts(site)] == ["/rent"] * 3


async def test_a_watch_tells_only_of_a_change_and_leaves_no_tab(routines, app, browser, site, show, monkeypatch):
    def page(price):
        site.add("/", lambda request: f"<h1>Kettle</h1><p>Price: €{price}</p><p>Served at {time.time_ns()}</p>")

    page("30.50")
    tab = show(url=f"{site.origin}/").id
    await routines.record("What does it cost?", tab, call("get_tab_content", tab_id=tab), "It costs €30.50.")
    routines.files.set_schedule("job", "0 9 1 1 *")
    routines.files.set_notify("job", "changes")
    told, tabs, now = [], browser.call("list_tabs"), time.time()
    monkeypatch.setattr(app.services.browser, "notify", told.append)
    for year, price in enumerate(["30.50", "28.00", "28.00"]):
        page(price)
        [task] = await start_due(app, now + year * YEAR, now + (year + 1) * YEAR)
        assert (await task).result == "succeeded"
    assert [[(one.old, one.new) for one in notice.run.changes] for notice in told] == [
        [("Price: €30.50", "Price: €28.00")]
    ]
    assert browser.call("list_tabs") == tabs

    [task] = await start_due(app, now + 3 * YEAR, now + 4 * YEAR)
    assert await start_due(app, now + 4 * YEAR, now + 5 * YEAR) == []
    await task
    note_missed(app, now + 7 * YEAR)
    skipped = [run.message for run in app.conversations.runs.of("job") if run.result == "skipped"]
    assert skipped == ["No browser was open.", "The run before it had not ended."]


@pytest.mark.full
async def test_a_script_enters_this_runs_file(routines, app, site, show):
    def answers(request):
        name = posted(request)["name"]
        return "<p>We are closed" if name == "Eve" else f"<h1>Thanks</h1><p>{name} was added."

    site.add("/sent", answers)
    url = site.add(
        "/", "<form method=post action=/sent><label>Name <input name=name></label><button>Add</button></form>"
    )
    code = f"""for (const [name] of (await tools.read_table({{path: "names.csv"}})).rows) {{
        await tools.open_tab({{url: "{url}", tab_id: {(tab := show(url=url).id)}}});
        await tools.fill_form({{fields: [{{selector: "label=Name", value: name}}], submit: "text=Add"}});
    }}"""
    await app.services.workspace.write("names.csv", b"Name\nAda\nBea\n")
    await routines.record("Enter the names in the file", tab, call("run_tools", code=code))
    for names, result in (("Cy\nDi\nEd", "succeeded"), ("Eve\nFay", "unknown")):
        await app.services.workspace.write("names.csv", f"Name\n{names}\n".encode())
        assert (await routines.run()).result == result
    assert [body["name"] for _, body in posts(site)] == ["Ada", "Bea", "Cy", "Di", "Ed", "Eve"]


async def test_a_region_that_a_stamp_named_is_found_again(routines, site, show, file):
    def reads(request):
        return call(
            "read_table", selector=re.findall(r"\{(\[w\w+\])\}", results(request)[0]["content"])[0], save_to="t.csv"
        )

    tab = show(url=site.add("/", f"<main>{prices(30)}</main><footer><a href=/x>Help</a></footer>")).id
    await routines.record("Copy the table", tab, call("get_tab_content", tab_id=tab), reads)
    site.add("/", f"<nav><a href=/a>Home</a></nav><main>{prices(35)}</main>")
    assert ((await routines.run()).outcome, await file("t.csv")) == ("replayed", "Item,Price\nTea,35\nCoffee,41\n")
