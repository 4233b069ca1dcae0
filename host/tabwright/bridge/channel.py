"""Blocking pipes that carry whole frames, made usable from the event loop."""

import asyncio
import contextlib
import os
import select
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from types import SimpleNamespace
from typing import BinaryIO

# A pipe that is ready takes PIPE_BUF bytes without blocking. A frame's header or line end needs a few of them.
MAX_DIRECT_BYTES = 0 if sys.platform == "win32" else select.PIPE_BUF - 8


class Channel:
    """Its threads are daemons, so that a pipe which nobody serves any more can't keep the process alive."""

    def __init__(
        self,
        read: Callable[[], str | None],
        write: Callable[[str], None],
        written_to: int,
        close: Callable[[], None] = lambda: None,
    ) -> None:
        self._read, self._write, self._written_to, self._close = read, write, written_to, close
        self._queued = self._written = 0  # each is counted by one thread
        self._loop = asyncio.get_running_loop()
        self._incoming: asyncio.Queue[str | None] = asyncio.Queue()
        self._outgoing: SimpleQueue[str | asyncio.Event | None] = SimpleQueue()
        self._closed = False
        threading.Thread(target=self._read_all, daemon=True).start()
        threading.Thread(target=self._write_all, daemon=True).start()

    async def receive(self) -> str | None:
        """None once the other side has gone."""
        return await self._incoming.get()

    def send(self, frame: str) -> None:
        if self._closed:
            return
        if self._queued == self._written and self._has_room_for(frame):
            self._write_one(frame)  # waking the thread would take longer
        else:
            self._queued += 1
            self._outgoing.put(frame)

    async def drain(self) -> None:
        """Returns when all that was sent so far is written."""
        if not self._closed and self._queued != self._written:
            self._outgoing.put(written := asyncio.Event())
            await written.wait()

    def close(self) -> None:
        self._closed = True
        self._outgoing.put(None)
        self._incoming.put_nowait(None)

    def _has_room_for(self, frame: str) -> bool:
        if sys.platform == "win32" or len(frame) > MAX_DIRECT_BYTES or len(frame.encode()) > MAX_DIRECT_BYTES:
            return False
        poll = select.poll()
        poll.register(self._written_to, select.POLLOUT)
        return bool(poll.poll(0))

    def _write_one(self, frame: str) -> None:
        with contextlib.suppress(OSError):  # the reader reports the end
            self._write(frame)

    def _read_all(self) -> None:
        with contextlib.suppress(OSError, EOFError, ValueError):
            while (frame := self._read()) is not None:
                self._on_loop(self._incoming.put_nowait, frame)
        self._on_loop(self._incoming.put_nowait, None)

    def _write_all(self) -> None:
        while (item := self._outgoing.get()) is not None:
            if isinstance(item, str):
                self._write_one(item)
                self._written += 1
            else:
                self._on_loop(item.set)
        self._close()

    def _on_loop(self, callback: Callable[..., object], *arguments: object) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has ended
            self._loop.call_soon_threadsafe(callback, *arguments)


def private_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """From here on, whatever this process or a child prints goes to stderr."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return streams


def claim_standard_streams() -> Channel:
    """The channel to the browser."""
    from nativemessaging import nativemessaging

    frames_in, frames_out = private_standard_streams()
    # The library looks its pipes up in `sys`, so it gets a `sys` of its own.
    nativemessaging.sys = SimpleNamespace(
        stdin=SimpleNamespace(buffer=frames_in), stdout=SimpleNamespace(buffer=frames_out), stderr=sys.stderr
    )
    return Channel(nativemessaging.get_message_raw, nativemessaging.send_message_raw, frames_out.fileno())
