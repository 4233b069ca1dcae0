"""Deny by default: a call gets only those services that its plan needs, whatever its code asks for."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol import lending, pages, tables, tabs, transfers, triggers, workspace
from tabwright.bridge.protocol.base import BrowserCall, Notification, R, SocketCall
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase
from tabwright.tools.plan import Effect, Plan
from tabwright.tools.services import Services

# Their replies are for the plan, or pass through `Guard.redact`.
LOOK_UPS = (tabs.GetTab, tabs.ListTabs, pages.ListFrames)
SURVEYS = (pages.SurveyPage, triggers.ForeseeTrigger, pages.DescribeValue)


def while_preparing(services: Services) -> Services:
    """Enough to find out what a call means, and to change nothing."""
    return replace(
        services,
        browser=_PlannedBrowser(services.browser, None),
        web=_only(services.web, ()),
        workspace=_only(services.workspace, ()),
    )


def while_executing(services: Services, plan: Plan) -> Services:
    web = ["searcher"] if plan.query else []
    if any(load.into == "host" for load in plan.loads):
        web += ["transport", "recent"]
    files = ["flush_mirror"]
    if plan.reads_workspace:
        files.append("read")
    if plan.writes_workspace:
        files.append("write")
    if plan.effect is Effect.RUNS_COMMAND:
        files.append("on_disk")
    return replace(
        services,
        browser=_PlannedBrowser(services.browser, plan),
        web=_only(services.web, web),
        workspace=_only(services.workspace, files),
        runtimes=_only(services.runtimes, ()),  # a command's backend comes with its plan
    )


def unplanned(what: str | Phrase) -> TabwrightError:
    return TabwrightError("denied", phrase("plan_incomplete", what=what))


class _PlannedBrowser:
    def __init__(self, browser: BrowserLink, plan: Plan | None) -> None:
        self._browser, self._plan = browser, plan

    async def request(self, call: BrowserCall[R] | SocketCall[R]) -> R:
        is_planned = _covers(self._plan, call) if self._plan else isinstance(call, SURVEYS)
        if not is_planned and not isinstance(call, LOOK_UPS):
            raise unplanned(str(call.__struct_config__.tag))
        return await self._browser.request(call)

    async def is_connected(self) -> bool:
        return await self._browser.is_connected()

    def notify(self, notification: Notification) -> None:
        self._browser.notify(notification)


def _covers(plan: Plan, call: object) -> bool:
    def uses(tab_id: int, use: str) -> bool:
        return any(page.tab_id == tab_id and page.use == use for page in plan.pages)

    def loads(url: str) -> bool:
        return any(load.url == url and load.into != "host" for load in plan.loads)

    match call:
        case (
            pages.ReadPage()
            | pages.ReadLog()
            | tables.ReadTable()
            | pages.Capture()
            | pages.Act(action=pages.Scroll() | pages.Wait())
        ):
            return uses(call.page.tab_id, "reads")
        case pages.Act(action=pages.Follow(url=url)):
            return uses(call.page.tab_id, "reads") and loads(url)
        case pages.Act(action=pages.Travel()):
            return uses(call.page.tab_id, "reads") and uses(call.page.tab_id, "leaves")
        case pages.Act(action=pages.Attach()):
            return uses(call.page.tab_id, "acts") and bool(plan.sends_to) and plan.reads_workspace
        case (
            pages.Act(action=pages.Fill() | pages.FillForm() | pages.TypeText())
            | pages.Act(answer=str())
            | pages.RunInPage()
        ):
            return uses(call.page.tab_id, "acts") and bool(plan.sends_to)
        case pages.Act() | pages.BeginAction():
            return uses(call.page.tab_id, "acts")
        case pages.SurveyPage() | triggers.ForeseeTrigger() if plan.rehearses:
            return True
        case triggers.NextHold():
            return bool(plan.pages)
        case pages.RunInSandbox():
            return call.skill_args is None or plan.effect is Effect.RUNS_COMMAND
        case pages.RunWithTools() | pages.NextCall():
            return True  # each of the script's calls has a plan of its own
        case transfers.FetchWithLogin():
            return uses(call.page.tab_id, "reads") and any(load.into == call.page.tab_id for load in plan.loads)
        case transfers.TakeDownloads() | transfers.KeepDownload() | workspace.StagePiece():
            return bool(plan.pages) or any(load.into != "host" for load in plan.loads)
        case tabs.OpenTab():
            return loads(call.url) and (call.tab_id is None or uses(call.tab_id, "leaves"))
        case lending.PrepareLoan() | lending.TakeBack():
            return call.page.tab_id == plan.hands_over
        case lending.LendTab():
            return call.tab_id == plan.hands_over
        case tabs.CloseTab():
            return uses(call.tab_id, "leaves")
        case workspace.ViewFile() | workspace.ListFolder():
            return plan.reads_workspace
        case workspace.DeleteEntry():
            return plan.writes_workspace
    return isinstance(call, tabs.ActivateTab)


def _only(service: object, names: Collection[str]) -> Any:
    return _Restricted(service, names)


class _Restricted:
    """Stands for a service, of which only some attributes may be used."""

    def __init__(self, service: object, names: Collection[str]) -> None:
        self._service, self._names = service, names

    def __getattr__(self, name: str) -> Any:
        if name not in self._names:
            raise unplanned(f"{type(self._service).__name__}.{name}")
        return getattr(self._service, name)
