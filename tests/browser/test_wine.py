"""The host in a Windows Python under Wine: its own tests, then with a real browser and a real Docker daemon."""

import shlex
import subprocess
from contextlib import closing

import pytest

from tabwright.browsers.registration import write_manifest
from tests.support.browser import Browser
from tests.support.docker_daemon import IMAGE, DockerDaemon
from tests.support.home import Calls
from tests.support.waiting import wait
from tests.support.wine import ROOT, WindowsHome, Wine, windows_path

pytestmark = [pytest.mark.full, pytest.mark.timeout(900), pytest.mark.xdist_group("wine")]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    with closing(Wine(tmp_path_factory.mktemp("wine"))) as wine:
        yield wine


@pytest.fixture
def windows(wine, tmp_path):
    return WindowsHome(tmp_path, wine)


def test_the_hosts_own_tests(wine):
    command = wine.python(
        "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", "@tests/portable.txt", "tests/windows"
    )
    with subprocess.Popen(
        command, cwd=ROOT, env=wine.environment | {"PYTHONUTF8": "0"}, errors="replace", **PIPES
    ) as run:
        said = run.communicate()[0]
    assert run.returncode == 0, said


def test_the_mirror_with_a_real_browser(windows):
    class OnWindowsHost(Browser):
        host_pid = property(lambda self: any((windows.paths.data / "sockets").glob("*.json")))

        def register_host(self):
            assert windows.run("install", "--browser", "chromium").returncode == 0
            batch = windows_path(windows.paths.data / "launchers/host.bat")
            (launcher := windows.folder / "launcher").write_text(
                f"#!/bin/bash\nexec wine cmd /c {shlex.quote(batch)} 2> >(cat > /dev/null)\n"
            )
            launcher.chmod(0o700)
            write_manifest(self.profile / "NativeMessagingHosts", "chrome", launcher)

    with closing(OnWindowsHost("chromium", windows)) as browser:

        def shell(command):
            result = browser.call("shell", command=command)
            assert result.get("exit_code") == 0, result
            return result

        def listed(path=""):
            return [entry["name"] for entry in browser.call("opfs_list", path=path)]

        for path in ("edited.txt", "deleted.txt", "旅行/é.txt"):
            browser.call("opfs_write", path=path, content="one")
        assert "warning" not in shell("echo made> made.txt")
        browser.call("opfs_write", path="edited.txt", content="two")
        browser.call("opfs_delete", path="deleted.txt")
        assert shell("type edited.txt")["stdout"] == "two"
        assert listed() == ["edited.txt", "made.txt", "旅行"]
        shell("python -c \"import shutil; shutil.move('旅行', 'trip')\"")
        assert (listed(), listed("trip")) == (["edited.txt", "made.txt", "trip"], ["é.txt"])

        # What this disk can't hold stays whole in the workspace, and commands are told.
        for path in ("EDITED.txt", "edited.txt:hidden", "con.txt"):
            browser.call("opfs_write", path=path, content="odd")
        result = shell("type edited.txt")
        assert (result["stdout"], result["warning"].count("Commands lack")) == ("two", 3)
        for path in ("edited.txt", "edited.txt:hidden", "con.txt"):
            assert browser.call("opfs_read", path=path)["content"] == ("two" if path == "edited.txt" else "odd")
            browser.call("opfs_delete", path=path)
        result = shell("type EDITED.txt")
        assert (result["stdout"], result.get("warning"), listed()) == ("odd", None, ["EDITED.txt", "made.txt", "trip"])


def test_docker_over_a_named_pipe(wine, windows):
    (folder := windows.paths.data / "skills/s/scripts").mkdir(parents=True)
    (folder.parent / "SKILL.md").write_text("---\nname: s\ndescription: d\n---")
    (folder / "beside.txt").write_text("Beside")
    (folder / "run.sh").write_text('cat "$(dirname "$0")/beside.txt" -')
    docker = {"socket": "npipe:////./pipe/test_engine", "image": IMAGE}
    windows.configure({"runtime.backend": "docker", "runtime.docker": docker})
    with closing(DockerDaemon()) as daemon:
        relay = wine.python(ROOT / "tests/support/pipe_relay.py", r"\\.\pipe\test_engine", daemon.remote.split(":")[-1])
        with subprocess.Popen(relay, env=wine.environment, **PIPES) as relaying:
            assert relaying.stdout.readline().strip() == "ready"
            with closing(Calls(windows)) as calls:
                result = calls("shell", command="cat; sleep 0.2; echo out; echo err >&2; echo 1 > made; exit 3")
                assert [result.get(key) for key in ("stdout", "stderr", "exit_code")] == ["out\n", "err\n", 3], result
                assert (
                    calls("execute_skill_script", skill="s", script="run", params={"a": 1})["stdout"] == 'Beside{"a":1}'
                )
                result = calls("shell", command="cat made; sleep 600", timeout_secs=3)
                assert (result["stdout"], result["timed_out"]) == ("1\n", True)
            wait(lambda: not daemon.containers())
