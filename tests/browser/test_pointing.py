import base64
import io
from contextlib import closing

import pytest
from PIL import Image

from tabwright.tools.context import Caller
from tabwright.tools.guard import Guard
from tests.support.browser import Browser
from tests.support.pages import Page, annotation
from tests.support.site import Response

pytestmark = pytest.mark.sampled_in_chromium
HIT = "onclick=\"this.textContent = 'Hit'\""


def test_controls_without_a_plain_box_are_clicked(show):
    page = show(f"""<x-button id=open>Open label</x-button><x-button id=shut><b>Shut label</b></x-button>
        <p><button style=display:contents {HIT}>Boxless</button></p>
        <iframe style="transform:scale(.5)" srcdoc="<p style=height:60px></p><button style=margin-left:200px onclick=this.append(1)>Far</button>"></iframe>
        <script>hits = []; for (const [id, mode] of [["open", "open"], ["shut", "closed"]]) {{
          const root = document.getElementById(id).attachShadow({{mode}});
          root.innerHTML = "<button style=padding:0;border:0><slot></slot></button>";
          root.firstChild.onclick = () => document.body.append(id + " clicked ");
        }}</script>""")
    content = page.read()
    for name, outcome in {"Open": "open clicked", "Shut": "shut clicked", "Boxless": "Hit", "Far": "Far1"}.items():
        assert outcome in page.do("click", annotation(content, name))


async def test_a_point_of_a_picture_is_clicked(show, app):
    page = show(f"""<body style="margin:0;height:5000px"><p {HIT} style="position:absolute;margin:0;left:300px;top:4000px;
        width:40px;height:40px;background:#f00"></p><p onmousemove="this.textContent = 'Over ' + event.clientX"
        style="position:fixed;margin:0;top:0;width:99px;height:99px"></p>""")
    result = await app.toolbox.call(
        "screenshot", {"full_page": True, "tab_id": page.id}, Caller(tool_names=["screenshot"]), Guard()
    )
    whole = Image.open(io.BytesIO(await app.services.workspace.read(result.value["path"]))).convert("RGB")
    sent = Image.open(io.BytesIO(base64.b64decode(result.images[0].base64))).convert("RGB")
    assert (whole.height, result.value["scale"], sent.height, result.value_beside_images["scale"]) == (
        5000,
        1,
        2000,
        2.5,
    )
    assert whole.getpixel((320, 4020)) == sent.getpixel((128, 1608)) == (255, 0, 0)
    assert "Hit" in page.do("click", "html", x=320, y=4020)
    assert "Over 70" in page.do("hover", x=70, y=20)
    assert [page.refused("click", **point) for point in ({"x": 5}, {"x": 5, "y": 3000}, {})] == [
        "invalid_arguments"
    ] * 3


def test_dialogs_are_answered_whenever_they_open(show):
    page = show(
        """<button onclick="this.textContent = prompt('Name?')">Ask</button><i onclick="this.append(1)">Other</i>
        <script>alert("On load"); setTimeout(() => document.body.append(confirm("Later?")), 300)</script>""",
        active=True,
    )
    heard = page.read() + page.do("wait_for", text="false")
    assert 'Dialog (alert): "On load"' in heard and 'Dialog (confirm, dismissed): "Later?"' in heard
    assert page.do("click", "button", answer="Ada").startswith('Dialog (prompt, answered): "Name?"\nbutton "Ada"')
    assert "No prompt opened" in page.do("click", "i", answer="Ada")


def test_a_file_goes_to_a_chooser_and_to_a_drop_zone(browser, show):
    browser.call("opfs_write", path="a.txt", content="Cargo")
    page = show("""<button>Pick</button><p id=zone ondragover="return false" ondrop="take(event.dataTransfer); return false">Zone</p>
        <p id=guard ondragover="return false" ondrop="return false">No zone</p>
        <script>got = []; take = ({files}) => files[0].text().then((text) => got.push(text));
        document.querySelector("button").onclick = () => {
          const input = Object.assign(document.createElement("input"), {type: "file"});
          input.click();
          input.onchange = () => take(input);
        }</script>""")
    for selector in ("button", "#zone"):
        page.do("upload_file", selector, path="a.txt")
    assert page.refused("upload_file", "#guard", path="a.txt") == "invalid_arguments"
    assert page.run("return got") == ["Cargo"] * 2


