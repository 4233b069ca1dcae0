"""Text as the history's trigram index holds it, and queries to match."""

import re
import unicodedata

MAX_QUERY_WORDS = 20
LONG_WORD = 4
_IDEOGRAPH = re.compile("[\u3040-\u30ff\u3400-\u9fff]")


def words(text: str) -> list[str]:
    """Without case, accents or Arabic vowel marks."""
    bare = "".join(one for one in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(one))
    # A trigram index finds nothing shorter than three characters, as most Chinese words are, so these are padded.
    return [_IDEOGRAPH.sub(r"·\g<0>·", word) for word in dict.fromkeys(re.findall(r"\w+", bare))]


def with_words(indexed: str, text: str) -> str:
    return f" {' '.join(dict.fromkeys(indexed.split() + words(text)))} "


def with_title(said: str, title: str) -> str:
    """The title's words have a line of their own, so that a new title replaces them."""
    return f"{said}\n{with_words('', title)}"


def without_title(indexed: str) -> str:
    return indexed.partition("\n")[0]


def without_words(indexed: str, text: str) -> str:
    """Also without the words that hold a long one of these, as where a language has no spaces."""
    unwanted = words(text)
    long = [word for word in unwanted if len(word) >= LONG_WORD]
    kept = (word for word in indexed.split() if word not in unwanted and not any(part in word for part in long))
    return f" {' '.join(kept)} "


def match_query(query: str) -> str:
    """Every word must occur, anywhere in a word. One of two letters must begin a word, and a single one be one."""
    padded = ({1: f" {word} ", 2: f" {word}"}.get(len(word), word) for word in words(query)[:MAX_QUERY_WORDS])
    return " ".join(f'"{word}"' for word in padded) or '""'
