import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from tabwright.browsers import catalog, registration
from tabwright.browsers.extension import FINGERPRINT, stable_folder
from tabwright.browsers.firefox_profile import write_preferences
from tabwright.browsers.launcher import batch_script
from tests.support.engines import duckduckgo_page
from tests.support.native_host import NativeHost
from tests.support.waiting import wait

PLACES = {
    "chrome": (".config/google-chrome", "Google/Chrome", r"Google\Chrome"),
    "chromium": (".config/chromium", "Chromium", "Chromium"),
    "edge": (".config/microsoft-edge", "Microsoft Edge", r"Microsoft\Edge"),
    "brave": (".config/BraveSoftware/Brave-Browser", "Google/Chrome", r"Google\Chrome"),
    "firefox": (".mozilla", "Mozilla", "Mozilla"),
}


@pytest.mark.parametrize("name", PLACES)
def test_where_each_system_keeps_a_registration(home, name):
    linux, mac, windows = (
        registration.everyday(catalog.KINDS[name], home.paths, one) for one in ("linux", "darwin", "win32")
    )
    hosts = "native-messaging-hosts" if name == "firefox" else "NativeMessagingHosts"
    assert linux.folder == home.user_home / PLACES[name][0] / hosts
    assert mac.folder == home.user_home / "Library/Application Support" / PLACES[name][1] / "NativeMessagingHosts"
    assert windows.registry_key == rf"Software\{PLACES[name][2]}\NativeMessagingHosts\org.tabwright.host"


def test_where_other_systems_keep_programs():
    os.environ["PROGRAMFILES"] = r"C:\Program Files"
    assert catalog.candidates(catalog.KINDS["edge"], "win32") == [
        r"C:\Program Files\Microsoft\Edge\Application\msedge.exe"
    ]
    assert (
        catalog.candidates(catalog.KINDS["firefox"], "darwin")[0] == "/Applications/Firefox.app/Contents/MacOS/firefox"
    )
    assert 'set "PATH=100%% C:\\x"' in batch_script({"PATH": '100% "C:\\x"'})
    os.environ["USERPROFILE"] = r"C:\Users\Zoë"
    assert r'set "PATH=%USERPROFILE%\bin"' in batch_script({"PATH": r"C:\Users\Zoë\bin"})


def test_install_doctor_and_uninstall(home, model, site):
    site.add("/html/", duckduckgo_page("https://example.org/"))
    home.configure({"search.duckduckgo.base_url": site.origin, "search.fallback": []})
    model.otherwise = "OK"
    said = home.run("install").stdout
    assert "signed" in said
    assert (stable_folder(home.paths, "chrome") / "manifest.json").exists()

    def doctor():
        done = home.run("doctor", "--json")
        return done.returncode, {check["name"]: check for check in json.loads(done.stdout)["checks"]}

    code, checks = doctor()
    assert code == 0
    assert [checks[name]["status"] for name in ("chromium", "firefox", "model", "search", "runtime")] == ["ok"] * 5
    assert checks["keyring"]["status"] == "warning"

    firefox = registration.everyday(catalog.KINDS["firefox"], home.paths)
    installed = firefox.launcher()
    registration.register_for_start(catalog.KINDS["firefox"], home.paths, home.folder)
    assert firefox.launcher() == installed
    installed.write_text(installed.read_text().replace(sys.executable, "/gone/python"))
    code, checks = doctor()
    assert (code, checks["firefox"]["fix"]) == (1, "Run `tabwright install --browser firefox`.")
    assert "/gone/python" in checks["firefox"]["detail"]

    assert home.run("uninstall").returncode == 0
    assert not list(home.user_home.rglob("org.tabwright.host.json"))
    assert home.paths.config_file.exists()


def test_an_upgraded_host_updates_the_extensions_folder(home):
    home.run("install", "--browser", "edge")
    folder = stable_folder(home.paths, "chrome")
    (folder / FINGERPRINT).write_text("of an older release")
    (folder / "old.js").touch()
    with NativeHost(home):
        wait(lambda: not (folder / "old.js").exists() and (folder / "panel.js").exists())


def test_with_no_browser_or_a_snap_start_says_what_to_do(home):
    (programs := home.folder / "bin").mkdir()
    home.environment["PATH"] = str(programs)
    shutil.copy("/bin/false", programs / "dnf")
    assert "dnf install -y chromium" in home.run("start").stderr
    (programs / "firefox").write_text('#!/bin/sh\nexec /snap/bin/firefox "$@"')
    (programs / "firefox").chmod(0o755)
    assert "is a Snap" in home.run().stderr
    assert "ended before it was ready" in home.run("--browser", programs / "dnf").stderr


def test_firefoxs_profile_keeps_the_users_own_preferences_and_add_ons(tmp_path):
    Path(tmp_path, "user.js").write_text('user_pref("mine", 1);')
    Path(tmp_path, "prefs.js").write_text('user_pref("extensions.webextensions.uuids", "{\\"other@x\\":\\"123\\"}");')
    write_preferences(tmp_path)
    first = Path(tmp_path, "user.js").read_text()
    write_preferences(tmp_path)
    assert Path(tmp_path, "user.js").read_text() == first
    assert '"mine"' in first and "other@x" in first
