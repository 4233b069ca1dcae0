"""The terms by which a question and a passage are matched."""

import re
import unicodedata
from itertools import pairwise

import regex
import Stemmer
from bm25s.stopwords import STOPWORDS_EN_PLUS

from tabwright.ranking.notation import UNSPACED

_WORD = regex.compile(rf"[{UNSPACED}]+|[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+", regex.VERSION1)
_UNSPACED = re.compile(f"[{UNSPACED}]")
_ARABIC = re.compile("[\u0600-\u06ff]")
_CYRILLIC = re.compile("[\u0400-\u04ff]")
_HANGUL = re.compile("[\uac00-\ud7af]")
# Accents, Hebrew and Arabic vowel signs, the hamza on a letter, and the stroke that lengthens a word.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\u0640]")
_SPELLINGS = str.maketrans("ٱىیکة٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "اييكه01234567890123456789")
# Light stemming, which takes off the article with what is joined to it, and endings and pronouns.
_ARABIC_STEM = re.compile("(?:[وف]?(?:[بك]?ال|لل))?(.{2,}?)(?:ات|ون|ين|ان|ي|ت(?=ه))?(?:ها|هم|هن|نا|كم|ه)?")
_ARABIC_PARTICLES = "وفبلك"
_ARABIC_ROOT_LETTERS = 3
_STOP_WORDS = {
    *STOPWORDS_EN_PLUS,
    *("ما", "ماذا", "من", "متي", "اين", "كيف", "كم", "لماذا", "هل", "هو", "هي", "في", "علي", "الي", "عن", "ان", "اي"),
    *("هذا", "هذه", "التي", "الذي", "كان", "مع", "او"),
}
_UNSPACED_STOP_TERMS = {*"的了是在吗呢什么哪谁", "什么", "怎么", "多少", "哪里"}


class Terms:
    """Remembers each word's terms. A stemmer can't be shared between threads, so make one for each job."""

    def __init__(self) -> None:
        self._english, self._russian = Stemmer.Stemmer("english"), Stemmer.Stemmer("russian")
        self._known: dict[str, list[str]] = {}

    def of_text(self, text: str) -> list[str]:
        return [term for word in _words(text) for term in self._of_word(word)]

    def of_query(self, query: str) -> list[str]:
        """Each once, and without words such as "what" and "the", unless the query has no other."""
        telling = (term for word in _words(query) if word not in _STOP_WORDS for term in self._of_word(word))
        terms = [term for term in telling if term not in _UNSPACED_STOP_TERMS] or self.of_text(query)
        return list(dict.fromkeys(terms))

    def _of_word(self, word: str) -> list[str]:
        if word not in self._known:
            self._known[word] = self._analyse(word)
        return self._known[word]

    def _analyse(self, word: str) -> list[str]:
        if _UNSPACED.match(word):  # most words have one or two characters, so this needs no dictionary
            return [*word, *map("".join, pairwise(word))]
        if _HANGUL.match(word):  # particles are joined to the word
            return [*map("".join, pairwise(word))] or [word]
        if _ARABIC.match(word):
            return _arabic_stems(word)
        return [(self._russian if _CYRILLIC.match(word) else self._english).stemWord(word)]


def _words(text: str) -> list[str]:
    if not text.isascii():
        bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", bare).translate(_SPELLINGS)
    return _WORD.findall(text.casefold())


def _arabic_stems(word: str) -> list[str]:
    """A first letter may be a particle or the word's own, so both readings count."""
    readings = [word]
    if word[0] in _ARABIC_PARTICLES and len(word) > _ARABIC_ROOT_LETTERS:
        readings.append(word[1:])
    return list(dict.fromkeys(stem[1] if (stem := _ARABIC_STEM.fullmatch(one)) else one for one in readings))
