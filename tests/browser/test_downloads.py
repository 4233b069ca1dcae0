import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.site import Response, redirect
from tests.support.waiting import wait

BLOB = """<script>function save() {
    const link = Object.assign(document.createElement("a"), {download: "made.csv"});
    link.href = URL.createObjectURL(new Blob(["a,b"])); link.click(); URL.revokeObjectURL(link.href);
}</script>"""
WAYS = {
    "a link": "<a id=go href=/report>Go</a>",
    "a form": "<form method=post action=/report><button id=go>Go</button></form>",
    "a blob": f"{BLOB}<button id=go onclick=save()>Go</button>",
    "a new tab": "<a id=go href=/moved target=_blank>Go</a>",
    "a download link": "<a id=go href=/plain download=mine.csv>Go</a>",
    "a data URL": "<a id=go href='data:text/csv,a,b' download=data.csv>Go</a>",
    "a window": "<button id=go onclick=\"window.open('/report')\">Go</button>",
    "a frame": "<iframe name=f hidden></iframe><a id=go href=/report target=f>Go</a>",
    "a blob in a frame": f"<iframe srcdoc='{BLOB}<button id=go onclick=save()>Go</button>'></iframe>",
}
SAMPLE = ("a form", "a blob", "a new tab")


def attachment(body="a,b", name="report.csv"):
    return Response(body, "text/csv", headers={"Content-Disposition": f"attachment; filename={name}"})


@pytest.fixture(autouse=True)
def reports(browser, site):
    browser.call("opfs_delete", path="downloads")
    site.add("/report", attachment())
    site.add("/moved", redirect("/report"))
    site.add("/plain", Response("a,b", "text/plain"))


def turn_to(browser, page):
    for handle in browser.driver.window_handles:
        browser.driver.switch_to.window(handle)
        if browser.driver.current_url == page.url:
            return


def cut_short():
    yield "a" * 5000
    time.sleep(1)  # Firefox never ends a download that breaks before it has begun to save it


def content_of(browser, result):
    [download] = result["downloads"]
    assert download["path"].startswith("downloads/")
    return browser.call("opfs_read", path=download["path"])["content"]


@pytest.mark.sampled_in_chromium
@pytest.mark.parametrize("way", [pytest.param(one, marks=[] if one in SAMPLE else pytest.mark.full) for one in WAYS])
def test_a_download_lands_in_the_workspace(browser, show, site, way):
    page = show(WAYS[way])
    assert content_of(browser, page.click(selector="#go")) == "a,b"
    assert list(browser.downloads.iterdir()) == []
    assert len([one for one in site.requests if one.path == "/report"]) <= 1
    wait(lambda: [tab["url"] for tab in browser.call("list_tabs")] == ["about:blank", page.url])


def test_open_tab_downloads_and_never_over_another_file(browser, site):
    results = [browser.call("open_tab", url=f"{site.origin}/moved") for _ in range(2)]
    assert [result.get("downloads", result) for result in results] == [
        [{"path": "downloads/report.csv", "size": 3}],
        [{"path": "downloads/report-2.csv", "size": 3}],
    ]
    assert len(browser.call("list_tabs")) == 1


@pytest.mark.full
async def test_an_unfinished_download_comes_with_a_later_result(browser, show, site, use, monkeypatch):
    monkeypatch.setattr("tabwright.tools.downloads.WAIT_SECS", 0.2)
    gate = threading.Event()
    site.add("/report", lambda _: attachment(itertools.chain(["a" * 5000], (gate.wait(60) and "b" for _ in "b"))))
    page = show(WAYS["a link"])
    first = await use("click", selector="#go", tab_id=page.id)
    assert "unfinished" in first["changes"] and "downloads" not in first
    gate.set()
    assert content_of(browser, page.wait_for(timeout_secs=0.1)) == "a" * 5000 + "b"
    assert "downloads" not in page.get_tab_content()


