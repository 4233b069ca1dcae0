"""The values that one run gives its routine's inputs."""

import re
from collections.abc import Mapping

from tabwright.documents.languages import yes_or_no
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.store.masking import is_strong
from tabwright.store.routines import Routine
from tabwright.store.secrets import Secrets


def secret_name(routine: str, parameter: str) -> str:
    return re.sub(r"[^\w.-]", "_", f"routine.{routine}.{parameter}")


def require_known(name: str, routine: Routine, inputs: Mapping[str, str]) -> None:
    if unknown := inputs.keys() - routine.parameters.keys():
        known = ", ".join(routine.parameters) or "–"
        said = phrase("routine_lacks_input", routine=name, name=min(unknown), names=known)
        raise TabwrightError("invalid_arguments", said)


def plain_values(name: str, routine: Routine, inputs: Mapping[str, str]) -> dict[str, str]:
    """Without secrets, and without those that the model is to work out."""
    require_known(name, routine, inputs)
    values = {}
    for key, parameter in routine.parameters.items():
        if parameter.secret or (parameter.composed and not inputs.get(key)):
            continue
        if (value := inputs.get(key, parameter.default)) is None:
            raise TabwrightError("invalid_arguments", phrase("routine_needs_input", routine=name, name=key))
        values[key] = _as_tick(key, value) if parameter.control == "box" else value.replace("\r\n", "\n")
    return values


async def secret_values(name: str, routine: Routine, inputs: Mapping[str, str], secrets: Secrets) -> dict[str, str]:
    values = {}
    for key in (key for key, parameter in routine.parameters.items() if parameter.secret):
        stored_as = secret_name(name, key)
        if (value := inputs.get(key) or await secrets.get(stored_as)) is None:
            said = phrase("routine_needs_secret", routine=name, name=key, secret=stored_as)
            raise TabwrightError("invalid_arguments", said)
        values[key] = value
        # A card's code is in many a number, which would be spoilt in every output of this process.
        if is_strong(value) or not value.isdigit():
            secrets.hide(value)
    return values


def _as_tick(key: str, value: str) -> str:
    if (answer := yes_or_no(value) if value.strip() else False) is None:
        raise TabwrightError("invalid_arguments", phrase("input_is_box", name=key, value=value))
    return "true" if answer else "false"
