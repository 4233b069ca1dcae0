"""The process that a browser starts: `python -m tabwright.native_host`."""

import asyncio
import contextlib
import os
import signal
from typing import Any

import msgspec

from tabwright import __version__
from tabwright.bridge.channel import Channel, claim_standard_streams
from tabwright.bridge.peer import Answer, Peer
from tabwright.bridge.protocol.base import PROTOCOL_VERSION, Hello, Versions
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

# Chromium kills a host two seconds after it closes the pipes.
SHUTDOWN_SECS = 1.8


class NativeHost:
    """Answers the handshake before it imports the rest, which the browser then need not wait for."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._peer = Peer(channel, self._answer)
        self._cleanup = contextlib.AsyncExitStack()
        self._service: asyncio.Task[Answer] | None = None

    async def run(self) -> None:
        with contextlib.suppress(NotImplementedError):  # Windows ends the job instead
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self._peer.close)
        await self._peer.serve()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._cleanup.aclose(), SHUTDOWN_SECS)

    async def _answer(self, method: str, call: msgspec.Raw) -> Any:
        if method == "hello":
            hello = msgspec.json.decode(call, type=Hello)
            if hello.protocol == PROTOCOL_VERSION and not self._service:
                self._service = asyncio.create_task(self._start(hello.browser))
            elif hello.protocol < PROTOCOL_VERSION:  # the extension finds its new files after this reply
                await asyncio.to_thread(_update_extension)
            return Versions(PROTOCOL_VERSION, __version__)
        if not self._service:
            raise TabwrightError("no_handshake", phrase("handshake_missing"))
        return await (await asyncio.shield(self._service))(method, call)

    async def _start(self, browser: str) -> Answer:
        await self._channel.drain()
        from tabwright.app import serve_browser
        from tabwright.network import saved
        from tabwright.store.paths import Paths

        await saved.restore(Paths.from_environment())
        return await self._cleanup.enter_async_context(serve_browser(self._peer, browser))


def _update_extension() -> None:
    from tabwright.browsers.extension import refresh_placed
    from tabwright.store.paths import Paths

    refresh_placed(Paths.from_environment())


async def main() -> None:
    await NativeHost(claim_standard_streams()).run()
    os._exit(0)  # a thread that waits for a locked keyring must not outlive the browser


if __name__ == "__main__":
    asyncio.run(main())
