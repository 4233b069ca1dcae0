"""Notices a stream that repeats the same few lines or sentences without end."""

import re
from collections import deque
from dataclasses import dataclass

MAX_PERIOD = 24  # in pieces, each of which ends at a line's or a sentence's end
MIN_ROUNDS = 12
MIN_CHARS = 4000
DATA_FACTOR = 16  # code, tables and numbers may well have equal lines, so they get this many times the room
PIECE = re.compile(r"[^\n.!?。！？]*[\n.!?。！？]|[^\n.!?。！？]+")
ENDS = tuple("\n.!?。！？")
LETTER = re.compile(r"[^\W\d_]")


@dataclass
class _Run:
    """Consecutive pieces that each equal the piece one period earlier."""

    start: int = 0
    pieces: int = 0
    weight: float = 0


class LoopWatch:
    def __init__(self) -> None:
        self.loop_start: int | None = None  # the offset at which the stream began to repeat itself for good
        self._length = 0
        self._unfinished: list[str] = []
        self._recent: deque[str] = deque(maxlen=MAX_PERIOD)
        self._runs: dict[int, _Run] = {}
        self._at_line_start = True
        self._in_fence = self._in_row = False

    def add(self, delta: str) -> None:
        for part in PIECE.findall(delta):
            self._unfinished.append(part)
            if part.endswith(ENDS) and self.loop_start is None:
                self._add_piece("".join(self._unfinished))
                self._unfinished.clear()

    def _add_piece(self, piece: str) -> None:
        if self._at_line_start:
            self._in_fence ^= piece.lstrip().startswith(("```", "~~~"))
            self._in_row = piece.lstrip().startswith("|")
        self._at_line_start = piece.endswith("\n")
        is_data = self._in_fence or self._in_row or not LETTER.search(piece)
        words = piece.removeprefix(" ")  # which follows the sentence before
        for period, earlier in enumerate(self._recent, 1):
            if words != earlier:
                self._runs.pop(period, None)
                continue
            run = self._runs.setdefault(period, _Run(self._length))
            run.pieces += 1
            run.weight += len(piece) / (DATA_FACTOR if is_data else 1)
            if run.pieces >= MIN_ROUNDS * period and run.weight >= MIN_CHARS:
                self.loop_start = run.start
                return
        self._recent.appendleft(words)
        self._length += len(piece)