def test_nothing_changed_is_said_only_when_nothing_did(show):
    page = show("""<button id=late onclick="setTimeout(() => document.body.append('Reply'), 300)">Late</button>
        <div role=menuitem onclick="classList.add('checked')">Label</div><a onclick="classList.add('chosen')">Look</a>
        <form onsubmit="this.append('Saved'); return false"><button onclick="other.checkValidity()">Save</button></form>
        <form id=other><input required aria-label=Unrelated></form>""")
    assert page.do("click", "#late") == "Reply"
    assert '"Label" checked' in page.do("click", "text=Label")
    assert page.do("click", "a") == "No text changed. Its classes gained chosen."
    assert "Invalid" not in page.do("click", "text=Save")
    assert page.do("wait_for", text="Saved") == '"Saved" is there.'


def test_a_pop_up_that_closes_itself_is_no_failure(browser, show, site):
    site.add("/pop", "<button onclick='fetch(`/saved`).then(() => window.close())'>Save</button>")
    opened = show("<a href=/pop target=_blank>Open</a>").do("click", "a")
    [tab] = browser.call("list_tabs", url_pattern="/pop")
    assert (
        f"Tab {tab['id']} closed after this" in browser.call("click", selector="button", tab_id=tab["id"])["changes"]
    ), opened
    assert "/saved" in [request.path for request in site.requests]


@pytest.mark.full
@pytest.mark.parametrize("active", [True, False])
def test_a_crashed_firefox_tab_says_so_and_can_be_loaded_again(home, site, active):
    with closing(Browser("firefox", home)) as browser:
        page = Page(browser, site, url=site.add("/", "Alive"), active=active)
        page.read()
        browser.crash(page.url)
        assert browser.wait(lambda: "has crashed" in page.get_tab_content().get("error", ""), 20)
        page.open_tab(url=page.url)
        assert page.read() == "Alive"


def test_the_log_has_messages_and_requests_but_no_credentials(show, site):
    site.add("/api", Response("No", status=500))
    page = show("""<input type=password><script>console.warn("At start", {count: 2, token: "t0ps3cret"})</script>
        <button onclick="const {value} = document.querySelector('input'); console.log('Sending %s', value);
          fetch('/api?page=2&access_token=t0ps3cret&p=' + value).then(() => this.append('!')); missing()">Go</button>""")
    page.do("fill", "input", value="hunter2")
    page.do("click", "button")
    start, sending, error = page.get_tab_log(kind="console")["entries"]
    assert [start, sending] == [
        {"level": "warn", "text": "At start {count: 2, token: …}"},
        {"level": "log", "text": "Sending …"},
    ]
    assert error["level"] == "error" and "missing" in error["text"]
    url = f"{site.origin}/api?page=2&access_token=…&p=…"
    request = {"method": "GET", "url": url, "type": "xmlhttprequest", "status": 500}
    assert page.get_tab_log(kind="network", pattern="500$")["entries"] == [request]


def test_an_unknown_argument_stops_a_change_and_is_named_in_a_read(browser, show):
    page = show(f"<button {HIT}>Go</button>")
    assert page.refused("click", "button", modifiers=["Shift"]) == "invalid_arguments"
    read = page.get_tab_content(depth=2)
    assert ("Hit" in read["content"], read["warning"]) == (False, "Unknown, and so ignored: `depth`.")
    assert "`pinned`" in browser.call("list_tabs", pinned=True)[-1]["warning"]


def test_a_password_is_not_in_the_log_once_its_page_is_gone(show, site):
    site.add("/next", "Welcome")
    page = show("""<input type=password value=hunter2><button onclick="const field = document.querySelector('input');
        console.log('In', field.value); fetch('/in?p=' + field.value).then(() => location = '/next'); field.value = ''">Go</button>""")
    assert "Welcome" in page.do("click", "button")
    logs = str([page.get_tab_log(kind=kind)["entries"] for kind in ("console", "network")])
    assert "hunter2" not in logs and "In …" in logs and "/in?p=…" in logs
