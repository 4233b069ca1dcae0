import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.browser import KINDS, Browser
from tests.support.engines import duckduckgo_page
from tests.support.keyring_daemon import secret_service
from tests.support.screen import Screen
from tests.support.site import Response
from tests.support.waiting import wait

pytestmark = pytest.mark.sampled_in_chromium
KEY = "sk-typed-on-the-admin-page"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.sampled_in_chromium
def test_a_typed_key_lands_in_the_secret_service_and_in_no_file(home, model, kind):
    model.otherwise = "OK"
    with secret_service(home) as python, closing(Browser(kind, home)) as browser:
        admin = Screen(browser, "admin.html")
        admin.type("[name='model.openai-compatible']", KEY)
        admin.sees("Stored in the system keyring.")
        admin.find("datalist option[value=scripted]")
        admin.click("[name=test-model]")
        admin.sees("scripted answered")
        assert model.requests[-1].headers["Authorization"] == f"Bearer {KEY}"
        assert python("print(keyring.get_password('tabwright', 'model.openai-compatible'))") == KEY
        assert KEY not in browser.driver.page_source
        browser.driver.quit()
        spellings = (KEY.encode(), KEY.encode("utf-16-le"))
        files = [file for file in home.folder.rglob("*") if file.is_file()]
        assert [file for file in files if any(one in file.read_bytes() for one in spellings)] == []


def test_search_settings(browser, home, site, model):
    # It turns the host away and serves the browser.
    page = duckduckgo_page("https://example.org/")
    site.add("/html/", lambda request: Response(status=403) if "Tabwright" in request.headers["User-Agent"] else page)
    home.configure({"search.duckduckgo.base_url": site.origin})
    home.paths.config_file.write_text("# Mine\n" + home.paths.config_file.read_text())
    admin = Screen(browser, "admin.html")
    admin.sees("retired", "[data-engine=bing]")
    admin.click("[data-engine=duckduckgo] [name=test-search]")
    admin.sees("Title & more", ".search-result")
    admin.choose("[name=add-fallback]", "google")
    admin.sees("ends it on 1 January 2027")
    admin.click("[data-engine=google] [name=test-search]")
    admin.sees("needs an API key", ".banner.danger")
    admin.type("[name='search.google']", "k3y")
    admin.sees("held in memory until the browser closes")
    admin.press("Delete the key")
    admin.click("dialog .danger")
    admin.sees("This system has no keyring. A key that you enter", "[data-engine=google]")
    admin.press("Move up")
    wait(lambda: home.config.settings.search.fallback == ["google", "bing"])
    assert home.paths.config_file.read_text().startswith("# Mine")


def test_tools_runtime_servers_and_skills(browser, home, tmp_path):
    admin = Screen(browser, "admin.html#tools")
    admin.click("[name='tools.opfs_list.enabled']")
    wait(lambda: "switched off" in str(browser.call("opfs_list")))

    admin.click("a[href='#runtime']")
    admin.sees("Chose bubblewrap, since no Docker daemon answered")
    admin.click("[name=test-run]")
    admin.sees("/workspace", ".code-block")
    admin.choose("[name='runtime.backend']", "docker")
    admin.sees("No Docker daemon was found", ".banner.danger")
    admin.choose("[name='runtime.backend']", "auto")

    admin.click("a[href='#mcp']")
    admin.click("[name=add-server]")
    admin.type("dialog input", "time")
    admin.type("[name='mcp.servers.time.command']", str(Path(sys.executable).with_name("mcp-server-time")))
    admin.find("[name='mcp.servers.time.args']")
    admin.click("[name=test-server]")
    admin.sees("mcp_time_convert_time")

    (tmp_path / "SKILL.md").write_text("---\nname: tidy\ndescription: Tidies tables\n---\nDo it.")
    admin.click("a[href='#skills']")
    admin.type("[name=skill-path]", str(tmp_path))
    admin.sees("Tidies tables")
    admin.press("Delete")
    admin.click("dialog .danger")
    admin.sees("No skills yet")
