"""Changing a saved routine from its page."""

from collections.abc import Mapping

from tabwright.errors import TabwrightError
from tabwright.routines.downloads import names_any
from tabwright.routines.placeholders import names_in
from tabwright.routines.values import plain_values, secret_name
from tabwright.store.routines import RoutineFiles, RoutineStep
from tabwright.store.secrets import Secrets


def remove_step(name: str, index: int, seen: RoutineStep, files: RoutineFiles) -> None:
    """With the inputs that only it used."""
    steps = (routine := files.read(name)).steps
    if not 0 <= index < len(steps) or steps[index] != seen:
        raise TabwrightError("stale", "The routine has changed meanwhile. Look at its steps again.")
    step, others = steps[index], steps[:index] + steps[index + 1 :]
    if not others:
        raise TabwrightError("invalid_arguments", "This is the only step. Delete the routine instead.")
    opened = set(step.expect.opens if step.expect else ())
    if step.tab is not None and not any(step.tab in _tabs_of(one) for one in steps[:index]):
        opened.add(step.tab)
    for number, later in enumerate(steps[index + 1 :], index + 2):
        if opened & _tabs_of(later):
            raise TabwrightError("invalid_arguments", f"Step {number} works in the tab that this step opens.")
        if step.expect and names_any(later.arguments, step.expect.downloads):
            raise TabwrightError("invalid_arguments", f"Step {number} uses the file that this step downloads.")
    typed = names_in([one.arguments for one in others])
    unused = [key for key in routine.parameters if key in names_in(step.arguments) and key not in typed]
    files.remove_step(name, index, unused)


async def keep_for_schedule(
    name: str, inputs: Mapping[str, str], files: RoutineFiles, secrets: Secrets
) -> dict[str, str]:
    """Stores the secrets among them, and gives the others that are not the defaults."""
    routine = files.read(name)
    values = plain_values(name, routine, inputs)
    for key, parameter in routine.parameters.items():
        if parameter.secret and inputs.get(key):
            await secrets.set(secret_name(name, key), inputs[key])
    parameters = routine.parameters
    return {key: value for key, value in values.items() if value != parameters[key].default or parameters[key].composed}


def _tabs_of(step: RoutineStep) -> set[int | None]:
    return {step.tab, *step.tab_ids.values(), *(step.expect.opens if step.expect else ())}
