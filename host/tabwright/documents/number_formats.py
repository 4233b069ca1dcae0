"""What a workbook's number format says of a value. Currency and grouping are left out, and nothing is rounded."""

import datetime
import re
from dataclasses import dataclass
from decimal import Decimal

from tabwright.documents.jobs import ALL_PLACES, NO_NUMBER

# The formats that a file names only by number. Those from 27 on depend on the language, and are all dates or times.
BUILT_IN = {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 46: "[h]:mm:ss", 67: "0%", 68: "0.00%"}
BUILT_IN |= dict.fromkeys((5, 6, 37, 38, 41, 42, 59, 61), "#,##0")
BUILT_IN |= dict.fromkeys((7, 8, 39, 40, 43, 44, 60, 62), "#,##0.00")
BUILT_IN |= dict.fromkeys((*range(14, 23), *range(27, 37), 45, 47, *range(50, 59), *range(71, 82)), "yyyy-mm-dd")
TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|General|.', re.IGNORECASE | re.DOTALL)
PLACEHOLDERS = ("0", "#", "?")
ARABIC_MARKS = {"٬": ",", "٫": "."}  # LibreOffice stores them as they are shown
SECONDS_IN_A_DAY = 86_400


@dataclass(frozen=True)
class NumberFormat:
    places: int = ALL_PLACES  # the most decimals that it shows
    least_places: int = 0
    is_percent: bool = False
    is_date: bool = False
    mask: tuple[str, ...] = ()  # of a code, such as 00000 or 000-0000

    def text(self, value: float, epoch: datetime.datetime) -> tuple[str, int]:
        """The cell's text, and the decimals that it shows."""
        if self.is_date and 0 <= value < 2_958_466:
            moment = epoch + datetime.timedelta(seconds=round(value * SECONDS_IN_A_DAY))
            return text_of_date(moment.time() if value < 1 else moment), NO_NUMBER
        text = f"{value * 100 if self.is_percent else value:.15g}"  # as many digits as a spreadsheet keeps
        if "e" in text:
            text = str(int(value)) if value.is_integer() and abs(value) < 2**53 else f"{Decimal(text):f}"
        if self.mask and text.isdigit() and (code := self._masked(text)) != text:
            return code, NO_NUMBER
        if self.least_places:
            whole, _, decimals = text.partition(".")
            text = f"{whole}.{decimals.ljust(self.least_places, '0')}"
        return text + "%" if self.is_percent else text, self.places

    def plain_texts(self, values: list[float]) -> list[str] | None:
        """The same texts, many times faster. None unless they are plain figures that need no rounding."""
        if self.is_date or self.is_percent or self.mask or not -1e12 < min(values) <= max(values) < 1e12:
            return None
        if not self.least_places and all(map(float.is_integer, values)):
            return list(map(str, map(int, values)))
        if not self.least_places:
            texts = list(map("%.15g".__mod__, values))
            return None if "e" in "".join(texts) else texts
        texts = list(map(f"%.{self.least_places}f".__mod__, values))
        return texts if self.least_places < 4 and list(map(float, texts)) == values else None

    def _masked(self, digits: str) -> str:
        left, parts = list(digits), []
        first = next(at for at, token in enumerate(self.mask) if token in PLACEHOLDERS)
        for at, token in reversed(list(enumerate(self.mask))):
            if token not in PLACEHOLDERS:
                parts.append(token[1:])
            elif at == first and left:
                parts.append("".join(left))
            else:
                parts.append(left.pop() if left else token.strip("#?"))
        return "".join(reversed(parts)).strip()


GENERAL = NumberFormat()


def parsed(code: str) -> NumberFormat:
    sections: list[list[str]] = [[]]
    for token in TOKEN.findall(code):
        token = ARABIC_MARKS.get(token.strip('\\"'), token)
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    # Of sections with conditions, as for phone numbers with and without an area code, the last is the general one.
    has_condition = any(re.match(r"\[[<>=]", token) for token in sections[0])
    tokens = sections[-1] if has_condition else sections[0]
    bare = "".join(token for token in tokens if len(token) == 1)
    if re.search("[dmyhs]", bare, re.IGNORECASE) and not re.search("[#?]|0(?<![.0]0)", bare):
        return NumberFormat(is_date=True)
    if not re.search("[0#?]", bare) or re.search(r"[Ee][+-]|\?/|[0#],+(?![0#,])", bare):  # also scaled to thousands
        return NumberFormat(is_percent="%" in bare)
    decimals = re.search(r"\.([0#?]*)", bare)
    if (not decimals or bare.count(".") > 1) and not re.search("[,%]", bare) and (mask := _mask(tokens)):
        return NumberFormat(0, mask=mask)
    shown = decimals[1] if decimals else ""
    return NumberFormat(len(shown), shown.count("0"), "%" in bare)


def text_of_date(value: datetime.date | datetime.time | datetime.timedelta) -> str:
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, datetime.datetime):
        rounded = value + datetime.timedelta(milliseconds=500) if value.year < 9999 else value
        return rounded.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return value.isoformat("seconds") if isinstance(value, datetime.time) else value.isoformat()


def _mask(tokens: list[str]) -> tuple[str, ...]:
    """Placeholders, and literals with a backslash before them. Empty unless it adds zeros or parts the digits."""
    shown = [token for token in tokens if token[0] not in "[_*"]
    places = [at for at, token in enumerate(shown) if token in PLACEHOLDERS]
    if shown.count("0") < 2 and len(places) == places[-1] - places[0] + 1:
        return ()
    return tuple(token if token in PLACEHOLDERS else "\\" + token.strip('"').removeprefix("\\") for token in shown)
