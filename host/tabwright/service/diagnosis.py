"""What `doctor` checks. Each finding comes from really trying."""

import asyncio
from collections.abc import Awaitable
from pathlib import Path
from typing import Literal

from msgspec import Struct

from tabwright.agent.permissions.guard import UserGuard
from tabwright.agent.permissions.sites import pattern
from tabwright.agent.toolbox import misnamed_tools
from tabwright.browsers import catalog, registration
from tabwright.browsers.launcher import write_launcher
from tabwright.browsers.probe import talk_to_host
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.service.handler import App

Status = Literal["ok", "warning", "failed"]


class Finding(Struct):
    """`failed` is for what keeps a chat from running."""

    name: str
    status: Status
    detail: str
    fix: str = ""


async def diagnose(app: App) -> list[Finding]:
    config = app.services.config
    browsers = await _browsers(app)
    try:
        servers = [name for name, server in config.settings.mcp.servers.items() if server.enabled]
        for key in ("allow_sites", "block_sites"):
            for text in getattr(config.settings.permissions, key):
                pattern(text, key)
    except TabwrightError as error:
        return [*browsers, Finding("config", "failed", error.message, "Mend that line.")]
    others = await asyncio.gather(
        _tried("model", _model(app), "failed", "See Agent → Settings, or [model] in config.toml."),
        _tried("keyring", _keyring(app), "warning", "Keys can also come from variables, such as OPENAI_API_KEY."),
        _tried("search", _search(app), "warning", "Choose another engine in Agent → Settings."),
        runtime_finding(app),
        *(_tried(f"mcp.{name}", _server(app, name), "warning", f"See [mcp.servers.{name}].") for name in servers),
    )
    skills, problems = app.plugins.skills.read()
    warnings = config.warnings + misnamed_tools(config.settings)
    return [
        *browsers,
        Finding("config", "warning" if warnings else "ok", " ".join(map(str, warnings)) or str(config.path)),
        *others,
        Finding("skills", "ok", ", ".join(skill.name for skill in skills) or "None is installed."),
        *(
            Finding("skills", "warning", str(problem), "Mend it, or use `tabwright skill remove`.")
            for problem in problems.values()
        ),
    ]


async def _tried(name: str, check: Awaitable[str], if_not: Status, fix: str) -> Finding:
    try:
        return Finding(name, "ok", await check)
    except TabwrightError as error:
        if error.code == "model_absent":  # only a warning, since a chat offers the download
            return Finding(name, "warning", error.message, "Run `tabwright model download`, or choose in the panel.")
        return Finding(name, if_not, error.message, fix)


async def _browsers(app: App) -> list[Finding]:
    async def answering(how: str, launcher: Path) -> str:
        return f"The host answers, version {await talk_to_host(launcher)}, as {how}."

    paths, found = app.services.paths, catalog.installed()
    own = write_launcher(paths, "start")
    findings = [await _tried("host", answering("`tabwright start` runs it", own), "failed", "Install Tabwright again.")]
    for browser in found:
        name, fix = browser.kind.name, f"Run `tabwright install --browser {browser.kind.name}`."
        if browser.confinement:
            findings.append(Finding(name, "warning", f"{browser.program} is confined.", str(browser.confinement_fix)))
        elif launcher := registration.everyday(browser.kind, paths).launcher():
            findings.append(await _tried(name, answering("this browser runs it", launcher), "failed", fix))
        else:
            detail = "`tabwright start` can use it. Your everyday profile has no host."
            findings.append(Finding(name, "warning", detail, fix))
    if all(browser.confinement for browser in found):
        install = str(catalog.install_advice())
        findings.append(Finding("browser", "failed", "No browser that Tabwright can use was found.", install))
    return findings


async def _model(app: App) -> str:
    models = app.services.models
    if app.services.config.settings.model.provider == "local" and not models.weights().file():
        from tabwright.models.embedded.weights import size_text

        if (state := await models.weights().sized()).error:
            raise TabwrightError("unavailable", state.error)
        size = size_text(state.total_bytes or 0)
        raise TabwrightError("model_absent", phrase("model_absent_of_size", model=state.name, size=size))
    tested = await models.test()
    return f"{tested.name} answered in {tested.seconds:.1f} s."


async def _keyring(app: App) -> str:
    if not await app.services.secrets.has_keyring():
        raise TabwrightError("unavailable", phrase("no_keyring"))
    return f"Keys: {', '.join(await app.services.secrets.places()) or 'none'}."


async def _search(app: App) -> str:
    guard = UserGuard(app.services.config)
    found = await app.services.web.searcher.search("weather", 3, (), guard.blocked_sites(), guard.is_blocked)
    return f"A test search gave {len(found)} results."


async def runtime_finding(app: App) -> Finding:
    report = await app.services.runtimes.report()
    where = "See Workspace → Runtime, or [runtime] in config.toml."
    if not report.chosen:
        return Finding("runtime", "warning", str(report.reason), where)
    problems = {backend.name: backend.problem for backend in report.backends}
    available = ", ".join(name for name, problem in problems.items() if not problem)
    detail = f"{report.reason} {report.isolation} Available: {available}."
    if report.chosen == "native":
        return Finding("runtime", "warning", f"There is no sandbox. {detail}", str(problems["bubblewrap"] or where))
    return Finding("runtime", "ok", detail)


async def _server(app: App, name: str) -> str:
    return f"It offers {len(await app.plugins.try_server(name))} tools."
