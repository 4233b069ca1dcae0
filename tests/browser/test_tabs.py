import socket
import threading

from tests.support.site import Response, redirect


def test_open_list_activate_and_close(browser, site):
    first = browser.call("open_tab", url=site.add("/one", "<title>Première</title>"))
    second = browser.call("open_tab", url=site.add("/two", "<title>Second</title>"), active=False)
    assert first.keys() == {"id", "url", "title", "windowId", "index", "status"}
    assert (first["url"], first["title"], first["status"]) == (f"{site.origin}/one", "Première", "complete")

    def listed(**filters):
        return [tab["id"] for tab in browser.call("list_tabs", **filters)]

    [tab] = browser.call("list_tabs", title_pattern="^PREMIÈ")
    assert tab == first | {"active": True, "audible": False}
    assert listed(url_pattern="/(ONE|two)$", active=False, audible=False) == [first["id"], second["id"]]
    assert listed(active="true") == [first["id"]]
    assert listed(url_pattern="two", title_pattern="Premi") == listed(audible=True) == listed(window_id=10**8) == []
    assert second["id"] in listed(window_id=second["windowId"])

    assert browser.call("activate_tab", tab_id=second["id"]) == {
        key: second[key] for key in ("id", "url", "title", "windowId")
    } | {"active": True}
    assert browser.call("close_tab", tab_id=str(first["id"])) == {"success": True, "tab_id": first["id"]}
    assert first["id"] not in listed()


def test_a_tab_is_navigated_through_a_redirect(show, site):
    page = show("One")
    moved = page.open_tab(url=site.add("/old", redirect(site.add("/new", "<title>New</title>"))))
    assert (moved["id"], moved["url"], moved["title"]) == (page.id, f"{site.origin}/new", "New")
    assert page.open_tab(url=f"{site.origin}/new#part")["url"].endswith("#part")
    assert page.open_tab(url="about:blank")["url"] == "about:blank"


def test_wrong_calls_say_why(browser):
    for tool in ("close_tab", "activate_tab", "get_tab_content"):
        assert browser.call(tool, tab_id=10**7)["code"] == "not_found"
    for tool in ("close_tab", "activate_tab"):
        assert browser.call(tool)["code"] == "invalid_arguments"
    for url in ("javascript:alert(1)", "data:text/html,x", "file:///etc/hostname", "chrome://settings", "no url"):
        assert browser.call("open_tab", url=url)["code"] == "invalid_arguments"
    assert browser.call("open_tab", url="about:blank", window_id=10**8)["code"] == "not_found"
    assert "url_pattern" in browser.call("list_tabs", url_pattern="(")["error"]


def test_a_page_that_fails_is_an_error_and_leaves_no_tab(browser):
    before = browser.call("list_tabs")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert browser.call("open_tab", url=f"http://127.0.0.1:{closed.getsockname()[1]}/")["code"] == "unavailable"
    assert len(browser.call("list_tabs")) == len(before)


def test_a_page_that_never_finishes(browser, site, home):
    done = threading.Event()
    url = site.add("/slow", lambda request: Response(part or done.wait(60) * "" for part in ["<p>Begun " * 300, ""]))
    try:
        assert browser.call("open_tab", url=url + "?a", wait_until_loaded=False)["status"] == "loading"
        home.configure({"tools.open_tab.timeout_secs": 2})
        tab = browser.call("open_tab", url=url)
        assert tab["status"] == "loading"
        assert "Begun" in browser.call("get_tab_content", tab_id=tab["id"])["content"]
    finally:
        done.set()


def test_own_pages_are_no_tabs(browser, show):
    page = show("<button>Mine</button>", active=True)
    with browser.extension_page() as driver:
        own = driver.execute_script("return chrome.tabs.getCurrent().then((tab) => tab.id)")
        assert own not in [tab["id"] for tab in browser.call("list_tabs")]
        assert browser.call("get_tab_content", tab_id=own)["code"] == "not_found"
        assert browser.call("click", selector="button")["tab_id"] == page.id
