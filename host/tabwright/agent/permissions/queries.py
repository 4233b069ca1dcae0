"""How much of what was read in private a search query may carry to the engine."""

import re
import unicodedata
from collections import deque
from collections.abc import Iterator

MAX_QUOTED_WORDS = 8
FEWEST_DIGITS = 6
MAX_QUERY_CHARS = 500
MAX_KEPT_CHARS = 20_000_000
# Scripts without spaces. Two of their characters count as a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_FIGURE = re.compile(r"\d+(?:[ ,.'/-]\d+)*")


class QueryLimits:
    def __init__(self) -> None:
        self._texts: deque[str] = deque()
        self._kept_chars = 0
        self.searched_chars = 0  # since a private source was read, or the user last approved a query

    def remember(self, private: object) -> None:
        """Takes a call's result."""
        text = "\n".join(_texts_in(private))[:MAX_KEPT_CHARS]
        self._texts.append(text)
        self._kept_chars += len(text)
        while self._kept_chars > MAX_KEPT_CHARS:
            self._kept_chars -= len(self._texts.popleft())

    def needs_approval(self, query: str) -> bool:
        if self.searched_chars + len(query) > MAX_QUERY_CHARS:
            return True
        quotes, figures = list(_long_runs(_words(query))), _long_figures(query)
        if not quotes and not figures:
            return False
        for text in self._texts:
            words = f" {' '.join(_words(text))} " if quotes else ""
            digits = " ".join(_long_figures(text)) if figures else ""
            if any(quote in words for quote in quotes) or any(figure in digits for figure in figures):
                return True
        return False


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(inner)
    else:
        yield str(value)


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _long_runs(words: list[str]) -> Iterator[str]:
    for start in range(len(words)):
        count = 0.0
        for end in range(start, len(words)):
            count += 0.5 if _IS_UNSPACED.match(words[end]) else 1
            if count > MAX_QUOTED_WORDS:
                yield f" {' '.join(words[start : end + 1])} "
                break


def _long_figures(text: str) -> set[str]:
    """As bare digits: each figure whole, and each of its parts."""
    figures = _FIGURE.findall(unicodedata.normalize("NFKC", text))
    spellings = (part for figure in figures for part in (figure, *figure.split(), *re.findall(r"\d+", figure)))
    bare = ("".join(str(int(digit)) for digit in spelling if digit.isdecimal()) for spelling in spellings)
    return {digits for digits in bare if len(digits) >= FEWEST_DIGITS}
