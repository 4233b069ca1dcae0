"""Markup that changes what a text says, written into that text as a read of a tab writes it."""

import re

from lxml.html import HtmlElement

from tabwright.web.extraction.formulas import formula_of

# A footnote's mark, a trade mark and an ordinal's ending can't be mistaken for a part of a figure.
PLAIN_WHEN_RAISED = re.compile(r"\[.*|[\W_]*|st|nd|rd|th|er|re|ème|TM", re.DOTALL)
ONE_TERM = re.compile(r"[-−+]?[\w.,]+")
# These draw a formula from many small boxes, beside its MathML.
DRAWN_FORMULAS = {"katex", "MathJax", "mwe-math-element"}
MAX_MARKED_ELEMENTS = 50


def write_out_styles(tree: HtmlElement) -> None:
    for math in list(tree.iter("math")):
        _replace_content(_drawing_of(math), formula_of(math))
    for element in reversed(list(tree.iter("sup", "sub"))):
        if _is_small(element):
            _shift(element)
    struck = tree.xpath("//del | //s | //strike | //@style[contains(., 'line-through')]/..")
    done: set[HtmlElement] = set()
    for element in struck:
        if element not in done:
            done.update(element.iter())
            _strike(element)


def _drawing_of(math: HtmlElement) -> HtmlElement:
    for outer, _ in zip(math.iterancestors(), range(3), strict=False):
        if outer.tag == "mjx-container" or not DRAWN_FORMULAS.isdisjoint(outer.get("class", "").split()):
            return outer
    return math


def _replace_content(element: HtmlElement, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag = "span"
    element.text = storable(text)


def _is_small(element: HtmlElement) -> bool:
    """One that was never closed holds the rest of its page."""
    return all(number < MAX_MARKED_ELEMENTS for number, _ in enumerate(element.iter()))


def _shift(element: HtmlElement) -> None:
    text = element.text_content().strip()
    if element.tag == "sup" and PLAIN_WHEN_RAISED.fullmatch(text):
        return
    # H2O and x1 read well as they are.
    if element.tag == "sub" and (not text or (text.isdecimal() and _text_before(element)[-1:].isalpha())):
        return
    sign = "^" if element.tag == "sup" else "_"
    runs_on = (element.tail or "")[:1].isalnum()
    if (ONE_TERM.fullmatch(text) and not runs_on) or element.find(".//a") is not None:
        element.text = sign + storable(element.text or "")
    else:
        _replace_content(element, f"{sign}({text})")


def _text_before(element: HtmlElement) -> str:
    previous, parent = element.getprevious(), element.getparent()
    if previous is not None:
        return previous.tail or previous.text_content()
    return (parent.text or "") if parent is not None else ""


def _strike(element: HtmlElement) -> None:
    def struck(text: str | None) -> str | None:
        return text and re.sub(r"\S(.*\S)?", r"~~\g<0>~~", storable(text), flags=re.DOTALL)

    if all(one.tag in ("span", "b", "strong", "i", "em", "bdi", "sup", "sub") for one in element.iterdescendants()):
        text = element.text_content()
        element[:] = []
        element.text = struck(text)
        return
    element.text = struck(element.text)
    for inner in element.iterdescendants():
        inner.text, inner.tail = struck(inner.text), struck(inner.tail)


def storable(text: str) -> str:
    """lxml parses control characters, but refuses to be given them."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)
