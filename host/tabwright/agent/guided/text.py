"""Rough measures of text, in any script."""

import re
import unicodedata

BYTES_PER_TOKEN = 4.4
STEM_CHARS = 4
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|\d+|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+")
_NUMBER = re.compile(r"\d+(?:[,٬]\d{3}(?!\d))*")
_NUMBER_WORDS = {
    word: number
    for number, word in [
        *enumerate(["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]),
        *enumerate(["eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen"], 11),
        *enumerate(["eighteen", "nineteen", "twenty"], 18),
        *zip(range(30, 100, 10), ["thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"], strict=True),
        *enumerate("零一二三四五六七八九十"),
        (2, "两"),
        (12, "dozen"),
        (100, "hundred"),
    ]
}
MAX_DIGITS = 40
_LETTER = r"[^\W\u3040-\u9fff]"  # of a script that has spaces between its words


def estimate_tokens(text: str) -> int:
    return round(len(text.encode()) / BYTES_PER_TOKEN)


def words_in(text: str) -> list[str]:
    """Without letter case. Digits stand apart from letters, and each Chinese character is a word."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def stems_in(text: str) -> set[str]:
    """The starts of its telling words: not "the" or "for", but any number or Chinese character."""
    words = words_in(text)
    return {word[:STEM_CHARS] for word in words if len(word) >= STEM_CHARS or not (word.isascii() and word.isalpha())}


def is_copied(value: str, text: str) -> bool:
    return count_copies(value, text) > 0


def count_copies(value: str, text: str) -> int:
    """Whatever the letter case and the spaces, but whole: 50 is not in 12.50, nor Ada in Adam."""
    wanted, whole = (" ".join(one.casefold().split()) for one in (value.rstrip(".") or value, text))
    return len(re.findall(rf"(?<!{_LETTER})(?<!{_LETTER}[.@]){re.escape(wanted)}(?![.@]?{_LETTER})", whole))


def ends_of(text: str, max_chars: int) -> str:
    """What to do with a long text is said before it or after it."""
    return text if len(text) <= max_chars else f"{text[: max_chars // 2]} … {text[-max_chars // 2 :]}"


def numbers_in(text: str, *, spelt_out: bool = False) -> set[int]:
    """Whole numbers, in any script's digits. A decimal counts as its two parts."""
    numbers = {int(re.sub(r"\D", "", found)[:MAX_DIGITS]) for found in _NUMBER.findall(text)}
    if spelt_out:
        numbers |= {_NUMBER_WORDS[word] for word in words_in(text) if word in _NUMBER_WORDS}
    return numbers
