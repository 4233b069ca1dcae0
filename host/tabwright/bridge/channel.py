"""Blocking pipes that carry whole frames, made usable from the event loop."""

import asyncio
import contextlib
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from types import SimpleNamespace


class Channel:
    """Its threads are daemons, so that a pipe which nobody serves any more can't keep the process alive."""

    def __init__(
        self, read: Callable[[], str | None], write: Callable[[str], None], close: Callable[[], None] = lambda: None
    ) -> None:
        self._read, self._write, self._close = read, write, close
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
        if not self._closed:
            self._outgoing.put(frame)

    async def drain(self) -> None:
        """Returns when all that was sent so far is written."""
        if not self._closed:
            self._outgoing.put(written := asyncio.Event())
            await written.wait()

    def close(self) -> None:
        self._closed = True
        self._outgoing.put(None)
        self._incoming.put_nowait(None)

    def _read_all(self) -> None:
        with contextlib.suppress(OSError, EOFError, ValueError):
            while (frame := self._read()) is not None:
                self._on_loop(self._incoming.put_nowait, frame)
        self._on_loop(self._incoming.put_nowait, None)

    def _write_all(self) -> None:
        while (item := self._outgoing.get()) is not None:
            if isinstance(item, str):
                with contextlib.suppress(OSError):  # the reader reports the end
                    self._write(item)
            else:
                self._on_loop(item.set)
        self._close()

    def _on_loop(self, callback: Callable[..., object], *arguments: object) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has ended
            self._loop.call_soon_threadsafe(callback, *arguments)


def claim_standard_streams() -> Channel:
    """The channel to the browser. From here on, whatever this process or a child prints goes to stderr."""
    from nativemessaging import nativemessaging

    frames_in, frames_out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    # The library looks its pipes up in `sys`, so it gets a `sys` of its own.
    nativemessaging.sys = SimpleNamespace(
        stdin=SimpleNamespace(buffer=frames_in), stdout=SimpleNamespace(buffer=frames_out), stderr=sys.stderr
    )
    return Channel(nativemessaging.get_message_raw, nativemessaging.send_message_raw)
