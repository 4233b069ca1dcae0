"""File tools, commands, Stop and restarts, in any order, against a plain dictionary."""

import asyncio
import io
import os
import signal
import tarfile
import tempfile
from base64 import b64decode
from contextlib import AsyncExitStack, aclosing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from tabwright.app import open_app
from tabwright.bridge.cli_socket import RemoteBrowser
from tabwright.tools.context import Caller
from tabwright.tools.guard import Guard
from tabwright.workspace.push import FEW_CHANGES
from tests.support.waiting import wait
from tests.support.workspace import empty

FOLDER = None
# Few names, so that a file and a folder often want the same one. Few contents, of one size.
PATHS = st.sampled_from(["a", "b", "a/b", "a/é", "a/b/c", "workspace/a"])
CONTENTS = st.sampled_from(["one", "two", "six", ""])
CLIENTS = st.sampled_from([0, 1])
EDITS = st.one_of(
    st.tuples(st.sampled_from(["write", "write_with_old_date"]), PATHS, CONTENTS),
    st.tuples(st.sampled_from(["remove", "make_folder", "make_many", "lock_out"]), PATHS),
    st.tuples(st.just("move"), PATHS, PATHS),
)


class Files(dict):
    """By path, a file's text or FOLDER. Each method that is named for an edit makes it, and gives its command."""

    def below(self, path):
        return {other: self[other] for other in self if other == path or other.startswith(f"{path}/")}

    def has_folders_for(self, path):
        return all(self.get(str(parent)) is FOLDER for parent in Path(path).parents)

    def can_write(self, path):
        return self.has_folders_for(path) and self.get(path, "") is not FOLDER

    def put(self, path, content):
        self.update(dict.fromkeys(map(str, Path(path).parents[:-1]), FOLDER) | {path: content})

    def write(self, path, content):
        if not self.can_write(path):
            return ":"
        self.put(path, content)
        return f"mkdir -p {Path(path).parent}; printf '{content}' > {path}"

    def write_with_old_date(self, path, content):
        return f"{self.write(path, content)}; touch -c -d 2020-01-01 {path}" if self.can_write(path) else ":"

    def remove(self, path):
        gone = self.below(path)
        for other in gone:
            del self[other]
        return f"rm -r {path}" if gone else ":"

    def make_folder(self, path):
        if not self.has_folders_for(f"{path}/x"):
            return ":"
        self.put(path, FOLDER)
        return f"mkdir -p {path}"

    def make_many(self, path):
        """More than a command's result waits for."""
        if self.make_folder(path) == ":":
            return ":"
        self.update({f"{path}/{number}": "" for number in range(FEW_CHANGES + 1)})
        return f"mkdir -p {path}; for n in $(seq 0 {FEW_CHANGES}); do : > {path}/$n; done"

    def lock_out(self, path):
        return f"trap 'chmod -f 0 {path} . || :' EXIT"

    def move(self, source, target):
        if source not in self or target in self or target.startswith(f"{source}/") or not self.has_folders_for(target):
            return ":"
        moved = self.below(source)
        self.remove(source)
        for path, content in moved.items():
            self.put(target + path.removeprefix(source), content)
        return f"mkdir -p {Path(target).parent}; mv {source} {target}"


class Client:
    """The product as a command-line run builds it. Two of them share only what two processes would."""

    async def open(self, home):
        self._stack = AsyncExitStack()
        link = await self._stack.enter_async_context(aclosing(RemoteBrowser(home.paths)))
        self._app = await self._stack.enter_async_context(open_app(home.paths, link))
        return self

    async def __call__(self, tool, **arguments):
        caller = Caller(tool_names=await self._app.toolbox.enabled())
        return (await self._app.toolbox.call(tool, arguments, caller, Guard())).value

    async def close(self):
        await self._stack.aclose()


