"""The ranking model, in a child process that ends when idle, so that the host never holds its memory."""

import asyncio
import logging
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

IDLE_SECS = 5 * 60
ANSWER_SECS = 25
# The child has a thread for each core. The libraries' own threads would only spin beside those.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")

log = logging.getLogger(__name__)


class Judge:
    def __init__(self) -> None:
        self._child: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._idle: asyncio.TimerHandle | None = None

    async def relevance(self, folder: Path, query: str, texts: list[str]) -> list[float]:
        """For the first of `texts`: as many as the model had time for, and none if it failed."""
        async with self._turn:
            if self._idle:
                self._idle.cancel()
            try:
                async with asyncio.timeout(ANSWER_SECS):
                    scores = await self._ask(folder, query, texts)
            except (OSError, ValueError, msgspec.DecodeError) as error:
                log.warning("The ranking model in %s failed, so passages are ranked by words: %r", folder, error)
                await self._end()
                return []
            except asyncio.CancelledError:  # its answer would be taken for the next question's
                await self._end()
                raise
            self._idle = asyncio.get_running_loop().call_later(IDLE_SECS, self._rest)
            return scores

    async def aclose(self) -> None:
        if self._idle:
            self._idle.cancel()
        await self._end()

    async def _ask(self, folder: Path, query: str, texts: list[str]) -> list[float]:
        if self._child is None or self._child.returncode is not None:
            self._child = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "tabwright.ranking.worker", folder),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | ONE_THREAD,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        child = self._child
        assert child.stdin and child.stdout
        child.stdin.write(msgspec.json.encode((query, texts)) + b"\n")
        await child.stdin.drain()
        return msgspec.json.decode(await child.stdout.readline(), type=list[float])

    def _rest(self) -> None:
        child, self._child = self._child, None
        if child and child.stdin:
            child.stdin.close()

    async def _end(self) -> None:
        child, self._child = self._child, None
        if child:
            with suppress(ProcessLookupError):
                child.kill()
            await child.wait()
