"""A routine as a file for somebody else. It carries the job, and nothing that its owner has allowed."""

import tomllib
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from tabwright.agent.conversations import Conversations
from tabwright.agent.known_routines import sites_of
from tabwright.bridge.protocol.reuse import RoutineOutline
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.routines import permissions
from tabwright.routines.describing import step_checks
from tabwright.routines.placeholders import with_placeholders
from tabwright.routines.recording import remarks_on
from tabwright.routines.remembered import tied_to_details
from tabwright.routines.values import secret_name
from tabwright.store.paths import Paths
from tabwright.store.routine_upgrade import upgrade
from tabwright.store.routines import MAX_BYTES, VERSION, Permissions, Routine, RoutineFiles, as_toml, routine_in
from tabwright.store.text_files import decode_text
from tabwright.tools.services import Services


def exported(name: str, paths: Paths) -> str:
    """An input that follows a remembered detail loses its value, and will take the other person's detail."""
    routine = tied_to_details(_without_consent(RoutineFiles(paths).read(name)), paths)
    private = {key: given.default for key, given in routine.parameters.items() if given.detail and given.default}
    routine.goal = with_placeholders(routine.goal, private)
    for key in private:
        routine.parameters[key] = replace(routine.parameters[key], default=None)
    return as_toml(routine)


def read_shared(content: bytes, file_name: str) -> Routine:
    if len(content) > MAX_BYTES:
        raise TabwrightError("too_large", phrase("text_file_too_large", file=file_name, limit=MAX_BYTES))
    try:
        document = tomllib.loads(decode_text(content, file_name, "invalid_config"))
        version = document.get("version")
        if isinstance(version, int) and version > VERSION:
            raise TabwrightError("invalid_config", phrase("routine_newer", path=file_name))
        if isinstance(version, int) and 0 < version < VERSION:
            with suppress(AttributeError, KeyError, TypeError):  # reading it says what is wrong
                upgrade(document)
            document["version"] = VERSION
        return _without_consent(routine_in(document))
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise TabwrightError("invalid_config", phrase("routine_unusable", path=file_name, cause=str(error))) from None


async def add_shared(name: str, routine: Routine, services: Services, conversations: Conversations) -> None:
    """It may do no more than a new chat may, and inherits nothing from an earlier routine of its name."""
    for key in (key for key, parameter in routine.parameters.items() if parameter.secret):
        if await services.secrets.get(secret_name(name, key)) is not None:
            raise TabwrightError("invalid_arguments", phrase("routine_name_has_secret", name=name))
    mode = "read" if routine.permissions.mode == "read" else services.config.settings.permissions.mode
    RoutineFiles(services.paths).create(name, replace(routine, permissions=Permissions(mode)))
    conversations.runs.forget(name)
    conversations.grants.revoke_all_of(permissions.owner(name))


def outline_of(routine: Routine) -> RoutineOutline:
    return RoutineOutline(routine, sites_of(routine), list(map(step_checks, routine.steps)), list(remarks_on(routine)))


def outline_lines(outline: RoutineOutline) -> list[str]:
    """For a terminal. Arguments are shown whole, since a script or a command may do anything."""
    routine = outline.routine
    lines = [f"Sites: {', '.join(outline.sites) or 'none'}"]
    lines += [
        f"Input {key} takes your detail “{given.detail}”" for key, given in routine.parameters.items() if given.detail
    ]
    lines += [f"Input {key}: {given.default!r}" for key, given in routine.parameters.items() if given.default]
    for number, (step, checks) in enumerate(zip(routine.steps, outline.checks, strict=True), 1):
        targets = [f"“{element.name}”" for element in step.find]
        arguments = [msgspec.json.encode(step.arguments).decode()] if step.arguments else []
        lines += [" ".join([f"{number}.", step.tool, *targets, *arguments]), *(f"   {check}" for check in checks)]
    lines += [f"Allowed: {grant.kind} {grant.subject} {grant.source}" for grant in routine.permissions.grants]
    return [line.replace("\n", " ").rstrip() for line in (*lines, *map(str, outline.remarks))]


def _without_consent(routine: Routine) -> Routine:
    """Its sites stay, to be shown."""
    for step in routine.steps:
        step.consequential = []  # without the list, a grant for the site would cover every press
        for expect in filter(None, [step.expect, *(call.expect for call in step.calls)]):
            expect.ceiling = None
    allowed = Permissions("read" if routine.permissions.mode == "read" else "ask", routine.permissions.sites)
    return replace(routine, permissions=allowed, schedule="", scheduled_inputs={})
