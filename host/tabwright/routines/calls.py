"""What kind of step a call is, and the calls that a conversation made."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tabwright.agent.toolbox import declared_tools
from tabwright.agent.witness import downloads_in
from tabwright.events import ToolFinished
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.entries import Entry, Shown, Step
from tabwright.store.routines import RoutineStep
from tabwright.tools.plan import Effect

SELECTORS = ("selector", "to")
# Those whose result holds what the model may have written from, by the field that holds it.
READING = {
    "get_tab_content": "content",
    "read_table": "rows",
    "web_fetch": "content",
    "web_search": "results",
    "opfs_read": "content",
    "opfs_list": "entries",
    "execute_script": "result",
    "run_tools": "result",
    "agent": "result",
}
QUIET_KEYS = re.compile(r"(shift\+)?(tab|esc(ape)?|arrow\w+|up|down|left|right|home|end|page\w+|backspace)", re.I)
# Many a site has a link where a button belongs.
DOING = re.compile(
    r"(cancel|delete|remove|pay|approve|confirm|(un)?subscribe|archive|add|send|submit|accept|reject|renew|buy|book|mark"
    r"|close|vote|claim|enable|disable|(de)?activate)\b|取消|删除|支付|确认|إلغاء|حذف|دفع|تأكيد",
    re.IGNORECASE,
)
NEW_TABS = re.compile(r"(?:Navigated to .*\n)?((?:Opened new tab \d+: .*\n?)*)")


@dataclass(frozen=True)
class Call:
    """One that succeeded, with its result as the model had it."""

    step: Step
    result: Any

    def field(self, name: str, default: Any = None) -> Any:
        return self.result.get(name, default) if isinstance(self.result, dict) else default

    @property
    def changes(self) -> str:
        return str(self.field("changes", ""))

    @property
    def downloads(self) -> list[str]:
        return downloads_in(self.result) + [path for inner in self.step.inner for path in inner.downloads]

    @property
    def new_tabs(self) -> dict[int, str]:
        """Their addresses by their ids."""
        lines = NEW_TABS.match(self.changes)
        return {int(tab): url for tab, url in re.findall(r"tab (\d+): (.*)", lines[1] if lines else "")}

    @property
    def questions(self) -> list[str]:
        """What the page asked in the browser's own dialogs."""
        return re.findall(r'^Dialog \((?:confirm|prompt|beforeunload), \w+\): "?(.*?)"?$', self.changes, re.MULTILINE)

    @property
    def invalid_fields(self) -> list[str]:
        """Why the browser didn't send a form."""
        return re.findall(r'^Invalid field "(.*)"$', self.changes, re.MULTILINE)


def calls_in(entries: Sequence[Entry]) -> list[Call]:
    """A step is stored just before the event that shows its result."""
    calls = []
    for index, entry in enumerate(entries):
        if isinstance(entry, Step):
            shown = next((one.event for one in entries[index : index + 4] if isinstance(one, Shown)), None)
            inner = getattr(shown, "event", shown)
            step = entry
            if inner is not shown and not step.is_delegated:  # stored before steps said so
                step = Step(step.tool, step.arguments, step.target, step.tab_id, step.url, is_delegated=True)
            calls.append(Call(step, inner.result if isinstance(inner, ToolFinished) else None))
    return calls


def effect_of(tool: str) -> Effect:
    """A custom or MCP tool may do anything."""
    declared = declared_tools().get(tool)
    return declared.effect if declared else Effect.RUNS_COMMAND


def activates(tool: str, arguments: Mapping[str, Any], target: ElementDescriptor | None) -> bool:
    """Whether it may set something off on its page, as a button does and a link or a typed letter doesn't."""
    match tool:
        case "click":
            is_plain_link = target is not None and target.role == "link" and bool(target.markup)
            return not is_plain_link or (target is not None and DOING.match(target.name) is not None)
        case "fill" | "fill_form":
            return bool(arguments.get("submit"))
        case "type_text":
            return "\n" in str(arguments.get("text", "")) or "\r" in str(arguments.get("text", ""))
        case "press_key":
            return not QUIET_KEYS.fullmatch(str(arguments.get("key", "")))
        case "execute_script":
            return arguments.get("target") == "page"
    return tool in ("drag", "upload_file")


def step_activates(step: RoutineStep) -> bool:
    return activates(step.tool, step.arguments, step.find[0] if step.find else None)


def commits(step: RoutineStep) -> bool:
    """Whether doing it twice may do its job twice."""
    if step.expect:
        return step.expect.commits
    return step_activates(step) or effect_of(step.tool) is Effect.RUNS_COMMAND or step.tool in ("run_tools", "agent")


def reads(step: RoutineStep) -> bool:
    """Whether its result is a value that can be watched."""
    return step.tool in READING or effect_of(step.tool) is Effect.RUNS_COMMAND
