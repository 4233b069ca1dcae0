"""Pages on which a result once said something other than what the page showed or held."""

import base64
import io

import pytest
from PIL import Image

from tests.support.chat import Chat
from tests.support.pages import annotation, document_in
from tests.support.scripted_model import call
from tests.support.site import Response

pytestmark = pytest.mark.sampled_in_chromium


def test_a_panel_is_read_where_its_parent_is_off_the_page(show):
    page = show("""<button onclick="panel.hidden = false">Publish</button>
        <div style="position:fixed;top:-9999em;width:200px">Far away<section><div id=panel hidden
        style="position:fixed;top:50px;right:0">Ready? <button>Confirm</button></div></section></div>
        <div style="position:absolute;left:-5000px"><p style="position:absolute;left:5020px;top:90px">Back in view</p>
        <p style="position:absolute">Still away</p></div>""")
    assert "Confirm" in page.do("click", "text=Publish")
    assert "is there" in page.do("wait_for", text="Ready?")
    content = page.read()
    assert "Back in view" in content and "away" not in content


def test_readings_follow_their_word(show):
    page = show("""<p><ruby>東<rt>とう</rt>京<rt>きょう</rt></ruby>へ<a href=#there><ruby>大<rp>(</rp><rt>おお</rt><rp>)</rp>
        </ruby><ruby>阪<rt>さか</rt></ruby></a>""")
    assert page.read().startswith("東京(とうきょう)へ[大阪(おおさか)]")
    assert page.click(selector="text=東京").get("code") is None


RSS = """<?xml version="1.0"?><rss version="2.0"><channel><title>Hafen</title>
    <item><title>Fähre &amp; Bus</title><description><![CDATA[Ab Montag]]></description></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Hafen</title><entry><link href="/1"/>
    <title type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">Fähre <b>&amp; Bus</b></div></title>
    <summary>Ab Montag</summary></entry></feed>"""


@pytest.mark.parametrize("feed", [RSS, ATOM], ids=["rss", "atom"])
def test_a_feed_is_read(show, site, feed):
    content = show(url=site.add("/feed", Response(feed, "application/xml"))).read()
    assert "title: Hafen\n" in content and ": Fähre & Bus\n" in content and content.endswith(": Ab Montag")


def test_options_of_one_name_are_told_apart_by_their_groups(show):
    page = show("""<select id=city><option>Any<optgroup label=France><option value=fr>Paris<option>Lyon</optgroup>
        <optgroup label=Texas><option value=tx>Paris</optgroup></select>
        <select id=land><optgroup label=Usual><option value=de>Germany</optgroup><optgroup label=All>
        <option>Chad<option value=de>Germany</select>
        <div id=own role=combobox aria-controls=list aria-expanded=true>None</div><div id=list role=listbox
        onclick="own.textContent = event.target.textContent; window.picked = event.target.parentNode.ariaLabel">
        <div role=group aria-label=France><p role=option>Paris</div><div role=group aria-label=Texas><p role=option>Paris</div></div>""")
    assert "(Any; France: Paris, Lyon; Texas: Paris)" in page.read()
    for selector in ("#city", "#own"):
        refusal = page.fill(selector=selector, value="Paris")
        assert refusal["code"] == "ambiguous" and '"Texas: Paris"' in refusal["error"]
    assert page.run("return [city.value, window.picked]") == ["Any", None]
    assert page.fill(selector="#city", value="Paris (Texas)")["value"] == "Texas: Paris"
    page.do("fill", "#own", value="Texas: Paris")
    assert page.run("return [city.value, window.picked]") == ["tx", "Texas"]
    page.do("click", "option[value=fr]")
    page.do("fill", "#land", value="Germany")
    assert page.run("return [city.value, land.value]") == ["fr", "de"]


BLOCKS = """<div id=doc><p contenteditable>Kept</p><p contenteditable id=empty style=min-height:2em></p></div><script>
    doc.addEventListener("paste", (event) => {
        event.preventDefault();
        const lines = ["Kept", ...event.clipboardData.getData("text/plain").split("\\n")];
        doc.innerHTML = lines.map((line) => `<div contenteditable>${line}</div>`).join("");
    })</script>"""


@pytest.mark.parametrize("arguments", [{"value": "One\nTwo"}, {"value": "One", "format": "markdown"}])
def test_an_editor_may_replace_its_element_on_a_paste(show, arguments):
    page = show(BLOCKS)
    assert page.fill(selector="#empty", **arguments).get("value") == arguments["value"]
    assert page.run("return doc.innerText") == f"Kept\n{arguments['value']}"


@pytest.mark.parametrize("before", ["", "<p><br></p>", "<h1>Old</h1><p>text</p>"])
def test_markdown_begins_on_the_first_line(show, before):
    page = show(f"<div id=editor contenteditable style=min-height:3em>{before}</div>")
    for markdown in ("- One\n- Two", "# Title\nText", "> Quote\n\nText", "```\ncode\n```\nText", "|a|b|\n|-|-|\n|1|2|"):
        page.do("fill", "#editor", value=markdown, format="markdown")
        assert document_in(page.read()).split("\n")[0] == markdown.split("\n")[0]


