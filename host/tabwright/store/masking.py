"""Taking a password or a card out of what the history stores."""

import json
import re
from typing import Any
from urllib.parse import quote, quote_plus

import msgspec

SHORTEST = 3
STRONG_CHARS = 6
# Fields whose values are ours, and no text of anybody's.
STRUCTURAL = {"entry", "type", "role", "kind", "id", "call_id", "tool", "code", "images", "parent", "agent_id"}
# Where a weak secret is looked for. Elsewhere, `admin` is far more often a part of an address or a control's name.
SAID = {"text", "delta", "arguments", "answer", "question", "description", "detail", "message", "parameters"}
# A PIN is no name, so it is looked for in what a tool has read too.
READ = {"content", "changes", "said", "summary", "after", "value"}
PIN_DIGITS = 4
_MASK = re.compile(r"\[secret-(\d+)\]")


def is_strong(secret: str) -> bool:
    """Whether its letters anywhere are surely the secret. `123` and `admin` are in many an address."""
    if secret.isdigit() or secret.isalpha():
        return len(secret) >= 2 * STRONG_CHARS
    return len(secret) >= STRONG_CHARS


def next_mask(stored: bytes) -> str:
    """Each secret has its own, so that a routine can tell an old password from a new one."""
    return f"[secret-{1 + max(map(int, _MASK.findall(stored.decode(errors='ignore'))), default=0)}]"


def has_mask(text: str) -> bool:
    return _MASK.search(text) is not None


def is_worth_masking(secret: str) -> bool:
    return len(secret) >= SHORTEST and not _MASK.fullmatch(secret)


class Mask:
    def __init__(self, secret: str, mask: str) -> None:
        self.secret, self._mask, self._is_strong = secret, mask, is_strong(secret)
        in_json = (json.dumps(secret, ensure_ascii=is_ascii)[1:-1] for is_ascii in (True, False))
        spellings = sorted({secret, *in_json, quote(secret, safe=""), quote_plus(secret)}, key=len, reverse=True)
        either = "|".join(map(re.escape, spellings))
        self._places = SAID | READ if secret.isdigit() and len(secret) >= PIN_DIGITS else SAID
        alone = rf"(?:(?<![\w/.@#-])|(?<=\\n))(?:{either})(?![\w/@-]|\.\w|\\?\"\s*:)"
        self._pattern = re.compile(either if self._is_strong else alone, re.ASCII)

    def in_text(self, text: str) -> str:
        return self._pattern.sub(self._mask, text)

    def in_entry(self, body: bytes) -> bytes:
        """Takes and gives an entry's JSON."""
        entry = msgspec.json.decode(body)
        masked = self._in_value(entry, is_said=False)
        return body if masked == entry else msgspec.json.encode(masked)

    def _in_value(self, value: Any, *, is_said: bool) -> Any:
        if isinstance(value, str):
            return self.in_text(value) if is_said or self._is_strong else value
        if isinstance(value, list):
            return [self._in_value(item, is_said=is_said) for item in value]
        if isinstance(value, dict):
            return {name: self._in_field(name, inner, is_said=is_said) for name, inner in value.items()}
        return value

    def _in_field(self, name: str, value: Any, *, is_said: bool) -> Any:
        if name == "opaque":  # a provider signs it, and would refuse it if it were changed
            return value if self._in_value(value, is_said=True) == value else None
        if name in STRUCTURAL and not is_said:
            return value
        # A `message` that is an object is one of ours, with fields of its own.
        return self._in_value(
            value, is_said=is_said or (name in self._places and (name != "message" or isinstance(value, str)))
        )
