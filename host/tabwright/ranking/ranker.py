"""Ranking passages against a question."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tabwright.ranking.passages import Passage

NAVIGATION_WEIGHT = 0.5


@dataclass(frozen=True)
class Ranked:
    passage: "Passage"
    score: float  # orders one ranking, and means nothing beside another's
    shares_words: bool
    relevance: float | None = None  # the ranking model's logit, where it judged this passage


class Ranker:
    async def rank(self, query: str, passages: Sequence["Passage"]) -> list[Ranked]:
        """All of `passages`, best first. They may come from several sources."""
        return await asyncio.to_thread(_by_words, query, passages)

    async def warm(self) -> None:
        """Loads what `rank` needs."""
        await asyncio.to_thread(import_module, "tabwright.ranking.lexical")

    async def aclose(self) -> None:
        pass


def matches(ranking: Sequence[Ranked]) -> list[Ranked]:
    """Those that are worth showing."""
    return [one for one in ranking if one.shares_words]


def _by_words(query: str, passages: Sequence["Passage"]) -> list[Ranked]:
    from tabwright.ranking.lexical import lexical_scores

    ranked = [
        Ranked(passage, score * NAVIGATION_WEIGHT if passage.is_navigation else score, shares_words=score > 0)
        for passage, score in zip(passages, lexical_scores(query, passages), strict=True)
    ]
    return sorted(ranked, key=lambda one: (-one.score, one.passage.is_navigation))