def rows(template):
    return "".join(template.format(code=code) for code in ("HC-001", "HC-002", "HC-0020", "Not HC-002"))


EDIT = "<button onclick=\"window.edited = '{code}'\">Edit</button>"


@pytest.mark.parametrize(
    "html",
    [
        f"<h1>HC-002</h1><table>{rows('<tr><td>{code}<td><a href=#>Edit all</a>' + EDIT)}<tr><td>HC-9<td>Locked</table>",
        f"<div>{rows('<div><div><b>{code}</b></div><div>' + EDIT + '</div></div>')}<div><div><b>HC-9</b></div></div></div>",
        f"<ul>{rows('<li>{code} ' + EDIT.replace('>Edit', ' aria-label=Edit>'))}<li>HC-9</ul>",
    ],
    ids=["table", "cards", "icons"],
)
def test_a_control_is_named_by_its_row(show, html):
    page = show(html)
    for selector, code in (("row=HC-0020 >> button", "HC-0020"), ("row=HC-002 >> text=Edit", "HC-002")):
        page.do("click", selector)
        assert page.run("return edited") == code
    assert page.refused("click", "row=HC >> button") == "ambiguous"
    assert page.refused("click", "row=HC-9 >> button") == "not_found"


@pytest.mark.parametrize(
    "style",
    [
        ".more { position: relative; left: -9999em } tr:hover .more { position: static }",
        ".more { display: none } tr:hover .more, p:hover { display: block }",
        ".more { visibility: hidden } tr:hover > td > .more { visibility: visible }",
    ],
    ids=["away", "none", "hidden"],
)
def test_row_actions_that_show_on_hover_are_named_and_can_be_clicked(show, style):
    row = "<tr><td>{code}<div class=more>" + EDIT + " | <a href=#>Trash</a></div><td><a href=# hidden>Never</a>1"
    page = show(f"<style>{style}</style><table><tr><th>Code<th>Count{rows(row)}</table>")
    content = page.read()
    assert content.count("On hover, here and in like rows: Edit, Trash") == 1 and "Never" not in content
    assert page.read_table()["rows"][0] == ["HC-001", "1"]
    page.do("click", "row=HC-002 >> text=Edit")
    assert page.run("return edited") == "HC-002"


MASK = """<form onsubmit="event.preventDefault(); window.sent = phone.value"><input id=phone autocomplete=off>
    <button>Send</button></form><script>let digits = "77";
    const draw = () => phone.value = digits.replace(/(\\d{3})(?=\\d)/g, "$1-");
    phone.onkeydown = ({key}) => { if (/^\\d$/.test(key)) digits += key; if (key === "Backspace") digits = digits.slice(0, -1) };
    phone.onblur = draw; draw()</script>"""


def test_a_mask_that_keeps_its_digits_from_keys_gets_keys(show):
    page = show(MASK)
    assert page.fill(selector="#phone", value="555123456").get("value") == "555-123-456"
    assert page.run("return [digits, document.activeElement.id]") == ["555123456", "phone"]
    page.do("fill", "#phone", value="111222", submit=True)
    assert page.run("return sent") == "111-222"
    assert "changes" in page.fill_form(fields=[{"selector": "#phone", "value": "333444"}], submit="text=Send")
    assert page.run("return sent") == "333-444"


def test_a_value_that_goes_with_the_focus_is_a_mismatch(show):
    page = show("<input id=day value=Monday onblur=\"value = 'Monday'\">")
    assert page.refused("fill", "#day", value="Someday") == "mismatch"


@pytest.mark.parametrize(
    "opens",
    ["true", "event.keyCode === pressed", "event.keyCode >= 48 && pressed >= 48 && pressed !== 229"],
    ids=["any", "same key", "letter"],
)
def test_a_list_that_opens_on_keyup_shows_its_suggestions(show, opens):
    page = show(f"""<input id=city role=combobox aria-controls=list><ul id=list role=listbox hidden></ul><script>
        let pressed; city.onkeydown = (event) => pressed = event.keyCode;
        city.onblur = () => list.hidden = true;
        city.onkeyup = (event) => {{ if (!({opens})) return; list.hidden = false;
            list.innerHTML = ["Berlin", "Bern", "Rome"].filter((name) => name.startsWith(city.value))
                .map((name) => `<li role=option>${{name}}`).join("") }}</script>""")
    changes = page.do("fill", "#city", value="Ber")
    assert annotation(changes, "Berlin") and "Bern" in changes and "Rome" not in changes


def test_suggestions_without_the_markup_of_options_stay_open(show):
    page = show("""<input id=city role=combobox onblur="menu.innerHTML = ''"
        onkeyup="menu.innerHTML = '<p style=margin:0;line-height:40px>Berlin</p>'"><div id=menu></div>""")
    assert "Berlin" in page.do("fill", "#city", value="Ber")


