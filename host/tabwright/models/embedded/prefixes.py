"""The model's state after a prompt's constant start, kept on disk so that each start is read only once."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from tabwright.errors import TabwrightError
from tabwright.models.base import Completion, Prompt, ReplyFormat
from tabwright.models.endpoint import Endpoint
from tabwright.models.history import fingerprint
from tabwright.models.wires.wire import count
from tabwright.store.messages import UserMessage

MAX_FILES = 32
# The server takes a prompt back from its own memory only if a quarter of it is still of use.
MAX_KEPT_GROWTH = 4


class Prefixes:
    """For one run of the server, which has one slot, and moves prompts between that and its memory by itself."""

    def __init__(self, folder: Path, server: Endpoint) -> None:
        self._folder, self._server = folder, server
        self._in_memory: dict[str, int] = {}  # tokens, by file name
        self._in_slot = ""

    def holds(self, prompt: Prompt) -> bool:
        return _name(prompt) in (self._in_slot, *self._in_memory)

    async def load(self, prompt: Prompt, complete: Callable[[Prompt], Awaitable[Completion]]) -> None:
        """Gets the prompt's start into the server: from disk, or else by having `complete` read it."""
        name = _name(prompt)
        if not self.holds(prompt) and (prompt.examples or prompt.tools or prompt.reply):
            start = only_read(replace(prompt, messages=[*prompt.messages[: prompt.examples], UserMessage("Hi.")]))
            if self._in_slot in self._in_memory:
                await self._set_aside()
            if not (tokens := await self._restore(name)):
                tokens = (await complete(start)).usage.input_tokens
                await self._save(name, tokens)
            self._in_memory[name] = tokens
        self._in_slot = name

    def used(self, prompt: Prompt, completion: Completion) -> None:
        name, usage = _name(prompt), completion.usage
        if usage.input_tokens + usage.output_tokens >= MAX_KEPT_GROWTH * self._in_memory.get(name, 0):
            self._in_memory.pop(name, None)

    async def _set_aside(self) -> None:
        """Restoring overwrites the slot. Any other prompt makes the server move what it holds to memory first."""
        with suppress(TabwrightError):
            await self._server.ask("completion", {"prompt": ".", "n_predict": 0})

    async def _restore(self, name: str) -> int:
        file = self._folder / name
        if not file.exists():
            return 0
        try:
            reply = await self._server.ask("slots/0", {"filename": name}, action="restore")
        except TabwrightError:  # damaged, or of another llama.cpp, which can even end the server
            file.unlink(missing_ok=True)
            return 0
        with suppress(OSError):
            file.touch()
        return count(reply, "n_restored")

    async def _save(self, name: str, tokens: int) -> None:
        draft = self._folder / f"{name}.part"
        with suppress(TabwrightError, OSError):  # such as on a full disk; it only costs time
            reply = await self._server.ask("slots/0", {"filename": draft.name}, action="save")
            # If not, another process's prompt came in between, and may be private.
            if count(reply, "n_saved") == tokens:
                draft.replace(self._folder / name)
            for old in sorted(self._folder.iterdir(), key=lambda file: -file.stat().st_mtime)[MAX_FILES:]:
                old.unlink()
        with suppress(OSError):
            draft.unlink(missing_ok=True)


def only_read(prompt: Prompt) -> Prompt:
    """The same prompt, with as short a reply as there can be."""
    return replace(prompt, reply=ReplyFormat(max_tokens=1))


def _name(prompt: Prompt) -> str:
    return f"{fingerprint([prompt.system, prompt.tools, prompt.messages[: prompt.examples]])[:24]}.v1"
