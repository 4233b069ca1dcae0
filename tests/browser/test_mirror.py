"""What commands do reaches the workspace, whatever they do and however they end."""

import asyncio
import json
import signal
import subprocess
from contextlib import aclosing, closing

import pytest

from tabwright.app import open_app
from tabwright.bridge.cli_socket import RemoteBrowser
from tabwright.bridge.protocol.workspace import ListChanges, Push, Upload, WriteFile
from tabwright.errors import TabwrightError
from tabwright.phrases import verbatim
from tabwright.tools.context import Caller
from tabwright.tools.guard import Guard
from tabwright.workspace.files import Workspace
from tests.support.disks import small_disk
from tests.support.home import Calls
from tests.support.waiting import wait
from tests.support.workspace import names, stored_names

pytestmark = [pytest.mark.usefixtures("empty_workspace"), pytest.mark.sampled_in_chromium]


@pytest.fixture
def shell(browser):
    def shell(command, **arguments):
        result = browser.call("shell", command=command, **arguments)
        assert (result.get("exit_code"), result.get("warning")) == (0, None), result
        return result["stdout"]

    return shell


@pytest.fixture
def text_of(browser):
    return lambda path: browser.call("opfs_read", path=path).get("content")


@pytest.mark.parametrize("copy", ["cp -p new old", "cat new > old; touch -r new old"])
def test_a_change_that_keeps_the_size_and_the_date_arrives(shell, text_of, copy):
    shell("printf one > old; printf two > new; touch -d 2020-01-01 old new; sleep 0.06")
    shell(copy)
    assert text_of("old") == "two"


def test_permissions_that_a_command_took_come_back_and_others_stay(shell, browser, text_of):
    shell("mkdir -p a/b; printf kept > a/b/f; printf '#!/bin/sh\\necho ran' > run; chmod +x run")
    browser.call("shell", command="printf new > a/g; chmod 0 a/g a/b a; chmod -R 644 .")
    assert (text_of("a/g"), shell("cat a/b/f a/g")) == ("new", "keptnew")
    assert shell("chmod +x run; ./run") == shell("./run") == "ran\n"


def test_the_root_is_also_called_workspace_and_a_folder_of_that_name_is_reachable(shell, browser, text_of):
    assert browser.call("opfs_write", path="/workspace/x", content="root")["path"] == "x"
    browser.call("opfs_write", path="workspace/y", content="inner")
    assert shell("cat /workspace/x /workspace/workspace/y") == "rootinner"
    assert (names(browser, "/workspace"), text_of("/workspace/workspace/y")) == (["workspace", "x"], "inner")
    assert "There is workspace/y" in browser.call("opfs_read", path="/workspace/y")["error"]
    assert browser.call("opfs_delete", path="/workspace")["code"] == "invalid_arguments"


@pytest.mark.full
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_file_tool_during_a_command_that_is_then_ended(browser, home, text_of, tmp_path, ending):
    home.configure({"security.sandbox.writable_paths": [str(tmp_path)]})
    command = f"printf 1 > early; until [ -e {tmp_path}/go ]; do sleep 0.02; done; printf 2 > late; touch {tmp_path}/done; sleep 600"
    with home.spawn("call", "shell", json.dumps({"command": command}), stderr=subprocess.DEVNULL) as process:
        try:
            wait(lambda: text_of("early") == "1")
            (tmp_path / "go").touch()
            wait((tmp_path / "done").exists)
        finally:
            process.send_signal(ending)
    assert text_of("late") == "2"


@pytest.mark.full
def test_many_files_arrive_although_their_process_has_ended(browser, home):
    command = r"mkdir many; cd many; for n in $(seq 260); do echo $n > $n; done; touch 'a\b'"
    result = json.loads(home.run("call", "shell", json.dumps({"command": command})).stdout)
    assert "stays out of the workspace" in result["warning"]
    with browser.extension_page() as driver:
        wait(lambda: len(stored_names(driver, "many")) == 260)
    assert browser.call("opfs_read", path="many/259")["content"] == "259\n"
    browser.call("shell", command="rm -r many")


@pytest.mark.full
async def test_waiting_for_a_commands_files_does_not_use_up_a_file_tools_time(browser, home):
    class Slow(RemoteBrowser):
        async def request(self, call):
            if isinstance(call, Push):
                await asyncio.sleep(4)
            return await super().request(call)

    home.configure({"tools.opfs_list.timeout_secs": 3})
    async with aclosing(Slow(home.paths)) as link, open_app(home.paths, link) as app:
        caller = Caller(tool_names=["shell", "opfs_list"])
        await app.toolbox.call("shell", {"command": "seq 101 | xargs touch"}, caller, Guard())
        assert len((await app.toolbox.call("opfs_list", {}, caller, Guard())).value) == 101


