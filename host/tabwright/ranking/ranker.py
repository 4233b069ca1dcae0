"""Ranking passages against a question: by their words, and by meaning where the ranking model is downloaded."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from tabwright.ranking.judge import Judge

if TYPE_CHECKING:
    from tabwright.ranking.passages import Passage

NAVIGATION_WEIGHT = 0.5  # of a score by words
NAVIGATION_PENALTY = 3.0  # from a relevance
MAX_JUDGED_WORDS = 3_000
WORDS_PER_JUDGEMENT = 10  # what the question and the heading add to each passage's cost
# Relevance runs from about -11, for an unrelated text, to 11.
UNRELATED_BELOW = -10.5
RELEVANCE_MARGIN = 6.0


@dataclass(frozen=True)
class Ranked:
    passage: "Passage"
    score: float  # orders one ranking, and means nothing beside another's
    shares_words: bool
    relevance: float | None = None  # the ranking model's logit, where it judged this passage


class Ranker:
    def __init__(self, model_folder: Callable[[], Path | None] = lambda: None) -> None:
        """`model_folder` is asked each time, since the model may arrive while the host runs."""
        self._model_folder = model_folder
        self._judge = Judge()

    async def rank(self, query: str, passages: Sequence["Passage"]) -> list[Ranked]:
        """All of `passages`, best first. They may come from several sources."""
        ranking = await asyncio.to_thread(_by_words, query, passages)
        if not (folder := self._model_folder()):
            return ranking
        if not (chosen := await asyncio.to_thread(_worth_judging, query, ranking)):
            return ranking
        logits = await self._judge.relevance(folder, query, [_with_heading(ranking[at].passage) for at in chosen])
        return _by_relevance(ranking, dict(zip(chosen, logits, strict=False))) if logits else ranking

    async def warm(self) -> None:
        """Loads what `rank` needs. The model is let go again after some idle minutes."""
        await asyncio.to_thread(_by_words, "", [])
        if folder := self._model_folder():
            await self._judge.relevance(folder, "warm", ["up"])

    async def aclose(self) -> None:
        await self._judge.aclose()


def matches(ranking: Sequence[Ranked]) -> list[Ranked]:
    """Those that share a word with the question, and those that the model puts near the best."""
    best = max((one.relevance for one in ranking if one.relevance is not None), default=0.0)
    floor = max(best - RELEVANCE_MARGIN, UNRELATED_BELOW)
    return [one for one in ranking if one.shares_words or (one.relevance is not None and one.relevance >= floor)]


def _by_words(query: str, passages: Sequence["Passage"]) -> list[Ranked]:
    from tabwright.ranking.lexical import lexical_scores

    ranked = [
        Ranked(passage, score * NAVIGATION_WEIGHT if passage.is_navigation else score, shares_words=score > 0)
        for passage, score in zip(passages, lexical_scores(query, passages), strict=True)
    ]
    return sorted(ranked, key=lambda one: (-one.score, one.passage.is_navigation))


def _worth_judging(query: str, ranking: Sequence[Ranked]) -> list[int]:
    """Places in the ranking by words, from its top. None, unless the model knows the language."""
    from tabwright.ranking.language import is_english
    from tabwright.ranking.notation import count_words

    chosen: dict[str, int] = {}
    room = MAX_JUDGED_WORDS
    for place, one in enumerate(ranking):
        text = _with_heading(one.passage)
        if text in chosen or (one.passage.is_navigation and not one.shares_words):
            continue
        chosen[text] = place
        if (room := room - count_words(one.passage.plain) - WORDS_PER_JUDGEMENT) <= 0:
            break
    return list(chosen.values()) if is_english(query) and is_english(" ".join(chosen)) else []


def _with_heading(passage: "Passage") -> str:
    return f"{passage.headings[-1]}. {passage.plain}" if passage.headings else passage.plain


def _by_relevance(ranking: Sequence[Ranked], logits: dict[int, float]) -> list[Ranked]:
    judged = [
        replace(one, score=logit - NAVIGATION_PENALTY if one.passage.is_navigation else logit, relevance=logit)
        for one, logit in ((ranking[place], logit) for place, logit in logits.items())
    ]
    judged.sort(key=lambda one: -one.score)
    rest = [replace(one, score=judged[-1].score) for place, one in enumerate(ranking) if place not in logits]
    return judged + rest
