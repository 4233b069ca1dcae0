import base64
import io
import time

import pytest
from PIL import Image

from tests.support.pages import annotation
from tests.support.site import Response

LOG = """<script>const log = []; for (const type of %s) addEventListener(type, (e) => log.push(type), true)</script>"""


def test_a_click_is_the_whole_sequence_and_steals_no_focus(browser, show):
    types = ["pointerdown", "mousedown", "focusin", "pointerup", "mouseup", "click", "dblclick", "contextmenu"]
    page = show(f"""<div style="height:3000px"></div>{LOG % types}
        <button id=go onclick="out.textContent = 'Trusted ' + event.isTrusted">Go</button><p id=out>Before</p>""")
    result = page.click(selector="{#go}")
    trusted = str(browser.name == "chromium").lower()
    assert result == {"tab_id": page.id, "url": page.url, "changes": f"Gone: Before\nTrusted {trusted}"}
    assert page.run("return log.splice(0)") == types[:6]
    assert page.do("click", "text=Go", count=2) == "Nothing changed."
    page.do("click", "#go", button="right")
    assert {"dblclick", "contextmenu"} <= set(page.run("return log"))
    assert page.id not in [tab["id"] for tab in browser.call("list_tabs", active=True)]


@pytest.mark.sampled_in_chromium
def test_nothing_is_done_to_a_target_that_is_not_ready(show):
    page = show(f"""{LOG % ["click"]}<button id=a>Under</button><button id=b disabled>Off</button><i id=c hidden>x</i>
        <div style="position:fixed;inset:0">Cookie wall</div>""")
    covered = page.click(selector="#a")
    assert (covered["code"], "Cookie wall" in covered["error"]) == ("covered", True)
    codes = [page.click(selector=selector)["code"] for selector in ("#b", "#c", "button", "#none")]
    assert codes == ["disabled", "hidden", "ambiguous", "not_found"]
    assert page.run("return log") == []


def test_a_target_is_waited_for_but_never_swapped(show):
    page = show("<p><button disabled onclick=\"this.textContent='Hit'\">Soon</button></p>")
    selector = page.find("Soon")
    page.run("setTimeout(() => document.querySelector('button').disabled = false, 200)")
    assert "Hit" in page.do("click", selector)
    page.run("const p = document.querySelector('p'); p.innerHTML = p.innerHTML")
    assert page.click(selector=selector)["code"] == "stale"


def test_changes_wait_for_the_server_and_later_ones_come_next(show, site):
    site.add("/api", lambda request: time.sleep(0.3) or "Saved on the server")
    page = show("""<button onclick="fetch('/api').then((r) => r.text()).then((t) => o.append(t))">Save</button>
        <p id=o></p><input>""")
    assert page.do("click", "button") == "Saved on the server"
    page.run("o.after('Much later')")
    assert "Much later" in page.do("fill", "input", value="x")


def test_navigation_new_tabs_and_downloads(browser, show, site):
    there = site.add("/there", "<h1>Arrived</h1>")
    site.add("/f.csv", Response("a,b", "text/csv", headers={"Content-Disposition": "attachment"}))
    page = show("""<a id=n href=/there target=_blank>New</a> <a id=d href=/f.csv>Get</a> <a id=s href=/there>Same</a>
        <button onclick="history.pushState(0, '', '/spa'); this.textContent = 'Routed'">Route</button>""")
    front = browser.call("list_tabs", active=True)
    changes = page.do("click", "#n")
    [opened] = browser.call("list_tabs", url_pattern="/there")
    assert changes == f"Opened new tab {opened['id']}: {there}"
    assert [tab["id"] for tab in browser.call("list_tabs", active=True)] == [front[0]["id"]]
    assert "Downloaded downloads/" in page.do("click", "#d") + page.do("wait_for", timeout_secs=0.5)
    assert page.navigate(to="forward")["code"] == "not_found"
    assert page.do("click", "#s") == f"Navigated to {there}\n# Arrived"
    assert page.navigate(to="back")["url"] == page.url
    assert page.navigate(to="forward")["url"] == there
    page.do("navigate", to="back")
    assert page.do("click", "button").startswith(f"Navigated to {site.origin}/spa\n")


