"""What a control's name says that it does, in any language.

It is a linear model over the name's words and runs of letters. `tests/bench/controls/learn.py` makes its weights from
the translations of real applications.
"""

import struct
import unicodedata
import zlib
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Literal, get_args

# `submits` sends only if something was written, as "Reply" does. `agrees` and `declines` answer a question.
Meaning = Literal["pays", "deletes", "sends", "shares", "submits", "agrees", "declines"]
MEANINGS: tuple[Meaning, ...] = get_args(Meaning)
WEIGHTS = Path(__file__).with_name("names.weights")
BUCKETS = 1 << 19
SCALE = 32  # a weight is stored as a whole number of these parts
MAX_CHARS = 80
FIRST_WIDE_LETTER = "\u2e80"  # from here on, one character is a syllable or a word
_ROW = struct.Struct(f"{len(MEANINGS)}b")


def meaning_of(name: str) -> Meaning | None:
    if not (found := features(name)):
        return None
    weights = _weights()
    rows = [_ROW.unpack_from(weights, bucket * _ROW.size) for bucket in found]
    biases = _ROW.unpack_from(weights, BUCKETS * _ROW.size)
    scores = [sum(column) / len(found) ** 0.5 + bias for *column, bias in zip(*rows, biases, strict=True)]
    best = max(scores)
    return MEANINGS[scores.index(best)] if best > 0 else None


def words_of(name: str) -> list[str]:
    """Without figures, signs and case."""
    text = unicodedata.normalize("NFKC", name[:MAX_CHARS]).casefold()
    return "".join(letter if unicodedata.category(letter)[0] in "LM" else " " for letter in text).split()


def features(name: str) -> list[int]:
    """The ends are marked, since most languages put a command's verb first or last."""
    if not (words := words_of(name)):
        return []
    text = f"^{' '.join(words)}$"
    found = {text, *(f"<{word}>" for word in words), *map("+".join, pairwise(["^", *words, "$"]))}
    for marked in (text, f" {text[1:-1]} "):
        for start, letter in enumerate(marked):
            is_wide = max(marked[start : start + 2]) >= FIRST_WIDE_LETTER
            lengths = (1, 2, 3) if letter >= FIRST_WIDE_LETTER else (2, 3) if is_wide else (3, 4, 5, 6)
            found.update(marked[start : start + length] for length in lengths if start + length <= len(marked))
    return sorted({zlib.crc32(feature.encode()) % BUCKETS for feature in found})


@cache
def _weights() -> bytes:
    return zlib.decompress(WEIGHTS.read_bytes())
