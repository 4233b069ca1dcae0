"""Requests, replies, notifications and cancellations over one channel, many in flight both ways."""

import asyncio
import itertools
import logging
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
from msgspec import Raw, Struct

from tabwright.bridge import frames
from tabwright.bridge.channel import Channel
from tabwright.bridge.protocol.base import Call, Notification, R, reply_type
from tabwright.errors import TabwrightError, as_known
from tabwright.phrases import phrase

MAX_QUOTED_CHARS = 10_000
log = logging.getLogger(__name__)
Answer = Callable[[str, Raw], Awaitable[Any]]
"""Gives the reply to a call, from its method and its JSON."""


class _Method(Struct):
    method: str


async def _answer_nothing(method: str, call: Raw) -> None:
    raise TabwrightError("unknown_method", phrase("unknown_method", method=method))


class Peer:
    def __init__(self, channel: Channel, answer: Answer = _answer_nothing) -> None:
        self._channel, self._answer = channel, answer
        self._ids = itertools.count(1)
        self._joiner = frames.Joiner()
        self._waiting: dict[int, asyncio.Future[frames.Reply | frames.Failure]] = {}
        self._answering: dict[int, asyncio.Task[None]] = {}
        self.closed = False

    async def request(self, call: Call[R]) -> R:
        reply: R = msgspec.json.decode(await self.request_raw(_raw(call)), type=reply_type(type(call)))
        return reply

    async def request_raw(self, call: Raw) -> Raw:
        if self.closed:
            raise TabwrightError("no_browser", phrase("browser_closed"))
        number = next(self._ids)
        self._waiting[number] = asyncio.get_running_loop().create_future()
        try:
            await self._send(frames.Request(number, call))
            reply = await self._waiting[number]
        except asyncio.CancelledError:
            self._post(frames.Cancel(number))
            raise
        finally:
            del self._waiting[number]
        if isinstance(reply, frames.Failure):
            raise TabwrightError(reply.code, reply.phrase)
        return reply.result

    def notify(self, notification: Notification) -> None:
        """Notifications keep their order, so a large one is queued whole."""
        for chunk in frames.split(_text(frames.Notice(_raw(notification))), next(self._ids)):
            self._post(chunk)

    async def serve(self) -> None:
        """Returns when the other side has gone."""
        try:
            while (text := await self._channel.receive()) is not None:
                try:
                    self._receive(text)
                except (msgspec.DecodeError, RecursionError, TabwrightError) as error:
                    log.warning("Dropped a frame: %s", type(error).__name__)
        finally:
            self.closed = True
            self._channel.close()
            for task in self._answering.values():
                task.cancel()
            for number in self._waiting:
                self._settle(frames.Failure(number, "no_browser", phrase("browser_went_away")))

    def close(self) -> None:
        self._channel.close()

    def _receive(self, text: str) -> None:
        frame: frames.Frame = msgspec.json.decode(text, type=frames.Frame)
        match frame:
            case frames.Chunk():
                if (whole := self._joiner.add(frame)) is not None:
                    self._receive(whole)
            case frames.Request():
                task = self._answering[frame.id] = asyncio.create_task(self._reply(frame))
                number = frame.id
                task.add_done_callback(lambda _: self._answering.pop(number, None))
            case frames.Reply() | frames.Failure():
                self._settle(frame)
            case frames.Cancel() if frame.id in self._answering:
                self._answering[frame.id].cancel()

    def _settle(self, reply: frames.Reply | frames.Failure) -> None:
        if (outcome := self._waiting.get(reply.id)) and not outcome.done():
            outcome.set_result(reply)

    async def _reply(self, request: frames.Request) -> None:
        try:
            method = msgspec.json.decode(request.call, type=_Method).method
            await self._send(frames.Reply(request.id, _raw(await self._answer(method, request.call))))
        except Exception as error:
            known = as_known(error)
            await self._send(frames.Failure(request.id, known.code, known.phrase.shortened(MAX_QUOTED_CHARS)))

    async def _send(self, message: frames.Message) -> None:
        """Waits between chunks, so that other messages pass a large one."""
        text = _text(message)
        if len(text) <= frames.CHUNK_CHARS:
            self._channel.send(text)
            return
        stream = next(self._ids)
        try:
            for chunk in frames.split(text, stream):
                self._post(chunk)
                await self._channel.drain()
        except asyncio.CancelledError:
            self._post(frames.Chunk(stream, "", "dropped"))
            raise

    def _post(self, frame: frames.Frame) -> None:
        self._channel.send(_text(frame))


def _raw(value: object) -> Raw:
    # msgspec writes NaN as null, which matters: a browser closes the port on NaN.
    return Raw(msgspec.json.encode(value))


def _text(frame: frames.Frame) -> str:
    return msgspec.json.encode(frame).decode()
