"""Blocks as Markdown."""

import itertools
import re
from collections import Counter

from tabwright.web import urls
from tabwright.web.extraction.blocks import CELL_END, Block, Box, Piece


def as_markdown(blocks: list[Block], base_url: str | None) -> tuple[str, list[str]]:
    """Also gives the links that it wrote, which are none without `base_url`."""
    writer = _Writer(base_url)
    parts, before = [], ""
    for block in blocks:
        kind, text = writer.write(block)
        parts += ["\n" if kind and kind == before else "\n\n", text]
        before = kind
    return "".join(parts[1:]), writer.links


class _Writer:
    def __init__(self, base_url: str | None) -> None:
        self._base_url = base_url
        self.links: list[str] = []
        self._begun: set[Box | None] = set()
        self._counts: Counter[Box | None] = Counter()

    def write(self, block: Block) -> tuple[str, str]:
        """Lines of the same kind follow each other without a blank one."""
        box, lineage = block.box, []
        outer: Box | None = box
        while outer:
            lineage.append(outer)
            outer = outer.parent
        if box.tag == "pre":
            code = block.pieces[-1].text.strip("\n")
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
            return "", f"{fence}\n{code}\n{fence}"
        if box.tag == "tr" and any(piece is CELL_END for piece in block.pieces):
            return self._row(block, next((one for one in lineage if one.tag == "table"), None))
        text = self._inline(block.pieces)
        if re.fullmatch("h[1-6]", box.tag):
            return "", f"{'#' * int(box.tag[1])} {text}"
        if items := [one for one in lineage if one.tag == "li"]:
            return "item", "  " * (len(items) - 1) + self._marker(items[0]) + text
        is_quoted = any(one.tag == "blockquote" for one in lineage)
        return "", f"> {text}" if is_quoted else text

    def _marker(self, item: Box) -> str:
        if item in self._begun:
            return "  "
        self._begun.add(item)
        self._counts[item.parent] += 1
        if not item.parent or item.parent.tag != "ol":
            return "- "
        start = item.parent.element.get("start", "")
        return f"{self._counts[item.parent] + (int(start[:9]) - 1 if start.isdecimal() else 0)}. "

    def _row(self, block: Block, table: Box | None) -> tuple[str, str]:
        ends = [place for place, piece in enumerate(block.pieces) if piece is CELL_END]
        spans = itertools.pairwise([-1, *ends])
        cells = [self._inline(block.pieces[start + 1 : end]).replace("|", "\\|") for start, end in spans]
        rule = "" if table in self._begun else "\n" + "|---" * len(cells) + "|"
        self._begun.add(table)
        return f"row {table and table.number}", f"| {' | '.join(cells)} |{rule}"

    def _inline(self, pieces: list[Piece]) -> str:
        parts = []
        for (href, is_code), run in itertools.groupby(pieces, lambda piece: (piece.href, piece.is_code)):
            text = "".join(piece.text for piece in run)
            shown = f"`{text.strip()}`" if is_code else text.strip()
            if href and self._base_url and text.strip() and (target := urls.resolved(href, self._base_url)):
                self.links.append(target)
                shown = f"[{shown}]({target})"
            parts.append(text.replace(text.strip(), shown, 1) if text.strip() else text)
        return " ".join("".join(parts).split())
