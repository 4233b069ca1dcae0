"""The best passages of one text, written out in its own order and under their headings."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from tabwright.ranking.passages import Passage

GAP = "[…]"

Span = tuple[int, int]


class Digest(NamedTuple):
    text: str
    passage_count: int
    is_cut: bool = False  # not even the best passage had room


def digest(source: str, best_first: Iterable[Passage], max_length: int, *, numbered: bool = False) -> Digest:
    """As many passages as fit. Lines that were left out show as `GAP`, or by the numbers of the others."""
    line_ends = [found.start() for found in re.finditer("\n", source)] if numbered else []

    def written(span: Span) -> str:
        text = source[span[0] : span[1]]
        if not numbered:
            return text
        first = bisect_left(line_ends, span[0]) + 1
        return "\n".join(f"{number}: {line.rstrip()}" for number, line in enumerate(text.split("\n"), first))

    chosen: dict[Span, str] = {}
    room, count = max_length, 0
    for passage in best_first:
        new = {span: written(span) for span in _spans(source, passage) if span not in chosen}
        room -= sum(len(f"{text}\n{GAP}\n") for text in new.values())
        if room < 0 and not count:
            alone = written((passage.start, passage.end))
            return Digest(alone[:max_length], 1, is_cut=len(alone) > max_length)
        if room < 0:
            break
        chosen |= new
        count += 1

    lines: list[str] = []
    reached = 0
    for start, end in sorted(chosen, key=lambda span: (span[0], -span[1])):
        if end <= reached:  # a table's header, which its first passage holds too
            continue
        if lines and not numbered and source[reached:start].strip():
            lines.append(GAP)
        lines.append(chosen[start, end])
        reached = end
    return Digest("\n".join(lines), count)


def _spans(source: str, passage: Passage) -> list[Span]:
    spans = [*passage.heading_spans, (passage.start, passage.end)]
    if header := passage.header.removesuffix("\n"):
        start = source.rfind(header, 0, passage.start)
        spans.append((start, start + len(header)))
    return spans
