"""Commands on machines that are set up otherwise."""

import os
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from tabwright.events import Approval
from tabwright.runtime import sandbox
from tabwright.service.diagnosis import runtime_finding
from tests.support.chat import Chat
from tests.support.home import Calls
from tests.support.scripted_model import call

DENIED = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1"


def program(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    file.chmod(0o755)


@pytest.mark.parametrize(
    ("cause", "fix"),
    [
        ("system", "On macOS there is no sandbox without Docker"),
        ("missing", "apt-get install bubblewrap"),
        ("apparmor", "flags=(unconfined) { userns, }"),
        ("broken", "setting up uid map"),
    ],
)
async def test_the_approval_and_doctor_say_why_there_is_no_sandbox(app, model, tmp_path, monkeypatch, cause, fix):
    (switch := tmp_path / "switch").write_text("1\n" if cause == "apparmor" else "0\n")
    monkeypatch.setattr("tabwright.runtime.sandbox.APPARMOR_SWITCH", switch)
    os.environ["PATH"] = str(tmp_path)
    if cause == "system":
        monkeypatch.setattr("tabwright.runtime.sandbox.sys", SimpleNamespace(platform="darwin"))
    elif cause != "missing":
        program(tmp_path / "bwrap", DENIED)
    model.will(call("shell", command="echo ran"), "Done")
    await (chat := Chat(app, "auto")).say("Run it")
    [approval] = chat.of(Approval)
    assert [concern.unsandboxed for concern in approval.concerns] == [cause]
    assert "has all the user's rights" in chat.results[0]["error"]
    finding = await runtime_finding(app)
    assert (finding.status, fix in finding.fix) == ("warning", True)


async def test_a_python_behind_a_pyenv_shim_runs_in_the_sandbox(use, home):
    root = home.user_home / ".pyenv"
    program(root / "shims/python3", f'#!/bin/sh\nexec {root}/libexec/pyenv python3 "$@"')
    program(root / "libexec/pyenv", f'#!/bin/sh\nexec {root}/versions/$(cat {root}/version)/bin/"$@"')
    program(root / "versions/3.99/bin/python3", "#!/bin/sh\necho 3.99")
    (root / "version").write_text("3.99")
    (root / "notes").write_text("private")
    os.environ["PATH"] = f"{root}/shims:{os.environ['PATH']}"
    (folder := home.paths.data / "skills/s/scripts").mkdir(parents=True)
    (folder.parent / "SKILL.md").write_text("---\nname: s\ndescription: d\n---")
    (folder / "run.py").write_text("")
    assert (await use("execute_skill_script", skill="s", script="run"))["stdout"] == "3.99\n"
    result = await use("shell", command=f"python3; cat {root}/notes; touch {root}/shims/planted")
    assert (result["stdout"], result["sandbox"], (root / "shims/planted").exists()) == ("3.99\n", "bubblewrap", False)


async def test_an_environment_whose_python_is_a_copy_runs_in_the_sandbox(use, home, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--copies", "--without-pip", tmp_path], check=True)
    tool = {"type": "command", "command": str(tmp_path / "bin/python"), "args": ["-c", "import json; print(6 * 7)"]}
    home.configure({"tools.custom.answer": tool})
    assert (await use("answer"))["stdout"] == "42\n"


@pytest.mark.parametrize(
    "name", ["bubblewrap", *(pytest.param(one, marks=pytest.mark.full) for one in ("native", "docker"))]
)
def test_accents_reach_a_command_under_an_ascii_locale(home, settings_of, name):
    home.configure(settings_of(name) | {"runtime.native.env.WHO": "Zoë"})
    with closing(Calls(home, LC_ALL="C", PYTHONUTF8="0", USER="José")) as calls:
        printed = calls("shell", command="mkdir 旅; echo é $USER $WHO")["stdout"]
        assert printed == ("é José\n" if name == "docker" else "é José Zoë\n")
        assert calls("shell", command="basename $PWD", working_dir="旅")["stdout"] == "旅\n"


async def test_the_sandbox_shows_a_resolver_file_that_is_linked_elsewhere(use, home, tmp_path, monkeypatch):
    """As on WSL, where /etc/resolv.conf leads to /mnt/wsl, and with NetworkManager, where it leads to /run."""
    etc, run = tmp_path / "etc", tmp_path / "run"
    program(run / "NetworkManager/resolv.conf", "nameserver 127.0.0.9")
    program(run / "NetworkManager/secret", "private")
    etc.mkdir()
    (etc / "resolv.conf").symlink_to("../run/NetworkManager/resolv.conf")
    monkeypatch.setattr(sandbox, "RESOLVER", etc / "resolv.conf")
    monkeypatch.setattr(sandbox, "SYSTEM", (*sandbox.SYSTEM, str(etc)))
    monkeypatch.setattr(sandbox, "_system", sandbox._system.__wrapped__)
    home.configure({"security.sandbox": {"backend": "bubblewrap", "allow_network": True, "writable_paths": []}})
    result = await use("shell", command=f"cat {etc}/resolv.conf {run}/NetworkManager/secret")
    assert (result["stdout"], result["exit_code"]) == ("nameserver 127.0.0.9", 1)
