"""A child process in a group of its own."""

import asyncio
import contextlib
import errno
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from subprocess import DEVNULL, PIPE

from tabwright.errors import ErrorCode, TabwrightError
from tabwright.phrases import phrase
from tabwright.runtime import watchdog, windows
from tabwright.runtime.adapter import Sink
from tabwright.store.paths import to_system

# A process that detached itself may hold the pipes open for ever.
LAST_OUTPUT_SECS = 0.5


class Process(asyncio.SubprocessProtocol):
    _transport: asyncio.SubprocessTransport

    def __init__(self, stdout: Sink, stderr: Sink) -> None:
        self._sinks = {1: stdout, 2: stderr}
        self._exited, self._drained = asyncio.Event(), asyncio.Event()
        self._end_job: Callable[[], None] = lambda: None  # Windows has jobs in place of groups
        self.cleanup = contextlib.ExitStack()

    @classmethod
    async def start(
        cls, words: Sequence[str], env: Mapping[str, str], cwd: Path | None, stdin: bytes | None, *sinks: Sink
    ) -> "Process":
        try:
            process = await cls._spawn(words, env, cwd, DEVNULL if stdin == b"" else PIPE, sinks)
        except OSError as error:
            code: ErrorCode = "too_large" if error.errno == errno.E2BIG else "not_found"
            raise TabwrightError(
                code, phrase("program_not_runnable", program=error.filename or words[0], cause=str(error.strerror))
            ) from None
        except UnicodeEncodeError as error:
            cause = phrase(
                "locale_lacks_character", encoding=error.encoding, character=ascii(error.object[error.start])
            )
            raise TabwrightError("invalid_arguments", cause) from None
        if stdin:
            await process.write(stdin)
            process._stdin.write_eof()
        return process

    @classmethod
    async def _spawn(
        cls, words: Sequence[str], env: Mapping[str, str], cwd: Path | None, stdin: int, sinks: Sequence[Sink]
    ) -> "Process":
        loop, process = asyncio.get_running_loop(), cls(*sinks)
        if sys.platform == "win32":
            words = [windows.locate(words[0], env, cwd), *words[1:]]
            options = {"stdin": stdin, "env": env, "cwd": cwd, "creationflags": windows.SUSPENDED_WITHOUT_WINDOW}
            if for_cmd := windows.line_for_cmd(words, env):
                await loop.subprocess_shell(lambda: process, for_cmd[1], executable=for_cmd[0], **options)
            else:
                await loop.subprocess_exec(lambda: process, *words, **options)
            try:
                process._end_job = windows.resume_in_job(process._transport.get_pid())
            except BaseException:
                process._transport.close()
                raise
        else:
            env = {to_system(name): to_system(value) for name, value in env.items()}
            await loop.subprocess_exec(
                lambda: process, *map(to_system, words), stdin=stdin, env=env, cwd=cwd, start_new_session=True
            )
        return process

    async def write(self, data: bytes) -> None:
        self._stdin.write(data)

    async def wait(self) -> int:
        await self._exited.wait()
        await self._last_output()
        code = self._transport.get_returncode() or 0
        return code if code >= 0 else 128 - code

    async def end(self) -> None:
        with self.cleanup:
            if not self._exited.is_set():
                self._end_job()
                watchdog.kill_tree(self._transport.get_pid())
                await self._exited.wait()
                await self._last_output()
            self._transport.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self._transport = transport
        watchdog.watch(transport.get_pid())

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._sinks[fd](data)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self._sinks.pop(fd, None)
        if not self._sinks:
            self._drained.set()

    def process_exited(self) -> None:
        self._end_job()
        watchdog.kill_tree(self._transport.get_pid(), is_alive=False)
        watchdog.release(self._transport.get_pid())
        self._exited.set()

    @property
    def _stdin(self) -> asyncio.WriteTransport:
        pipe = self._transport.get_pipe_transport(0)
        assert isinstance(pipe, asyncio.WriteTransport)
        return pipe

    async def _last_output(self) -> None:
        if not self._drained.is_set():
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(LAST_OUTPUT_SECS):
                    await self._drained.wait()
