"""Changing a saved routine from its page."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.routines.calls import commits
from tabwright.routines.downloads import names_any
from tabwright.routines.placeholders import names_in
from tabwright.routines.values import plain_values, secret_name
from tabwright.store.routines import Expect, ExpectedCall, Routine, RoutineFiles, RoutineStep
from tabwright.store.secrets import Secrets


def remove_step(name: str, index: int, seen: RoutineStep, files: RoutineFiles) -> None:
    """With the inputs that only it used."""
    steps = (routine := files.read(name)).steps
    require_unchanged(steps, index, seen)
    step, others = steps[index], steps[:index] + steps[index + 1 :]
    if not others:
        raise TabwrightError("invalid_arguments", phrase("only_step"))
    opened = set(step.expect.opens if step.expect else ())
    if step.tab is not None and not any(step.tab in _tabs_of(earlier) for earlier in steps[:index]):
        opened.add(step.tab)
    for number, later in enumerate(steps[index + 1 :], index + 2):
        if opened & _tabs_of(later):
            raise TabwrightError("invalid_arguments", phrase("step_needs_tab", number=number))
        if step.expect and names_any(later.arguments, step.expect.downloads):
            raise TabwrightError("invalid_arguments", phrase("step_needs_download", number=number))
    typed = names_in([other.arguments for other in others])
    unused = [key for key in routine.parameters if key in names_in(step.arguments) and key not in typed]
    files.remove_step(name, index, unused)


def set_expect(name: str, index: int, seen: RoutineStep, expect: Expect, call: int | None, files: RoutineFiles) -> None:
    routine = files.read(name)
    require_unchanged(routine.steps, index, seen)
    known = routine.parameters.keys() | names_in(seen) | {"*"}
    if unknown := names_in(expect) - known:
        raise TabwrightError("invalid_arguments", phrase("check_names_no_input", name=min(unknown)))
    files.set_expect(name, index, expect, call)


def change_expect(
    name: str,
    as_run: Routine,
    index: int,
    change: Callable[[Expect], Expect],
    files: RoutineFiles,
    call: ExpectedCall | None = None,
) -> None:
    """Of a step of a run, or of one kind of call that its script made."""
    at, step = step_in(files.read(name), as_run, index)
    if call is None:
        files.set_expect(name, at, change(step.expect or Expect(commits=commits(step))))
    elif (kind := kind_in(step, call)) is None:
        files.add_call(name, at, replace(call, expect=change(Expect(commits=True))))
    else:
        files.set_expect(name, at, change(step.calls[kind].expect or Expect(commits=True)), kind)


def step_in(routine: Routine, as_run: Routine, index: int) -> tuple[int, RoutineStep]:
    """Other steps may have been removed since the run."""

    def places(steps: Sequence[RoutineStep]) -> list[int]:
        return [at for at, step in enumerate(steps) if replace(step, expect=None, calls=[]) == wanted]

    wanted = replace(as_run.steps[index], expect=None, calls=[])
    before, now = places(as_run.steps), places(routine.steps)
    if len(before) != len(now):
        raise TabwrightError("stale", phrase("routine_changed"))
    at = now[before.index(index)]
    return at, routine.steps[at]


def kind_in(step: RoutineStep, call: ExpectedCall) -> int | None:
    return next((at for at, known in enumerate(step.calls) if replace(known, expect=None) == call), None)


def require_unchanged(steps: Sequence[RoutineStep], index: int, seen: RoutineStep) -> None:
    if not 0 <= index < len(steps) or steps[index] != seen:
        raise TabwrightError("stale", phrase("routine_changed"))


async def keep_for_schedule(name: str, inputs: Mapping[str, str], routine: Routine, secrets: Secrets) -> dict[str, str]:
    """Stores the secrets among them, and gives the others that are not the defaults."""
    values = plain_values(name, routine, inputs)
    for key, parameter in routine.parameters.items():
        if parameter.secret and inputs.get(key):
            await secrets.set(secret_name(name, key), inputs[key])
    parameters = routine.parameters
    return {key: value for key, value in values.items() if value != parameters[key].default or parameters[key].composed}


def _tabs_of(step: RoutineStep) -> set[int | None]:
    return {step.tab, *step.tab_ids.values(), *(step.expect.opens if step.expect else ())}
