"""Release 72804a9 wrote `_` for each letter outside ASCII in an MCP tool's name."""

import json
import tomllib
from contextlib import aclosing, closing

import pytest

from tabwright.app import open_app
from tabwright.bridge.cli_socket import RemoteBrowser
from tabwright.plugins.name_migration import migrate_tool_names
from tabwright.store.database import Database
from tabwright.store.grant import Grant
from tabwright.store.grants import ALWAYS, ROUTINE, GrantStore
from tests.support.chat import Chat
from tests.support.scripted_model import call

FORECAST = """version = 2
[[permissions.grants]]
kind = "command"
subject = "mcp____now (isolated)"

[[steps]]  # every morning
tool = "mcp____now"  # the weather
arguments = { note = "mcp____now" }

[[steps]]
tool = "run_tools"
arguments = { code = "await tools.mcp____now({}); await tools.mcp_time_now({})" }
calls = [{ tool = "mcp____now" }, { tool = "mcp_time_now" }]
"""


@pytest.fixture
def grants(home):
    with closing(Database(home.paths)) as database:
        yield GrantStore(database)


def write_config(home, servers, rest=""):
    home.paths.config_file.write_text("".join(f'[mcp.servers."{name}"]\n' for name in servers) + rest)


async def test_a_grant_and_a_switch_hold_from_the_first_opening(home, model, mcp_site, grants):
    site = mcp_site()
    home.configure({"mcp.servers.天气.url": site.url, "tools.mcp____other.enabled": False})
    grants.add(Grant("command", "mcp____twice"), ALWAYS)
    async with aclosing(RemoteBrowser(home.paths)) as browser, open_app(home.paths, browser) as app:
        assert not app.toolbox.is_enabled("mcp_TianQi_other")
        await app.plugins.wait_for_servers()
        model.will(call("mcp_TianQi_twice", n=21), call("mcp____twice", n=1), "Done")
        await (chat := Chat(app)).say("Double")
    assert (chat.concerns, site.doubled, chat.results[1]["code"]) == ([], [21], "not_found")


def test_a_routine_keeps_its_comments_and_its_revoked_grants(home, grants):
    write_config(home, ["天气", "time"], "[tools.mcp____now]\ntimeout_secs = 5 # it is slow\n")
    (file := home.paths.private("routines") / "forecast.toml").write_text(FORECAST)
    file.with_name("broken.toml").write_text("steps = [")
    kept, revoked = f"{ROUTINE}forecast", f"{ROUTINE}other"
    for routine in (revoked, kept):
        grants.add_once(Grant("command", "mcp____now (isolated)"), routine)
    grants.revoke(next(stored.id for stored in grants.all() if stored.conversation == revoked))

    migrate_tool_names(home.config, home.paths)
    expected = FORECAST.replace("mcp____now", "mcp_TianQi_now").replace('note = "mcp_TianQi', 'note = "mcp___')
    assert file.read_text() == expected
    assert "[tools.mcp_TianQi_now]\ntimeout_secs = 5 # it is slow\n" in home.paths.config_file.read_text()
    assert list(home.config.settings.tools) == ["mcp_TianQi_now"]
    grant = Grant("command", "mcp_TianQi_now (isolated)")
    grants.add_once(grant, revoked)
    assert [(stored.grant, stored.conversation) for stored in grants.all()] == [(grant, kept)]

    file.write_text(FORECAST)
    migrate_tool_names(home.config, home.paths)
    assert file.read_text() == FORECAST


def test_a_name_that_fits_two_servers_switches_off_both_and_grants_neither(home, grants):
    write_config(home, ["天气", "新闻"], "[tools.mcp____now]\nenabled = false\n")
    grants.add(Grant("command", "mcp____now"), ALWAYS)
    migrate_tool_names(home.config, home.paths)
    switches = tomllib.loads(home.paths.config_file.read_text())["tools"]
    assert switches == {"mcp_TianQi_now": {"enabled": False}, "mcp_XinWen_now": {"enabled": False}}
    assert [stored.grant.subject for stored in grants.all()] == ["mcp____now"]


def test_a_tools_own_letters_come_from_its_servers_last_list(home):
    write_config(
        home, ["notes"], "[tools.mcp_notes_l_schen]\nenabled = false\n[tools.mcp_notes_read]\nenabled = false\n"
    )
    (home.paths.cache / "mcp").mkdir(parents=True)
    tools = [{"name": name, "description": "", "parameters": {}} for name in ("löschen", "read")]
    (home.paths.cache / "mcp" / "listing.json").write_text(json.dumps(tools))
    migrate_tool_names(home.config, home.paths)
    assert sorted(home.config.settings.tools) == ["mcp_notes_loschen", "mcp_notes_read"]
    assert not home.config.settings.tool("mcp_notes_loschen").enabled
