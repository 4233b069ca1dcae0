"""Which blocks are the main content."""

from collections.abc import Iterator

import numpy as np

from tabwright.web.extraction.blocks import Block, Box, Page
from tabwright.web.extraction.features import Features, Numbers
from tabwright.web.extraction.forest import forest
from tabwright.web.extraction.signs import bit

# The forest learnt from public pages. One behind a login, whose content is often a list that looks like a menu, is
# judged by its markup alone. So is one of fewer boxes than any that it learnt from.
MIN_BOXES = 60
FURNITURE = sum(map(bit, ("navigation", "footer", "aside", "consent", "promotion", "overlay", "unseen", "scriptless")))
CONTENT = bit("main") | bit("article")
SURE = 0.7
# How much a block goes the way of those with the same markup, and how much more clutter costs than a loss.
LIKENESS = 0.25
CAUTION = 1.2


def choose(page: Page, *, is_private: bool = False) -> list[Block]:
    if is_private or len(page.boxes) < MIN_BOXES or not page.blocks:
        return _outside_furniture(page.blocks) or page.blocks
    features = Features(page)
    return chosen_by(page, features, forest().chances(features.rows()))


def chosen_by(page: Page, features: Features, alone: Numbers) -> list[Block]:
    words = features.words
    chances = ((1 - LIKENESS) * alone + LIKENESS * features.among_their_like(alone)) ** CAUTION
    is_chosen = chances >= _best_threshold(chances, words)
    _keep_whole(page.blocks, is_chosen, words)
    return [block for block, keep in zip(page.blocks, is_chosen, strict=True) if keep]


def _best_threshold(chances: Numbers, words: Numbers) -> float:
    """The one with the best expected balance of content kept and clutter left out. Something is always kept."""
    order = np.argsort(-chances)
    expected = np.cumsum((chances * words)[order])
    return min(float(chances[order[np.argmax(expected / (np.cumsum(words[order]) + expected[-1]))]]), SURE)


def _keep_whole(blocks: list[Block], is_chosen: np.ndarray, words: Numbers) -> None:
    """Half a table misleads, and code or a heading amid chosen text belongs to it."""
    tables: dict[Box | None, list[int]] = {}
    for place, block in enumerate(blocks):
        if block.box.tag == "tr":
            tables.setdefault(next((box for box in _lineage(block.box) if box.tag == "table"), None), []).append(place)
    for rows in tables.values():
        is_amid = rows[0] > 0 and is_chosen[rows[0] - 1] and is_chosen[min(rows[-1] + 1, len(blocks) - 1)]
        if is_amid or (words[rows] * is_chosen[rows]).sum() > words[rows].sum() / 2:
            is_chosen[rows] = True
    for place, block in enumerate(blocks[1:-1], 1):
        if block.box.tag in ("pre", "h2", "h3", "h4") and is_chosen[place - 1] and is_chosen[place + 1]:
            is_chosen[place] = True


def _outside_furniture(blocks: list[Block]) -> list[Block]:
    def is_furniture(block: Block) -> bool:
        boxes = list(_lineage(block.box))
        is_in_content = any(box.signs & CONTENT for box in boxes)
        unwanted = FURNITURE if is_in_content else FURNITURE | bit("header")
        return block.box.tag != "h1" and any(box.signs & unwanted and box not in wrappers for box in boxes)

    # A class such as "has-sidebar" may sit on what holds the content too.
    wrappers = {box for one in blocks if one.box.tag == "h1" for box in _lineage(one.box) if box.tag == "div"}
    return [block for block in blocks if not is_furniture(block)]


def _lineage(box: Box | None) -> Iterator[Box]:
    while box:
        yield box
        box = box.parent