def test_dialogs_never_hang(show):
    page = show("<button onclick=\"alert('Hi'); this.textContent = 'Said ' + confirm('Sure?')\">Ask</button>")
    changes = page.do("click", "button")
    assert 'Dialog (alert): "Hi"\nDialog (confirm, accepted): "Sure?"' in changes
    assert "Said true" in changes
    assert "Said false" in page.do("click", "button", dismiss=True)


def test_fill_takes_every_kind_of_field(show):
    page = show("""<form onsubmit="event.preventDefault(); o.append(new URLSearchParams(new FormData(this)))">
        <input name=t value=old><textarea name=a></textarea><input name=d type=date><input name=r type=range>
        <select name=s><option value=1>One<option value=2>Two</select><input name=n type=number>
        <select name=m multiple><option>x<option>y<option>z</select><input name=c type=checkbox>
        <input name=k type=radio value=a checked><input name=k type=radio value=b><input id=ro readonly>
        <button>Go</button></form><p id=o></p><div contenteditable id=e>Old <b>text</b></div>""")
    values = {"a": "é\n2", "d": "2026-02-03", "r": 70, "s": "two", "n": "1.5", "m": "x, z", "c": True}
    for name, value in values.items():
        page.do("fill", f"[name={name}]", value=value)
    page.do("fill", "[name=c]", value="true")
    page.do("fill", "[value=b]", value="true")
    assert 'Invalid field "n: ' in page.do("click", "button")
    page.do("fill", "[name=n]", value=2)
    submitted = page.do("fill", "[name=t]", value="new", submit=True)
    assert "t=new&a=%C3%A9%0A2&d=2026-02-03&r=70&s=2&n=2&m=x&m=z&c=on&k=b" in submitted.replace("%0D", "")
    assert '= "Fresh"' in page.do("fill", "#e", value="Fresh")
    assert "One, Two" in page.fill(selector="[name=s]", value="Three")["error"]
    assert "2026-12-31" in page.fill(selector="[name=d]", value="3/2/2026")["error"]
    assert page.fill(selector="#ro", value="x")["code"] == "disabled"
    assert page.fill(selector="button", value="x")["code"] == "invalid_arguments"
    page.do("fill", "[name=t]", value="")
    assert page.run("const f = document.forms[0]; return [f.t.value, f.d.value]") == ["", "2026-02-03"]


def test_keys_have_their_default_effect(show):
    page = show("""<form onsubmit="event.preventDefault(); o.append('Sent')"><input id=a value=abc><input id=b>
        <input id=c type=checkbox><select id=s><option>1<option>2</select><button>Go</button></form><p id=o></p>""")
    page.do("press_key", "#a", key="Control+a")
    for key in ("x", "y", "Backspace", "Tab", "Z", "Tab", "Space", "Tab", "ArrowDown"):
        page.do("press_key", key=key)
    assert page.run("return [a.value, b.value, c.checked, s.value]") == ["x", "Z", True, "2"]
    assert page.do("press_key", "#a", key="enter") == "Sent"
    assert page.press_key(key="Hello")["code"] == "invalid_arguments"
    assert page.press_key(key="Control+v")["code"] == "denied"


def test_hover(browser, show):
    page = show("""<style>#m i {display: none} #m:hover i {display: block}</style><div id=m>Menu<i>Styled</i></div>
        <div id=s onmouseenter="this.append(' scripted')">Tip</div>""")
    styled = page.hover(selector="#m")
    assert styled.get("code") == "unavailable" if browser.name == "firefox" else "Styled" in styled["changes"]
    assert "Tip scripted" in page.do("hover", "#s")


def test_drag(show):
    page = show("""<p id=a draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'cargo')">From</p>
        <p id=b ondragover="event.preventDefault()" ondrop="event.preventDefault();
            this.append(event.dataTransfer.getData('text/plain'))">To </p><p id=k>Knob</p>
        <script>k.onmousedown = (down) => onmouseup = (up) => k.append(" " + (up.clientX - down.clientX))</script>""")
    assert "To cargo" in page.do("drag", "#a", to="#b")
    assert "Knob 40" in page.do("drag", "#k", to="40,0")


