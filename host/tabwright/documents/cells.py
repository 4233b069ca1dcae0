"""What a cell's text means to a spreadsheet: a number, or something that it would run as a formula."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

MAX_DIGITS = 15  # a spreadsheet keeps no more, so a longer one is a code
CURRENCIES = "$€£¥₹₩₽₪₺"
SPACES = " \u00a0\u202f"
FORMULA = re.compile(r"[\s\x00-\x1f]*[=+\-@＝＋－＠]")
# A signed amount with its unit has no operator, reference or call in it. Nor has a dash alone.
AMOUNT = re.compile(
    rf"[+-]\s?(?:[A-Z]{{0,2}}[{CURRENCIES}]\s?)?[.,]?\d[\d.,'{SPACES}]*(?:[eE][+-]?\d+)?"
    rf"(?:[%‰°{CURRENCIES}{SPACES}]|[^\W\d_]|/(?=[^\W\d_])){{0,20}}|-+"
)
NUMBER = re.compile(
    rf"(?P<sign>[-−+]?)(?P<before>[{CURRENCIES}][{SPACES}]?)?(?P<late_minus>-?)"
    rf"(?P<figure>[\d.,{SPACES}]*\d)(?P<after>[{SPACES}]?[%{CURRENCIES}])?",
    re.ASCII,
)
# As accountants write a loss. Without a currency or decimals, it may be a note's number or an area code.
BRACKETED = re.compile(rf"^\((?=.*(?:[{CURRENCIES}]|[.,]\d))(.*)\)$")

# By decimal mark. The other one groups thousands.
FIGURES = {
    mark: re.compile(rf"(0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{grouping}{SPACES}]\d{{3}})+|)(?:\{mark}(\d+))?")
    for mark, grouping in ((".", ","), (",", "."))
}


@dataclass(frozen=True)
class Number:
    value: float
    format: str  # shows it as it was written


def with_formula_guard(text: str) -> str:
    """For a CSV file, where a spreadsheet would run a cell that begins like a formula."""
    bare = text.lstrip("'")  # so that the text's own apostrophes outlast `without_formula_guard`
    return f"'{text}" if FORMULA.match(bare) and (bare != text or not AMOUNT.fullmatch(text)) else text


def without_formula_guard(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text.lstrip("'")) else text


def numbers_in(column: Sequence[str]) -> list[Number | None]:
    """For each cell, the number that it spells. Its currency or its column says whether 1,234 has a decimal comma."""
    matches = [NUMBER.fullmatch(BRACKETED.sub(r"-\1", text.strip())) for text in column]
    marks = [_fitting_marks(match["figure"]) if match else "" for match in matches]
    evidence = "".join({one for one in marks if len(one) == 1})
    has_negatives = any(match and match["sign"] in ("-", "−") for match in matches)
    numbers = []
    for match, fitting in zip(matches, marks, strict=True):
        mark = _decimal_mark(match, fitting, evidence) if match and not _is_code(match, has_negatives) else ""
        numbers.append(_number(match, mark) if match and mark else None)
    return numbers


def _fitting_marks(figure: str) -> str:
    return "".join(mark for mark, pattern in FIGURES.items() if pattern.fullmatch(figure))


def _decimal_mark(match: re.Match[str], fitting: str, evidence: str) -> str:
    """Empty where it can't be known."""
    if len(fitting) < 2 or not re.search("[.,]", match["figure"]):
        return fitting[:1]
    if (match["before"] or " ")[0] in "$£¥₹":
        return "."
    if len(evidence) == 1:
        return evidence
    if set(match[0]) & set(CURRENCIES):  # a price seldom has three decimals
        return "," if "." in match["figure"] else "."
    return "" if evidence else "."


def _is_code(match: re.Match[str], has_negatives: bool) -> bool:
    """Such as a phone number, which may have a plus and spaces too."""
    is_bare = not (match["before"] or match["after"] or re.search("[.,]", match["figure"]))
    return is_bare and (" " in match["figure"] or (match["sign"] == "+" and not has_negatives))


def _number(match: re.Match[str], mark: str) -> Number | None:
    if not (figure := FIGURES[mark].fullmatch(match["figure"])) or (match["sign"] and match["late_minus"]):
        return None
    whole, decimals = re.sub(r"\D", "", figure[1]), figure[2] or ""
    if len((whole + decimals).lstrip("0")) > MAX_DIGITS:
        return None
    sign = "-" if match["sign"] in ("-", "−") or match["late_minus"] else ""
    before, after = ("+" if match["sign"] == "+" else "") + (match["before"] or ""), match["after"] or ""
    is_percent = after.endswith("%")
    shown = ("0" if whole == figure[1] else "#,##0") + (f".{'0' * len(decimals)}" if decimals else "")
    if before:
        shown = f'"{before}"{shown}'
    if after:
        shown += "%" if is_percent else f'"{after}"'
    return Number(float(f"{sign}{whole or 0}.{decimals or 0}e{-2 if is_percent else 0}"), shown)
