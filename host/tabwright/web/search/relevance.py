"""Whether results are about a query at all. Bing gives scripts those of another query, or of the first word alone."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from urllib.parse import unquote

import regex

from tabwright.bridge.protocol.web import SearchResult

MIN_COVERED_SHARE = 0.4  # of the query, by all results together
WORDS_TOGETHER = 2  # in one result
MIN_AGREEING_SHARE = 0.2  # of the results, that have those
CHARACTER_WEIGHT = 0.5  # of a word
MIN_OTHER_SCRIPT_SHARE = 0.15  # of the Latin letters
MIN_STEM_CHARS = 4
MAX_ENDING_CHARS = 3
MIN_LIKENESS = 0.8  # the engine corrects spelling

_LATIN_LANGUAGES = ("EN_PLUS", "GERMAN", "DUTCH", "FRENCH", "SPANISH", "PORTUGUESE", "ITALIAN", "SWEDISH", "TURKISH")
_UNSPACED = r"\p{Han}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
# Hiragana is left out, being mostly grammar.
_RUN = regex.compile(
    rf"(?P<unspaced>[{_UNSPACED}]+)|[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}\p{{Hiragana}}]]+", regex.VERSION1
)
_OPERATOR = re.compile(r"(?<!\S)(?:-\S+|(?:site|filetype|ext|language|loc|before|after):\S+)|\bin(?:title|body|url):")
_SITE = re.compile(r"(?<!\S)site:(?:https?://)?[*.]*([\w.-]+)")
_CHINESE_GRAMMAR = re.compile("怎么样|为什么|是什么|怎么|什么|如何|多少|哪里|哪些|哪个|[的吗呢]")
# Grammar in another language, but in English they tell "AI news" from "news".
_ENGLISH_TERMS = {"ai", "bin", "era", "fur", "hat", "io", "os", "sea", "uber", "war"}
_ARABIC_GRAMMAR = {"ما", "ماذا", "من", "متى", "اين", "كيف", "كم", "لماذا", "هل", "هو", "هي", "في", "على", "الى", "عن"}


@dataclass(frozen=True)
class _Term:
    """A word, or one character of a script without spaces, which is found with either of its neighbours."""

    text: str
    pairs: tuple[str, ...] = ()

    def is_in(self, text: str, words: set[str]) -> bool:
        if self.pairs:
            return any(pair in text for pair in self.pairs)
        word = self.text
        if (word.isascii() and len(word) < MIN_STEM_CHARS) or word.isdecimal():
            return word in words or f"{word}s" in words
        stem = word[: max(MIN_STEM_CHARS, len(word) - MAX_ENDING_CHARS)]
        return stem in text or bool(get_close_matches(word, words, 1, MIN_LIKENESS))


def are_about(query: str, results: list[SearchResult]) -> bool:
    sites = _SITE.findall(query.lower())
    if sites and not any(site in result.url.lower() for site in sites for result in results):
        return False
    terms = _terms(query) or _bare_terms(query)
    if not terms:
        return True
    matches = []
    for result in results:
        text = _plain(f"{result.title} {result.snippet} {unquote(result.url)}")
        words = {run[0] for run in _RUN.finditer(text)}
        matches.append({term for term in terms if term.is_in(text, words)})
    if " OR " in query:
        return any(matches)
    together = min(WORDS_TOGETHER, _weight(terms))
    agreeing = sum(_weight(found) >= together for found in matches)
    covered = _weight(set().union(*matches))
    return agreeing >= max(1, MIN_AGREEING_SHARE * len(results)) and covered >= MIN_COVERED_SHARE * _weight(terms)


def share_language(query: str, results: list[SearchResult]) -> bool:
    """Only then do missing words prove anything: Bing also answers "Munich weather" with "Wetter München"."""
    query, text = _OPERATOR.sub(" ", query), " ".join(f"{result.title} {result.snippet}" for result in results)
    if (script := _main_script(query)) != _main_script(text):
        return False
    if script != "LATIN":
        return True
    return bool(_likeliest_languages(query) & _likeliest_languages(text))


def _main_script(text: str) -> str:
    """By the first word of each letter's name, such as LATIN or CJK. A name in Latin letters is at home in any text."""
    scripts = Counter(unicodedata.name(letter, "?").split()[0] for letter in text if letter.isalpha())
    latin = scripts.pop("LATIN", 0)
    return scripts.most_common(1)[0][0] if scripts.total() > latin * MIN_OTHER_SCRIPT_SHARE else "LATIN"


def _likeliest_languages(text: str) -> set[str]:
    """Those with the most of their commonest words in it. Plain ASCII with none of those passes for English."""
    from bm25s import stopwords

    words = re.findall(r"\w\w+", text.casefold())
    counts = {name: sum(word in getattr(stopwords, f"STOPWORDS_{name}") for word in words) for name in _LATIN_LANGUAGES}
    if most := max(counts.values()):
        return {name for name, count in counts.items() if count == most}
    return {"EN_PLUS"} if text.isascii() else set()


def _terms(query: str) -> set[_Term]:
    terms: set[_Term] = set()
    for run in _RUN.finditer(_CHINESE_GRAMMAR.sub(" ", _plain(_OPERATOR.sub(" ", query)))):
        text = run[0]
        if run["unspaced"]:
            for at in range(len(text)):
                pairs = [text[start : start + 2] for start in (at - 1, at) if 0 <= start < len(text) - 1]
                terms.add(_Term(text[at], tuple(pairs) or (text,)))
        elif len(text) > 1 and text not in _stop_words():
            terms.add(_Term(text.removeprefix("ال") if len(text) > MIN_STEM_CHARS else text))
    return terms


def _bare_terms(query: str) -> set[_Term]:
    """For a query with no telling word, such as "The Who", "C++" or one in Hiragana. Each must stand as it is."""
    return {_Term(word, (word,)) for word in re.findall(r"\w[\w+#]+", _plain(_OPERATOR.sub(" ", query)))}


def _weight(terms: set[_Term]) -> float:
    return sum(CHARACTER_WEIGHT if term.pairs else 1 for term in terms)


def _plain(text: str) -> str:
    bare = regex.sub(r"[\p{Mn}--\p{Block=Hiragana}]", "", unicodedata.normalize("NFKD", text), flags=regex.VERSION1)
    return unicodedata.normalize("NFC", bare).casefold()


@cache
def _stop_words() -> set[str]:
    from bm25s import stopwords

    languages = ("EN_PLUS", "GERMAN", "FRENCH", "SPANISH", "PORTUGUESE", "ITALIAN", "RUSSIAN")
    listed = {_plain(word) for name in languages for word in getattr(stopwords, f"STOPWORDS_{name}")}
    return (listed - _ENGLISH_TERMS) | _ARABIC_GRAMMAR
