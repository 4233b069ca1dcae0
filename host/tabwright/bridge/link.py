"""How the rest of the host reaches a browser."""

from typing import Protocol

from tabwright.bridge.peer import Peer
from tabwright.bridge.protocol.base import BrowserCall, Notification, R, SocketCall


class BrowserLink(Protocol):
    async def request(self, call: BrowserCall[R] | SocketCall[R]) -> R:
        """Raises `no_browser` if there is none, and the extension's own errors as they are. Can be cancelled."""

    async def is_connected(self) -> bool: ...

    def notify(self, notification: Notification) -> None:
        """Reaches the extension's background and its open pages. Only a browser's own host can notify."""


class OwnBrowser:
    """The browser that started this process."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer

    async def request(self, call: BrowserCall[R] | SocketCall[R]) -> R:
        return await self._peer.request(call)

    async def is_connected(self) -> bool:
        return not self._peer.closed

    def notify(self, notification: Notification) -> None:
        self._peer.notify(notification)
