"""Scoring passages by the words that they share with a question."""

import logging
from collections.abc import Sequence

import bm25s

from tabwright.ranking.passages import Passage
from tabwright.ranking.terms import Terms

HEADING_WEIGHT = 0.4

logging.getLogger("bm25s").setLevel(logging.WARNING)  # it sets itself to DEBUG


def lexical_scores(query: str, passages: Sequence[Passage]) -> list[float]:
    """BM25. Zero for a passage that shares no term with the query, nor do its headings."""
    terms = Terms()
    wanted = terms.of_query(query)
    bodies = _bm25(wanted, [terms.of_text(passage.plain) for passage in passages])
    headings = _bm25(wanted, [terms.of_text(" ".join(passage.headings)) for passage in passages])
    return [body + HEADING_WEIGHT * heading for body, heading in zip(bodies, headings, strict=True)]


def _bm25(wanted: list[str], documents: list[list[str]]) -> list[float]:
    # The index serves one query, so all other terms share an id: they count only towards a document's length.
    vocabulary = {term: number for number, term in enumerate(["", *wanted])}
    numbered = [[vocabulary.get(term, 0) for term in document] or [0] for document in documents]
    if not any(map(any, numbered)):
        return [0.0] * len(documents)
    index = bm25s.BM25(k1=1.2, b=0.5)
    index.index((numbered, vocabulary), show_progress=False)
    return [float(score) for score in index.get_scores(wanted)]
