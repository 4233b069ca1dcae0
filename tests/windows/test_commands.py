import asyncio
import json
import os
import sys

import psutil
import pytest

from tabwright.events import Approval
from tests.support.chat import Chat
from tests.support.scripted_model import call
from tests.support.waiting import wait

SERVER = """
import json, sys
REPLIES = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "s", "version": "1"}},
    "tools/list": {"tools": [{"name": "words", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "|".join(sys.argv[1:])}]},
}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        known = request["method"] in REPLIES
        body = {"result": REPLIES[request["method"]]} if known else {"error": {"code": -32601, "message": "No"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | body), flush=True)
"""


@pytest.fixture
def batch_file(tmp_path, home):
    """Puts NAME.cmd on the commands' PATH as npm does: beside a script of that name for other shells."""
    (folder := tmp_path / "Program Files").mkdir()
    home.configure({"runtime.native.env.Path": f"{folder};{os.environ['PATH']}"})

    def batch_file(name, code):
        (folder / name).write_text("#!/bin/sh")
        (folder / f"{name}.py").write_text(code)
        (folder / f"{name}.cmd").write_text(f'@"{sys.executable}" "%~dp0{name}.py" %*\n')

    return batch_file


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ('python -c "print(1+1)"', "2"),
        (f'"{sys.executable}" -c "print(\'a b\')" && echo "c"', 'a b\r\n"c"'),
        ("python -c \"print('é旅😀')\"", "é旅😀"),
        ("python -c \"import sys; sys.stdout.buffer.write('café'.encode('oem'))\"", "café"),
    ],
)
async def test_a_line_reaches_cmd_as_it_was_written(use, command, printed):
    result = await use("shell", command=command)
    assert (result["stdout"].strip(), result["exit_code"]) == (printed, 0)


async def test_an_exit_code_arrives_and_a_second_line_is_refused(use):
    assert (await use("shell", command='python -c "raise SystemExit(3)"'))["exit_code"] == 3
    assert "only the first line" in (await use("shell", command="echo 1\necho 2"))["error"]


async def test_a_child_has_the_profiles_folders_and_no_key(use):
    os.environ["OPENAI_API_KEY"] = "leak"
    seen = json.loads(
        (await use("shell", command='python -c "import os, json; print(json.dumps(dict(os.environ)))"'))["stdout"]
    )
    for name in ("USERPROFILE", "APPDATA", "LOCALAPPDATA", "SYSTEMROOT"):
        assert seen[name] == os.environ[name]
    assert "OPENAI_API_KEY" not in seen


async def test_a_batch_file_is_found_and_its_arguments_stay_text(use, home, batch_file):
    batch_file("show", "import json, sys; print(json.dumps(sys.argv[1:]))")
    words = ["-y", "@scope/name", "two words", "a&echo hacked", "", "C:\\a b\\", "x=(1,2)"]
    home.configure({"tools.custom.show": {"type": "command", "command": "show", "args": words}})
    assert json.loads((await use("show"))["stdout"]) == words
    home.configure({"tools.custom.show.args": ["%USERPROFILE%"]})
    assert "which cmd would replace" in (await use("show"))["error"]


async def test_an_mcp_server_starts_through_npx_cmd(use, home, app, batch_file):
    batch_file("npx", SERVER)
    home.configure({"mcp.servers.mine": {"command": "npx", "args": ["-y", "a package"]}})
    assert await app.plugins.try_server("mine")
    assert "-y|a package" in str(await use("mcp_mine_words"))


async def test_a_skills_python_script_and_a_module_run(use, home):
    (folder := home.paths.data / "skills/s/scripts").mkdir(parents=True)
    (folder.parent / "SKILL.md").write_text("---\nname: s\ndescription: d\n---")
    (folder / "run.py").write_text("print(input())")
    assert (await use("execute_skill_script", skill="s", script="run", params={"a": 1}))["stdout"].strip() == '{"a":1}'
    home.configure({"tools.custom.count": {"type": "wasm", "module": "wordcount.wasm"}})
    assert json.loads((await use("count", text="one two"))["stdout"])["words"] == 2


@pytest.mark.parametrize("ending", ["stop", "exit"])
async def test_no_child_outlives_its_command(use, tmp_path, ending):
    sign = tmp_path / "pid"
    (script := tmp_path / "parent.py").write_text(f"""
import pathlib, subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
pathlib.Path(r"{sign}.new").write_text(str(child.pid))
pathlib.Path(r"{sign}.new").rename(r"{sign}")
{"child.wait()" if ending == "stop" else ""}""")
    running = asyncio.create_task(use("shell", command=f'python "{script}"'))
    await asyncio.to_thread(wait, sign.exists)
    if ending == "stop":
        running.cancel()
    await asyncio.wait([running])
    wait(lambda: not psutil.pid_exists(int(sign.read_text())))


async def test_the_approval_says_that_there_is_no_sandbox(app, model):
    model.will(call("shell", command="echo ran"), "Done")
    await (chat := Chat(app, "auto")).say("Run it")
    [approval] = chat.of(Approval)
    assert [concern.unsandboxed for concern in approval.concerns] == ["system"]
