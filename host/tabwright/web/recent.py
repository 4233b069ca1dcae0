"""The documents fetched last, so that reading on from an offset needs no second download."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tabwright.web.document import Document

KEEP_SECS = 30 * 60
MAX_DOCUMENTS = 32
MAX_CHARACTERS = 20_000_000

Key = tuple[str, bool]  # the URL, and whether the text has link targets
Hop = tuple[str, Sequence[str]]  # a URL and its addresses


@dataclass(frozen=True)
class Kept:
    document: "Document"
    hops: list[Hop]  # another conversation must be admitted to them before it reads this


class Recent:
    def __init__(self) -> None:
        self._kept: dict[Key, tuple[Kept, asyncio.TimerHandle]] = {}

    def get(self, key: Key) -> Kept | None:
        if key not in self._kept:
            return None
        self.put(key, kept := self._kept[key][0])
        return kept

    def put(self, key: Key, kept: Kept) -> None:
        self.forget(key)
        self._kept[key] = kept, asyncio.get_running_loop().call_later(KEEP_SECS, self.forget, key)
        while len(self._kept) > MAX_DOCUMENTS or (len(self._kept) > 1 and self._characters() > MAX_CHARACTERS):
            self.forget(next(iter(self._kept)))

    def forget(self, key: Key) -> None:
        if found := self._kept.pop(key, None):
            found[1].cancel()

    def clear(self) -> None:
        for key in list(self._kept):
            self.forget(key)

    def _characters(self) -> int:
        return sum(len(kept.document.text) + sum(map(len, kept.document.links)) for kept, _ in self._kept.values())
