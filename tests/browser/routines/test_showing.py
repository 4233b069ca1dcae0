"""Recording a person's own input. A run is judged by what the server then gets."""

import random
import signal
import subprocess

import pytest
from selenium.webdriver import Keys

from tests.support.pages import sample
from tests.support.routines import posted, posts
from tests.support.site import Response, Site, redirect
from tests.support.waiting import wait

pytestmark = pytest.mark.sampled_in_chromium
FORM = """<html lang=de><h1>Bestellung</h1><form method=post action=/sent><p><label>Name <input name=name></label>
    <p><label>Stadt <input name=city value=Bonn></label>
    <p><label>Größe <select name=size><option>Klein<option>Mittel<option>Riesig</select></label>
    <p><label><input type=checkbox name=gift> Geschenk</label>
    <fieldset><legend>Versand</legend><label><input type=radio name=way value=post checked> Post</label>
    <label><input type=radio name=way value=bote> Bote</label><label><input type=radio name=way value=abholen> Abholen</label>
    </fieldset><p><label>Notiz <textarea name=note></textarea></label><p><button>Bestellen</button></form>"""
CARD, PASSWORD = "4242 4242 4242 4242", "correcthorse"


@pytest.fixture
def order(site):
    site.add("/sent", "<p>Danke, die Bestellung ist da.")
    return site.add("/form", FORM)


async def succeeds(routines, inputs=None, **options):
    run = await routines.run(inputs, **options)
    assert (run.result, run.outcome) == ("succeeded", "replayed"), (run.message, run.said)
    return run


@pytest.mark.full
async def test_a_field_is_one_step_and_one_input(person, routines, site, order):
    async with person.shows(order, mode="ask"):
        person.type("[name=name]", "Adx", Keys.BACKSPACE, "a")
        person.choose("select", "Mittel")
        person.press("Geschenk")
        person.press("Abholen")
        person.press("Bote")
        person.type("textarea", "Zweimal", Keys.ENTER, "klingeln")
        person.click("h1")
        person.type("[name=name]", "Ada Lovelace")
        person.press("Bestellen")
        person.sees("Danke")
    assert person.tools == ["open_tab", *["fill"] * 5, "click"] and not person.warnings
    assert person.routine.steps[-1].expect.checks[0].says == ["Danke, die Bestellung ist da."]

    await succeeds(
        routines, {"name": "Grace", "größe": "Riesig", "geschenk": "no", "versand": "Abholen"}, answer="deny"
    )
    assert posts(site)[-1][1] == {
        "name": "Grace",
        "city": "Bonn",
        "size": "Riesig",
        "way": "abholen",
        "note": "Zweimal\r\nklingeln",
    }
    site.add("/sent", "<p>Leider ausverkauft.")
    assert (await routines.run()).result == "unknown"


@pytest.mark.parametrize("seed", sample(0, rest=range(1, 12)))
async def test_seeded_edits_replay_to_the_same_values(person, routines, site, order, seed):
    chance = random.Random(seed)
    word = lambda: chance.choice(["Ada", "Köln 7", "=1+1", "{{x}}", "a&b", "12,50"])  # noqa: E731
    field = lambda: chance.choice(["[name=name]", "[name=city]", "textarea"])  # noqa: E731

    def paste():
        person.type(field(), word())
        person.shortcut("a")
        person.shortcut(chance.choice("cx"))
        person.click(field())
        person.shortcut("v")

    edits = [
        lambda: person.type(field(), word()),
        lambda: (person.click(field()), person.keys(Keys.HOME, word(), Keys.BACKSPACE, Keys.END, word())),
        lambda: person.type(field(), Keys.DELETE),
        lambda: (person.click("[name=name]"), person.keys(Keys.TAB, word())),
        lambda: (person.type(field(), word()), person.shortcut("z")),
        paste,
        lambda: person.find("select").send_keys(chance.choice([Keys.DOWN, Keys.UP, Keys.END])),
        lambda: person.press("Geschenk"),
        lambda: person.find("[name=gift]").send_keys(" "),
        lambda: person.press(chance.choice(["Post", "Bote", "Abholen"])),
        lambda: person.find("[name=way]:checked").send_keys(Keys.DOWN),
    ]
    async with person.shows(order):
        for edit in chance.choices(edits, k=12):
            edit()
        person.press("Bestellen") if seed % 2 else person.find("[name=city]").send_keys(Keys.ENTER)
        person.sees("Danke")
    await succeeds(routines)
    shown, replayed = posts(site)
    assert replayed == shown and person.tools.count("fill") <= 6


