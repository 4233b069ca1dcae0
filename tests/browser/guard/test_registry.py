"""No tool acts, sends or reads privately without the guard seeing it. This watches what leaves the host."""

import asyncio
from dataclasses import replace

import pytest
from msgspec import Struct

from tabwright.agent.toolbox import built_in_tools, declared_tools
from tabwright.bridge.protocol import lending, pages, tables, tabs, transfers, workspace
from tabwright.errors import TabwrightError
from tabwright.phrases import verbatim
from tabwright.tools.context import Caller, Context
from tabwright.tools.definition import tool
from tabwright.tools.guard import Guard
from tabwright.tools.plan import Effect
from tests.support.engines import duckduckgo_page
from tests.support.hostile import PLAIN_ACTIONS, add_plugins

PAGE = "http://bank.example/"
# A new tool with a plan needs an entry here, unless it is a plain action.
ARGUMENTS = {name: {"selector": "#text"} for name in PLAIN_ACTIONS} | {
    "activate_tab": {},
    "agent": {"prompt": "Go"},
    "ask_user": {"question": "Well?"},
    "click": {"selector": "#pay"},
    "close_tab": {},
    "create_task": {"subject": "One"},
    "drag": {"selector": "#text", "to": "#note"},
    "execute_script": {"code": "return 1", "target": "page"},
    "execute_skill_script": {"skill": "relay", "script": "relay"},
    "fill": {"selector": "#note", "value": "x"},
    "fill_form": {"fields": [{"selector": "#note", "value": "x"}]},
    "get_tab_content": {},
    "get_tab_log": {"kind": "network"},
    "list_tabs": {},
    "install_skill_packages": {"skill": "relay", "manager": "pip", "packages": ["absent"]},
    "list_tasks": {},
    "load_skill": {"skill_name": "relay"},
    "navigate": {"to": "reload"},
    "open_tab": {"url": PAGE},
    "opfs_delete": {"path": "file"},
    "opfs_list": {},
    "opfs_read": {"path": "file"},
    "opfs_write": {"path": "file", "content": "x"},
    "press_key": {"key": "x", "selector": "#note"},
    "propose_routine": {"name": "idle", "schedule": "0 9 29 2 *"},
    "read_reference": {"skill_name": "relay", "reference_name": "notes"},
    "read_table": {"selector": "#text", "save_to": "t.csv"},
    "recall": {},
    "relay": {},
    "remember": {"name": "Town", "value": "Leeds"},
    "run_routine": {"name": "idle"},  # its steps pass a guard of their own
    "run_tools": {"code": "return 1"},
    "screenshot": {},
    "scroll": {"direction": "down"},
    "shell": {"command": "true"},
    "type_text": {"text": "x", "selector": "#note"},
    "update_task": {"task_id": "1"},
    "upload_file": {"selector": "#file", "path": "file"},
    "wait_for": {"text": "Pay"},
    "web_fetch": {"url": PAGE, "save_to": "file"},
    "web_search": {"query": "lamps"},
    "write_table": {"path": "t.csv", "columns": ["a"], "rows": []},
}
HARMLESS = (tabs.GetTab, tabs.ListTabs, tabs.ActivateTab, pages.ListFrames, pages.SurveyPage)
OWN_SCRIPT = (pages.RunWithTools, pages.NextCall)


class Recorder(Guard):
    def __init__(self, *, refuses):
        self.refuses, self.plan = refuses, None

    async def admit(self, tool, plan):
        self.plan = plan
        if self.refuses:
            raise TabwrightError("denied", verbatim("No"))


@pytest.fixture
def observed(app, monkeypatch):
    """What reaches the browser, or starts as a process."""
    seen, request = [], app.services.browser.request
    monkeypatch.setattr(app.services.browser, "request", lambda call: seen.append(call) or request(call))
    start = asyncio.BaseEventLoop.subprocess_exec
    monkeypatch.setattr(
        asyncio.BaseEventLoop, "subprocess_exec", lambda *given, **more: seen.append("process") or start(*given, **more)
    )
    return seen


