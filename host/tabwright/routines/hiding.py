"""Keeping passwords and cards out of a routine's file, without harm to what only looks like one."""

import re
from collections.abc import Mapping
from urllib.parse import quote, quote_plus

from tabwright.routines.placeholders import whole
from tabwright.store.masking import is_strong

SECRET_NAME = r"(?i:pass\w*|pwd|pin|secret|token|cv[cv]|card\w*)"


def hidden_in_words(text: str, secrets: Mapping[str, str]) -> str:
    """For what a user or a page said. `secrets` gives each one's input."""
    for secret, name in secrets.items():
        text = _replaced(text, re.escape(secret) if is_strong(secret) else whole(secret), name)
    return text


def hidden_in_argument(text: str, secrets: Mapping[str, str]) -> str:
    for secret, name in secrets.items():
        if re.match(r"https?://", text):
            spellings = "|".join(map(re.escape, {secret, quote(secret, safe=""), quote_plus(secret)}))
            if is_strong(secret):
                text = _replaced(text, spellings, f"{name}|url")
            else:
                text = _replaced(text, f"(?:{spellings})(?=&|#|$)", f"{name}|url", after=f"{SECRET_NAME}=")
        elif is_strong(secret):
            text = _replaced(text, re.escape(secret), name)
        else:
            text = _replaced(text, whole(secret), name, after=rf"{SECRET_NAME}\W{{1,4}}")
    return text


def _replaced(text: str, pattern: str, name: str, after: str = "") -> str:
    """Placeholders are left alone."""

    def replace(found: re.Match[str]) -> str:
        return found[0] if found[1] is None else f"{found[1]}{{{{{name}}}}}"

    return re.sub(rf"\{{\{{[!\w|]+\}}\}}|({after})(?:{pattern})", replace, text)