async def test_no_password_or_card_is_stored(person, routines, site, home):
    login = """<form method=post action=/in><label>Benutzer <input name=u></label>
        <label>Kennwort <input name=k type=password></label><button>Anmelden</button></form>"""
    site.add("/in", redirect("/pay"))
    site.add(
        "/pay", "<form method=post action=/paid><label>Nummer <input name=n></label><button>Zahlen</button></form>"
    )
    site.add("/paid", lambda request: f"<p>Bezahlt mit {posted(request)['n'].replace(' ', '')}.")
    async with person.shows(site.add("/login", login)):
        person.type("[name=u]", "ada")
        person.type("[name=k]", PASSWORD, Keys.ENTER)
        person.type("[name=n]", CARD)
        person.press("Zahlen")
        person.sees("Bezahlt")
    files = [file for file in home.paths.data.rglob("*") if file.is_file()]
    secrets = [PASSWORD.encode(), CARD.encode(), CARD.replace(" ", "").encode()]
    assert not [file for file in files if any(secret in file.read_bytes() for secret in secrets)]
    await succeeds(routines, {"kennwort": "another-one-7", "nummer": "5555555555554444"})
    assert [body for _, body in posts(site)[2:]] == [{"u": "ada", "k": "another-one-7"}, {"n": "5555555555554444"}]


async def test_a_page_adds_no_step_and_nothing_is_left(person, browser, site, order):
    forge = """const [name, city] = document.querySelectorAll('input');
        city.focus(); document.execCommand('insertText', false, 'Forged');
        document.querySelector('[name=gift]').click(); document.querySelector('[value=bote]').parentNode.click();
        const select = document.querySelector('select'); select.value = 'Riesig';
        for (const type of ['input', 'change', 'pointerdown', 'pointerup', 'click', 'beforeinput'])
            for (const target of [select, name, document.querySelector('h1')])
                target.dispatchEvent(new Event(type, {bubbles: true}));
        name.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter', bubbles: true}));
        dispatchEvent(new CustomEvent('tabwright-recording-dialog', {detail: '{"kind": "confirm", "answer": true}'}));"""
    state = """return [document.documentElement.outerHTML, window.own.every((own, at) => own === window.now()[at]),
        Object.getOwnPropertySymbols(window).map(String).filter((name) => name.includes('tabwright'))]"""
    now = "now = () => [confirm, alert, prompt, HTMLElement.prototype.click]; own = now()"
    site.add("/form", f"{FORM}<script>{now}</script>")
    async with person.shows(order):
        person.find("h1")
        browser.driver.execute_script(forge)
        person.type("textarea", "Echt")
    assert [(step.tool, step.arguments.get("value")) for step in person.routine.steps[1:]] == [("fill", "{{notiz}}")]
    wait(lambda: "tabwright" not in browser.driver.execute_script(state)[0])
    assert browser.driver.execute_script(state)[1:] == [True, []]
    if browser.name == "chromium":
        ask = browser.driver.execute_cdp_cmd
        document = ask("DOM.resolveNode", {"nodeId": ask("DOM.getDocument", {})["root"]["nodeId"]})["object"]
        window = ask("Runtime.evaluate", {"expression": "window"})["result"]
        for target in (document, window):
            found = ask("DOMDebugger.getEventListeners", {"objectId": target["objectId"], "pierce": True})
            assert not found["listeners"]


