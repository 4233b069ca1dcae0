"""Whether a page's line says what a recorded one said. It knows no word of any language but those for dates."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache
from itertools import zip_longest
from typing import TYPE_CHECKING

from tabwright.routines.figures import Pair, changes_plural, readings
from tabwright.routines.placeholders import PLACEHOLDER, escaped, is_distinctive, value_of
from tabwright.routines.volatile import volatile

if TYPE_CHECKING:
    import regex

UNSPACED = (
    r"\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Hangul}"  # each letter of these is taken for a word
)
MIN_ID_CHARS = 4  # from here on, a figure may be an id that happens to have no letter
SOME_ID = "X123"
ID_WITH_WORD = re.compile(r"\b([A-Z]{2,5})[0-9]{3,}\b", re.ASCII)  # in OK200 and ERR402, the letters are a word
ISO_DATE = re.compile(r"(\d{4})-\d\d-(\d\d)")
MIN_STEM_CHARS = 3
MAX_ENDING_CHARS = 4  # of both forms together
INFLECTED_WORDS = 2  # after a figure


@dataclass(frozen=True)
class Token:
    text: str  # in lower case
    start: int
    end: int
    values: frozenset[Decimal]  # of a figure
    is_date: bool  # a part of a date, a time or an age
    id_word: str = ""

    @property
    def is_word(self) -> bool:
        return self.text.endswith("%") or not (any(map(str.isdigit, self.text)) or self.text.endswith("*"))

    @property
    def may_be_id(self) -> bool:
        return not self.is_word and (not self.values or len(self.text) >= MIN_ID_CHARS)

    def equals(self, other: "Token") -> bool:
        return self.text == other.text or bool(self.values & other.values)


@dataclass(frozen=True)
class Slot:
    """An input's value. Without tokens, it stands for any words."""

    tokens: Sequence[Token] | None
    recorded: Sequence[Token] = ()


@dataclass(frozen=True)
class _Match:
    """How much of a line has matched so far."""

    figures: tuple[Pair, ...] = ()
    counted: Pair | None = None  # the last figure, whose noun may be in another plural form
    words_since: int = 0


@cache
def _token_pattern() -> "regex.Pattern[str]":
    import regex

    number = rf"(?:(?<![\w)])[-−])?(?:{volatile('number').pattern})"
    identifier = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=[a-z0-9]*[0-9])(?=[a-z0-9]*[a-z])[a-z0-9]+"
    masked = r"[a-z0-9]+\*{4,}"  # the beginning of a key that the page hides
    word = rf"[{UNSPACED}]\p{{M}}*|[\p{{sc=Latin}}\p{{M}}]+|[[\p{{L}}\p{{M}}]--[\p{{sc=Latin}}{UNSPACED}]]+"
    pattern = rf"100 ?%|{masked}|{identifier}|(?<figure>{number})|{word}|\p{{So}}"
    return regex.compile(pattern, regex.IGNORECASE | regex.VERSION1)


def normalised(text: str) -> str:
    """Without the marks of direction and the like, which nobody sees."""
    return "".join(letter for letter in unicodedata.normalize("NFKC", text) if unicodedata.category(letter) != "Cf")


@lru_cache(maxsize=4096)
def tokens_of(text: str, language: str = "en") -> tuple[Token, ...]:
    """Words, symbols, figures and ids, placed in the normalised text. "100%" is a word, since it means all."""
    text = normalised(text)
    dates = [found.span() for found in volatile("date", "day", "age", "name", language=language).finditer(text)]
    return tuple(
        Token(
            found[0].casefold(),
            *found.span(),
            readings(found[0].replace("−", "-")) if found["figure"] else frozenset(),
            any(start < found.end() and found.start() < end for start, end in dates),
            coded[1] if (coded := ID_WITH_WORD.fullmatch(found[0])) else "",
        )
        for found in _token_pattern().finditer(text)
    )


def lasting_words(text: str, language: str = "en") -> list[str]:
    return [token.text for token in tokens_of(text, language) if token.is_word and not token.is_date]


def is_sentence(text: str) -> bool:
    """Rather than a title or a label."""
    import regex

    return regex.search(r"\w\p{Sentence_Terminal}(?:\s|$)|[。！]", text) is not None


def place_of(part: Sequence[Token], whole: Sequence[Token], start: int = 0) -> int | None:
    places = range(start, len(whole) - len(part) + 1) if part else ()
    return next((at for at in places if _stands_at(part, whole, at)), None)


def is_same(first: str, second: str) -> bool:
    """In any letter case, spacing and notation."""
    left, right = tokens_of(first), tokens_of(second)
    return len(left) == len(right) and _stands_at(left, right, 0)


def generalised(line: str, values: Mapping[str, str], language: str) -> str:
    """With a placeholder for each input that it quotes. Of two that overlap, the longer counts."""
    text = normalised(_apart_from_particles(line, values))
    tokens = tokens_of(text, language)
    found: list[tuple[int, int, str]] = []
    for name, value in sorted(values.items(), key=lambda item: -len(item[1])):
        part, at = tokens_of(value, language), -1
        while value.lower() not in ("true", "false") and (place := place_of(part, tokens, at + 1)) is not None:
            at = place
            start, end = tokens[at].start, tokens[at + len(part) - 1].end
            is_free = all(end <= taken[0] or taken[1] <= start for taken in found)
            if is_free and (is_distinctive(value) or _is_meant(value, text, tokens[at])):
                found.append((start, end, name))
    general, done = "", 0
    for start, end, name in sorted(found):
        general, done = f"{general}{escaped(text[done:start])}{{{{{name}}}}}", end
    return general + str(escaped(text[done:]))