def test_scroll(show):
    page = show("""<div id=box style="height:50px;overflow:auto"><p style="height:500px"></div>
        <div style="height:4000px"></div><p id=end>End</p><div style="height:2000px"></div>
        <script>box.onscroll = () => end.textContent = "More loaded"</script>""")
    assert "Scrolled to 100%." in (changes := page.do("scroll", "#box", direction="bottom"))
    assert "More loaded" in changes
    page.do("scroll")
    assert 300 < page.run("return scrollY") < 900
    page.do("scroll", "#end")
    assert page.run("return scrollY") > 3000


def test_upload(browser, show):
    browser.call("opfs_write", path="up/cv.txt", content="Héllo")
    page = show('<label>CV <input type=file hidden onchange="window.file = this.files[0]"></label><button>x</button>')
    assert '= "cv.txt"' in page.do("upload_file", page.find("CV"), path="up/cv.txt")
    assert page.run("return [await file.text(), file.type]") == ["Héllo", "text/plain"]
    assert page.upload_file(selector="input", path="none")["code"] == "not_found"
    assert page.upload_file(selector="button", path="up/cv.txt")["code"] == "invalid_arguments"


@pytest.mark.sampled_in_chromium
def test_wait_for(show):
    page = show("<p id=busy>Loading</p>")
    assert page.wait_for(text="Ready", timeout_secs=0.2)["code"] == "timeout"
    page.run("setTimeout(() => busy.outerHTML = '<a href=/x>Ready</a> now', 300)")
    assert annotation(page.do("wait_for", text="ready now"), "Ready")
    assert page.do("wait_for", "#busy", gone=True) == "#busy is gone."
    assert page.wait_for()["code"] == "invalid_arguments"


async def test_screenshot(show, app):
    page = show("""<body style="background:#00f"><div style="height:2000px"></div>
        <div id=r style="width:60px;height:40px;background:#f00"></div>""")
    whole = Image.open(io.BytesIO(await app.services.workspace.read(page.screenshot()["path"])))
    assert whole.convert("RGB").getpixel((200, 200)) == (0, 0, 255)
    assert page.screenshot(selector="#r", path="red.png")["path"] == "red.png"
    part = Image.open(io.BytesIO(png := await app.services.workspace.read("red.png")))
    assert (part.size, part.convert("RGB").getcolors()) == ((60, 40), [(2400, (255, 0, 0))]), base64.b64encode(png)


def test_the_worked_tab_and_the_touched_element_are_marked(browser, show):
    page = show("<button onclick='window.ring = getComputedStyle(this).outlineColor'>Go</button>")
    page.do("click", "button")
    assert page.run("return ring") == "rgb(97, 88, 238)"
    with browser.extension_page() as driver:
        badge = "return chrome.action.getBadgeText({tabId: arguments[0]})"
        untouched = driver.execute_script("return chrome.tabs.getCurrent().then((tab) => tab.id)")
        page.read()
        assert [driver.execute_script(badge, tab) for tab in (page.id, untouched)] == ["●", ""]


def test_a_click_holds_a_key_and_reaches_a_control_through_its_caption(show):
    page = show("""<script>log = []; onclick = (e) => log.push([e.target.id, e.ctrlKey, e.shiftKey])</script>
        <style>#menu { position: relative } #menu::after { content: ""; position: absolute; inset: 0 }</style>
        <p id=row>Row</p> <button id=add aria-label="New folder"></button> <div id=menu role=menuitem><span>Select</span></div>
        <svg><g><rect id=node width=90 height=30 /><text y=20 style="pointer-events: none">Hot?</text></g></svg>""")
    page.do("click", "#row", hold="Control")
    page.do("click", "#row", hold="Shift")
    page.do("click", "text=Select")
    page.do("click", "text=Hot?")
    page.do("click", "label=New folder")
    plain = [[name, False, False] for name in ("menu", "node", "add")]
    assert page.run("return log") == [["row", True, False], ["row", False, True], *plain]


def test_a_press_that_was_sent_is_not_said_to_have_changed_nothing(show, site):
    site.add("/save", "")
    page = show("""<button onclick="fetch('/save', {method: 'POST'})">Save</button>""")
    assert "look before you repeat" in page.do("click", "button")
