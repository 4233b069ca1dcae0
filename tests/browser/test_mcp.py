import asyncio
import base64
import json
import sys

from mcp import ClientSession, StdioServerParameters, stdio_client

from tests.support.screen import Screen


async def test_another_agent_works_the_browser_and_asks_the_user_there(browser, home, site):
    url = site.add("/", "<button onclick=\"this.append('!')\">Löschen</button><meta charset=utf-8>")
    home.configure({"permissions.allow_sites": [site.origin]})
    server = StdioServerParameters(command=sys.executable, args=["-m", "tabwright", "mcp"], env=home.environment)
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        tools = {tool.name: tool.annotations for tool in (await session.list_tools()).tools}
        assert not tools.keys() & {"agent", "ask_user", "create_task"}
        assert tools["get_tab_content"].read_only_hint and tools["opfs_delete"].destructive_hint
        assert (tools["open_tab"].read_only_hint, tools["open_tab"].destructive_hint) == (False, False)

        tab = json.loads((await session.call_tool("open_tab", {"url": url})).content[0].text)
        picture = (await session.call_tool("screenshot", {})).content[1]
        assert (picture.mime_type, base64.b64decode(picture.data)[1:4]) == ("image/png", b"PNG")
        assert (await session.call_tool("ask_user", {"question": "?"})).is_error

        def approve():
            panel = Screen(browser, "panel.html")
            turn_to_it = "document.querySelector('.panel-notices button')?.click()"
            browser.wait(lambda: panel.all(".approval") or panel.driver.execute_script(turn_to_it))
            panel.sees("Löschen", ".approval .review")
            panel.press("Allow once")

        clicked, _ = await asyncio.gather(
            session.call_tool("click", {"selector": "button"}), asyncio.to_thread(approve)
        )
        result = json.loads(clicked.content[0].text)
        assert (result["tab_id"], '"Löschen!"' in result["changes"]) == (tab["id"], True)

        code = "const [tab] = await tools.list_tabs({url_pattern: '^http'}); return [tab.id, 'agent' in tools]"
        ran = json.loads((await session.call_tool("run_tools", {"code": code})).content[0].text)
        assert ran == {"result": [tab["id"], False], "calls": 1}
