"""`runtime.max_timeout_secs` binds every way of asking for more time."""

import sys

import pytest

LONG = 600
SLOW_SERVER = """
import json, sys
REPLIES = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "s", "version": "1"}},
    "tools/list": {"tools": [{"name": "wait", "inputSchema": {"type": "object"}}]},
}
for request in map(json.loads, sys.stdin):
    if request["method"] in REPLIES:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": REPLIES[request["method"]]}), flush=True)
    elif "id" in request and request["method"] != "tools/call":
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "error": {"code": -32601, "message": "No"}}), flush=True)
"""


@pytest.fixture(autouse=True)
def capped(home):
    home.configure({"runtime.max_timeout_secs": 0.1})


@pytest.mark.parametrize(
    ("settings", "tool", "arguments"),
    [
        ({}, "shell", {"command": f"sleep {LONG}", "timeout_secs": LONG}),
        ({"tools.shell.timeout_secs": LONG}, "shell", {"command": f"sleep {LONG}"}),
        (
            {"tools.custom.nap": {"type": "command", "command": "sleep", "args": ["600"], "timeout_secs": LONG}},
            "nap",
            {},
        ),
    ],
)
async def test_a_command_is_ended_and_the_result_says_why(use, home, settings, tool, arguments):
    home.configure(settings)
    result = await use(tool, **arguments)
    assert (result["timed_out"], result["sandbox"]) == (True, "bubblewrap")
    assert "after 0.1 s, the most that `runtime.max_timeout_secs` allows" in result["warning"]


async def test_a_module_is_ended(use, home, app, settings_of):
    home.configure(settings_of("wasmtime") | {"runtime.wasm.timeout_secs": LONG})
    assert (await use("shell", command="probe spin"))["timed_out"]
    [spec] = await app.toolbox.specs({"shell": (await app.toolbox.all())["shell"]})
    assert "more than 0.1 s" in spec.description


async def test_a_shorter_time_stands(use, home):
    home.configure({"runtime.max_timeout_secs": LONG})
    result = await use("shell", command=f"sleep {LONG}", timeout_secs=0.1)
    assert result["timed_out"]
    assert "warning" not in result


@pytest.mark.full
async def test_an_mcp_call_is_ended(use, home):
    home.configure({"mcp.servers.slow": {"command": sys.executable, "args": ["-c", SLOW_SERVER], "timeout_secs": LONG}})
    result = await use("mcp_slow_wait")
    assert (result["code"], "in 0.1 s" in result["error"]) == ("timeout", True)
