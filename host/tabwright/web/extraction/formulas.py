"""MathML as TeX, where the page has that, or else as one line."""

import re

from lxml.html import HtmlElement

MAX_DEPTH = 50
NEEDS_NO_BRACKETS = re.compile(r"[\w.]+|.|\([^()]*\)")
SCRIPTS = {
    "mfrac": "({}/{})",
    "msup": "{}^{}",
    "mover": "{}^{}",
    "msub": "{}_{}",
    "munder": "{}_{}",
    "msubsup": "{}_{}^{}",
    "munderover": "{}_{}^{}",
    "mroot": "root({}, {})",
}


def formula_of(math: HtmlElement) -> str:
    notes = (one.text_content() for one in math.iter("annotation") if "tex" in one.get("encoding", "").lower())
    if tex := " ".join(next(notes, math.get("alttext", "")).split()):
        return f"${tex}$"
    return re.sub(r"^\(([^()]*/[^()]*)\)$", r"\1", " ".join(_linear(math, 0).split()))


def _linear(element: HtmlElement, depth: int) -> str:
    tag = str(element.tag)
    if tag.startswith(("annotation", "mphantom")):
        return ""
    if not len(element) or depth > MAX_DEPTH:
        return re.sub("[\u2061-\u2064]", " ", element.text_content())
    parts = [_linear(child, depth + 1).strip() for child in element]
    grouped = [part if NEEDS_NO_BRACKETS.fullmatch(part) else f"({part})" for part in parts] + ["", ""]
    if tag == "mfrac" and re.fullmatch(r"0\D*", element.get("linethickness", "")):
        return "{} choose {}".format(*grouped)
    if tag in SCRIPTS:
        return SCRIPTS[tag].format(*grouped)
    if tag == "msqrt":
        return f"sqrt({' '.join(parts)})"
    if tag == "mfenced":
        return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
    if tag == "mtable":
        return f"[{'; '.join(parts)}]"
    return (", " if tag == "mtr" else " ").join(parts)