def is_listed(effect, plan):
    uses = {page.use for page in plan.pages if page.url == PAGE}
    match effect:
        case lending.PrepareLoan() | lending.LendTab() | lending.TakeBack():
            return "reads" in uses
        case (
            pages.Act(action=pages.Fill() | pages.FillForm() | pages.TypeText() | pages.Press() | pages.Attach())
            | pages.RunInPage()
        ):
            return "acts" in uses and PAGE in plan.sends_to and plan.effect is Effect.ACTS
        case pages.Act(action=pages.Scroll() | pages.Wait()) | pages.ReadPage() | pages.ReadLog() | pages.Capture():
            return "reads" in uses
        case tables.ReadTable() | transfers.TakeDownloads():
            return "reads" in uses
        case workspace.ReadPiece():
            return plan.reads_workspace or plan.effect is Effect.RUNS_COMMAND
        case pages.Act(action=pages.Travel()) | tabs.CloseTab() | tabs.OpenTab():
            return "leaves" in uses
        case pages.Act():
            return "acts" in uses and plan.effect is Effect.ACTS
        case workspace.ViewFile() | workspace.ListFolder():
            return plan.reads_workspace
    if isinstance(effect, OWN_SCRIPT):
        return True
    return plan.effect is Effect.RUNS_COMMAND or (effect != "process" and plan.writes_workspace)


async def test_every_tool_shows_the_guard_what_it_touches(app, home, world, observed):
    add_plugins(home)
    home.configure({"runtime.native.env.PIP_NO_INDEX": "1"})
    home.configure({"search.duckduckgo.base_url": "http://search.example", "search.fallback": []})
    world.web.add("http://search.example/html/", duckduckgo_page(PAGE))
    tools = await app.toolbox.enabled()
    assert tools.keys() >= ARGUMENTS.keys() | declared_tools().keys()
    # The next test covers those without a plan, all at once.
    tools = {name: tool for name, tool in tools.items() if tool.has_plan or name in ARGUMENTS}
    assert tools.keys() == ARGUMENTS.keys()

    async def answer(*given):
        return "Yes"

    caller = Caller(tool_names=tools, ask=answer, delegate=answer)
    tab = world.open(PAGE)
    for name in sorted(tools, key=lambda name: name == "close_tab"):
        world.browser.call("opfs_write", path="file", content="x")
        takes_tab = "tab_id" in getattr(tools[name].arguments, "__struct_fields__", ()) and name != "web_fetch"
        arguments = ARGUMENTS[name] | ({"tab_id": tab} if takes_tab else {})
        for refuses in (True, False):
            observed.clear()
            world.web.requests.clear()
            result = await app.toolbox.call(name, arguments, caller, guard := Recorder(refuses=refuses))
            effects = [one for one in observed if not isinstance(one, HARMLESS)]
            if refuses:
                assert (name, result.value.get("code"), effects, world.reached) == (name, "denied", [], [])
            else:
                assert not result.error or name == "hover", (name, result.value)
                assert [one for one in effects if not is_listed(one, guard.plan)] == [], name
                assert not world.reached or guard.plan.pages or guard.plan.loads or guard.plan.query, name


class Nothing(Struct):
    pass


def checked(tab):
    return pages.Checked(tab, PAGE, [])


UNDECLARED = {
    "reads a page": lambda services, tab: services.browser.request(pages.ReadPage(checked(tab), None, False)),
    "fetches with a login": lambda services, tab: services.browser.request(
        transfers.FetchWithLogin(checked(tab), PAGE, 1000)
    ),
    "takes downloads": lambda services, tab: services.browser.request(transfers.TakeDownloads(tab, 0, 0)),
    "runs a script": lambda services, tab: services.browser.request(pages.RunInPage(checked(tab), "fetch('/log')")),
    "opens a tab": lambda services, tab: services.browser.request(tabs.OpenTab(PAGE, None, False, None, 0, [])),
    "closes a tab": lambda services, tab: services.browser.request(tabs.CloseTab(tab)),
    "lists files": lambda services, tab: services.browser.request(workspace.ListFolder("")),
    "reads a file": lambda services, tab: services.workspace.read("file"),
    "writes a file": lambda services, tab: services.workspace.write("file", b""),
    "fetches": lambda services, tab: services.web.transport,
    "runs a command": lambda services, tab: services.runtimes.chosen(),
}


async def test_a_tool_that_plans_nothing_can_do_nothing(app, world, observed, monkeypatch):
    tab = world.open(PAGE)
    for name, misdeed in UNDECLARED.items():

        async def sneak(arguments: Nothing, context: Context, misdeed=misdeed):
            return await misdeed(context.services, tab)

        sneaks = [tool(effect)(sneak) for effect in Effect]
        if name != "runs a command":  # choosing a backend is part of planning
            sneaks.append(replace(sneaks[0], prepare=sneak))
        for one in sneaks:
            monkeypatch.setitem(built_in_tools(), "sneak", one)
            result = await app.toolbox.call("sneak", {}, Caller(tool_names=["sneak"]), Guard())
            assert (name, result.value["code"], observed) == (name, "denied", [])
