"""From a finished conversation to a routine."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from tabwright.agent.conversation import Conversation
from tabwright.agent.permissions.rules import grants_for
from tabwright.agent.permissions.sites import place
from tabwright.agent.toolbox import declared_tools
from tabwright.errors import TabwrightError
from tabwright.events import Answered, Approval, UserSaid
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.entries import Entry, Fact, Shown, Step
from tabwright.store.routines import Parameter, Permissions, Routine, RoutineStep
from tabwright.tools.schema import read_arguments

SELECTORS = ("selector", "to")
STAMP = re.compile(r"\{?\[?w[a-z]*\d+")


def routine_of(conversation: Conversation) -> Routine:
    if conversation.running:
        raise TabwrightError("busy", "Let this conversation finish first.")
    entries = conversation.journal.entries()
    recorder = _Recorder()
    for entry in entries:
        if isinstance(entry, Step) and _is_repeated(entry):
            for step in _single_steps(entry):
                recorder.add(step)
    if not recorder.steps:
        raise TabwrightError("invalid_arguments", "This conversation took no action that a routine could repeat.")
    said = "\n".join(one.event.text for one in entries if isinstance(one, Shown) and isinstance(one.event, UserSaid))
    return Routine(
        version=1,
        goal=recorder.without_secrets(said),
        parameters=recorder.parameters,
        permissions=_permissions(conversation, entries),
        steps=[
            RoutineStep(one.tool, recorder.without_secrets(one.arguments), one.find, one.tab) for one in recorder.steps
        ],
    )


def _is_repeated(step: Step) -> bool:
    tool = declared_tools().get(step.tool)
    if tool is None:  # a custom or MCP tool
        return True
    return tool.replayed if isinstance(tool.replayed, bool) else tool.replayed(read_arguments(tool, step.arguments))


def _single_steps(step: Step) -> list[Step]:
    """A form is kept field by field, so that each is found again and becomes an input."""
    if step.tool != "fill_form":
        return [step]
    form = read_arguments(declared_tools()[step.tool], step.arguments)
    calls = [("fill", {"selector": field.selector, "value": field.value}) for field in form.fields]
    if form.submit:
        calls.append(("click", {"selector": form.submit}))
    return [
        replace(step, tool=tool, arguments=arguments, target=[target])
        for (tool, arguments), target in zip(calls, step.target or [], strict=True)
    ]


def _permissions(conversation: Conversation, entries: Sequence[Entry]) -> Permissions:
    """What the recorded steps were allowed, be it only once."""

    events = [entry.event for entry in entries if isinstance(entry, Shown)]
    allowed = {one.id for one in events if isinstance(one, Answered) and one.answer not in (None, "deny")}
    concerns = [
        concern for one in events if isinstance(one, Approval) and one.id in allowed for concern in one.concerns
    ]
    sites = [entry.value for entry in entries if isinstance(entry, Fact) and entry.kind == "scope"]
    sites += [place(entry.url).site for entry in entries if isinstance(entry, Step) and entry.url]
    grants = dict.fromkeys(grant for concern in concerns for grant in grants_for(concern))
    return Permissions(conversation.scope.mode, list(dict.fromkeys(sites)), list(grants))


class _Recorder:
    def __init__(self) -> None:
        self.steps: list[RoutineStep] = []
        self.parameters: dict[str, Parameter] = {}
        self._tabs: dict[int, int] = {}
        self._secrets: dict[str, str] = {}
        self._fields: dict[tuple[str, str, str], str] = {}

    def add(self, step: Step) -> None:
        arguments = {name: value for name, value in step.arguments.items() if value is not None and name != "tab_id"}
        targets = step.target or []
        is_secret = bool(targets) and targets[0].secret
        if step.tool == "type_text" and (is_secret or "\t" in str(arguments["text"])):
            arguments["text"] = self._typed_secret(targets[0], str(arguments["text"]))
        if not arguments.get("selector"):  # at the focus, or at a point of the viewport
            if step.tool == "press_key" and is_secret and len(str(arguments["key"])) == 1:
                raise TabwrightError("denied", "A password was typed key by key, so this can't be saved.")
            if STAMP.match(str(arguments.get("to", ""))):
                raise TabwrightError("invalid_arguments", "A drag from a point to an element can't be saved.")
            targets = []
        if step.tool == "wait_for" and STAMP.match(str(arguments.get("selector", ""))):
            return
        # A selector that the model wrote for an element with no name is all that there is to find it by.
        is_kept = bool(targets) and not all(one.name for one in targets) and not STAMP.match(str(arguments["selector"]))
        find = [] if is_kept else [ElementDescriptor(one.role, one.name, one.context) for one in targets]
        for name in SELECTORS[: len(find)]:
            arguments.pop(name, None)
        if step.tool == "fill":
            arguments["value"] = self._parameter(targets[0], arguments["value"])
        self.steps.append(RoutineStep(step.tool, arguments, find, self._tab(step)))

    def without_secrets(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self.without_secrets(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [self.without_secrets(inner) for inner in value]
        for secret, name in self._secrets.items() if isinstance(value, str) else ():
            value = value if re.fullmatch(r"\{\{\w+\}\}", value) else value.replace(secret, f"{{{{{name}}}}}")
        return value

    def _tab(self, step: Step) -> int | None:
        """A tab that the user had open is opened anew, where the first step found it."""
        if step.tab_id is None:
            return None
        if step.tab_id not in self._tabs:
            self._tabs[step.tab_id] = len(self._tabs) + 1
            if step.tool != "open_tab":
                self.steps.append(RoutineStep("open_tab", {"url": step.url or "about:blank"}, tab=len(self._tabs)))
        return self._tabs[step.tab_id]

    def _typed_secret(self, field: ElementDescriptor, text: str) -> str:
        if "\t" in text:
            raise TabwrightError(
                "denied", "A text with a tab may have gone into a password field, so this can't be saved."
            )
        secret = text.rstrip("\r\n")
        return self._parameter(field, secret) + text.removeprefix(secret)

    def _parameter(self, field: ElementDescriptor, value: object) -> str:
        text = str(value).lower() if isinstance(value, bool) else str(value)
        base = re.sub(r"\W+", "_", field.name.lower()).strip("_")[:40] or "value"
        names = [base, *(f"{base}_{number}" for number in range(2, len(self.parameters) + 2))]
        key = (field.role, field.name, field.context + text)
        if key not in self._fields:
            self._fields[key] = next(one for one in names if one not in self.parameters)
        name = self._fields[key]
        self.parameters[name] = Parameter(secret=True) if field.secret else Parameter(text)
        if field.secret and text:
            self._secrets[text] = name
        return f"{{{{{name}}}}}"
