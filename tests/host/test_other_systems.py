"""What can be told of macOS and Windows without them."""

import itertools
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from tabwright.browsers import catalog, host_copy
from tabwright.browsers.launcher import write_launcher
from tabwright.browsers.probe import talk_to_host
from tabwright.browsers.process import browser_on
from tabwright.browsers.running import run_browser
from tabwright.runtime.docker_daemon import owner
from tests.support.starting import keep_offline

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / "dist/windows/tools/bin"
# uv needs the real user's settings to find its index.
INSTALLER = dict(os.environ)
SUPPORTED = [
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "windows",
]
PURE_PYTHON = "nativemessaging-ng"  # it has no wheel, and needs no compiler


@pytest.mark.full
@pytest.mark.parametrize("python", ["3.11", "3.14"])
@pytest.mark.parametrize("system", SUPPORTED)
def test_every_pinned_package_has_a_wheel(system, python):
    command = [TOOLS / "uv", "pip", "compile", "--quiet", "pyproject.toml", "-c", "build/constraints.txt"]
    command += ["--python", sys.executable, "--python-platform", system, "--python-version", python]
    command += ["--only-binary", ":all:", "--no-binary", PURE_PYTHON, "--no-binary", "tabwright"]
    resolved = subprocess.run(command, cwd=ROOT, env=INSTALLER, capture_output=True, text=True)
    assert resolved.returncode == 0, resolved.stderr


@pytest.mark.full
def test_the_workflow_passes_actionlint():
    workflows = list((ROOT / ".github/workflows").iterdir())
    linted = subprocess.run([TOOLS / "actionlint", *workflows], capture_output=True, text=True)
    assert linted.returncode == 0, linted.stdout


@pytest.mark.full
def test_without_llama_cpp_only_the_embedded_model_is_missing(home, model, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['xllamacpp'] = None")
    home.environment |= {"PYTHONPATH": str(tmp_path), "HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    model.will("Hello")
    assert home.run("ask", "Hi").stdout.strip() == "Hello"
    home.paths.config_file.unlink()
    for arguments in (["model", "download"], ["ask", "Hi"]):
        done = home.run(*arguments)
        assert (done.returncode, "xllamacpp" in done.stderr) == (1, True), done.stderr


def test_ubuntu_is_not_offered_the_snap_that_would_be_refused(monkeypatch):
    for system, is_offered in (({"ID": "ubuntu"}, False), ({"ID": "linuxmint", "ID_LIKE": "ubuntu"}, True)):
        monkeypatch.setattr("platform.freedesktop_os_release", system.copy)
        monkeypatch.setattr("shutil.which", lambda program: program == "apt-get")
        assert (bool(catalog.install_command()), ".deb" in str(catalog.install_advice())) == (
            is_offered,
            not is_offered,
        )


def test_a_containers_owner_keeps_its_name_when_windows_moves_the_boot_time(monkeypatch):
    process = SimpleNamespace(create_time=lambda: 1_800_000_000.5)
    monkeypatch.setattr("tabwright.runtime.docker_daemon.sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr("psutil.Process", lambda pid: process)
    monkeypatch.setattr("psutil.boot_time", itertools.count(1_700_000_000, 60).__next__)
    assert owner(7) == owner(7)


@pytest.mark.full
async def test_on_macos_a_host_in_documents_runs_from_a_copy(home, monkeypatch):
    assert host_copy.python_for_browsers(home.paths, "darwin") == sys.executable
    clone = shutil.copytree(host_copy.PACKAGE, home.user_home / "Documents/clone/tabwright")
    monkeypatch.setattr(host_copy, "PACKAGE", clone)
    python = host_copy.python_for_browsers(home.paths, "darwin")
    shutil.rmtree(clone)
    try:
        monkeypatch.setattr("tabwright.browsers.launcher.python_for_browsers", lambda paths: python)
        assert await talk_to_host(write_launcher(home.paths, "host"))
        where = [python, "-P", "-c", "import msgspec, tabwright; print(msgspec.__file__, tabwright.__file__)"]
        assert all(
            Path(file).is_relative_to(home.paths.data) for file in subprocess.getoutput(shlex.join(where)).split()
        )
    finally:
        shutil.rmtree(home.paths.data / "host")


@pytest.mark.full
async def test_on_macos_27_firefox_is_opened_as_an_application_and_closed_again(home, monkeypatch):
    """Firefox is real. This `open` does as its manual says: it starts the application and waits, and passes no signal on."""
    (program := home.folder / "Firefox.app/Contents/MacOS/firefox").parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\n[ -n "$OPENED" ] && exec {catalog.find("firefox").program} "$@"')
    (opener := home.folder / "open").write_text(
        '#!/bin/sh\napp=$4; shift 5\nOPENED=1 setsid "$app/Contents/MacOS/firefox" "$@" &\nwait'
    )
    for script in (program, opener):
        script.chmod(0o755)
    keep_offline(home, "firefox")
    monkeypatch.setenv("PATH", f"{home.folder}:{os.environ['PATH']}")
    monkeypatch.setattr("platform.mac_ver", lambda: ("27.0", (), ""))
    firefox, profile = catalog.Installed(catalog.KINDS["firefox"], program), home.paths.data / "profiles/firefox"
    async with run_browser(home.paths, firefox, headless=True, args=[], watching=nullcontext):
        assert browser_on(profile)
    assert not browser_on(profile)
