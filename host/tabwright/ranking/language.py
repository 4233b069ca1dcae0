"""Whether a text is in English, the one language that the ranking model knows."""

import re

from bm25s import stopwords

MIN_ASCII_SHARE = 0.8

_ENGLISH = frozenset(stopwords.STOPWORDS_EN_PLUS)
_OTHERS = [
    frozenset(word for word in getattr(stopwords, f"STOPWORDS_{language}") if len(word) > 1)
    for language in ("DANISH", "DUTCH", "FRENCH", "GERMAN", "ITALIAN", "PORTUGUESE", "SPANISH", "SWEDISH", "TURKISH")
]


def is_english(text: str) -> bool:
    """By its letters and its commonest words. A few keywords in Latin letters pass as English."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    if not words or sum(len(word) for word in words if word.isascii()) < MIN_ASCII_SHARE * sum(map(len, words)):
        return False
    english, *others = (sum(word in common for word in words) for common in (_ENGLISH, *_OTHERS))
    return max(others) <= english + 1  # one such word may be a name
