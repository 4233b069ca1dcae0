"""Keys, in the OS keyring. They are never written to a file."""

import hmac
import os
import re
from collections.abc import Iterable
from typing import Any, Literal
from urllib.parse import unquote

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.store import keyring_entries
from tabwright.store.keyring_entries import in_keyring
from tabwright.store.masking import STRONG_CHARS, is_strong

USUAL_VARIABLES = {
    "model.openai": "OPENAI_API_KEY",
    "model.anthropic": "ANTHROPIC_API_KEY",
    "model.gemini": "GEMINI_API_KEY",
    "model.openrouter": "OPENROUTER_API_KEY",
    "model.deepseek": "DEEPSEEK_API_KEY",
    "model.ollama": "OLLAMA_API_KEY",
    "search.brave": "BRAVE_API_KEY",
    "search.tavily": "TAVILY_API_KEY",
}
KNOWN_NAMES = (*USUAL_VARIABLES, "model.openai-compatible", "search.bing", "search.google", "search.searxng")
VARIABLE_PREFIX = "TABWRIGHT_SECRET_"
# A keyring can't list its entries, so one entry holds the names of the others.
INDEX = "(names)"
# The name of an MCP server, which is part of its keys' names, may be in any script and hold spaces.
NAME = re.compile(r"\w[\w.-]{0,99}|mcp\.(?:[^\s%]| ){1,200}")

Place = Literal["keyring", "memory", "environment"]


def variable_for(name: str) -> str:
    return VARIABLE_PREFIX + re.sub(r"\W", "_", name).upper()


def is_secret_variable(variable: str) -> bool:
    return variable.upper().startswith(VARIABLE_PREFIX) or variable.upper() in USUAL_VARIABLES.values()


def without_key(text: str, key: str) -> str:
    """A key that could be a word is hidden only where it stands alone. One such as `x` or `1234` is not hidden."""
    if is_strong(key):
        return text.replace(key, "[key]")
    return re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", text) if len(key) >= STRONG_CHARS else text


class Secrets:
    def __init__(self) -> None:
        self._in_memory: dict[str, str] = {}
        self._seen: set[str] = set()
        self._salt = os.urandom(16)

    async def get(self, name: str) -> str | None:
        found = await self.find(name)
        return found[0] if found else None

    async def set(self, name: str, value: str) -> Place:
        """Stores a key and says where. Without a keyring it lasts as long as this process."""
        if not NAME.fullmatch(name):
            raise TabwrightError("invalid_arguments", phrase("secret_name_invalid"))
        if not (value := value.strip().removeprefix("\ufeff")):
            raise TabwrightError("invalid_arguments", phrase("key_empty"))
        if name in KNOWN_NAMES and not re.fullmatch(r"[!-~]+", value):
            raise TabwrightError("invalid_arguments", phrase("key_has_odd_characters"))
        self._note(name, value)
        place = await self.write_entry(name, value)
        await in_keyring(lambda: _write_index([*_indexed_names(), name]))
        return place

    async def delete(self, name: str) -> bool:
        """Whether there was such a key."""
        if await self.read_entry(name) is None:
            return False
        await self.write_entry(name, None)
        await in_keyring(lambda: _write_index([other for other in _indexed_names() if other != name]))
        return True

    async def stored_names(self) -> list[str]:
        """Of the keys in the keyring or in memory."""
        in_memory = [name for name in self._in_memory if NAME.fullmatch(name)]
        return sorted({*in_memory, *(await in_keyring(_indexed_names) or ())})

    async def places(self, also: Iterable[str] = ()) -> dict[str, Place]:
        """Where each key that exists comes from. `also` names some that only a variable may hold."""
        return {name: place for name, (place, _) in (await self.survey(also)).items()}

    async def survey(self, also: Iterable[str] = ()) -> dict[str, tuple[Place, str]]:
        """As `places`, with a mark for each key that changes with its value and tells nothing of it."""
        survey = {}
        for name in sorted({*KNOWN_NAMES, *also, *await self.stored_names()}):
            if found := await self.find(name):
                value, place = found
                survey[name] = place, hmac.digest(self._salt, value.encode(errors="replace"), "sha256").hex()[:8]
        return survey

    async def has_keyring(self) -> bool:
        return await in_keyring(_indexed_names) is not None

    async def read_entry(self, name: str) -> str | None:
        """An entry as it is stored. Those that are no key of the user's have a name in brackets, and aren't listed."""
        return self._in_memory.get(name) or await in_keyring(lambda: keyring_entries.read(name))

    async def write_entry(self, name: str, value: str | None) -> Place:
        """None deletes it."""

        def write() -> bool:
            keyring_entries.write(name, value)
            return True

        is_in_keyring = await in_keyring(write)
        self._in_memory.pop(name, None)
        if value is not None and not is_in_keyring:
            self._in_memory[name] = value
        return "keyring" if is_in_keyring else "memory"

    def is_in_memory(self, name: str) -> bool:
        return name in self._in_memory

    def hide(self, value: str) -> None:
        """A secret that came another way, for `redact` to know."""
        self._seen.add(value)

    def redact(self, text: str) -> str:
        """Removes every key that this process has handled, for text from a server that may quote one."""
        for value in sorted(self._seen, key=len, reverse=True):
            text = without_key(text, value)
        return text

    def redact_data(self, data: Any) -> Any:
        """As `redact`, for parsed JSON. A field's name loses only what is surely a key."""
        if isinstance(data, dict):
            return {self._redact_name(name): self.redact_data(value) for name, value in data.items()}
        if isinstance(data, list | tuple):
            return [self.redact_data(value) for value in data]
        return self.redact(data) if isinstance(data, str) else data

    def _redact_name(self, name: str) -> str:
        return self.redact(name) if any(is_strong(value) and value in name for value in self._seen) else name

    def _note(self, name: str, value: str) -> None:
        """A provider's key is long and random. A word, such as `ollama`, only stands in where a server wants none."""
        if is_strong(value) or not name.startswith("model."):
            self._seen.add(value)

    async def find(self, name: str) -> tuple[str, Place] | None:
        from_environment = os.environ.get(variable_for(name)) or os.environ.get(USUAL_VARIABLES.get(name, ""), "")
        try:
            stored = await self.read_entry(name)
        except TabwrightError:
            if not from_environment:
                raise
            stored = None
        if not (value := stored or from_environment.strip()):
            return None
        self._note(name, value)
        if not stored:
            return value, "environment"
        return value, "memory" if self.is_in_memory(name) else "keyring"


def _indexed_names() -> list[str]:
    return [unquote(name) for name in (keyring_entries.read(INDEX) or "").split()]


def _write_index(names: list[str]) -> None:
    keyring_entries.write(INDEX, " ".join(sorted({name.replace(" ", "%20") for name in names})))