async def test_a_push_whose_reply_is_lost_leaves_nothing_behind(browser, home):
    class Dying(RemoteBrowser):
        async def request(self, call):
            reply = await super().request(call)
            if isinstance(call, Push):
                raise TabwrightError("no_browser", verbatim("The browser has closed."))
            return reply

    async with aclosing(Dying(home.paths)) as link, aclosing(Workspace(home.paths, link)) as workspace:
        async with workspace.on_disk() as disk:
            (disk.folder / "passing").write_text("x")
        assert "will reach the workspace later" in str(disk.warnings[0])
    (disk.folder / "passing").unlink()
    assert names(browser) == []


async def test_a_command_stays_in_its_browsers_mirror_when_another_browser_syncs(browser, home):
    class Overtaken(RemoteBrowser):
        async def request(self, call):
            reply = await super().request(call)
            if isinstance(call, ListChanges) and reply.workspace == call.workspace:
                (home.paths.data / "workspaces/last").write_text("another")  # as that browser's host does next
            return reply

    browser.call("opfs_write", path="given", content="x")
    async with (
        aclosing(Overtaken(home.paths)) as link,
        aclosing(Workspace(home.paths, link)) as workspace,
        workspace.on_disk() as disk,
    ):
        (disk.folder / "made").write_text((disk.folder / "given").read_text())
    assert names(browser) == ["given", "made"]


@pytest.mark.full
@pytest.mark.parametrize(("failing", "is_warned"), [(Push, False), (ListChanges, True)])
async def test_no_failure_in_the_browser_stops_the_command_that_mends_it(browser, home, failing, is_warned):
    class Failing(RemoteBrowser):
        async def request(self, call):
            if isinstance(call, failing) and disk and (disk.folder / "odd").exists():
                raise TabwrightError("browser_error", verbatim("Name is not allowed."))
            return await super().request(call)

    disk = None
    async with aclosing(Failing(home.paths)) as link, aclosing(Workspace(home.paths, link)) as workspace:
        async with workspace.on_disk() as disk:
            (disk.folder / "odd").write_text("x")
        async with workspace.on_disk() as disk:
            (disk.folder / "odd").rename(disk.folder / "plain")
    assert any("may have seen older files" in line for line in disk.warnings) == is_warned
    assert names(browser) == ["plain"]


async def test_a_folder_that_a_command_deleted_keeps_what_the_browser_just_put_in_it(browser, home):
    class Racing(RemoteBrowser):
        async def request(self, call):
            if isinstance(call, Push) and not raced:
                raced.append(await super().request(write))
            return await super().request(call)

    raced, write = [], WriteFile("d/new", Upload("", 3, b"new"))
    browser.call("opfs_write", path="d/old", content="old")
    async with (
        aclosing(Racing(home.paths)) as link,
        aclosing(Workspace(home.paths, link)) as workspace,
        workspace.on_disk() as disk,
    ):
        subprocess.run(["rm", "-r", disk.folder / "d"], check=True)
    assert (names(browser, "d"), [file.name for file in (disk.folder / "d").iterdir()], disk.warnings) == (
        ["new"],
        ["new"],
        [],
    )


@pytest.mark.full
def test_a_command_can_free_a_disk_that_another_filled(browser, home, text_of):
    with small_disk(home.paths.data / "workspaces", "24m"):
        browser.call("opfs_write", path="kept", content="kept")
        filled = browser.call("shell", command="cat /dev/zero > big")
        assert "No space left" in filled["stderr"]
        assert browser.call("opfs_list")["code"] == "disk_full"
        with closing(Calls(home)) as another_process:
            assert "No space left" in another_process("shell", command="cat /dev/zero > more")["stderr"]
            freed = another_process("shell", command="rm big more; cat kept")
        assert (freed["stdout"], freed.get("warning")) == ("kept", None)
        assert names(browser) == ["kept"]


@pytest.mark.full
def test_names_beyond_ascii_cross_under_an_ascii_locale(browser, home, text_of):
    browser.call("opfs_write", path="旅行/é.txt", content="there")
    with closing(Calls(home, LC_ALL="C", PYTHONUTF8="0")) as calls:
        result = calls("shell", command="cp é.txt ü.txt", working_dir="旅行")
    assert (result["exit_code"], text_of("旅行/ü.txt")) == (0, "there")
