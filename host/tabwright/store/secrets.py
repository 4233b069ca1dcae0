"""Keys, in the OS keyring. They are never written to a file."""

import asyncio
import os
import re
from collections.abc import Callable
from typing import Literal, TypeVar

from tabwright.errors import TabwrightError

SERVICE = "tabwright"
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
KEYRING_TIMEOUT_SECS = 60  # time for the user to answer the system's unlock prompt

Place = Literal["keyring", "memory", "environment"]
T = TypeVar("T")


def variable_for(name: str) -> str:
    return VARIABLE_PREFIX + re.sub(r"\W", "_", name).upper()


def is_secret_variable(variable: str) -> bool:
    return variable.upper().startswith(VARIABLE_PREFIX) or variable.upper() in USUAL_VARIABLES.values()


class Secrets:
    def __init__(self) -> None:
        self._in_memory: dict[str, str] = {}
        self._seen: set[str] = set()

    async def get(self, name: str) -> str | None:
        found = await self._find(name)
        return found[0] if found else None

    async def set(self, name: str, value: str) -> Place:
        """Stores a key and says where. Without a keyring it lasts as long as this process."""
        import keyring

        if not re.fullmatch(r"\w[\w.-]{0,99}", name):
            raise TabwrightError("invalid_arguments", "A secret's name is letters, digits and dots: model.openai.")
        if not (value := value.strip().removeprefix("\ufeff")):
            raise TabwrightError("invalid_arguments", "The key is empty.")
        if name in KNOWN_NAMES and not re.fullmatch(r"[!-~]+", value):
            raise TabwrightError("invalid_arguments", "The key holds a space or a non-ASCII character. Copy it again.")
        self._seen.add(value)

        def store() -> bool:
            keyring.set_password(SERVICE, name, value)
            keyring.set_password(SERVICE, INDEX, " ".join(sorted({*_indexed_names(), name})))
            return True

        if await _in_keyring(store):
            return "keyring"
        self._in_memory[name] = value
        return "memory"

    async def delete(self, name: str) -> bool:
        """Whether there was such a key."""
        import keyring

        def remove() -> bool:
            if keyring.get_password(SERVICE, name) is None:
                return False
            keyring.delete_password(SERVICE, name)
            keyring.set_password(SERVICE, INDEX, " ".join(other for other in _indexed_names() if other != name))
            return True

        return self._in_memory.pop(name, None) is not None or bool(await _in_keyring(remove))

    async def places(self) -> dict[str, Place]:
        """Where each key that exists comes from."""
        names = sorted({*KNOWN_NAMES, *self._in_memory, *(await _in_keyring(_indexed_names) or ())})
        return {name: found[1] for name in names if (found := await self._find(name))}

    async def has_keyring(self) -> bool:
        return await _in_keyring(_indexed_names) is not None

    def hide(self, value: str) -> None:
        """A secret that came another way, for `redact` to know."""
        self._seen.add(value)

    def redact(self, text: str) -> str:
        """Removes every key that this process has handled, for text from a server that may quote one."""
        for value in self._seen:
            text = text.replace(value, "[key]")
        return text

    async def _find(self, name: str) -> tuple[str, Place] | None:
        def read() -> str | None:
            import keyring

            return keyring.get_password(SERVICE, name)

        from_environment = os.environ.get(variable_for(name)) or os.environ.get(USUAL_VARIABLES.get(name, ""), "")
        try:
            stored = await _in_keyring(read)
        except TabwrightError:
            if not from_environment:
                raise
            stored = None
        candidates: list[tuple[str | None, Place]] = [
            (self._in_memory.get(name), "memory"),
            (stored, "keyring"),
            (from_environment.strip(), "environment"),
        ]
        for value, place in candidates:
            if value:
                self._seen.add(value)
                return value, place
        return None


def _indexed_names() -> list[str]:
    import keyring

    return (keyring.get_password(SERVICE, INDEX) or "").split()


async def _in_keyring(operation: Callable[[], T]) -> T | None:
    """Runs a blocking keyring operation. None where the system has no keyring."""

    def attempt() -> T | None:
        from keyring.errors import KeyringError, NoKeyringError

        try:
            return operation()
        except NoKeyringError:
            return None
        except KeyringError as error:
            raise _locked() from error

    try:
        return await asyncio.wait_for(asyncio.to_thread(attempt), KEYRING_TIMEOUT_SECS)
    except TimeoutError:
        raise _locked() from None


def _locked() -> TabwrightError:
    return TabwrightError("keyring_locked", "The system keyring is locked. Unlock it, then try again.")
