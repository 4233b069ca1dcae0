"""Rough measures of text, in any script."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

BYTES_PER_TOKEN = 4.4
STEM_CHARS = 4
MAX_DIGITS = 40
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\d+|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+")
_NUMBER = re.compile(r"\d+(?:[,.٬\u202f\xa0]\d{3}(?!\d))*")
_SENTENCE_END = re.compile(r"(?<=[^A-Z.][^A-Z.][.!?؟])\s+(?![a-z])|(?<=[.!?][\"”])\s+|(?<=[。！？])|\n")
_URL = re.compile(r"(?:https?://|\bwww\.)[^\s<>\"“”\u3000-\u9fff\uff00-\uffef]+", re.I | re.A)
_HOST = re.compile(
    r"(?<![\w@./-])(?:[a-z0-9-]{1,63}\.){1,8}(?:com|org|net|edu|gov|dev|[a-z]{2})(?:/[!-~]*)?(?![\w@-]|\.\w|[\w.]*@)",
    re.I | re.A,
)


def estimate_tokens(text: str) -> int:
    return round(len(text.encode()) / BYTES_PER_TOKEN)


def words_in(text: str) -> list[str]:
    """Without letter case. Digits stand apart from letters, and each Chinese character is a word."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def stems_in(text: str) -> set[str]:
    """The starts of its telling words: not "the" or "for", but any number or Chinese character."""
    words = words_in(text)
    return {word[:STEM_CHARS] for word in words if len(word) >= STEM_CHARS or not (word.isascii() and word.isalpha())}


def sentences_in(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def ends_of(text: str, max_chars: int) -> str:
    """What to do with a long text is said before it or after it."""
    return text if len(text) <= max_chars else f"{text[: max_chars // 2]} … {text[-max_chars // 2 :]}"


def numbers_in(text: str) -> set[int]:
    """Whole numbers, in any script's digits. A decimal counts as its two parts."""
    return {int(re.sub(r"\D", "", found)[:MAX_DIGITS]) for found in _NUMBER.findall(text)}


def address_in(text: str, *, bare: bool = False) -> str | None:
    """The first web address. Only `bare` takes one like example.org, which may as well be a file's name."""
    found = _URL.search(text) or (_HOST.search(text) if bare else None)
    if not found:
        return None
    address = found[0].rstrip(".,;:!?'،؟")
    return address if "(" in address else address.rstrip(")")


def language_of(text: str) -> str:
    """Which of the panel's languages its letters are nearest to."""
    latin_words = len(re.findall(r"[A-Za-z]+", text))
    if len(re.findall(r"[\u0600-\u06ff]", text)) > 2 * latin_words:
        return "ar"
    is_chinese = len(re.findall(r"[\u4e00-\u9fff]", text)) > latin_words and not re.search(r"[\u3040-\u30ff]", text)
    return "zh_CN" if is_chinese else "en"


def unique_names(labels: Iterable[str]) -> list[str]:
    """A label itself at first, and then with a number."""
    names: dict[str, None] = {}
    uses: Counter[str] = Counter()
    for label in labels:
        name = label
        while name in names:
            uses[label] += 1
            name = f"{label} {uses[label] + 1}"
        names[name] = None
    return list(names)
