"""The standard streams of a command in a container. Everything here blocks."""

import contextlib
import socket
import struct
import sys
from collections.abc import Iterator
from typing import Any

from docker.utils.socket import SocketError, frames_iter

STDERR = 2


class Stream:
    """Over a socket, be it local, TCP or SSH."""

    def __init__(self, attached: Any) -> None:
        self._attached = attached
        self._connection = getattr(attached, "_sock", attached)

    def write(self, data: bytes, *, is_last: bool) -> None:
        with contextlib.suppress(OSError):  # it has ended without reading
            self._connection.sendall(data)
            if is_last:
                self._connection.shutdown(socket.SHUT_WR)

    def output(self) -> Iterator[tuple[int, bytes]]:
        """Each piece with the number of its stream, until the command ends or `hang_up` is called."""
        with contextlib.suppress(OSError, ValueError, SocketError):
            yield from frames_iter(self._attached, tty=False)

    def hang_up(self) -> None:
        with contextlib.suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        getattr(self._attached, "_response", self._attached).close()
        self._attached.close()


if sys.platform == "win32":
    import pywintypes
    from docker.transport import NpipeSocket

    HEADER = struct.Struct(">BxxxL")
    # The SDK raises the first for a pipe that it has closed.
    ENDED = (RuntimeError, pywintypes.error)

    class PipeStream(Stream):
        """Over Docker Desktop's named pipe, which the SDK's `shutdown` would close in both directions."""

        def __init__(self, attached: Any) -> None:
            super().__init__(attached)
            attached.settimeout(None)

        def write(self, data: bytes, *, is_last: bool) -> None:
            with contextlib.suppress(*ENDED):
                if data:
                    self._connection.sendall(data)
                if is_last:
                    self._connection.send(b"")  # the daemon takes an empty message for the end of the input

        def output(self) -> Iterator[tuple[int, bytes]]:
            with contextlib.suppress(EOFError, *ENDED):
                while True:
                    number, size = HEADER.unpack(self._read(HEADER.size))
                    yield number, self._read(size)

        def hang_up(self) -> None:
            self._connection.close()

        def _read(self, size: int) -> bytes:
            """By `recv_into`, since the SDK's `recv` is not safe while another thread writes."""
            whole = bytearray(size)
            rest = memoryview(whole)
            while rest:
                if not (count := self._connection.recv_into(rest)):
                    raise EOFError
                rest = rest[count:]
            return bytes(whole)


def stream_over(attached: Any) -> Stream:
    if sys.platform == "win32" and isinstance(attached, NpipeSocket):
        return PipeStream(attached)
    return Stream(attached)
