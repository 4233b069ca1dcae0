"""What the settings say of a server is what is in force."""

import asyncio
import os
import sys

import pytest
from mcp_types.version import LATEST_PROTOCOL_VERSION

from tabwright.agent.user_input import from_panel
from tabwright.errors import TabwrightError
from tabwright.events import Done, Notice, UserSaid
from tabwright.plugins import mcp_server
from tabwright.plugins.command_line import read_command, split_line
from tests.support.chat import Chat
from tests.support.processes import descendants
from tests.support.scripted_model import call

KEY = "mcp.web.X-Key"
# Like many written before the protocol's newest version, it ends unless its first message is `initialize`.
OLD_SERVER = """
import json, os, sys
for number, line in enumerate(sys.stdin):
    request = json.loads(line)
    if (number == 0) != (request["method"] == "initialize"):
        sys.exit("expected initialize")
    result = {
        "initialize": {"protocolVersion": "2025-03-26", "capabilities": {}, "serverInfo": {"name": "old", "version": "1"}},
        "tools/list": {"tools": [{"name": "who", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": " ".join([os.environ.get("MODE", ""), *sys.argv[1:]]).strip()}]},
    }.get(request["method"])
    if result:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


@pytest.fixture
def old_server(tmp_path):
    (script := tmp_path / "old server.py").write_text(OLD_SERVER)
    return f'{sys.executable} -S "{script}"'


async def doubled_in_a_chat(app, model, answer):
    model.will(call("mcp_web_twice", n=21), "Done")
    (chat := Chat(app, "auto")).otherwise = answer
    await chat.say("Double")
    return chat


async def test_a_key_is_used_only_while_it_is_stored(page, use, mcp_site):
    site = mcp_site()
    await page.save({"mcp.servers.web": {"url": site.url, "secrets": ["X-Key"]}})
    for key in ("first-key", "second-key"):
        await page.ask("secrets.set", name=KEY, value=key)
        assert (await use("mcp_web_twice", n=21))["content"] == "42"
        assert site.heard[-1]["x-key"] == key
    assert site.heard[-1]["mcp-protocol-version"] == LATEST_PROTOCOL_VERSION
    await page.ask("secrets.delete", name=KEY)
    site.heard.clear()
    assert "X-Key is missing" in (await use("mcp_web_twice", n=21))["error"]
    assert site.heard == []


@pytest.mark.parametrize("edited", ["on the page", pytest.param("by hand", marks=pytest.mark.full)])
async def test_the_next_server_of_a_name_gets_neither_key_nor_grant(app, page, home, model, mcp_site, edited):
    old, new = mcp_site(), mcp_site()
    await page.save({"mcp.servers.web": {"url": old.url, "secrets": ["X-Key"]}})
    await page.ask("secrets.set", name=KEY, value="old-key")
    assert (await doubled_in_a_chat(app, model, "always")).concerns == [[("command", "mcp_web_twice")]]
    assert (await doubled_in_a_chat(app, model, "deny")).results[0]["content"] == "42"

    if edited == "on the page":
        await page.save({"mcp.servers.web": None})
        assert (await page.ask("secrets.list")).places == {} and await page.ask("permissions.grants") == []
    home.configure({"mcp.servers.web": {"url": new.url, "secrets": ["X-Key"]}})
    with pytest.raises(TabwrightError, match="missing" if edited == "on the page" else "another address"):
        await page.ask("mcp.test", name="web")
    assert new.heard == []

    if edited == "on the page":
        await page.ask("secrets.set", name=KEY, value="new-key")
    else:
        assert (await page.ask("secrets.list")).withheld == [KEY]
        await page.ask("secrets.reassign", name=KEY)
    assert (await doubled_in_a_chat(app, model, "deny")).concerns == [[("command", "mcp_web_twice")]]
    assert new.heard and new.doubled == []


async def test_a_custom_tool_that_runs_another_program_is_asked_about_again(app, home, model):
    home.configure({"runtime.backend": "native", "security.sandbox.backend": "none"})
    asked = []
    for command in ("echo one", "echo one", "echo two"):
        home.configure({"tools.custom.say": {"type": "command", "command": command}})
        model.will(call("say"), "Done")
        (chat := Chat(app)).otherwise = "always"
        await chat.say("Say it")
        asked.append((len(chat.concerns), chat.results[0]["stdout"]))
    assert asked == [(1, "one\n"), (0, "one\n"), (1, "two\n")]


async def test_every_test_is_a_request_and_names_the_status(page, mcp_site):
    site = mcp_site()
    await page.save({"mcp.servers.web.url": site.url})
    assert await page.ask("mcp.test", name="web") == ["mcp_web_twice"]
    for site.status, said in ((401, r"needs a sign-in or a key \(HTTP 401\)"), (503, "HTTP 503")):
        with pytest.raises(TabwrightError, match=said):
            await page.ask("mcp.test", name="web")
    site.close()
    with pytest.raises(TabwrightError, match="can't be reached"):
        await page.ask("mcp.test", name="web")


async def test_a_whole_command_line_runs_until_it_is_switched_off(app, page, home, use, old_server):
    def running():
        return descendants(lambda one: one.cmdline()[-1:] == ["last"])

    await page.save({"mcp.servers.old": {"command": f"MODE=set {old_server} 'a b'", "args": ["last"]}})
    await page.ask("mcp.test", name="old")
    assert (await use("mcp_old_who"))["content"] == "set a b last"
    assert running()
    await page.save({"mcp.servers.old.enabled": False})
    await Chat(app).until(lambda: not running())


@pytest.mark.full
async def test_a_server_that_an_editor_switches_off_stops_without_a_call(app, home, old_server):
    home.configure({"mcp.servers.old.command": f"{old_server} last"})
    await app.plugins.try_server("old")
    home.configure({"mcp.servers.old.enabled": False})
    await Chat(app).until(lambda: not descendants(lambda one: one.cmdline()[-1:] == ["last"]))


async def test_a_silent_or_broken_server_holds_no_chat_and_is_named_once(app, home, model, monkeypatch):
    monkeypatch.setattr(mcp_server, "PATIENCE_SECS", 0.1)
    monkeypatch.setattr(mcp_server, "START_SECS", 3600)
    home.configure(
        {"mcp.servers.silent.command": "sleep 3600", "mcp.servers.broken.command": "sh -c 'echo No licence >&2'"}
    )
    await app.plugins.wait_for_servers("mcp_broken_tool")
    model.otherwise = "Hello"
    chat = Chat(app)
    assert await chat.say("Hi") == Done("Hello")
    monkeypatch.setattr(mcp_server, "PATIENCE_SECS", 3600)
    assert await chat.say("Again") == Done("Hello")
    assert [notice.message.partition(" It ran in the sandbox")[0] for notice in chat.of(Notice)] == [
        "The MCP server silent has not answered yet, so its tools are missing for now.",
        "The MCP server broken could not start. It said: “No licence”",
    ]
    chat.conversation.send_instead(chat.of(UserSaid)[0].id, await from_panel(app.services.browser, "Edited"))
    await chat.conversation.ended()
    assert [event for event in chat.conversation.events() if isinstance(event, Notice)] == chat.of(Notice)[:2]


async def test_a_guided_run_waits_for_no_server(app, home, model, monkeypatch):
    monkeypatch.setattr(mcp_server, "PATIENCE_SECS", 3600)
    monkeypatch.setattr(mcp_server, "START_SECS", 3600)
    home.configure({"model.small": True, "mcp.servers.silent.command": "sleep 3600"})
    model.will('{"kind": "chat"}', "Hello")
    async with asyncio.timeout(20):
        assert await Chat(app).say("Hi") == Done("Hello")


@pytest.mark.full
async def test_names_in_any_script_stay_apart(app, page, home, use, old_server):
    names = ["天气", "طقس", "a.b", "a_b"]
    await page.save({f'mcp.servers."{name}".command': f"{old_server} {name}" for name in names})
    tools = [(await page.ask("mcp.test", name=name))[0] for name in names]
    assert tools[:3] == ["mcp_TianQi_who", "mcp_tqs_who", "mcp_a_b_who"]
    assert [(await use(tool))["content"] for tool in tools] == names


def test_a_command_line_is_split_as_its_system_would(tmp_path):
    line = r'"C:\Program Files\node\npx.cmd" -y C:\Users\O' + r"'Neil\ #1"
    assert split_line(line, on_windows=True) == [r"C:\Program Files\node\npx.cmd", "-y", "C:\\Users\\O'Neil\\", "#1"]
    (program := tmp_path / "my server").touch()
    assert read_command(str(program), ["a b"]) == ([str(program), "a b"], {})
    assert read_command(f"{program} --flag", []) == ([str(program), "--flag"], {})
    for wrong, cause in (("npx 'open", "quote"), ("cd here && npx", "No shell")):
        with pytest.raises(TabwrightError, match=cause):
            read_command(wrong, [])


@pytest.mark.full
async def test_a_server_on_this_machine_is_not_reached_through_the_proxy(page, mcp_site, site):
    os.environ |= {"HTTP_PROXY": site.origin, "ALL_PROXY": "socks://127.0.0.1:1"}  # as GNOME writes it
    await page.save({"mcp.servers.web.url": mcp_site().url, "mcp.servers.far.url": "http://far.example/mcp"})
    assert await page.ask("mcp.test", name="web") == ["mcp_web_twice"]
    assert site.requests == []
    with pytest.raises(TabwrightError, match="HTTP 404"):
        await page.ask("mcp.test", name="far")
    assert site.requests[0].url == "http://far.example/mcp"
    for os.environ["HTTP_PROXY"], said in (("127.0.0.1:1", "through the proxy"), ("ftp://127.0.0.1", "HTTP_PROXY")):
        with pytest.raises(TabwrightError, match=said):
            await page.ask("mcp.test", name="far")


async def test_a_key_of_release_72804a9_does_not_follow_a_changed_address(app, page, home, site):
    home.configure({"mcp.servers.web": {"url": "http://localhost:1/mcp", "secrets": ["X-Key"]}})
    await app.services.secrets.set(KEY, "old-key")  # with no note of whom it is for
    await page.save({"mcp.servers.web.url": site.origin})
    with pytest.raises(TabwrightError, match="another address"):
        await page.ask("mcp.test", name="web")
    assert site.requests == []
