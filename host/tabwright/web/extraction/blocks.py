"""A page as a list of text blocks, each in a tree of boxes."""

import re
from dataclasses import dataclass, field

import lxml.html
from lxml.etree import ElementDefaultClassLookup, iterwalk
from lxml.html import HtmlElement

from tabwright.web.extraction.signs import page_signs, signs_of

MAX_DEPTH = 250
# trafilatura's time grows faster than a page does.
MAX_SECOND_OPINION_BLOCKS = 5000
# Not the head: where a page leaves out <body>, the parser puts HTML5's elements there.
SKIPPED = {
    *("script", "style", "template", "meta", "link", "svg", "iframe", "object", "canvas", "video", "audio"),
    *("select", "textarea", "input", "datalist", "rt", "rp", "annotation", "title"),
}
INLINE = {
    *("a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "img", "ins"),
    *("kbd", "mark", "math", "nobr", "q", "ruby", "s", "samp", "small", "span", "strike", "strong", "sub", "sup"),
    *("time", "tt", "u", "var", "wbr", "picture"),
}
CODE_LINES = {"div", "p", "li", "tr"}
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]{1,2}|[^\W\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]+")
NO_DIGITS = str.maketrans("", "", "0123456789")
APP_ROOT = "(id('root app __next __nuxt') | //app-root)[not(*/*/*)] | /html/body/noscript"
LAYOUT_SIGNS = ".//table | .//h1 | .//h2 | .//h3 | .//pre | .//p[3] | .//br[4] | .//li[4] | .//div/div/div"


@dataclass(slots=True, eq=False)
class Box:
    number: int
    tag: str
    look: str  # its tag and class, which its like share
    parent: "Box | None"
    depth: int
    signs: int  # its own
    element: HtmlElement


@dataclass(slots=True)
class Piece:
    text: str
    href: str | None = None
    is_code: bool = False
    is_bold: bool = False


@dataclass(slots=True, eq=False)
class Block:
    box: Box
    pieces: list[Piece]
    text: str
    words: int
    inline_signs: int


@dataclass
class Page:
    title: str
    description: str
    base: str
    signs: list[float]
    has_scripts: bool
    looks_like_an_app: bool
    boxes: list[Box] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    # The paragraphs that trafilatura takes for the main text, and for comments.
    second_opinion: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)

    @property
    def is_worth_a_second_opinion(self) -> bool:
        return 0 < len(self.blocks) <= MAX_SECOND_OPINION_BLOCKS


MAX_COLSPAN = 50
CELL_END = Piece(" ")


def parse(html: str) -> HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    parser.set_element_class_lookup(ElementDefaultClassLookup(HtmlElement))  # the usual one runs Python per element
    # The parser would drop what follows these, which a browser shows.
    whole = re.sub(r"</(?:body|html)\s*>", "", html, flags=re.IGNORECASE).replace("\0", "") + "<p></p>"
    return lxml.html.document_fromstring(whole.encode(errors="replace"), parser)


def cut_into_blocks(tree: HtmlElement) -> Page:
    page = Page(
        title=" ".join(tree.xpath("string(//title[not(ancestor::svg)])").split()),
        description=tree.xpath("string(//meta[@name='description' or @property='og:description']/@content)"),
        base=tree.xpath("string(//base/@href)"),
        signs=page_signs(tree),
        has_scripts=tree.find(".//script") is not None,
        looks_like_an_app=bool(tree.xpath(APP_ROOT)),
    )
    _Cutter(page).enter(tree, None, Piece(""), 0)
    return page


class _Cutter:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._pieces: list[Piece] = []
        self._signs = 0

    def enter(self, element: HtmlElement, parent: Box | None, style: Piece, depth: int) -> None:
        tag = str(element.tag)
        look = f"{tag} {element.get('class', '').translate(NO_DIGITS)}"
        box = Box(len(self._page.boxes), tag, look, parent, depth, signs_of(element), element)
        self._page.boxes.append(box)
        if tag == "pre":
            self._pieces.append(Piece(_code_in(element), is_code=True))
        elif tag == "tr" and not element.xpath(LAYOUT_SIGNS):
            for cell in element:
                self._inside(cell, box, style, depth, is_flat=True)
                span = cell.get("colspan", "")
                self._pieces += [CELL_END] * (min(int(span), MAX_COLSPAN) if span.isdecimal() else 1)
        else:
            self._inside(element, box, style, depth, is_flat=False)
        self._end_block(box)

    def _inside(self, element: HtmlElement, box: Box, style: Piece, depth: int, *, is_flat: bool) -> None:
        self._add(element.text, style)
        for child in element:
            tag = child.tag
            if tag in SKIPPED or not isinstance(tag, str):
                pass
            elif depth > MAX_DEPTH:
                self._add(child.text_content(), style)
            elif tag == "br":
                self._add(" ", style) if is_flat or box.tag[0] == "h" else self._end_block(box)
            elif tag in INLINE or is_flat:
                self._signs |= signs_of(child) if child.text and child.attrib else 0
                self._add("" if tag in INLINE else " ", style)
                self._inside(child, box, _styled(style, child), depth + 1, is_flat=is_flat)
                # Styles set such neighbours apart, and markup often leaves no space between them.
                is_set_apart = tag not in INLINE or _is_beside_its_like(child, box)
                self._add(" " if is_set_apart else "", style)
            else:
                self._end_block(box)
                self.enter(child, box, style, depth + 1)
            self._add(child.tail, style)

    def _add(self, text: str | None, style: Piece) -> None:
        if text and (self._pieces or not text.isspace()):
            self._pieces.append(Piece(text, style.href, style.is_code, style.is_bold))

    def _end_block(self, box: Box) -> None:
        if self._pieces and (text := " ".join("".join(piece.text for piece in self._pieces).split())):
            self._page.blocks.append(Block(box, self._pieces, text, len(WORD.findall(text)), self._signs))
        self._pieces, self._signs = [], 0


def _code_in(pre: HtmlElement) -> str:
    """A highlighter may give each line a box of its own in place of a line break."""
    parts = ["\n"]
    for event, element in iterwalk(pre, events=("start", "end")):
        is_line = element.tag in CODE_LINES and element is not pre
        ends_empty_line = is_line and event == "end" and not element.text and not len(element)
        if (element.tag == "br" and event == "start") or ends_empty_line or (is_line and parts[-1][-1] != "\n"):
            parts.append("\n")
        text = element.text if event == "start" else element.tail if element is not pre else None
        if text and not (is_line and event == "end" and text == "\n"):
            parts.append(text)
    return "".join(parts[1:]).replace("\xa0", " ")


def _styled(style: Piece, element: HtmlElement) -> Piece:
    tag = element.tag
    href = element.get("href", "") if tag == "a" else style.href
    return Piece("", href, style.is_code or tag in ("code", "kbd"), style.is_bold or tag in ("b", "strong"))


def _is_beside_its_like(element: HtmlElement, box: Box) -> bool:
    following = element.getnext()
    if element.tail or following is None or box.tag == "p" or element.getparent().tag == "code":  # type: ignore[union-attr]
        return False
    return element.tag in ("a", "span", "time") and following.tag in ("a", "span", "time")