@pytest.mark.full
async def test_menus_frames_pop_ups_and_dialogs(person, routines, browser, site):
    other = Site()
    frame = other.add("/frame", "<form method=post action=/note><label>Note <input name=note></label></form>")
    other.add("/note", "<p>The note is kept.")
    site.add(
        "/popup", "<form method=post action=/code><label>Code <input name=code></label><button>Use</button></form>"
    )
    site.add("/code", "<script>close()</script>")
    site.add("/renamed", "")
    page = f"""<nav onmouseenter="menu.hidden = false" style="width: 9em"><a href=#>Tools</a>
        <div id=menu hidden><button onclick="window.open('/popup')">Voucher</button></div></nav><iframe src="{frame}"></iframe>
        <button onclick="rename()">Rename</button><p id=said></p><script>async function rename() {{
            const title = prompt('New title');
            if (confirm('Rename it?')) await fetch('/renamed', {{method: 'POST', body: new URLSearchParams({{title}})}});
            said.textContent = `It is now called ${{title}}.` }}</script>"""
    driver = browser.driver
    try:
        async with person.shows(site.add("/desk", page), mode="ask"):
            first = driver.current_window_handle
            person.hover("nav a")
            person.press("Voucher")
            person.turn_to_new_tab([first])
            person.type("input", "WINTER")
            person.press("Use")
            wait(lambda: driver.window_handles == [first])
            driver.switch_to.window(first)
            driver.switch_to.frame(0)
            person.type("input", "Fragile", Keys.ENTER)
            person.sees("kept")
            driver.switch_to.default_content()
            person.press("Rename")
            person.answers("Spring")
            person.answers()
            person.sees("now called")
        assert person.tools == ["open_tab", "hover", "click", "fill", "click", "fill", "click"]
        await succeeds(routines, {"code": "SUMMER", "note": "Heavy", "new_title": "Autumn"}, answer="deny")
        assert posts(site)[2:] == [("/code", {"code": "SUMMER"}), ("/renamed", {"title": "Autumn"})]
        assert posts(other)[-1] == ("/note", {"note": "Heavy"})
    finally:
        other.close()


async def test_files_and_the_address_bar(person, routines, browser, site, app, tmp_path):
    (file := tmp_path / "may.txt").write_text("May")
    site.add("/report", Response("a,b", "text/csv", headers={"Content-Disposition": "attachment; filename=report.csv"}))
    site.add("/taken", "<p>The file has arrived.</p><a href=/report>Report</a>")
    upload = """<form method=post action=/taken enctype=multipart/form-data>
        <label>Invoice <input type=file name=invoice></label><button>Hand in</button></form>"""
    async with person.shows(site.add("/start", "<h1>Start</h1>"), mode="ask"):
        browser.driver.get(site.add("/upload", upload))
        person.find("input")
        person.upload("input", file)
        person.press("Hand in")
        person.press("Report")
        wait(lambda: (browser.downloads / "report.csv").exists())
    assert person.tools == ["open_tab", "upload_file", "click", "click"]
    assert await app.services.workspace.read(person.routine.parameters["invoice"].default) == b"May"
    await app.services.workspace.write("june.txt", b"June")
    site.add("/report", Response("c,d", "text/csv", headers={"Content-Disposition": "attachment; filename=june.csv"}))
    await succeeds(routines, {"invoice": "june.txt"}, answer="deny")
    assert b"June" in next(sent.body for sent in reversed(site.requests) if sent.path == "/taken")
    assert await app.services.workspace.read("downloads/june.csv") == b"c,d"


@pytest.mark.parametrize("ending", sample("enter", rest=["interrupt"]))
async def test_in_a_terminal(person, routines, browser, site, order, home, ending):
    browser.driver.get(order)
    with home.spawn("routine", "record", "order", stderr=subprocess.PIPE) as command:
        assert command.stdout.readline().startswith(f"recording {order}")
        person.type("[name=name]", "Ada")
        person.press("Bestellen")
        person.sees("Danke")
        if ending == "interrupt":
            command.send_signal(signal.SIGINT)
        output, steps = command.communicate("\n" if ending == "enter" else None, timeout=60)
    assert command.returncode == 0 and "Danke" in output and "click button 'Bestellen'" in steps
    await succeeds(routines, {"name": "Grace"}, name="order")
    assert posts(site)[-1][1]["name"] == "Grace"
    assert "already" in home.run("routine", "record", "order").stderr
