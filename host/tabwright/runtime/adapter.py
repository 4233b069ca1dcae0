"""The one interface through which every external command runs."""

import asyncio
import codecs
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Protocol

from msgspec import Struct

from tabwright.errors import TabwrightError
from tabwright.events import WhyUnsandboxed
from tabwright.phrases import Phrase, phrase
from tabwright.store.paths import from_system
from tabwright.store.secrets import is_secret_variable
from tabwright.store.settings import Settings

WORKSPACE = "/workspace"
KILLED = 137  # as a shell reports SIGKILL

Sink = Callable[[bytes], None]
"""Takes output as it comes, on any thread, and never blocks."""


class ExecutionOutput(Struct):
    stdout: str
    stderr: str
    exit_code: int
    duration: float
    truncated: bool = False
    timed_out: bool = False


@dataclass(frozen=True)
class Folder:
    """A folder or file of this machine, and where an isolated command sees it."""

    host: Path
    guest: str
    is_writable: bool


def in_container(path: Path) -> str:
    """The same place, except that a container has no drives: `C:\\a` is `/host/c/a`."""
    if not path.drive:
        return from_system(path.as_posix())
    drive = path.drive.lower().replace("\\", "/").strip("/:?")
    return str(PurePosixPath("/host", drive, *path.parts[1:]))


@dataclass(frozen=True)
class Options:
    stdin: bytes | None = b""  # None leaves it open, for `Running.write`
    tool: str = ""  # for `tool_images`
    image: str | None = None
    workspace: Path | None = None  # by default, the working folder
    readable: Sequence[Path] = ()  # of this machine, which a sandbox or container shows read-only at the same place
    folders: Sequence[Folder] = ()  # only where `can_mount_folders`
    on_output: Callable[[str], None] | None = None
    on_status: Callable[[Phrase, float | None], None] = lambda said, fraction: None


@dataclass(frozen=True)
class Job:
    command: str
    args: Sequence[str]
    env: Mapping[str, str]
    working_dir: Path | None
    options: Options = field(default_factory=Options)

    @property
    def workspace(self) -> Path | None:
        return self.options.workspace or self.working_dir

    def working_dir_under(self, mount: str) -> str:
        inner = self.working_dir.relative_to(self.workspace).parts if self.working_dir and self.workspace else ()
        return from_system(str(PurePosixPath(mount, *inner)))


class Running(Protocol):
    async def write(self, data: bytes) -> None: ...

    async def wait(self) -> int:
        """The exit code, once all output has reached the sinks."""

    async def end(self) -> None:
        """Ends whatever is left of it. Called once in any case."""


def network_access(*, is_open: bool) -> Phrase:
    return phrase("the_network") if is_open else phrase("no_network")


class RuntimeAdapter(ABC):
    name: str
    sandbox: str | None = None
    why_unsandboxed: WhyUnsandboxed | None = None
    legacy_encoding: str | None = None  # of output that is not UTF-8

    def __init__(self, settings: Settings) -> None:
        self.settings = settings.runtime

    @abstractmethod
    async def problem(self) -> Phrase | None:
        """Why it is unavailable, and how to get it."""

    @abstractmethod
    async def start(self, job: Job, stdout: Sink, stderr: Sink) -> Running: ...

    @abstractmethod
    def describe(self, tool: str = "") -> Phrase:
        """For the model and the user: where commands run, and what they can reach."""

    @abstractmethod
    def shell_words(self, line: str) -> list[str]:
        """The command that runs a line of the shell's."""

    @property
    @abstractmethod
    def is_confined(self) -> bool:
        """Isolated and offline."""

    @property
    def is_isolated(self) -> bool:
        """From the user's files."""
        return self.name != "native" or bool(self.sandbox)

    @property
    def can_mount_folders(self) -> bool:
        return self.is_isolated

    async def aclose(self) -> None:  # noqa: B027
        pass

    async def is_available(self) -> bool:
        return await self.problem() is None

    def inherited(self) -> dict[str, str]:
        names = (name for name in self.settings.env_whitelist if not is_secret_variable(name))
        return {name: from_system(os.environ[name]) for name in names if name in os.environ}

    async def execute(
        self,
        command: str,
        args: Sequence[str],
        env: Mapping[str, str],
        working_dir: Path | None,
        timeout: float,
        options: Options | None = None,
    ) -> ExecutionOutput:
        """A timeout gives the output so far. A cancellation ends the command before it passes on."""
        if any("\0" in word for word in (command, *args, *env, *env.values())):
            raise TabwrightError("invalid_arguments", phrase("command_has_nul"))
        options = options or Options()
        stdout, stderr = (_Capture(self.settings.max_output_bytes, options.on_output) for _ in range(2))
        job = Job(command, args, env, working_dir, replace(options, stdin=b"") if options.stdin is None else options)
        running = await self.start(job, stdout.take, stderr.take)
        began, timed_out = time.monotonic(), False
        try:
            async with asyncio.timeout(timeout):
                exit_code = await running.wait()
        except TimeoutError:
            exit_code, timed_out = KILLED, True
        finally:
            duration = round(time.monotonic() - began, 4)
            await running.end()
        texts = stdout.text(self.legacy_encoding), stderr.text(self.legacy_encoding)
        return ExecutionOutput(*texts, exit_code, duration, stdout.is_cut or stderr.is_cut, timed_out)


class _Capture:
    """Keeps the first `limit` bytes of a stream, and drops the rest as it comes."""

    def __init__(self, limit: int, on_output: Callable[[str], None] | None) -> None:
        self._room, self._on_output = limit, on_output
        self._loop = asyncio.get_running_loop()
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._kept = bytearray()
        self.is_cut = False

    def take(self, data: bytes) -> None:
        self.is_cut |= len(data) > self._room
        if kept := data[: self._room]:
            self._room -= len(kept)
            self._kept += kept
            if self._on_output:
                self._loop.call_soon_threadsafe(self._on_output, self._decoder.decode(kept))

    def text(self, legacy_encoding: str | None) -> str:
        """A character that the limit cut in two is left out."""
        decoder = codecs.getincrementaldecoder("utf-8")("strict" if legacy_encoding else "replace")
        try:
            return decoder.decode(bytes(self._kept), final=not self.is_cut)
        except UnicodeDecodeError:
            return self._kept.decode(legacy_encoding or "utf-8", "replace")
