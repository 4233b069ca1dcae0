"""Today's extension and host, on a browser profile and a data folder that release 72804a9 left.

OPFS and IndexedDB are part of a profile, which can't be committed. So the release is built from the git history, and
writes its files anew in each run. The rest is the stored data in tests/releases.
"""

import json
import os
import shutil
from contextlib import closing
from types import SimpleNamespace
from unittest import mock

import pytest

from tests.releases import expected_72804a9 as expected
from tests.releases import files, release
from tests.support.browser import FIREFOX_UUID, Browser
from tests.support.home import Calls, Home
from tests.support.screen import Panel, Screen
from tests.support.scripted_model import ScriptedModel, call, results
from tests.support.starting import keep_offline
from tests.support.waiting import wait

COMMIT = "72804a9"
KINDS = [
    pytest.param("chromium", marks=pytest.mark.xdist_group("upgrade")),
    pytest.param("firefox", marks=[pytest.mark.xdist_group("upgrade"), pytest.mark.full]),
]


def write_files_with_the_release(code, folder, kind):
    """Gives the profile that its `tabwright start` used."""
    home = Home(folder)
    home.environment["PYTHONPATH"] = str(code / "host")
    keep_offline(home, kind)
    # By hand, since the release can't read a config of a later format.
    home.paths.config_file.write_text(f"browser.args = {json.dumps(home.config.settings.browser.args)}")
    profile = home.paths.data / "profiles" / kind
    if kind == "firefox":  # OPFS belongs to the extension's address, so it must be the one that `Browser` uses
        (profile / "tabwright-address").write_text(FIREFOX_UUID)

    with closing(Calls(home)) as calls:
        with home.spawn("start", "--browser", kind, "--headless") as start:
            try:
                assert start.stdout.readline().startswith("ready")
                files.write_in_the_browser(calls)
            finally:
                start.terminate()
        files.write_with_the_browser_closed(calls)

    [loaded] = home.paths.data.glob("extension/*/fingerprint.txt")
    bundled = code / "host/tabwright" / loaded.relative_to(home.paths.data)
    assert loaded.read_text() == bundled.read_text(), "It was not the release that ran."
    return profile


@pytest.fixture(scope="module", params=KINDS)
def upgraded(request, tmp_path_factory):
    code, folder = tmp_path_factory.mktemp("release"), tmp_path_factory.mktemp("upgraded")
    release.build(COMMIT, code)
    profile = write_files_with_the_release(code, folder, request.param)
    home = Home(folder)
    release.restore(COMMIT, home.paths.data)
    with closing(ScriptedModel()) as web:
        release.serve_made_up_hosts(home, web)
        with closing(Browser(request.param, home, proxy=web, profile=profile)) as browser:
            yield SimpleNamespace(browser=browser, web=web)


@pytest.fixture(autouse=True)
def home(upgraded):
    with mock.patch.dict(os.environ, upgraded.browser.home.environment, clear=True):
        yield upgraded.browser.home


def test_the_workspace_its_mirror_and_its_trash_open_whole(upgraded, home):
    browser = upgraded.browser
    assert files.seen_by_a_command(browser.call) == expected.WORKSPACE
    shutil.rmtree(home.paths.data / "workspaces")  # so that every byte must come from OPFS
    assert files.seen_by_a_command(browser.call) == expected.WORKSPACE

    screen = Screen(browser, "admin.html#files")
    screen.press("Trash")
    assert wait(lambda: screen.texts("dialog .entry bdi")) == ["old.txt", "notes.md"]
    for left in (1, 0):
        screen.click("dialog [aria-label=Restore]")
        wait(lambda left=left: len(screen.all("dialog .entry")) == left)
    restored = {"old.txt": b"Thrown away\n", "notes (restored).md": b"First draft\n"}
    assert files.seen_by_a_command(browser.call) == expected.WORKSPACE | restored


def test_the_panel_shows_a_conversation_goes_on_with_it_and_replays_the_routine(upgraded):
    web = upgraded.web
    panel = Screen(upgraded.browser, f"panel.html?chat={expected.TRIP.id}")
    panel.sees("خطط لرحلة إلى 京都", ".bubble")  # the first message is drawn last
    assert panel.find(".user-message .thumbnail").get_attribute("src") == "data:image/png;base64,cG5n"
    assert panel.texts(".markdown") == ["سأخطط.", "京都は晴れです 😀"]
    assert [(one.get_attribute("data-tool"), one.get_attribute("data-state")) for one in panel.all(".tool")] == [
        ("agent", "done"),
        ("open_tab", "done"),
        ("open_tab", "failed"),
        ("opfs_read", "failed"),
    ]
    panel.sees("1 of 1 tasks done", ".tasks")
    panel.sees("京都", ".answered")
    assert panel.all(".asking") == []
    panel.click("[data-tool=agent] button")
    panel.sees("It is 21 °C.", "[data-tool=agent] .markdown")

    web.will("Take a hat")
    panel.type(".composer textarea", "What shall I pack?")
    panel.sees("Take a hat", ".markdown")

    prompts = len(web.prompts)
    panel.press("Routines")
    panel.sees("Replayed", ".entry .badge")
    assert panel.find("[name=name]").get_property("value") == "Zoë"
    panel.type("[name=name]", "Мария")
    panel.press("Run")
    panel.sees("doesn't know yet which answer means success")  # that release kept no check
    panel.press("That was right")
    panel.sees("You confirmed that this run was right.")
    assert [request.query for request in web.requests if request.path == "/sent"] == [{"name": "Мария"}]
    assert len(web.prompts) == prompts


@pytest.mark.full
def test_both_kinds_of_grant_still_spare_a_question(upgraded):
    browser, web = upgraded.browser, upgraded.web
    web.will(
        call("open_tab", url="http://shop.example/order", active=False),
        lambda request: call("fill", tab_id=results(request)[0]["id"], selector="input", value="Sam"),
        lambda request: f"Filled: {'changes' in results(request)[0]}",
    )
    panel = Screen(browser, f"panel.html?chat={expected.ORDER.id}")
    panel.sees("Ordered for Zoë.", ".markdown")
    panel.type(".composer textarea", "One more, for Sam")
    panel.sees("Filled: True", ".markdown")

    web.will(
        call("open_tab", url="http://news.example/", active=False),
        lambda request: call("get_tab_content", tab_id=results(request)[0]["id"]),
        lambda request: f"It says: {results(request)[0]['content']}",
    )
    panel = Panel(browser)
    panel.say("What is new?")
    panel.sees("It says: Ferries run", ".markdown")
