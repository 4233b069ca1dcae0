"""Results and tool lists, as the protocol's specification describes them."""

import base64
import json
import sys
import time
from types import SimpleNamespace

import pytest

from tabwright.plugins import mcp_listing
from tests.support.chat import Chat

# It answers each call with the result that it is given, and offers one more tool after a call of `grow`.
SERVER = """
import json, sys
is_modern, ttl = sys.argv[1] == "modern", int(sys.argv[2])
names, listener = ["echo", "grow"], None
def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)
about = {"capabilities": {"tools": {"listChanged": True}}, "instructions": "Call echo before grow."}
hints = {"ttlMs": ttl, "cacheScope": "private"} if is_modern else {}
for request in map(json.loads, sys.stdin):
    method, given = request["method"], request.get("params", {})
    if method == "server/discover" and is_modern:
        result = about | hints | {"supportedVersions": ["2026-07-28"]}
    elif method == "initialize":
        result = about | {"protocolVersion": "2025-06-18", "serverInfo": {"name": "s", "version": "1"}}
    elif method == "subscriptions/listen":
        listener = {"_meta": {"io.modelcontextprotocol/subscriptionId": request["id"]}}
        send(method="notifications/subscriptions/acknowledged", params=listener | {"notifications": given["notifications"]})
        continue
    elif method == "tools/list":
        typed = {"name": "typed", "outputSchema": {"type": "object", "required": ["celsius"]}}
        tools = [typed, *({"name": name} for name in names)]
        result = hints | {"tools": [tool | {"inputSchema": {"type": "object"}} for tool in tools]}
    elif method == "tools/call":
        result = given["arguments"].get("result", {"content": []})
        if given["name"] == "grow":
            names.append("new")
            if given["arguments"]["tell"] and (listener or not is_modern):
                send(method="notifications/tools/list_changed", params=listener or {})
    else:
        if "id" in request:
            send(id=request["id"], error={"code": -32601, "message": "Method not found"})
        continue
    send(id=request["id"], result=result | ({"resultType": "complete"} if is_modern else {}))
"""
HOUR_MS = 3_600_000


@pytest.fixture
def serve(home, tmp_path):
    (script := tmp_path / "server.py").write_text(SERVER)
    return lambda era="old", ttl=0: home.configure({"mcp.servers.s.command": f"{sys.executable} {script} {era} {ttl}"})


def text(words):
    return {"type": "text", "text": words}


async def test_structured_content_is_kept_unless_the_text_repeats_it(serve, use):
    async def echo(content, data):
        return await use("mcp_s_echo", result={"content": content, "structuredContent": data})

    serve()
    data, large = {"celsius": 22.5, "sky": "clear"}, {"rows": ["x" * 5000], "more": False}
    assert await echo([text("Mild")], data) == {"content": "Mild", "truncated": False, "structured_content": data}
    assert await echo([text(json.dumps(data))], data) == {"content": json.dumps(data), "truncated": False}
    assert json.loads((await echo([], data))["content"]) == data
    assert json.loads((await echo([text("Rows")], large))["content"].removeprefix("Rows\n")) == large


async def test_a_result_that_breaks_its_schema_is_given_with_a_warning(serve, use):
    serve()
    result = await use("mcp_s_typed", result={"content": [text("Saved")], "structuredContent": {"kelvin": 1}})
    assert result["content"] == "Saved" and "ran" in result["warning"] and "celsius" in result["warning"]
    assert "warning" not in await use("mcp_s_typed", result={"content": [], "structuredContent": {"celsius": 1}})


async def test_binary_content_is_saved_and_a_link_keeps_its_name(serve, use):
    serve()
    blob = base64.b64encode(b"%PDF-\xff").decode()
    content = [
        {
            "type": "resource",
            "resource": {"uri": "file:///a/..%2F..%2Fbill", "mimeType": "application/pdf", "blob": blob},
        },
        {"type": "audio", "mimeType": "audio/mpeg", "data": blob},
        {"type": "resource_link", "uri": "file:///main.rs", "name": "main.rs", "description": "Entry point"},
    ]
    result = await use("mcp_s_echo", result={"content": content})
    assert "[resource_link file:///main.rs: main.rs; Entry point]" in result["content"]
    assert [(path[:8], path[-4:]) for path in result["files"]] == [("mcp/bill", ".pdf"), ("mcp/audi", ".mp3")]
    assert (await use("shell", command=f"base64 {result['files'][0]}"))["stdout"].strip() == blob


async def test_a_servers_instructions_reach_the_model_once(serve, app, model):
    serve()
    await app.plugins.wait_for_servers()
    model.will("Hello")
    await Chat(app).say("Hi")
    assert str(model.prompts[0]).count("Call echo before grow.") == 1


@pytest.mark.parametrize("era", ["old", "modern"])
async def test_a_changed_list_is_fetched_when_the_server_says_so(serve, app, use, era):
    serve(era, HOUR_MS)
    await use("mcp_s_grow", tell=True)
    server = await app.plugins.servers.named("s")
    await Chat(app).until(lambda: len(server.listing.tools) == 4)
    assert "mcp_s_new" in await app.toolbox.all()


@pytest.mark.parametrize(("ttl", "is_fresh"), [(0, False), (HOUR_MS, True)])
async def test_a_list_holds_for_its_time_to_live(serve, app, use, monkeypatch, ttl, is_fresh):
    serve("modern", ttl)
    await use("mcp_s_grow", tell=False)
    assert ("mcp_s_new" not in await app.toolbox.enabled()) == is_fresh
    monkeypatch.setattr(mcp_listing, "time", SimpleNamespace(time=lambda: time.time() + 3601))
    assert "mcp_s_new" in await app.toolbox.enabled()


async def test_the_list_on_disk_expires(serve, app, use, monkeypatch):
    serve()
    await use("mcp_s_grow", tell=False)
    await app.toolbox.enabled()
    await app.plugins.aclose()
    assert "mcp_s_new" in await app.toolbox.enabled()
    monkeypatch.setattr(mcp_listing, "time", SimpleNamespace(time=lambda: time.time() + 25 * 3600))
    assert "mcp_s_new" not in await app.toolbox.enabled()