class Machine(RuleBasedStateMachine):
    def __init__(self, browser, signs):
        super().__init__()
        empty(browser)
        self.browser, self.files, self.runner = browser, Files(), asyncio.Runner()
        self.signs = Path(tempfile.mkdtemp(dir=signs))
        self.clients = [self.runner.run(Client().open(browser.home)) for _ in range(2)]
        self.running = None
        self.serial = 0
        self.was_host_killed = False

    def call(self, client, tool, **arguments):
        return self.runner.run(self.clients[client](tool, **arguments))

    @rule(client=CLIENTS, path=PATHS, content=CONTENTS, root=st.sampled_from(["", "/workspace/"]))
    def write_file(self, client, path, content, root):
        result = self.call(client, "opfs_write", path=root + path, content=content)
        if self.files.can_write(path):
            assert result == {"path": path, "size": len(content)}
            self.files.put(path, content)
        else:
            assert result["code"] == "invalid_arguments"

    @rule(client=CLIENTS, path=PATHS)
    def delete_file(self, client, path):
        assert ("success" in self.call(client, "opfs_delete", path=path)) == (path in self.files)
        self.files.remove(path)

    @rule(client=CLIENTS, path=PATHS)
    def read_file(self, client, path):
        assert self.call(client, "opfs_read", path=path).get("content") == self.files.get(path)

    @rule(client=CLIENTS, edits=st.lists(EDITS, min_size=1, max_size=4))
    def run_command(self, client, edits):
        command = "; ".join(["set -e", *(getattr(self.files, name)(*rest) for name, *rest in edits)])
        result = self.call(client, "shell", command=command)
        assert (result.get("exit_code"), result.get("warning")) == (0, None), (command, result)

    @precondition(lambda self: not self.running)
    @rule(client=CLIENTS)
    def start_long_command(self, client):
        self.serial += 1
        sign = self.signs / str(self.serial)
        command = (
            f"printf early > early{self.serial}; touch {sign}.begun; until [ -e {sign}.go ]; do sleep 0.02; done; "
            f"printf late > late{self.serial}; touch {sign}.written; sleep 600"
        )
        task = self.runner.get_loop().create_task(self.clients[client]("shell", command=command, timeout_secs=600))
        self.running = client, task, sign
        self._await_sign(sign.with_suffix(".begun"))
        self.files[f"early{self.serial}"] = "early"

    @precondition(lambda self: self.running)
    @rule(writes_more=st.booleans())
    def stop(self, writes_more):
        _, task, sign = self.running
        if writes_more:
            sign.with_suffix(".go").touch()
            self._await_sign(sign.with_suffix(".written"))
            self.files[f"late{self.serial}"] = "late"
        task.cancel()
        self.runner.run(asyncio.wait([task]))
        self.running = None

    @rule(client=CLIENTS)
    def restart(self, client):
        if self.running and self.running[0] == client:
            self.stop(writes_more=True)
        self.runner.run(self.clients[client].close())
        self.runner.run(self.clients[client].open(self.browser.home))

    @precondition(lambda self: not self.was_host_killed and self.files)
    @rule()
    def kill_the_browsers_host(self):
        self.was_host_killed = True
        os.kill(killed := self.browser.host_pid, signal.SIGKILL)
        wait(lambda: self.browser.host_pid not in (None, killed))
        self.runner.run(asyncio.sleep(0))

    def teardown(self):
        try:
            if self.running:
                self.stop(writes_more=True)
            assert self._seen_by_file_tools("") == self.files
            assert self._seen_by_a_command() == self.files
        finally:
            for client in self.clients:
                self.runner.run(client.close())
            self.runner.close()

    def _await_sign(self, sign):
        async def until_there():
            while not sign.exists():
                assert not self.running[1].done(), self.running[1].result()
                await asyncio.sleep(0.01)

        self.runner.run(until_there())

    def _seen_by_file_tools(self, folder):
        seen = {}
        for entry in self.call(0, "opfs_list", path=folder):
            path = f"{folder}/{entry['name']}".lstrip("/")
            if entry["type"] == "directory":
                seen |= {path: FOLDER} | self._seen_by_file_tools(path)
            else:
                seen[path] = self.call(0, "opfs_read", path=path)["content"] if entry["size"] else ""
        return seen

    def _seen_by_a_command(self):
        packed = b64decode(self.call(1, "shell", command="tar -cz . | base64")["stdout"])
        with tarfile.open(fileobj=io.BytesIO(packed), encoding="utf-8") as tar:
            members = [member for member in tar if member.name != "."]
            return {one.name[2:]: FOLDER if one.isdir() else tar.extractfile(one).read().decode() for one in members}


@pytest.mark.full
@pytest.mark.timeout(600)
def test_the_workspace_behaves_as_a_dictionary(browser, home, tmp_path):
    home.configure({"security.sandbox.writable_paths": [str(tmp_path)]})
    # Shrinking would run the browser for minutes. The steps that failed are printed as they are.
    rounds = settings(
        max_examples=12, stateful_step_count=25, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(lambda: Machine(browser, tmp_path), settings=rounds)
