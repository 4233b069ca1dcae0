"""A routine's page in the panel."""

import threading
import time

import pytest
from selenium.webdriver import Keys

from tabwright.service.routines import start_due
from tests.support.pages import form
from tests.support.routines import posted, posts
from tests.support.screen import Screen
from tests.support.scripted_model import call
from tests.support.waiting import wait

pytestmark = pytest.mark.sampled_in_chromium
FORM = """<h1>Order</h1><form method=post action=/sent><p><label>Full name: <input name=name></label>
    <p><label>Size <select name=size><option>Small<option>Large</select></label>
    <p><label><input type=checkbox name=gift> Gift wrap</label><p><label>Note <textarea name=note></textarea></label>
    <p><button>Order</button></form>"""


@pytest.fixture
async def panel(routines, browser, site, show):
    site.add(
        "/sent",
        lambda request: "Thanks, it is placed." if posted(request)["name"] else "<p class=error>A name is needed",
    )
    fields = form({"[name=name]": "Ada", "select": "Large", "[name=gift]": "true", "textarea": "Ring twice"})
    tab = show(url=site.add("/form", FORM)).id
    await routines.record(
        "Order for Ada. Ring twice", tab, call("fill_form", fields=fields, submit="button"), mode="ask"
    )
    return Screen(browser, f"panel.html?chat={routines.chat.conversation.id}")


async def test_its_inputs_steps_and_schedule(panel, routines, app, site):
    panel.press("More")
    panel.press("Save as a routine")
    panel.type("dialog input", "job")
    panel.sees("already a routine", "dialog")
    panel.type("dialog input", "order")
    panel.sees("Set “Full name” to ‹Full name›", ".routine-steps")
    panel.sees("The page must say “Thanks, it is placed.”")
    panel.sees(f"Act on {site.origin}")

    panel.type("[name=full_name]", "Grace")
    panel.choose("select[name=size]", "Small")
    panel.click("input[type=checkbox][name=gift_wrap]")
    panel.find("textarea[name=note]").send_keys("\nThen wait")
    panel.type("[name=schedule]", "0 9 1 1 *")
    panel.sees("Next run")
    [task] = await start_due(app, time.time(), time.time() + 400 * 86_400)
    assert (await task).result == "succeeded"
    assert posts(site)[-1][1] == {"name": "Grace", "size": "Small", "note": "Ring twice\r\nThen wait"}
    panel.sees("Succeeded", ".routine-runs")

    panel.press("Remove step 1")
    panel.press("Remove")
    panel.sees("works in the tab that this step opens")
    panel.press("Remove step 5")
    panel.press("Remove")
    wait(lambda: not panel.all("[name=note]"))
    panel.press("Run")
    panel.sees("All 5 steps were done.")
    assert posts(site)[-1][1] == {"name": "Grace", "size": "Small", "note": ""}


async def test_a_table_can_be_stopped_and_goes_on(panel, site, app, tmp_path):
    asked, released, answer = threading.Event(), threading.Event(), site.routes["/sent"]
    site.add("/sent", lambda request: (asked.set(), released.wait(60), answer(request))[-1])
    (file := tmp_path / "people.csv").write_text('FULL NAME;Note;Id\nAlan;"One\nTwo";1\n;Nobody;2\nEdsger;=1+1;3\n')
    panel.press("Routines")
    panel.find("[name=rows]").send_keys(str(file))
    panel.sees("These columns feed no input")
    for name in ("size", "gift_wrap"):
        panel.choose(f"[name=column-{name}]", "same")
        wait(lambda name=name: not panel.all(f"[name=column-{name}] option[value='']"))
    panel.press("Run the rows (3)")
    wait(asked.is_set)
    panel.press("Stop")
    panel.sees("Running", ".routine-rows")
    released.set()
    panel.sees("Stopped", ".routine-runs .badge")
    panel.press("Run the rows (2)")
    wait(lambda: panel.texts(".routine-rows .badge") == ["Succeeded", "Failed", "Succeeded"])
    panel.sees("A name is needed", ".routine-rows")
    panel.sees("2 of 3 rows succeeded. Of these, 1 did in an earlier run. Failed: 1. See", ".routine-runs")
    assert [(body["name"], body["note"]) for _, body in posts(site)[1:]] == [
        ("Alan", "One\r\nTwo"),
        ("", "Nobody"),
        ("Edsger", "=1+1"),
    ]
    saved = (await app.services.workspace.read("routines/job-people-results.csv")).decode()
    assert (saved.count("succeeded"), saved.count("failed"), ",=1+1" in saved) == (2, 1, False)


@pytest.mark.sampled_in_chromium
@pytest.mark.full
async def test_an_unknown_run_is_confirmed_and_its_check_edited(panel, routines, site):
    site.add("/sent", "Your code is KQWZX.")
    panel.press("Routines")
    panel.press("Run")
    panel.sees("Your code is KQWZX.")
    panel.driver.switch_to.window(panel.handle)  # the run has opened its tab in front
    panel.press("That was right")
    panel.sees("You confirmed that this run was right.")
    panel.press("Routines")
    panel.sees("Succeeded", ".routine-runs")
    panel.sees("The page must say “Your code is KQWZX.”", ".routine-steps")

    site.add("/sent", "Your code is PLMNO.")
    assert (await routines.run(in_background=True)).result == "unknown"
    panel.sees("That was right", ".routine-runs")
    panel.press("Edit the check of step 6")
    says = panel.all("dialog [name=says]")[1]
    says.send_keys(Keys.CONTROL, "a")
    says.send_keys("Your code is {{code}}.")
    panel.press("Save")
    panel.sees("no input named code", "dialog")
    says.send_keys(Keys.CONTROL, "a")
    says.send_keys("Your code is {{*}}.")
    panel.press("Remove answer 1")
    panel.press("Save")
    panel.sees("Your code is ….", ".routine-steps")
    assert (await routines.run(in_background=True)).result == "succeeded"
    site.add("/sent", "Thanks, it is placed.")
    assert (await routines.run(in_background=True)).result == "unknown"
