import json
import os

import pytest

from tests.support.chat import Chat
from tests.support.scripted_model import call

BARE = {"security.sandbox.backend": "none"}


async def test_the_result_and_the_working_folder(use):
    result = await use("shell", command="mkdir -p a/b; echo hi; echo oh >&2; exit 3")
    assert result.pop("duration") > 0
    assert result == {"stdout": "hi\n", "stderr": "oh\n", "exit_code": 3, "truncated": False, "timed_out": False} | {
        "backend": "native",
        "sandbox": "bubblewrap",
    }
    for folder in ("a/b", "/workspace/a/b"):
        assert (await use("shell", command="pwd", working_dir=folder))["stdout"] == "/workspace/a/b\n"
    assert (await use("shell", command="pwd", working_dir="../.."))["code"] == "invalid_arguments"
    assert (await use("shell", command="pwd", working_dir="none"))["code"] == "not_found"
    assert (await use("shell", command="sleep 60", timeout_secs="0.1"))["timed_out"]


async def test_the_native_keys_have_their_effect(use, home):
    limits = {"runtime.max_output_bytes": 9, "runtime.default_timeout_secs": 1}
    home.configure(BARE | limits | {"runtime.native.shell": "/bin/sh", "runtime.native.env.FLAG": "on"})
    result = await use("shell", command="echo $0 $FLAG; sleep 60")
    assert (result["stdout"], result["truncated"], result["timed_out"]) == ("/bin/sh o", True, True)
    assert "sandbox" not in result


@pytest.mark.parametrize(
    ("named", "fix"),
    [
        ({"runtime.backend": "docker"}, "Install and start Docker"),
        ({"security.sandbox.backend": "bubblewrap"}, "apt-get install bubblewrap"),
        ({"runtime.backend": "wasm", "runtime.wasm.engine": "wasmer"}, "wasmer command"),
        ({"runtime.backend": "wasm", "runtime.wasm.capabilities.network": True}, "can't give a module the network"),
    ],
)
async def test_what_is_named_and_unavailable_is_an_error(use, home, named, fix):
    os.environ["PATH"] = str(home.folder)
    home.configure(named)
    result = await use("shell", command="true")
    assert (result["code"], fix in result["error"]) == ("unavailable", True)


async def test_on_wasm_only_modules_run(use, home, app):
    await use("shell", command="printf 'one two\\nthree' > t.txt")
    home.configure({"runtime.backend": "wasm", "runtime.wasm.capabilities.filesystem_read": ["/workspace"]})
    counted = await use("shell", command="wordcount t.txt")
    assert json.loads(counted["stdout"]) == {"lines": 2, "words": 3, "characters": 13}
    assert list((home.paths.cache / "wasm").glob("*.cwasm"))
    for refused in ("ls", "/bin/ls", "../x.wasm", "wordcount | wordcount", "wordcount > f"):
        assert "There is no shell" in (await use("shell", command=refused))["error"]
    [spec] = await app.toolbox.specs({"shell": (await app.toolbox.all())["shell"]})
    assert "wordcount" in spec.description and "no network" in spec.description


@pytest.mark.parametrize(
    ("mode", "changes", "asks", "runs"),
    [
        ("ask", {}, False, True),
        ("read", {}, False, False),
        ("auto", BARE, True, False),
        ("auto", {"security.sandbox.allow_network": True}, True, False),
    ],
)
async def test_a_command_asks_unless_it_is_isolated_and_offline(app, home, model, mode, changes, asks, runs):
    home.configure(changes)
    model.will(call("shell", command="echo ran"), "Done")
    await (chat := Chat(app, mode)).say("Run it")
    assert chat.concerns == [[("command", "shell" if changes == BARE else "shell (isolated)")]] * asks
    assert (chat.results[0].get("stdout") == "ran\n") == runs


async def test_custom_tools_get_their_arguments_on_stdin(use, home):
    home.paths.config_file.write_text("""
        [tools.custom.wordcount]
        type = "wasm"
        module = "wordcount.wasm"
        parameters = { type = "object", properties = { text = { type = "string" } }, required = ["text"] }
        [tools.custom.echo]
        type = "command"
        command = "sh"
        args = ["-c", "cat; echo $A; sleep 60"]
        env = { A = "set" }
        timeout_secs = 1""")
    counted = await use("wordcount", text='é "b"\nc')
    assert (json.loads(counted["stdout"]), counted["backend"]) == ({"lines": 2, "words": 3, "characters": 7}, "wasm")
    assert (await use("wordcount"))["code"] == "invalid_arguments"
    echoed = await use("echo", any="$(x)")
    assert (echoed["stdout"], echoed["timed_out"]) == ('{"any":"$(x)"}set\n', True)


@pytest.mark.parametrize("name", ["bubblewrap", "docker", "remote"])
async def test_a_skills_shell_script_sees_its_own_folder(use, home, settings_of, name):
    home.configure(settings_of(name))
    (folder := home.paths.data / "skills/s/scripts").mkdir(parents=True)
    (folder.parent / "SKILL.md").write_text("---\nname: s\ndescription: d\n---")
    (folder / "beside.txt").write_text("Beside")
    (folder / "run.sh").write_bytes(b'#!/bin/sh\r\ncat "$(dirname "$0")/beside.txt" -\r\n')
    assert (await use("execute_skill_script", skill="s", script="run", params={"a": 1}))["stdout"] == 'Beside{"a":1}'
