"""What travels on a connection, and how a large message is cut into chunks and joined again."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Raw, Struct

from tabwright.errors import ErrorCode, TabwrightError
from tabwright.phrases import Phrase, phrase

# A browser closes the port on a frame over 1 MiB, and a character takes at most four bytes in one.
CHUNK_CHARS = 200_000
MAX_MESSAGE_CHARS = 400_000_000


class BaseFrame(Struct, tag_field="kind", tag=str.lower):
    pass


class Request(BaseFrame):
    id: int
    call: Raw


class Reply(BaseFrame):
    id: int
    result: Raw


class Failure(BaseFrame):
    id: int
    code: ErrorCode
    phrase: Phrase


class Cancel(BaseFrame):
    id: int


class Notice(BaseFrame):
    notification: Raw


class Chunk(BaseFrame):
    """A piece of another frame's JSON text. Chunks of different streams may interleave."""

    stream: int
    text: str
    state: Literal["more", "last", "dropped"]


Message = Request | Reply | Failure | Cancel | Notice
Frame = Message | Chunk


def too_large() -> TabwrightError:
    return TabwrightError("too_large", phrase("message_too_large", limit=MAX_MESSAGE_CHARS))


def split(text: str, stream: int, size: int = CHUNK_CHARS) -> Iterator[Chunk]:
    if len(text) > MAX_MESSAGE_CHARS:
        raise too_large()
    for start in range(0, len(text), size):
        yield Chunk(stream, text[start : start + size], "last" if start + size >= len(text) else "more")


class Joiner:
    def __init__(self) -> None:
        self._streams: dict[int, list[str]] = {}

    def add(self, chunk: Chunk) -> str | None:
        """The whole text, once its last chunk is in."""
        pieces = self._streams.pop(chunk.stream, [])
        pieces.append(chunk.text)
        if sum(map(len, pieces)) > MAX_MESSAGE_CHARS:
            raise too_large()
        if chunk.state == "more":
            self._streams[chunk.stream] = pieces
        return "".join(pieces) if chunk.state == "last" else None
