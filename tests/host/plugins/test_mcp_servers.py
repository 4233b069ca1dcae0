import asyncio
import os
import sys
from pathlib import Path

import pytest

from tabwright.errors import TabwrightError
from tabwright.runtime.programs import needed_by
from tests.support.chat import Chat
from tests.support.processes import descendants
from tests.support.scripted_model import call
from tests.support.waiting import wait

TIME = str(Path(sys.executable).with_name("mcp-server-time"))
EVERYTHING = str(Path(__file__).parents[3] / "node_modules/.bin/mcp-server-everything")


def servers():
    return descendants(lambda one: one.name() != "bwrap" and EVERYTHING in one.cmdline())


async def test_two_real_servers_work_from_the_chat_in_the_sandbox(app, home, model):
    home.configure({"mcp.servers.time.command": TIME, "mcp.servers.all.command": EVERYTHING, "model.vision": True})
    await app.plugins.wait_for_servers()
    zones = {"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Tokyo"}
    steps = [
        call("mcp_time_convert_time", **zones),
        call("mcp_all_get-sum", a="2", b=3),
        call("mcp_all_get-tiny-image"),
    ]
    model.will([*steps, call("mcp_time_get_current_time", timezone="Nowhere")], "Done")
    await (chat := Chat(app)).say("Use them")
    converted, added, _, failed = chat.results
    assert "21:00" in converted["content"] and "5" in added["content"]
    assert failed["code"] == "tool_error"
    assert "data:image/png" in str(model.prompts[1])
    assert chat.concerns == []


async def test_a_server_starts_on_first_use_with_only_its_own_keys_and_restarts(use, app, home):
    os.environ.update(TABWRIGHT_SECRET_MCP_ALL_TOKEN="its-own-key", OPENAI_API_KEY="not-its-key")
    home.environment.update(os.environ)
    home.configure({"mcp.servers.all": {"command": EVERYTHING, "secrets": ["TOKEN"], "env": {"MODE": "set"}}})
    assert "mcp_all_echo" in home.run("tools").stdout
    assert "mcp_all_echo" in await app.toolbox.enabled()
    assert servers() == []
    variables = (await use("mcp_all_get-env"))["content"]
    assert '"TOKEN": "[key]"' in variables and '"MODE": "set"' in variables and "not-its-key" not in variables
    servers()[0].kill()
    results = [await use("mcp_all_echo", message="again") for _ in range(2)]
    assert "again" in results[1]["content"]

    home.configure({"mcp.servers.all.timeout_secs": 0.5, "runtime.max_output_bytes": 10})
    assert await use("mcp_all_echo", message="x" * 99) == {"content": "Echo: xxxx", "truncated": True}
    assert (await use("mcp_all_trigger-long-running-operation", duration=60))["code"] == "timeout"
    await app.plugins.aclose()
    wait(lambda: not servers())


@pytest.mark.full
async def test_a_call_ends_when_its_server_is_switched_off(app, page, use):
    await page.save({"mcp.servers.all": {"command": EVERYTHING, "timeout_secs": 3600}})
    await page.ask("mcp.test", name="all")
    endless = asyncio.create_task(use("mcp_all_trigger-long-running-operation", duration=3600))
    await use("mcp_all_echo", message="sent after the endless one")
    await page.save({"mcp.servers.all.enabled": False})
    assert (await endless)["code"] == "unavailable"
    wait(lambda: not servers())


async def test_a_broken_server_costs_only_its_own_tools(app, home):
    home.configure({"mcp.servers.bad": {"command": "sh", "args": ["-c", "echo No licence >&2"]}})
    assert "shell" in await app.toolbox.enabled()
    with pytest.raises(TabwrightError, match="No licence"):
        await app.plugins.try_server("bad")


def test_a_program_in_the_home_folder_shows_no_more_of_it(home):
    for folder in ("bin", "lib", "share/keyrings"):
        (home.user_home / ".local" / folder).mkdir(parents=True)
    (program := home.user_home / ".local/bin/tool").write_text("#!/bin/sh\n")
    program.chmod(0o755)
    (home.user_home / "package.json").touch()
    (script := home.user_home / "server.js").touch()
    assert needed_by([str(program), str(script), str(home.user_home)]) == [
        program.parent,
        program.parent.with_name("lib"),
        script,
    ]
