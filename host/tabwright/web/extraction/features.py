"""Blocks as rows of numbers. A change here needs tests/bench/train_extraction.py to be run again."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tabwright.web.extraction.blocks import WORD, Block, Page
from tabwright.web.extraction.signs import SIGNS

Numbers = NDArray[np.floating[Any]]
Places = NDArray[np.intp]

TAGS = ("p", "h1", "h2", "h3", "h4", "li", "tr", "pre", "div", "button", "label", "figcaption")
LEVELS = (1, 2, 3, 5)
WINDOWS = (1, 3, 10)
PHRASES = [
    re.compile(pattern)
    for pattern in (
        r"[$€£¥₹]\s?\d",
        r"©|rights reserved|privacy|cookie|terms of",
        r"subscri|newsletter|sign (up|in)|log ?in|follow us|click here|read more|learn more|share th|related|advertis",
        r"\b(19|20)\d\d\b|\bago\b",
        r"\b(i|my|thanks?)\b",
    )
]


class Features:
    def __init__(self, page: Page) -> None:
        self._page, blocks = page, page.blocks
        self.words = np.array([max(block.words, 1) for block in blocks], dtype=float)
        self._total = self.words.sum()
        self._parents = np.array([box.parent.number if box.parent else 0 for box in page.boxes])
        self._own = np.array([block.box.number for block in blocks])
        self._first, self._end = _spans(page)
        self._box_words = self._in_boxes(self.words)
        self._above = self._ancestors()
        self._alike = _groups((one.box.look, one.box.parent and one.box.parent.look, one.box.depth) for one in blocks)

    def rows(self) -> Numbers:
        page, words = self._page, self.words
        repeats = Counter(block.text for block in page.blocks)
        firsts = {block.text: block for block in reversed(page.blocks)}
        is_kept, is_paragraph = _among(page.blocks, page.second_opinion)
        topics = [set(WORD.findall(text.lower())) for text in (page.title, page.description)]
        own = np.array([_of_text(block, topics, repeats) for block in page.blocks])
        is_comment, _ = _among(page.blocks, page.comments)
        linked, is_prose = own[:, 0], (words >= 15) * (own[:, 0] < 0.3) * 1.0
        signs = self._signs()
        shares = [
            self._mean(values) for values in (is_kept, is_comment, linked, is_prose, own[:, 1], *(signs[:, :14] > 0).T)
        ]
        of_page = [*page.signs, *shares, self._total, len(words), (is_kept * words).sum()]
        columns = [
            words,
            is_paragraph,
            is_comment,
            np.array([firsts[block.text] is block for block in page.blocks]),
            *(np.roll(column, step) for column in (words, linked, is_kept) for step in (-1, 1)),
            np.bincount(self._alike, words)[self._alike] / np.bincount(self._alike, words * is_kept).max(initial=1),
            np.cumsum(words) / self._total,
            np.arange(len(words)) / len(words),
            np.bincount(self._alike)[self._alike],
            np.bincount(self._alike, words)[self._alike] / self._total,
            *self._from_headline(),
            *(self._box_words[boxes] / self._total for boxes in self._above),
            *(self._like_siblings()[boxes] for boxes in self._above),
            *(column for values in (is_kept, linked, is_prose) for column in self._around(values)),
        ]
        return np.column_stack([own, signs, *columns, np.tile(of_page, (len(words), 1))])

    def among_their_like(self, values: Numbers) -> Numbers:
        """For each block, the mean over the blocks that have the same markup."""
        return np.asarray(
            (np.bincount(self._alike, values * self.words) / np.bincount(self._alike, self.words))[self._alike]
        )

    def _around(self, values: Numbers) -> list[Numbers]:
        """A measure of each block, and of its neighbours, its ancestors, its like, and all that comes before it."""
        mass, count = values * self.words, len(values)
        sums, word_sums, places = np.append(0, np.cumsum(mass)), np.append(0, np.cumsum(self.words)), np.arange(count)
        columns = [values, sums[:-1] / max(sums[-1], 1e-9)]
        for reach in WINDOWS:
            for start, end in (
                (np.maximum(places - reach, 0), places),
                (places + 1, np.minimum(places + 1 + reach, count)),
            ):
                columns.append((sums[end] - sums[start]) / np.maximum(word_sums[end] - word_sums[start], 1))
        in_boxes = self._in_boxes(mass) / np.maximum(self._box_words, 1)
        return [*columns, *(in_boxes[boxes] for boxes in self._above), self.among_their_like(values)]

    def _mean(self, values: Numbers) -> float:
        return float((values * self.words).sum() / self._total)

    def _in_boxes(self, values: Numbers) -> Numbers:
        sums = np.append(0, np.cumsum(values))
        return np.asarray(sums[self._end] - sums[self._first])

    def _ancestors(self) -> list[Places]:
        """Counting only boxes that hold more than the one below, since wrappers come in any number."""
        wider = self._parents.copy()
        for box, parent in enumerate(self._parents):
            wider[box] = parent if self._box_words[parent] > self._box_words[box] else wider[parent]
        boxes = np.where(self._box_words[self._own] > self.words, self._own, wider[self._own])
        levels = [boxes := boxes if level == 1 else wider[boxes] for level in range(1, max(LEVELS) + 1)]
        return [levels[level - 1] for level in LEVELS]

    def _like_siblings(self) -> Numbers:
        groups = _groups((box.parent and box.parent.number, box.look) for box in self._page.boxes)
        return np.asarray(np.bincount(groups)[groups], dtype=float)

    def _signs(self) -> Numbers:
        """For each sign, the share of the page in the nearest box that bears it. Zero where none does."""
        places = np.arange(len(SIGNS))
        bears = (np.array([box.signs for box in self._page.boxes])[:, None] >> places) & 1
        shares = bears * (self._box_words / self._total)[:, None]
        for box, parent in enumerate(self._parents):
            shares[box] = np.where(bears[box], shares[box], shares[parent])
        inline = (np.array([block.inline_signs for block in self._page.blocks])[:, None] >> places) & 1
        return np.asarray(np.where(shares[self._own] > 0, shares[self._own], inline * 1e-6))

    def _from_headline(self) -> list[Numbers]:
        blocks = self._page.blocks
        headlines = [place for place, block in enumerate(blocks) if block.box.tag == "h1"]
        place = max(headlines, key=lambda one: blocks[one].text in self._page.title and blocks[one].words, default=0)
        shared, box = np.ones(len(blocks)), blocks[place].box
        while box.parent:
            span = slice(self._first[box.number], self._end[box.number])
            shared[span] = np.minimum(shared[span], self._box_words[box.number] / self._total)
            box = box.parent
        sums = np.cumsum(self.words)
        return [np.arange(len(blocks)) - float(place), sums - sums[place], shared, np.full(len(blocks), len(headlines))]


def _of_text(block: Block, topics: list[set[str]], repeats: Counter[str]) -> list[float]:
    text, length = block.text[:400], len(block.text)
    words = set(WORD.findall(lowered := text.lower()))
    linked = [piece for piece in block.pieces if piece.href is not None]
    return [
        min(sum(len(piece.text.strip()) for piece in linked) / length, 1),
        *(bool(phrase.search(lowered)) for phrase in PHRASES),
        len(linked),
        any(piece.href and piece.href.startswith("#") for piece in linked),
        all(piece.is_bold or piece.text.isspace() for piece in block.pieces),
        any(piece.is_code for piece in block.pieces),
        length / max(block.words, 1),
        block.text[-1] in '.!?。！？؟"”',
        block.text[-1] in ":：",
        block.text.endswith(("...", "…", "…]")),
        sum(map(text.count, ",.，。،")) / len(text),
        sum(map(str.isupper, text[:60])) / len(text[:60]),
        sum(map(str.isdigit, text[:60])) / len(text[:60]),
        *(len(words & topic) / max(len(words), 1) for topic in topics),
        *(len(words & topic) / max(len(topic), 1) for topic in topics),
        repeats[block.text],
        block.box.depth,
        *(block.box.tag == tag for tag in TAGS),
    ]


def _among(blocks: list[Block], paragraphs: list[str]) -> tuple[Numbers, Numbers]:
    """Whether each block is somewhere in these, and whether it is one of them."""
    starts, whole = {"".join(one.split())[:60] for one in paragraphs}, "".join("".join(paragraphs).split())
    keys = ["".join(block.text[:200].split())[:60] for block in blocks]
    return np.array([key in whole for key in keys], dtype=float), np.array([key in starts for key in keys], dtype=float)


def _groups(keys: Iterable[Hashable]) -> Places:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _spans(page: Page) -> tuple[Places, Places]:
    """Each box's first block, and the one after its last."""
    first, end = [len(page.blocks)] * len(page.boxes), [0] * len(page.boxes)
    for place, block in enumerate(page.blocks):
        first[block.box.number], end[block.box.number] = min(first[block.box.number], place), place + 1
    for box in reversed(page.boxes):
        if parent := box.parent:
            first[parent.number] = min(first[parent.number], first[box.number])
            end[parent.number] = max(end[parent.number], end[box.number])
    return np.minimum(first, end), np.array(end)
