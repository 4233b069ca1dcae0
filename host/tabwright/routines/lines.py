"""Reading the lines that a page showed: which are its own words, what they tell, and whether two say the same."""

import re
from collections.abc import Mapping, Sequence

from tabwright.routines.placeholders import PLACEHOLDER, filled, is_distinctive, names_in

MAX_PROSE_CHARS = 200
MAX_JOINED_LINES = 12
CONTROL = re.compile(r'\b[a-z]+ (?:"(?:[^"\\]|\\.)*"|\([^)]*\))[^{}]{0,200}\{\}|\b(?:textbox|checkbox|button) \{\}')
FIGURE = re.compile(r"[a-z_]*\d(?:[a-z0-9_]|[.,:/-](?=[a-z0-9]))*(?: ?[ap]\.?m\b\.?)?", re.IGNORECASE)
CALENDAR = re.compile(
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?|(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun"
    r"|today|tomorrow|noon|midnight)\b",
    re.IGNORECASE,
)
LETTER_CODE = re.compile(r"((?i:\b(?:ref|reference|code|id|number|no|confirmation)\b)(?: is)?\W{1,3})[A-Z]{4,}\b")
NEGATED = r"(?:\bnot|n['’]t|\bcannot|\bnever|\bnothing|\balready)\b(?: \w+){1,3}"
REFUSING = re.compile(
    r"\b(?<!\bno )(?<!\b0 )(?:sorry|errors?|fail(?:ed|ure)|invalid|denied|declined|refused|rejected|forbidden"
    r"|unauthori[sz]ed|unable|unavailable|unsuccessful|expired|incorrect|went wrong|try again|out of stock|sold out"
    r"|too (?:many|large|long|short|late)|is required|must be|already (?:exists?|been|taken)|please correct"
    r"|could ?n[o'’]t|can ?n[o'’]t|can['’]t|(?:was|were|is|has|did) ?n[o'’]t|not (?:allowed|saved|sent|found|available)"
    r")\b|错误|失败|无效|无法|抱歉|خطأ|فشل|تعذر|عذر|غير صالح",
    re.IGNORECASE,
)
CONFIRMING = re.compile(
    r"\b(?:thanks?|success(?:ful|fully)?|saved|added|placed|done|confirmed|sent|paid|cancell?ed|created|updated|deleted"
    r"|removed|received|submitted|completed?|booked|ordered|registered|stored)\b|成功|已保存|已提交|谢谢|بنجاح|شكر",
    re.IGNORECASE,
)
# A sentence with one of these sets a condition or asks for something, whatever else it says.
HEDGING = re.compile(
    r"\b(?:no|not|none|only|until|unless|if|must|needs?|needed|please|enter|choose|limit|maximum|minimum|exceed\w*"
    r"|full|closed|locked|taken|insufficient|missing|later|duplicate)\b|n['’]t\b",
    re.IGNORECASE,
)
THANKING = re.compile(r"\b(?:thanks?|success(?:ful|fully)?)\b|成功|谢谢|بنجاح|شكر", re.IGNORECASE)


def prose(lines: Sequence[str]) -> list[str]:
    """Headings and sentences, without tables, menus and controls, which hold data or stand on every page."""
    found = []
    for line in lines:
        words = plain(CONTROL.sub("", line))
        before_link, bracket, _ = line.partition("[")
        is_link = re.fullmatch(r"(?:#+ |- |\d+\. )?(?:[^{}]*\{\}\W*)+", line) and not CONTROL.search(line)
        is_link = is_link and not (bracket and "{}" not in before_link and is_sentence(before_link))
        is_field = re.search(r"\b(?:textbox|select|number|combobox|checkbox|radio|password|date)\b[^{}]*\{\}", line)
        if words and len(words) <= MAX_PROSE_CHARS and not (is_link or is_field or is_row(line)):
            found.append(words)
    return found


def is_sentence(line: str) -> bool:
    """Rather than a name or a title."""
    return len(re.findall(r"[^\W\d]+", line)) > 3 or re.search(r"\w[.!。！]\s*$", line) is not None


def is_row(line: str) -> bool:
    return "|" in line.replace("\\|", "")


def plain(line: str) -> str:
    """Without the marks of a read. Empty if no word is left."""
    words = re.sub(r"^(?:#+|-|>) |\s*\{\}|\*\*|(?<!\\)[\[\]]|\\(?=\W)", "", line).strip()
    return words if re.search(r"[^\W_]", words) else ""


def refuses(line: str) -> bool:
    return REFUSING.search(line) is not None


def confirms(line: str) -> bool:
    return CONFIRMING.search(re.sub(NEGATED, "", line, flags=re.IGNORECASE)) is not None


def hedges(line: str) -> bool:
    return HEDGING.search(line) is not None and not thanks(line)


def thanks(line: str) -> bool:
    return THANKING.search(line) is not None


def shape(line: str) -> str:
    """What is left of a line without its ids, dates, plurals and punctuation. None of something stays none."""
    line = CALENDAR.sub("1", LETTER_CODE.sub(r"\g<1>1", line.replace("#", " ")))
    line = FIGURE.sub(lambda figure: "0" if figure[0] == "0" else "#", line)
    return re.sub("#+", "#", re.sub(r"s\b|[^\w#]", "", line.casefold()))


def is_said(expected: str, lines: Sequence[str], values: Mapping[str, str], recorded: Mapping[str, str]) -> bool:
    """A short value may have stood in the recorded line by chance, so the line may also keep it."""
    if names_in(expected) - values.keys() - recorded.keys():
        return _is_said_with_any(expected, lines, values)
    distinctive = {name: value for name, value in values.items() if is_distinctive(recorded.get(name, value))}
    wanted = {shape(filled(expected, {**recorded, **some})) for some in (values, distinctive)}
    for start in range(len(lines)):
        # A value of several lines is shown in several.
        for end in range(start + 1, min(start + MAX_JOINED_LINES, len(lines)) + 1):
            joined = shape(" ".join(lines[start:end]))
            if joined in wanted:
                return True
            if not any(one.startswith(joined) for one in wanted):
                break
    return False


def _is_said_with_any(expected: str, lines: Sequence[str], values: Mapping[str, str]) -> bool:
    """For a line that quotes an input whose step has been removed."""
    parts = PLACEHOLDER.sub("\0", filled(expected, values)).split("\0")
    pattern = ".*".join(re.escape(shape(part).strip("#")) for part in parts)
    return any(re.fullmatch(pattern, shape(line).strip("#")) for line in lines)
