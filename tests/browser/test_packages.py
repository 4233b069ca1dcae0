"""What a user installs: the packages, in an empty environment outside the clone."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tabwright.bridge.cli_socket import running_hosts
from tests.support.browser import Browser
from tests.support.screen import Screen
from tests.support.scripted_model import call, results
from tests.support.starting import keep_offline
from tests.support.waiting import wait

ROOT = Path(__file__).parents[2]
# pip and npm need the real user's settings to find their indexes.
INSTALLER = dict(os.environ)

pytestmark = [pytest.mark.timeout(900), pytest.mark.xdist_group("packages")]


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    subprocess.run([sys.executable, ROOT / "build/package", folder], env=INSTALLER, check=True)
    return folder


@pytest.mark.parametrize("pattern", ["*-chrome.zip", "*-firefox.xpi"])
def test_a_store_package_has_its_icons_and_languages_and_no_key(packages, pattern):
    with zipfile.ZipFile(next(packages.glob(pattern))) as archive:
        manifest = json.loads(archive.read("manifest.json"))
        locales = [f"_locales/{language}/messages.json" for language in ("en", "ar", "zh_CN")]
        assert {*manifest["icons"].values(), *locales, "panel.html"} <= set(archive.namelist())
    assert "key" not in manifest


def test_the_package_for_mozilla_has_no_user_scripts_and_declares_what_the_host_gets(packages):
    with zipfile.ZipFile(next(packages.glob("*-firefox.xpi"))) as archive:
        manifest = json.loads(archive.read("manifest.json"))
    assert "userScripts" not in manifest["permissions"] + manifest["optional_permissions"]
    declared = manifest["browser_specific_settings"]["gecko"]["data_collection_permissions"]["required"]
    assert {"authenticationInfo", "browsingActivity", "personalCommunications", "websiteContent"} <= set(declared)


@pytest.mark.full
def test_the_package_for_mozilla_works_pages_and_says_what_it_lacks(packages, home, site, monkeypatch):
    monkeypatch.setattr("tests.support.browser.built", lambda family: next(packages.glob("*-firefox.xpi")))
    monkeypatch.setattr("tests.support.browser.grant_permissions", lambda profile: None)  # as in an everyday profile
    with closing(Browser("firefox", home)) as browser:
        browser.call("open_tab", url=site.add("/", "<button onclick='this.append(6 * 7)'>Go</button>"))
        assert "Go42" in str(browser.call("click", selector="button"))
        assert browser.call("execute_script", code="return 1", target="sandbox")["result"] == 1
        refused = browser.call("execute_script", code="return 1", target="page")
        assert (refused["code"], "signed Firefox add-on" in refused["error"]) == ("unavailable", True)
        Screen(browser, "admin.html").sees("This signed add-on has no page scripts")


@pytest.mark.full
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_main_job_without_node(request, home, site, model, source):
    wanted = f"git+{ROOT.as_uri()}" if source == "git" else next(request.getfixturevalue("packages").glob("*.whl"))
    programs = home.folder / "empty/bin"
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    pip = [programs / "pip", "install", "--quiet", "--no-compile", "-c", ROOT / "build/constraints.txt"]
    subprocess.run([*pip, wanted], env=INSTALLER, cwd=home.folder, check=True)

    folders = [one for one in home.environment["PATH"].split(os.pathsep) if not shutil.which("node", path=one)]
    # The browser's start script needs the system's programs, which may stand beside a Node.
    (system := home.folder / "system").mkdir()
    for program in Path("/usr/bin").iterdir():
        if program.name not in ("node", "nodejs"):
            (system / program.name).symlink_to(program)
    environment = home.environment | {"PATH": os.pathsep.join([str(system), *folders])}

    url = site.add("/", "<p></p><script>document.body.append(6 * 7)</script>")
    model.will(
        call("open_tab", url=url),
        lambda request: call("get_tab_content", tab_id=results(request)[0]["id"]),
        lambda request: f"It says {results(request)[0]['content']}",
    )
    keep_offline(home, "chromium")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([programs / "tabwright"], env=environment, cwd=home.folder, **pipes) as process:
        try:
            assert process.stdout.readline().startswith("ready")
            print(f"Read {url}", file=process.stdin, flush=True)
            assert process.stdout.readline() == "It says 42\n"
        finally:
            process.terminate()
    wait(lambda: not running_hosts(home.paths))