@pytest.mark.full
def test_a_late_download_and_a_broken_one_are_reported(browser, show, site):
    site.add("/report", Response(cut_short(), "text/csv", headers=attachment().headers | {"Content-Length": 9999}))
    page = show(
        f"{WAYS['a link']}{BLOB}<button id=late onclick=\"innerText = 'Wait'; setTimeout(save, 2500)\">Late</button>"
    )
    page.do("click", "#late")
    assert content_of(browser, wait(lambda: (result := page.get_tab_content()).get("downloads") and result)) == "a,b"
    assert "A download failed" in page.do("click", "#go")


@pytest.mark.sampled_in_chromium
def test_the_users_own_downloads_are_left_alone(browser, show, site):
    page = show(f"{WAYS['a link']}{BLOB}<button id=blob onclick=save()>Blob</button><input id=note>", active=True)
    page.do("fill", "#note", value="Worked")
    page.wait_for(timeout_secs=0.5)
    turn_to(browser, page)
    for number, control in enumerate(("go", "blob"), 1):
        browser.driver.find_element("id", control).click()
        wait(lambda number=number: len(list(browser.downloads.glob("*.csv"))) == number)
    assert "downloads" not in page.wait_for(timeout_secs=0.5)
    assert sorted(file.name for file in browser.downloads.iterdir()) == ["made.csv", "report.csv"]


def test_a_fetch_has_a_tabs_login_on_its_site_only(browser, show, site):
    def private(request):
        return attachment() if "session=7" in request.headers.get("Cookie", "") else Response("<html><p>Log in</p>")

    site.add("/report", private)
    login = site.add(
        "/login", Response("In", headers={"Set-Cookie": "session=7; HttpOnly; SameSite=Strict; Max-Age=60"})
    )
    other = f"http://localhost:{site.port}/elsewhere"
    page, url = show(url=login), f"{site.origin}/moved"
    fetched = page.web_fetch(url=url, save_to="q3.csv")
    assert (fetched.get("content", fetched), fetched["size"], "warning" in fetched) == ("a,b", 3, False)
    assert "holds a web page" in browser.call("web_fetch", url=url, save_to="q3.xlsx")["warning"]
    assert page.web_fetch(url=other)["code"] == "denied"
    assert page.web_fetch(url=site.add("/away", redirect(other)))["code"] == "denied"
    assert "/elsewhere" not in [one.path for one in site.requests]


@pytest.mark.full
def test_the_users_download_during_an_action_is_left_alone(browser, show, site):
    site.add("/slow", lambda _: (clicked.wait(20) and time.sleep(0.5)) or "")
    page = show(f"{WAYS['a link']} <button id=slow onclick=fetch('/slow')>Slow</button>", active=True)
    turn_to(browser, page)
    clicked = threading.Event()
    with ThreadPoolExecutor() as meanwhile:
        acting = meanwhile.submit(page.click, selector="#slow")
        wait(lambda: "/slow" in [one.path for one in site.requests])
        browser.driver.find_element("id", "go").click()
        clicked.set()
    assert "downloads" not in acting.result() | page.wait_for(timeout_secs=0.5)
    assert [file.name for file in browser.downloads.iterdir()] == ["report.csv"]


@pytest.mark.full
def test_a_download_that_is_missing_or_is_a_login_page_is_named(show, site):
    site.add("/login", "<html><p>Log in</p>")
    page = show("<a id=gone href=/gone download>Gone</a> <a id=login href=/login download=q3.xlsx>Report</a>")
    assert "holds a web page" in page.do("click", "#login")
    assert "A download" in page.do("click", "#gone")


@pytest.mark.full
def test_a_new_frames_blob_is_taken_only_where_no_other_tab_can_have_made_it(browser, show, site):
    site.add("/saving", f"{BLOB}<script>save()</script>")
    html = "<button id=go onclick=\"this.after(Object.assign(document.createElement('iframe'), {src: '/saving'}))\">Go</button>"
    assert content_of(browser, show(html).click(selector="#go")) == "a,b"
    assert "stays in the browser's folder" in show(html).do("click", "#go")
