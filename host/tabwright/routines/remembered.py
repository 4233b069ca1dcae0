"""Inputs that take their value from a remembered detail."""

from contextlib import suppress

from msgspec.structs import replace

from tabwright.errors import TabwrightError
from tabwright.routines.placeholders import is_distinctive
from tabwright.store.paths import Paths
from tabwright.store.routines import Parameter, Routine
from tabwright.store.saved_texts import SavedText, SavedTexts, same_name


def tied_to_details(routine: Routine, paths: Paths) -> Routine:
    """An input that was recorded with a detail's value follows that detail, as when the user moves house."""
    details = _details(paths)

    def tied(parameter: Parameter) -> Parameter:
        # A count of 2 is not the floor that the user lives on.
        may_be_chance = not is_distinctive(parameter.default or "")
        names = [detail.name for detail in details if detail.value == parameter.default]
        names = [name for name in names if not may_be_chance or same_name(name, parameter.label)]
        if not names or parameter.detail or parameter.composed or parameter.control == "box":
            return parameter
        return replace(parameter, detail=next((name for name in names if same_name(name, parameter.label)), names[0]))

    return replace(routine, parameters={key: tied(parameter) for key, parameter in routine.parameters.items()})


def with_details(routine: Routine, paths: Paths) -> Routine:
    """With today's details as its defaults. An input that has no default takes the detail of its own name."""
    details = _details(paths)

    def filled(key: str, parameter: Parameter) -> Parameter:
        names = [parameter.detail, *([parameter.label, key] if parameter.default is None else [])]
        values = [detail.value for name in names if name for detail in details if same_name(detail.name, name)]
        return replace(parameter, default=values[0]) if values and not parameter.secret else parameter

    return replace(routine, parameters={key: filled(key, parameter) for key, parameter in routine.parameters.items()})


def _details(paths: Paths) -> list[SavedText]:
    with suppress(TabwrightError):  # the settings page says what is wrong with the file
        return SavedTexts(paths, "details").all()
    return []