def without_ids(text: str) -> str:
    """An id's value is never compared, and it may be a key or a password that the page has issued."""
    for token in reversed(tokens_of(text)):
        is_in_placeholder = any(found.start() < token.start < found.end() for found in PLACEHOLDER.finditer(text))
        if (
            token.may_be_id
            and not (token.values or token.is_date or is_in_placeholder)
            and len(token.text) >= MIN_ID_CHARS
        ):
            text = text[: token.start] + (f"{token.id_word}123" if token.id_word else SOME_ID) + text[token.end :]
    return text


def without_id_words(text: str) -> str:
    return ID_WITH_WORD.sub(SOME_ID, text)


def _apart_from_particles(line: str, values: Mapping[str, str]) -> str:
    """Arabic and Hebrew join "for" and "and" to the name that follows."""
    for value in values.values():
        if is_distinctive(value) and unicodedata.bidirectional(value[0]) in ("R", "AL"):
            line = re.sub(rf"(?<=\w)(?={re.escape(value)}\b)", " ", line)
    return line


def _is_meant(value: str, text: str, token: Token) -> bool:
    """A short value stands in many a line by chance."""
    if token.values:
        return not token.is_date and not text[: token.start].endswith("#")
    return text.startswith(value, token.start)


@dataclass(frozen=True)
class Reader:
    """Compares lines in one run. An input that is not among `values`, such as a secret, may be any words."""

    values: Mapping[str, str]
    recorded: Mapping[str, str]
    language: str
    has_exact_figures: bool = False

    def figures_of(self, expected: str, line: str) -> tuple[Pair, ...] | None:
        """The figures of both, side by side. None if the line says something else."""
        tokens = tokens_of(_apart_from_particles(line, self.values), self.language)
        matches = {0: _Match()}
        for part in self._parts(expected):
            steps = (step for at, match in matches.items() for step in self._advanced(part, tokens, at, match))
            if not (matches := dict(steps)):
                return None
        return matches[len(tokens)].figures if len(tokens) in matches and self._has_days(expected, line) else None

    def says(self, expected: str, line: str) -> bool:
        return self.figures_of(expected, line) is not None

    def _has_days(self, expected: str, line: str) -> bool:
        """A date that repeated an input in the page's own notation must have this run's day."""

        def has_day(date: re.Match[str], text: str) -> bool:
            shown = volatile("day", "date", language=self.language).findall(normalised(text))
            # A time alone has neither a month's name nor a year.
            days = [day for day in shown if date[1] in day or volatile("day", language=self.language).search(day)]
            return any(int(figure) == int(date[2]) for day in days for figure in re.findall(r"\d+", day))

        given = ((old, self.values.get(name, "")) for name, old in self.recorded.items())
        dates = [(ISO_DATE.fullmatch(old), ISO_DATE.fullmatch(new)) for old, new in given]
        return all(has_day(new, line) for old, new in dates if old and new and has_day(old, expected))

    def _parts(self, expected: str) -> Iterator[Token | Slot]:
        pieces = PLACEHOLDER.split(expected)
        for text, is_literal, name in zip(pieces[::3], [*pieces[1::3], ""], [*pieces[2::3], ""], strict=True):
            was_date = False
            for token in tokens_of(f"{text} {name}" if is_literal else text, self.language):
                if not (token.is_date and was_date):
                    yield token
                was_date = token.is_date
            if name and not is_literal:
                value = value_of(name, self.values)
                tokens = None if value is None else tokens_of(value, self.language)
                yield Slot(tokens, tokens_of(value_of(name, self.recorded) or "", self.language))

    def _advanced(
        self, part: Token | Slot, tokens: Sequence[Token], at: int, match: _Match
    ) -> Iterator[tuple[int, _Match]]:
        if isinstance(part, Slot):
            if part.tokens is None:
                yield from ((end, _Match(match.figures)) for end in range(at, len(tokens) + 1))
            elif _stands_at(part.tokens, tokens, at):
                counted = _pair(part.recorded[-1], part.tokens[-1]) if part.recorded and part.tokens else None
                yield at + len(part.tokens), _Match(match.figures, counted)
        elif at == len(tokens):
            return
        elif part.is_date and tokens[at].is_date:
            while at < len(tokens) and tokens[at].is_date:
                yield (at := at + 1), _Match(match.figures)
        elif part.is_word:
            if part.text == tokens[at].text or self._is_inflected(part.text, tokens[at].text, match):
                yield at + 1, _Match(match.figures, match.counted, match.words_since + 1)
        elif self.has_exact_figures and not part.equals(tokens[at]):
            return
        elif pair := _pair(part, tokens[at]):
            yield at + 1, _Match((*match.figures, pair), pair)
        elif part.may_be_id and tokens[at].may_be_id and _has_same_word(part, tokens[at]):
            yield at + 1, _Match(match.figures)

    def _is_inflected(self, recorded: str, now: str, match: _Match) -> bool:
        stem = next((at for at, pair in enumerate(zip_longest(recorded, now)) if pair[0] != pair[1]), len(now))
        is_near = stem >= MIN_STEM_CHARS and len(recorded) + len(now) - 2 * stem <= MAX_ENDING_CHARS
        if not is_near or match.counted is None or match.words_since >= INFLECTED_WORDS:
            return False
        return changes_plural(match.counted, self.language)


def _has_same_word(recorded: Token, now: Token) -> bool:
    """Of two ids. One that mixed letters and digits may become any other."""
    return recorded.id_word == now.id_word or not (recorded.id_word or recorded.values)


def _pair(recorded: Token, now: Token) -> Pair | None:
    return Pair(max(recorded.values), max(now.values)) if recorded.values and now.values else None


def _stands_at(part: Sequence[Token], whole: Sequence[Token], at: int) -> bool:
    return at + len(part) <= len(whole) and all(token.equals(whole[at + offset]) for offset, token in enumerate(part))
