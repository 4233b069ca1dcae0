"""From the order in which a line's letters stand on a page to the order in which they are read.

This is Unicode's bidirectional algorithm backwards. Libraries only run it forwards.
"""

import re
import unicodedata
from collections.abc import Sequence

RIGHT_TO_LEFT = re.compile(
    "[\u05d0-\u05f4\u0620-\u064a\u066e-\u06d5\u06fa-\u07ff\u08a0-\u08c9\ufb1d-\ufdff\ufe70-\ufefc]"
)
LETTER = re.compile(r"[^\W\d_]")
PRESENTATION_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")
ALEFS = "اأإآ"
BRACKETS = (("(", ")"), ("[", "]"), ("{", "}"), ("«", "»"))
# One letter for each class of the algorithm. Any other is neutral.
CLASSES = {"L": "L", "R": "R", "AL": "A", "EN": "E", "AN": "N", "CS": "c", "ES": "s", "ET": "t"}
# After an Arabic letter, a hyphen or a percent sign is no part of a figure.
LEFT_TO_RIGHT_RUN = re.compile(r"(?:[Et]|E[cs](?=E))*L(?:[^RAN]*[LE])?(?:(?<=E)t+)?|t*E+(?:[cs]E+)*t*|N+(?:cN+)*")
RIGHT_TO_LEFT_RUN = re.compile(r"(?:[EN][^LRA]*)?[RA](?:[^L]*[RA])?")


def is_right_to_left(text: str) -> bool:
    return bool(RIGHT_TO_LEFT.search(text))


def right_to_left_share(text: str) -> float | None:
    """Of its letters. None if it has none."""
    letters = len(LETTER.findall(text))
    return len(RIGHT_TO_LEFT.findall(text)) / letters if letters else None


def ligature_text(parts: Sequence[tuple[float, str]]) -> str:
    """Of the characters that one glyph stands for, each with its right edge. PDFium gives them in either order."""
    text = "".join(character for _, character in parts)
    if not is_right_to_left(text):
        return text
    if len({right for right, _ in parts}) > 1:
        text = "".join(character for _, character in sorted(parts, key=lambda part: -part[0]))
    return text[::-1] if (text[0] in ALEFS and text[1:] == "ل") or text in ("هلل", "هللا") else text


def in_reading_order(glyphs: Sequence[str], *, is_page_right_to_left: bool) -> str:
    """`glyphs` run from left to right."""
    shown = "".join(glyphs)
    if not is_right_to_left(shown):
        # On such a page, the mark that ends a sentence stands on the left of a last word in Latin letters too.
        ending = re.match(r"[.!?:،؛؟](?=\w)", shown) if is_page_right_to_left else None
        return _plain(shown[1:] + ending[0] if ending else shown)
    classes = "".join(CLASSES.get(unicodedata.bidirectional(glyph[0]), " ") for glyph in glyphs)
    ends = re.sub("[^LRA]", "", classes)
    is_quoted = ends.startswith("L") and ends.endswith("L")  # within a line that begins and ends in Latin letters
    if (is_page_right_to_left and not is_quoted) or (right_to_left_share(shown) or 0) > 0.5:
        return _plain(_read_leftwards(glyphs, classes))
    ordered = list(glyphs)
    for run in reversed(list(RIGHT_TO_LEFT_RUN.finditer(classes))):
        ordered[run.start() : run.end()] = [_read_leftwards(glyphs[run.start() : run.end()], run[0])]
    return _plain("".join(ordered))


def _read_leftwards(glyphs: Sequence[str], classes: str) -> str:
    # A figure follows the letter on its right, unless it goes on from a word in Latin letters.
    classes = re.sub(r"(?:^|(?<=[RA]))[^LRA]+(?=A|$)", lambda run: _as_arabic(run, classes), classes)
    parts, position = [], 0
    for run in LEFT_TO_RIGHT_RUN.finditer(classes):
        parts += [*glyphs[position : run.start()], "".join(glyphs[run.start() : run.end()])]
        position = run.end()
    return _with_brackets_facing_inwards([*parts, *glyphs[position:]][::-1])


def _as_arabic(run: re.Match[str], classes: str) -> str:
    return run[0].replace("E", "N") if run.end() < len(classes) else run[0]


def _with_brackets_facing_inwards(parts: list[str]) -> str:
    """Some programs store a mirrored bracket as it looks, and others as it was typed."""
    for opening, closing in BRACKETS:
        depth = 0
        for at, part in enumerate(parts):
            if part in (opening, closing):
                has_text_before = at > 0 and parts[at - 1] != " "
                has_text_after = at + 1 < len(parts) and parts[at + 1][0].isalnum()
                opens = has_text_after if has_text_after != has_text_before else depth == 0
                parts[at], depth = (opening, depth + 1) if opens else (closing, max(0, depth - 1))
    return "".join(parts)


def _plain(text: str) -> str:
    return text if text.isascii() else PRESENTATION_FORMS.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
