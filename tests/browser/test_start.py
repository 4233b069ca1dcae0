import signal
import subprocess
from contextlib import contextmanager

import psutil
import pytest

from tabwright.bridge.cli_socket import running_hosts
from tests.support.browser import KINDS
from tests.support.processes import descendants
from tests.support.scripted_model import call, results
from tests.support.starting import keep_offline
from tests.support.waiting import wait

pytestmark = pytest.mark.sampled_in_chromium


@contextmanager
def started(home, kind, *options):
    keep_offline(home, kind)
    with home.spawn("start", "--browser", kind, *options) as process:
        try:
            assert process.stdout.readline().startswith("ready")
            yield process
        finally:
            process.terminate()


def listens(process):
    return any(one.status == "LISTEN" for one in process.net_connections("tcp"))


@pytest.mark.parametrize("kind", KINDS)
def test_start_runs_until_a_signal_and_its_files_survive(home, site, kind):
    url = site.add("/", "<script>const own = 7</script>")
    with started(home, kind, "--headless") as process:
        assert "already running" in home.run("start", "--browser", kind, "--headless").stderr
        lines = [
            '{"tool": "opfs_write", "arguments": {"path": "kept.txt", "content": "Still here"}}',
            f'{{"tool": "open_tab", "arguments": {{"url": "{url}"}}}}',
            '{"tool": "execute_script", "arguments": {"code": "return navigator.webdriver || own", "target": "page"}}',
        ]
        assert '"result":7' in home.run("call", "-", input="\n".join(lines)).stdout
        assert not descendants(listens, process.pid)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    wait(lambda: not running_hosts(home.paths))
    with started(home, kind, "--headless"):
        assert "Still here" in home.run("call", "opfs_read", '{"path": "kept.txt"}').stdout


def test_with_no_display_the_chat_is_in_the_terminal(home, site, model):
    url = site.add("/", "<p></p><script>document.body.append(6 * 7)</script>")
    model.will(
        call("open_tab", url=url),
        lambda request: call("get_tab_content", tab_id=results(request)[0]["id"]),
        lambda request: f"It says {results(request)[0]['content']}",
    )
    with started(home, "chromium") as process:
        print(f"Read {url}", file=process.stdin, flush=True)
        assert process.stdout.readline() == "It says 42\n"


@pytest.mark.parametrize("kind", KINDS)
def test_on_a_display_the_chat_opens_beside_the_page(home, kind):
    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as display:
        try:
            home.environment["DISPLAY"] = f":{display.stdout.readline().strip()}"
            home.configure({"model.provider": "openai"})
            with started(home, kind):
                # Only an open panel asks which conversation to show, and so opens the history.
                wait((home.paths.data / "history/history.db").exists)
        finally:
            display.terminate()


def has_ended(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


@pytest.mark.full
@pytest.mark.parametrize("kind", KINDS)
def test_the_browser_ends_when_start_is_killed_and_the_next_start_works(home, kind):
    with started(home, kind, "--headless") as process:
        family = psutil.Process(process.pid).children()
        process.kill()
    wait(lambda: all(map(has_ended, family)))
    with started(home, kind, "--headless"):
        assert home.run("call", "list_tabs").returncode == 0


@pytest.mark.full
def test_a_firefox_that_was_left_on_the_profile_is_named(home):
    with started(home, "firefox", "--headless") as process:
        [firefox] = [one for one in psutil.Process(process.pid).children() if "--profile" in one.cmdline()]
        [watchdog] = [one for one in psutil.Process(process.pid).children() if one != firefox]
        watchdog.kill()
        process.kill()
    try:
        assert f"end process {firefox.pid}" in home.run("start", "--browser", "firefox", "--headless").stderr
    finally:
        firefox.kill()
