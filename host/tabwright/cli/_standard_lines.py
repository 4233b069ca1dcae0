"""Standard input and output for the MCP SDK, whose own wrappers wait for a worker thread three times in a call."""

from collections.abc import AsyncIterator

from tabwright.bridge.channel import Channel, private_standard_streams


class StandardLines:
    def __init__(self) -> None:
        incoming, outgoing = private_standard_streams()

        def write(line: str) -> None:
            outgoing.write(line.encode())
            outgoing.flush()

        self._channel = Channel(lambda: incoming.readline().decode(errors="replace") or None, write, outgoing.fileno())

    async def __aiter__(self) -> AsyncIterator[str]:
        while (line := await self._channel.receive()) is not None:
            yield line

    async def write(self, line: str) -> None:
        self._channel.send(line)

    async def flush(self) -> None:
        await self._channel.drain()