def test_printing_is_reported_and_blocks_nothing(show):
    page = show("""<button onclick="print()">Page</button><button onclick="const frame = document.createElement('iframe');
        document.body.append(frame); frame.contentWindow.onbeforeprint = onbeforeprint; frame.contentWindow.print()">Part</button>
        <script>onbeforeprint = () => window.printed = true</script>""")
    for name in ("Page", "Part"):
        assert "asked to print" in page.do("click", f"text={name}")
    assert page.run("return window.printed") is None


def test_a_change_of_a_drawing_is_reported(show):
    page = show("""<svg width=300 height=150 onmouseup="if (event.target.id === 'to') insertAdjacentHTML('beforeend', '<line x2=9 />')">
        <rect id=from width=40 height=40 /><rect id=to x=200 width=40 height=40 /></svg>
        <canvas id=pad onclick="getContext('2d').fillRect(10, 10, 3, 3)"></canvas>""")
    assert page.do("drag", "#from", to="50,50") == "Nothing changed."
    assert "it had 2 shapes, and now has 3" in page.do("drag", "#from", to="#to")
    assert "The drawing changed" in page.do("click", "#pad")


def test_a_picture_of_a_zoomed_page_shows_the_element(show, browser):
    page = show(
        "<div style='height:900px'></div><div id=box style='margin-left:90px;width:100px;height:60px;background:red'></div>"
    )
    with browser.extension_page() as driver:
        driver.execute_script("return chrome.tabs.setZoom(arguments[0], 1.5)", page.id)
    try:
        shot = page.screenshot(selector="#box", path="zoomed.png")
        data = browser.call("shell", command="base64 -w0 zoomed.png")["stdout"]
    finally:
        with browser.extension_page() as driver:
            driver.execute_script("return chrome.tabs.setZoom(arguments[0], 0)", page.id)
    picture = Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB")
    assert (picture.width * shot["scale"], picture.height * shot["scale"]) == pytest.approx((100, 60), abs=1)
    assert picture.crop((2, 2, picture.width - 2, picture.height - 2)).getcolors()[0][1:] == ((255, 0, 0),)
    assert len(picture.crop((2, 2, picture.width - 2, picture.height - 2)).getcolors()) == 1


def test_a_frozen_tab_is_woken_and_keeps_its_page(browser, site):
    if browser.name == "firefox":
        return  # it only unloads tabs, which test_tabs.py covers
    driver, url = browser.driver, site.add("/cold", "<input id=note>")
    front = driver.current_window_handle
    driver.switch_to.new_window("tab")
    driver.get(url)
    driver.execute_script("note.value = 'Kept'")
    [tab] = browser.call("list_tabs", url_pattern="/cold")
    [other] = browser.call("list_tabs", url_pattern="about:blank")
    browser.call("activate_tab", tab_id=other["id"])
    driver.execute_cdp_cmd("Page.setWebLifecycleState", {"state": "frozen"})
    driver.switch_to.window(front)
    assert '"Kept"' in browser.call("get_tab_content", tab_id=tab["id"])["content"]


@pytest.mark.full
@pytest.mark.timeout(300)
def test_a_huge_page_is_waited_for_while_it_is_being_read(show):
    """The page stands in for a busy machine: it answers slowly when a read looks for its click handlers."""
    rows = "<tr><td>Row<td>1" * 5000
    page = show(f"""<table>{rows}</table><p id=slow>End</p><script>let isFirst = true;
        Object.defineProperty(slow, "ondblclick", {{get() {{
            for (const end = Date.now() + 16000 * isFirst; Date.now() < end; ); isFirst = false }}}})</script>""")
    assert "End" in page.read(max_length=10**6)


async def test_a_model_gets_a_page_as_it_opens_and_its_menu_only_once(browser, site, app, model, home):
    menu = "<nav>" + "".join(f"<a href=/{number}>Department {number}</a>" for number in range(40)) + "</nav>"
    site.add("/7", f"{menu}<h1>Seven</h1>")
    url = site.add("/start", f"{menu}<h1>Start</h1>")
    home.configure({"permissions.allow_sites": [site.origin], "permissions.mode": "auto"})
    model.will(
        call("open_tab", url=url),
        call("click", selector="text=Department 7"),
        call("get_tab_content"),
        call("open_tab", url=url, read=False),
        "Done",
    )
    await (chat := Chat(app)).say("Go to seven")
    opened, clicked, read, unread = chat.results
    assert not any("error" in result for result in chat.results), chat.results
    assert "# Start" in opened["content"] and opened["status"] == "complete" and "content" not in unread
    assert (
        "# Seven" in clicked["changes"]
        and "As before" in clicked["changes"]
        and "Department 20" not in clicked["changes"]
    )
    assert "Department 20" in read["content"]
    assert "content" not in browser.call("open_tab", url=url)
    assert "# Start" in browser.call("open_tab", url=url, read=True)["content"]
