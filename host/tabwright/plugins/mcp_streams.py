"""A server's output, as lines."""

import asyncio
from collections.abc import AsyncIterator


class Lines:
    """Takes bytes from any thread. It ends when over `limit` of them wait to be read."""

    def __init__(self, limit: int) -> None:
        self._limit, self._loop = limit, asyncio.get_running_loop()
        self._waiting = bytearray()
        self._has_ended = False
        self._changed = asyncio.Event()

    def take(self, data: bytes) -> None:
        self._loop.call_soon_threadsafe(self._add, data)

    def end(self) -> None:
        self._loop.call_soon(self._add, None)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        searched = 0
        while (end := self._waiting.find(b"\n", searched)) >= 0 or not self._has_ended:
            if end < 0:
                searched = len(self._waiting)
                self._changed.clear()
                await self._changed.wait()
                continue
            line, searched = bytes(self._waiting[:end]), 0
            del self._waiting[: end + 1]
            yield line

    def _add(self, data: bytes | None) -> None:
        self._has_ended |= data is None or len(self._waiting) > self._limit
        if data and not self._has_ended:
            self._waiting += data
        self._changed.set()
