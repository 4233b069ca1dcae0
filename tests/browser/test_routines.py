import json
import shutil
import time

import pytest

from tabwright.routines.recording import routine_of
from tabwright.routines.replay import Replay
from tabwright.service.routines import start_due
from tabwright.store.routines import RoutineFiles
from tests.support.chat import Chat
from tests.support.pages import annotation
from tests.support.screen import Panel
from tests.support.scripted_model import call, results
from tests.support.waiting import wait

pytestmark = pytest.mark.sampled_in_chromium  # the host decides nearly all of this
FORM = """<form action=/sent><fieldset><legend>Billing</legend><label>City <input id=a name=billing></label></fieldset>
    <fieldset><legend>Shipping</legend><label>City <input id=b name=shipping></label></fieldset>
    <label>Size <select name=size><option>S<option>L</select></label> <button class=go>Order</button></form>"""
REDESIGNED = """<form action=/sent><div><button class=x9>Order</button></div><label for=s7>Size</label>
    <select id=s7 name=size><option>L<option>S</select><section><h3>Shipping</h3><p><input aria-label=City name=shipping>
    </section><section><h3>Billing</h3><input id=b aria-label=City name=billing></section></form>"""


@pytest.fixture(autouse=True)
def no_routines(browser, app):
    shutil.rmtree(browser.home.paths.data / "routines", ignore_errors=True)
    app.conversations.runs.forget("order")


def sent(site):
    return [request.query for request in site.requests if request.path == "/sent"]


def will_order(model, tab_id):
    def fill_in(request):
        page = results(request)[0]["content"]
        shipping = annotation(page.partition("Shipping")[2], "City")
        values = {annotation(page, "City"): "Lima", shipping: "Oslo", annotation(page, "Size"): "L"}
        fills = [call("fill", selector=selector, value=value) for selector, value in values.items()]
        return [*fills, call("click", selector=annotation(page, "Order"))]

    model.will(call("get_tab_content", tab_id=tab_id), fill_in, "Ordered")


def test_a_routine_replays_without_a_model_and_hands_over(browser, show, site, model, home):
    site.add("/sent", "Thanks")
    will_order(model, show(url=site.add("/form", FORM), active=True).id)
    panel = Panel(browser)
    panel.sees("form", ".current-tab")
    panel.say("Order one")
    panel.press("In this chat")
    panel.sees("Shipping: City", ".review")
    panel.press("Allow once")
    panel.sees("Ordered")
    panel.press("More")
    panel.press("Save as a routine")
    panel.type("dialog input", "order")
    assert "[w" not in (text := wait(lambda: panel.all(".card") and RoutineFiles(home.paths).path("order").read_text()))
    assert text.startswith("version = 3")
    calls = len(model.prompts)

    panel.type("[name=city]", "Rome")
    panel.press("Run")
    panel.sees("All 5 steps were done.")
    site.add("/form", REDESIGNED)
    assert home.run("routine", "run", "order", "city_2=Bern & co", "size=S").returncode == 0
    assert sent(site)[1:] == [
        {"billing": "Rome", "shipping": "Oslo", "size": "L"},
        {"billing": "Lima", "shipping": "Bern & co", "size": "S"},
    ]
    assert len(model.prompts) == calls

    site.add("/form", FORM.replace("Size", "Fit"))
    model.will([call("fill", selector="select", value="S"), call("click", selector="button")], "Finished by hand")
    handed = home.run("routine", "run", "order", "size=S", "--json")
    assert json.loads(handed.stdout.splitlines()[-1])["text"] == "Finished by hand"
    assert 'no select "Size"' in model.prompts[calls]["messages"][-1]["content"]
    assert sent(site)[-1] == {"billing": "Lima", "shipping": "Oslo", "size": "S"}
    panel.press("Routines")
    wait(lambda: panel.texts(".entry .badge") == ["Succeeded"] * 3)
    panel.sees("Agent took over", ".entry")
    panel.type("[name=schedule]", "every day")
    panel.sees("is no schedule")


@pytest.mark.full
async def test_a_schedule_runs_once_under_the_saved_permissions(app, show, site, model, home):
    site.add("/sent", "Thanks")
    will_order(model, tab := show(url=site.add("/form", FORM)).id)
    await Chat(app, "auto").say("Order one", tab)
    assert home.run("routine", "save", "order").returncode == 0
    (files := RoutineFiles(home.paths)).set_schedule("order", "0 9 1 1 *")
    home.configure({"permissions.mode": "read"})
    now, later = time.time(), time.time() + 400 * 86_400
    assert await start_due(app, now, now + 1) == []
    [run] = await start_due(app, now, later)
    assert (await run).outcome == "replayed"
    assert await start_due(app, now, later) == []
    assert len(sent(site)) == 2

    files.path("order").write_text(files.path("order").read_text().replace("http://127.0.0.1:", "http://localhost:", 1))
    refused = home.run("routine", "run", "order")
    assert (refused.returncode, "Permission is needed" in refused.stderr) == (1, True)
    assert "no input colour" in home.run("routine", "run", "order", "colour=red").stderr


async def test_a_routine_holds_no_password(app, show, model, home):
    page = show("<label>Pass <input type=password oninput='document.title = this.value.length'></label>")
    model.will(call("fill", selector="input", value="hunter2!"), "Typed")
    await Chat(app, "auto").say("My password is hunter2!", page.id)
    home.run("routine", "save", "login")
    assert "hunter2" not in RoutineFiles(home.paths).path("login").read_text()
    assert "tabwright secret set routine.login.pass" in home.run("routine", "run", "login").stderr
    done = home.run("routine", "run", "login", "pass=another-secret", "--json")
    assert (done.returncode, "another-secret" in done.stdout) == (0, False)
    assert page.browser.call("list_tabs", title_pattern="^14$")


async def test_a_whole_form_and_a_typed_password_become_inputs(app, show, site, model, home):
    site.add("/sent", "Thanks")
    page = show(url=site.add("/form", FORM.replace("<button", "<input type=password aria-label=Pin name=pin><button")))
    fields = [{"selector": "#a", "value": "Lima"}, {"selector": "label=Size", "value": "L"}]
    model.will(
        call("type_text", selector="label=Pin", text="hunter2"),
        call("fill_form", fields=fields, submit=".go"),
        "Ordered",
    )
    (chat := Chat(app, "auto")).otherwise = "once"
    await chat.say("Order one", page.id)
    routine = routine_of(chat.conversation)
    assert [step.tool for step in routine.steps] == ["open_tab", "type_text", "fill", "fill", "click"]
    assert "hunter2" not in str(routine) and list(routine.parameters) == ["pin", "city", "size"]
    RoutineFiles(home.paths).create("order", routine)
    replay = Replay("order", app.services, app.conversations)
    Chat(app, conversation=replay.conversation).otherwise = "once"
    await (await replay.start({"pin": "s3cret", "city": "Rome"}))
    assert sent(site)[-1] == {"billing": "Rome", "size": "L", "pin": "s3cret"}
