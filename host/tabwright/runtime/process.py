"""A child process in a group of its own."""

import asyncio
import contextlib
import errno
from collections.abc import Mapping, Sequence
from pathlib import Path
from subprocess import DEVNULL, PIPE

from tabwright.errors import ErrorCode, TabwrightError
from tabwright.runtime import watchdog
from tabwright.runtime.adapter import Sink

# A process that detached itself may hold the pipes open for ever.
LAST_OUTPUT_SECS = 0.5


class Process(asyncio.SubprocessProtocol):
    _transport: asyncio.SubprocessTransport

    def __init__(self, stdout: Sink, stderr: Sink) -> None:
        self._sinks = {1: stdout, 2: stderr}
        self._exited, self._drained = asyncio.Event(), asyncio.Event()
        self.cleanup = contextlib.ExitStack()

    @classmethod
    async def start(
        cls, words: Sequence[str], env: Mapping[str, str], cwd: Path | None, stdin: bytes | None, *sinks: Sink
    ) -> "Process":
        try:
            _, process = await asyncio.get_running_loop().subprocess_exec(
                lambda: cls(*sinks),
                *words,
                stdin=DEVNULL if stdin == b"" else PIPE,
                env=env,
                cwd=cwd,
                start_new_session=True,
            )
        except OSError as error:
            code: ErrorCode = "too_large" if error.errno == errno.E2BIG else "not_found"
            raise TabwrightError(code, f"{error.filename or words[0]} can't be run: {error.strerror}.") from None
        if stdin:
            await process.write(stdin)
            process._stdin.write_eof()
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
