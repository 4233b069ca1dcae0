"""Cutting a page, a document or a file into passages of about a paragraph."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from tabwright.ranking.notation import ANNOTATION, REGION_LINE, as_seen, count_words

MIN_WORDS = 40
MAX_WORDS = 80
PROSE_WORDS = 15  # a line this long is not joined to a menu
NAVIGATION_SHARE = 0.6
WRAPPED_LINE_CHARACTERS = 40
MAX_HEADING_CHARACTERS = 400
MAX_HEADER_CHARACTERS = 1000
MAX_UNBROKEN_CHARACTERS = 40

_LINE = re.compile(r"[^\r\n]+")
_HEADING = re.compile(r"(#{1,6}) \S")
_TABLE_RULE = re.compile(r"\|[:| ]*-[-:| ]*")
_SENTENCE_END = re.compile(
    r"""(?:[.!?؟۔।…]["'”’»)]{0,2}\s++(?![a-z])|[。！？][”’」』）]?+\s*+)"""
    r"(?!\{|[^\[\]]{0,200}\])"  # not within a link, nor before its annotation
)
_ABBREVIATION = re.compile(r"\b(?:[A-Z]|Mr|Mrs|Ms|Dr|Prof|St|Sen|Rep|Gov|Gen|Lt|Jr|No|vs|e\.g|i\.e)\.\s+$")
# A link stays with its annotation and its address.
_WORD = re.compile(
    rf"(?:\[[^\[\]\n]{{1,200}}\](?:\(\S{{1,2000}}\))?|[^\s\[|]{{1,{MAX_UNBROKEN_CHARACTERS}}}|[\[|])"
    rf"(?:{ANNOTATION.pattern})?\s*"
)


@dataclass(frozen=True)
class Passage:
    text: str  # the source's own Markdown, with its annotations
    plain: str  # as a person sees it, one block a line
    headings: tuple[str, ...] = ()  # plain, outermost first
    start: int = 0
    end: int = 0
    is_navigation: bool = False  # mostly links or controls
    header: str = ""  # the table's header, where `text` repeats it before the source from `start` to `end`
    heading_spans: tuple[tuple[int, int], ...] = ()  # where each of `headings` is in the source


@dataclass(frozen=True)
class _Block:
    start: int
    end: int
    plain: str
    words: int
    clickable_characters: int


def split_passages(markdown: str, *, has_headings: bool = True) -> list[Passage]:
    """In the source's order. `has_headings` is false for a file in which `#` begins a comment."""
    splitter = _Splitter(markdown)
    in_code = False
    for start, end in _unwrapped_lines(markdown):
        line = markdown[start:end]
        if line.startswith("```"):
            in_code = not in_code
        heading = _HEADING.match(line) if has_headings and len(line) <= MAX_HEADING_CHARACTERS else None
        if in_code:
            splitter.add_line(start, end)
        elif heading:
            splitter.add_heading(len(heading[1]), start, end)
        elif REGION_LINE.fullmatch(line):
            splitter.end_passage()
        elif _TABLE_RULE.fullmatch(line):
            splitter.add_table_rule(end)
        else:
            splitter.add_line(start, end)
    splitter.end_section(level=1)
    return splitter.passages


class _Splitter:
    def __init__(self, source: str) -> None:
        self.passages: list[Passage] = []
        self._source = source
        self._headings: list[tuple[int, _Block]] = []
        self._is_section_empty = False
        self._blocks: list[_Block] = []
        self._words = 0
        self._last_row: _Block | None = None
        self._header: _Block | None = None

    def add_heading(self, level: int, start: int, end: int) -> None:
        self.end_section(level)
        self._headings = [one for one in self._headings if one[0] < level]
        if (block := _block(self._source, start, end)).plain:
            self._headings.append((level, block))
            self._is_section_empty = True

    def add_table_rule(self, end: int) -> None:
        if (row := self._last_row) and not self._header and end - row.start <= MAX_HEADER_CHARACTERS:
            self._header = _Block(row.start, end, row.plain, row.words, row.clickable_characters)

    def add_line(self, start: int, end: int) -> None:
        is_row = self._source[start] == "|"
        if self._header and not is_row:
            self.end_passage()
            self._header = None
        whole = _block(self._source, start, end)
        self._last_row = whole if is_row else None
        for block in [whole] if whole.words <= MAX_WORDS else _pieces(self._source, whole):
            if not block.plain:
                continue
            if self._blocks and not self._belongs(block):
                self.end_passage()
            self._blocks.append(block)
            self._words += block.words
            self._is_section_empty = False

    def end_section(self, level: int) -> None:
        self.end_passage()
        self._header = self._last_row = None
        # A heading with nothing under it, as in a list of headlines, is a passage itself.
        if self._is_section_empty and self._headings[-1][0] >= level:
            self._blocks = [self._headings.pop()[1]]
            self.end_passage()
        self._is_section_empty = False

    def end_passage(self) -> None:
        blocks, self._blocks, self._words = self._blocks, [], 0
        if not blocks:
            return
        start, end = blocks[0].start, blocks[-1].end
        lines, header = [block.plain for block in blocks], ""
        if self._header and self._header.start < start:
            header = f"{self._source[self._header.start : self._header.end]}\n"
            lines.insert(0, self._header.plain)
        self.passages.append(
            Passage(
                text=header + self._source[start:end],
                plain="\n".join(lines),
                headings=tuple(block.plain for _, block in self._headings),
                start=start,
                end=end,
                is_navigation=_is_navigation(blocks),
                header=header,
                heading_spans=tuple((block.start, block.end) for _, block in self._headings),
            )
        )

    def _belongs(self, block: _Block) -> bool:
        if self._words >= MIN_WORDS or self._words + block.words > MAX_WORDS:
            return False
        if _is_navigation(self._blocks) == _is_navigation([block]):
            return True
        return max(block.words, self._words) < PROSE_WORDS


def _block(source: str, start: int, end: int) -> _Block:
    plain, clickable = as_seen(source[start:end])
    return _Block(start, end, plain, max(count_words(plain), 1), clickable)


def _is_navigation(blocks: list[_Block]) -> bool:
    clickable = sum(block.clickable_characters for block in blocks)
    return clickable > NAVIGATION_SHARE * sum(len(block.plain) for block in blocks)


def _unwrapped_lines(source: str) -> Iterator[tuple[int, int]]:
    """The spans of lines. Where a PDF or a text file wraps a sentence, its lines count as one."""
    start = end = 0
    is_open = False
    for line in _LINE.finditer(source):
        text = line[0].rstrip()
        if not text:
            continue
        continues = is_open and text[0].islower() and "{" not in text and line.start() - end <= len("\r\n")
        if not continues:
            if end:
                yield start, end
            start = line.start()
        end = line.start() + len(text)
        is_open = len(text) >= WRAPPED_LINE_CHARACTERS and text[0] not in "#|`" and text[-1] not in ".!?}"
    if end:
        yield start, end


def _pieces(source: str, whole: _Block) -> Iterator[_Block]:
    """A long paragraph in pieces of like size, cut between sentences where it has any."""
    target = whole.words / math.ceil(whole.words / MAX_WORDS)
    start, words = whole.start, 0
    for unit in _units(source, whole):
        if words and (words + unit.words > MAX_WORDS or words + unit.words / 2 > target):
            yield _block(source, start, start + len(source[start : unit.start].rstrip()))
            start, words = unit.start, 0
        words += unit.words
    yield _block(source, start, whole.end)


def _units(source: str, whole: _Block) -> Iterator[_Block]:
    """Sentences, and the words of a sentence that is too long."""
    ends = [
        found.end()
        for found in _SENTENCE_END.finditer(source, whole.start, whole.end)
        if found.end() < whole.end and not _ABBREVIATION.search(source, max(found.start() - 5, 0), found.end())
    ]
    for start, end in pairwise([whole.start, *ends, whole.end]):
        if (sentence := _block(source, start, end)).words <= MAX_WORDS:
            yield sentence
            continue
        for word in _WORD.finditer(source, start, end):
            yield _Block(*word.span(), "", count_words(ANNOTATION.sub("", word[0])), 0)
