import asyncio
import os
import re
import uuid
from pathlib import Path

import psutil
import pytest

from tabwright.runtime.adapter import Folder
from tests.support.waiting import wait

BACKENDS = ["native", "bubblewrap", "docker", "wasmtime", "wasmer"]


@pytest.fixture(params=BACKENDS)
async def probe(request, probe_on):
    grants = {"runtime.wasm.capabilities.env_vars": ["SHOWN", "HIDDEN", "OPENAI_API_KEY"]}
    return await probe_on(request.param, grants | {"runtime.env_whitelist": ["PATH", "SHOWN", "OPENAI_API_KEY"]})


def peak_memory():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024


def marked(mark):
    return [one for one in psutil.process_iter(["cmdline"]) if mark in (one.info["cmdline"] or ())]


async def assert_nothing_is_left(probe, mark, request):
    await probe.adapter.aclose()
    wait(lambda: not marked(mark))
    if probe.adapter.name == "docker":
        assert request.getfixturevalue("daemon").containers() == []


@pytest.mark.parametrize("code", [0, 3, 200])
async def test_exit_codes_and_both_streams(probe, code):
    output = await probe("exit", code)
    assert (output.stdout, output.stderr, output.exit_code) == ("out\ufffd", "err", code)
    assert output.duration > 0
    assert not output.truncated and not output.timed_out


async def test_arguments_and_stdin_arrive_as_they_are(probe):
    args = ["two words", "'single' \"double\"", "$HOME; `x`", "", "--flag", "é😀\n"]
    assert (await probe("args", *args)).stdout == "".join(f"<{one}>" for one in args)
    assert (await probe("cat", stdin=(text := "é" * 200_000).encode())).stdout == text
    assert (await probe("cat")).stdout == ""


async def test_only_whitelisted_variables_and_no_key_reach_it(probe):
    os.environ.update(SHOWN="yes", HIDDEN="leak", OPENAI_API_KEY="leak")
    lines = (await probe("env", env={"OWN": "a b"})).stdout.splitlines()
    assert {"SHOWN=yes", "OWN=a b"} <= set(lines)
    assert not [line for line in lines if "leak" in line or "TABWRIGHT" in line]


async def test_a_flood_is_capped_as_it_is_read(probe):
    await probe("exit", 0)
    # Not tracemalloc: stopping it while one of wasmtime's threads enters Python crashes CPython (gh-128679).
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = peak_memory()
    output = await probe("flood")
    assert (len(output.stdout), len(output.stderr), output.truncated, output.exit_code) == (2**20, 2**20, True, 0)
    assert peak_memory() - before < 20 * 2**20  # of 100 MiB written


@pytest.mark.parametrize("verb", ["sleep", "spin"])
async def test_a_timeout_gives_the_output_so_far_and_leaves_nothing(probe, request, verb):
    await probe("exit", 0)
    output = await probe(verb, 100_000, mark := uuid.uuid4().hex, timeout=1.5)
    assert (output.stdout, output.timed_out) == ("begun\n", True)
    assert (await probe("exit", 5)).exit_code == 5
    await assert_nothing_is_left(probe, mark, request)


async def test_stop_ends_the_whole_tree(probe, request):
    begun, mark = asyncio.Event(), uuid.uuid4().hex
    verb = "sleep" if probe.adapter.name == "wasm" else "tree"
    running = asyncio.create_task(probe(verb, 100_000, mark, on_output=lambda text: begun.set()))
    await begun.wait()
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    await assert_nothing_is_left(probe, mark, request)


async def test_ten_at_once_and_one_that_times_out_ends_no_other(probe):
    *outputs, late = await asyncio.gather(
        *(probe("args", number) for number in range(8)), probe("sleep", 1500), probe("spin", timeout=0.5)
    )
    assert [output.stdout for output in outputs] == [*(f"<{number}>" for number in range(8)), "begun\nended\n"]
    assert late.timed_out


@pytest.mark.parametrize("name", ["native", "bubblewrap", "docker", "wasmer"])
def test_the_hosts_death_ends_its_commands(home, settings_of, request, name):
    home.configure(settings_of(name))
    mark = str(100_000 + uuid.uuid4().int % 800_000)
    command = f"probe sleep {mark}" if name == "wasmer" else f"sleep {mark} & sleep {mark}"
    with home.spawn("call", "shell", f'{{"command": "{command}"}}') as host:
        wait(lambda: marked(mark))
        host.kill()
    wait(lambda: not marked(mark))
    if name == "docker":
        wait(lambda: not request.getfixturevalue("daemon").containers())


@pytest.mark.parametrize("name", BACKENDS[1:])
async def test_a_shared_folder_is_changed_only_if_it_is_writable(probe_on, tmp_path_factory, name):
    probe = await probe_on(name)
    shown, writable = tmp_path_factory.mktemp("shown"), tmp_path_factory.mktemp("writable")
    (shown / "file").write_text("kept")
    folders = [Folder(shown, "/notes", is_writable=False), Folder(writable, "/var/lib/mcp", is_writable=True)]
    assert (await probe("cat", "/notes/file", folders=folders)).stdout == "kept"
    for target in ("/notes/file", "/var/lib/mcp/file"):
        await probe("write", target, folders=folders)
    assert [(folder / "file").read_text() for folder in (shown, writable)] == ["kept", "written"]
