import asyncio
import copy
import json

import pytest

from tabwright.events import Question
from tests.support.records import sign_in
from tests.support.routines import Routines, posts
from tests.support.scripted_model import call

pytestmark = pytest.mark.sampled_in_chromium


@pytest.fixture
async def routines(browser, app, model, records):
    routines = Routines(app, model)
    steps = [
        call("open_tab", url=records.url(1)),
        call("fill", selector="[name=preis]", value="25"),
        call("click", selector="button"),
    ]
    await routines.record(f"Preis auf 25, bei {records.url(1)}", None, *steps)
    yield routines
    routines.files.path("job").unlink()


@pytest.mark.parametrize("expires", ["before", "on_saving"])
async def test_a_routine_hands_over_at_a_login_and_goes_on(browser, routines, records, site, model, expires):
    [name] = routines.files.read("job").parameters
    route = site.routes["/ware/1"]

    def expiring(request):
        if not routines.chat.of(Question) and (expires == "before" or request.method == "POST"):
            records.is_locked = True
        return route(request)

    site.add("/ware/1", expiring)
    running = await routines.start({name: "31"}, at_login=None, in_background=True)
    [question] = await routines.chat.until(lambda: routines.chat.of(Question))
    assert question.tab_id not in [tab["id"] for tab in browser.call("list_tabs", active=True)]
    assert records.rows[1]["preis"] == "25.00"

    await asyncio.to_thread(sign_in, browser)
    await routines.chat.until(lambda: running.done() or len(routines.chat.of(Question)) > 1)
    run = running.result()
    assert (run.result, records.rows[1]["preis"], model.prompts) == ("succeeded", "31.00", []), run
    assert [(item.kind, item.can_undo) for item in routines.chat.receipt if item.outcome == "succeeded"] == [
        ("edited", True)
    ]


@pytest.mark.full
async def test_a_script_hands_over_between_two_records(browser, app, model, records, site):
    code = f"""for (const number of [1, 2, 3]) {{ await tools.open_tab({{url: '{site.origin}/ware/' + number}});
        await tools.fill({{selector: '[name=preis]', value: '25', submit: true}}) }}"""
    routines = Routines(app, model)
    await routines.record(f"Preise bei {site.origin}", None, call("run_tools", code=code), name="script")
    for row in records.rows.values():
        row["preis"] = "10.00"
    route = site.routes["/ware/2"]

    def expiring(request):
        records.is_locked = not routines.chat.of(Question)
        return route(request)

    site.add("/ware/2", expiring)
    site.requests.clear()
    running = await routines.start(name="script", at_login=None)
    await routines.chat.until(lambda: running.done() or routines.chat.of(Question))
    routines.files.path("script").unlink()
    await asyncio.to_thread(sign_in, browser)
    run = await running
    assert (run.result, model.prompts) == ("succeeded", []), run
    assert [path for path, _ in posts(site) if "ware" in path] == ["/ware/1", "/ware/2", "/ware/3"]


@pytest.mark.full
@pytest.mark.timeout(300)
async def test_a_scheduled_run_tells_of_a_login_and_waits(browser, routines, records):
    records.rows[1]["preis"], records.is_locked = "10.00", True
    routines.files.set_schedule("job", "* * * * *", {})

    def notifications():
        with browser.extension_page() as driver:
            return driver.execute_script("return chrome.notifications.getAll()")

    [waiting] = browser.wait(notifications, 90)
    routines.files.set_schedule("job", "", {})
    runs = routines.app.conversations.runs
    assert [run.state for run in runs.of("job") if run.conversation in waiting] == ["waiting"]
    sign_in(browser)
    browser.wait(lambda: [run.result for run in runs.of("job") if run.conversation in waiting] == ["succeeded"])
    assert records.rows[1]["preis"] == "25.00"


async def test_a_table_is_undone_as_a_whole(browser, routines, records, home, tmp_path):
    [name] = routines.files.read("job").parameters
    before = copy.deepcopy(records.rows)
    (file := tmp_path / "preise.csv").write_text(f"{name}\n41\n42\n")
    ran = home.run("routine", "run", "job", "--rows", file, "--json")
    *_, receipt, done = map(json.loads, ran.stdout.splitlines())
    assert [item["fields"][0]["after"] for item in receipt["items"]] == ["41", "42"], done
    undone = home.run("undo")
    assert (undone.returncode, records.rows) == (0, before), undone


async def test_a_chat_undoes_the_routine_that_it_ran(routines, chat, records, model):
    [name] = routines.files.read("job").parameters
    model.will(call("run_routine", name="job", inputs={name: "51"}), "Ok")
    await chat.say("Run it")
    assert (records.rows[1]["preis"], [item.kind for item in chat.receipt]) == ("51.00", ["edited"]), chat.results
    await chat.undo()
    assert records.rows[1]["preis"] == "25.00"
