"""The per-user socket (a named pipe on Windows), over which the command line reaches a host's browser."""

import asyncio
import contextlib
import os
import socket
import sys
import tempfile
import threading
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path

import msgspec

from tabwright.bridge.channel import Channel
from tabwright.bridge.peer import Answer, Peer
from tabwright.bridge.protocol.base import PROTOCOL_VERSION, Call, Notification, R
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.store.paths import Paths, write_atomically

MAX_FRAME_BYTES = 2**21
MAX_SOCKET_PATH_BYTES = 100
CONNECT_TIMEOUT_SECS = 5


class HostRecord(msgspec.Struct):
    """A host's file in the sockets folder. Its time of change is when its browser was last focused."""

    address: str
    browser: str
    key: bytes  # a named pipe has no folder to protect it
    pid: int
    protocol: int | None = None  # a host that was started before an upgrade may give none

    @property
    def is_compatible(self) -> bool:
        return self.protocol == PROTOCOL_VERSION


class SocketServer:
    def __init__(self, paths: Paths, browser: str, answer: Answer) -> None:
        self._answer = answer
        self._loop = asyncio.get_running_loop()
        self._clients: set[asyncio.Task[None]] = set()
        self._cleanup = contextlib.ExitStack()
        self._file = paths.private("sockets") / f"{os.getpid()}.json"
        host = HostRecord(self._new_address(), browser, os.urandom(32), os.getpid(), PROTOCOL_VERSION)
        self._listener = self._cleanup.enter_context(Listener(host.address, backlog=16, authkey=host.key))
        write_atomically(self._file, msgspec.json.encode(host))
        self._cleanup.callback(self._file.unlink, missing_ok=True)
        threading.Thread(target=self._accept_all, daemon=True).start()

    def focus(self) -> None:
        with contextlib.suppress(OSError):
            os.utime(self._file)

    def close(self) -> None:
        self._cleanup.close()
        for client in self._clients:
            client.cancel()

    def _new_address(self) -> str:
        if sys.platform == "win32":
            return rf"\\.\pipe\tabwright-{os.urandom(12).hex()}"
        path = self._file.with_suffix(".sock")
        if len(bytes(path)) > MAX_SOCKET_PATH_BYTES:
            path = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="tabwright-"))) / "host.sock"
        path.unlink(missing_ok=True)
        return str(path)

    def _accept_all(self) -> None:
        with contextlib.suppress(OSError, RuntimeError):  # the listener or the loop was closed
            while True:
                with contextlib.suppress(AuthenticationError, EOFError, ConnectionError):
                    self._loop.call_soon_threadsafe(self._serve, self._listener.accept())

    def _serve(self, connection: Connection) -> None:
        client = asyncio.create_task(Peer(_channel(connection), self._answer).serve())
        self._clients.add(client)
        client.add_done_callback(self._clients.discard)


class RemoteBrowser:
    """The running browser that was last focused, or the named one. Connects on first use, and again if it goes."""

    def __init__(self, paths: Paths, name: str | None = None) -> None:
        self._paths, self._name = paths, name
        self._connecting = asyncio.Lock()
        self._peer: Peer | None = None
        self._serving: asyncio.Task[None] | None = None
        self.host: HostRecord | None = None

    async def request(self, call: Call[R]) -> R:
        if peer := await self._connected():
            return await peer.request(call)
        if any(self._name in (None, host.browser) and not host.is_compatible for _, host in running_hosts(self._paths)):
            raise TabwrightError("mismatch", phrase("browser_runs_other_release"))
        said = phrase("named_browser_not_running", name=self._name) if self._name else phrase("no_browser_running")
        raise TabwrightError("no_browser", said)

    async def is_connected(self) -> bool:
        return await self._connected() is not None

    def notify(self, notification: Notification) -> None:
        pass

    async def aclose(self) -> None:
        if self._peer and self._serving:
            self._peer.close()
            await self._serving

    async def _connected(self) -> Peer | None:
        async with self._connecting:
            if self._peer and not self._peer.closed:
                return self._peer
            for file, host in running_hosts(self._paths):
                if self._name not in (None, host.browser):
                    continue
                try:
                    connecting = asyncio.to_thread(Client, host.address, authkey=host.key)
                    connection = await asyncio.wait_for(connecting, CONNECT_TIMEOUT_SECS)
                except (ConnectionRefusedError, FileNotFoundError):  # a host that was killed left these
                    file.unlink(missing_ok=True)
                    file.with_suffix(".sock").unlink(missing_ok=True)
                except (OSError, EOFError, AuthenticationError):
                    continue
                else:
                    if not host.is_compatible:
                        connection.close()
                        continue
                    self._peer, self.host = Peer(_channel(connection)), host
                    self._serving = asyncio.create_task(self._peer.serve())
                    return self._peer
            return None


def running_hosts(paths: Paths) -> list[tuple[Path, HostRecord]]:
    """The hosts that say they are running, the last focused first."""
    found = []
    for file in paths.private("sockets").glob("*.json"):
        with contextlib.suppress(OSError, msgspec.DecodeError):
            found.append((file.stat().st_mtime_ns, file, msgspec.json.decode(file.read_bytes(), type=HostRecord)))
    return [(file, host) for _, file, host in sorted(found, key=lambda entry: -entry[0])]


def _channel(connection: Connection) -> Channel:
    def hang_up() -> None:
        # Closing alone would leave the reading thread blocked. The descriptor closes when both threads end.
        if sys.platform == "win32":
            connection.close()
            return
        with contextlib.suppress(OSError), socket.socket(fileno=os.dup(connection.fileno())) as duplicate:
            duplicate.shutdown(socket.SHUT_RDWR)

    return Channel(
        lambda: connection.recv_bytes(MAX_FRAME_BYTES).decode(),
        lambda frame: connection.send_bytes(frame.encode()),
        connection.fileno(),
        hang_up,
    )
