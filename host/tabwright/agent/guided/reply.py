"""A model's reply to a narrow question, and how sure the model was of it."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from tabwright.models.base import Token


@dataclass(frozen=True)
class Reply:
    value: dict[str, Any]
    tokens: Sequence[Token] = ()  # none, where the server doesn't tell their odds

    def __getitem__(self, key: str) -> Any:
        return self.value[key]

    def odds(self, key: str, options: Collection[str | bool]) -> dict[Any, float]:
        """The likeliest first, for a key's value or its list's first. Without evidence, the chosen one has all."""
        chosen, text = self.value[key], "".join(token.text for token in self.tokens)
        chosen, opening = (chosen[0], "[") if isinstance(chosen, list) else (chosen, "")
        if not (found := re.search(rf'"{re.escape(key)}"\s*:', text)):
            return {chosen: 1.0}
        spellings = {option: text[: found.end()] + opening + msgspec.json.encode(option).decode() for option in options}

        def fitting(written: str) -> list[str | bool]:
            written = written[: found.end()] + written[found.end() :].lstrip()
            return [option for option, whole in spellings.items() if whole[: len(written)] == written[: len(whole)]]

        odds: defaultdict[str | bool, float] = defaultdict(float)
        left, before = 1.0, ""
        for token in self.tokens:
            if len(before + token.text) > found.end():
                weights: defaultdict[str | bool, float] = defaultdict(float)
                for other, weight in token.odds.items():
                    if fit := fitting(before + other):
                        weights[chosen if chosen in fit else fit[0]] += weight
                if total := sum(weights.values()):
                    for option, weight in weights.items():
                        odds[option] += left * weight / total * (option != chosen)
                    left *= weights[chosen] / total
            before += token.text
            if len(fitting(before)) <= 1:
                break
        odds[chosen] = left
        return dict(sorted(odds.items(), key=lambda pair: -pair[1]))

    def sureness(self, key: str, options: Collection[str | bool]) -> float:
        return self.odds(key, options)[self.value[key]]

    def first_of(self, key: str) -> "Reply":
        """The first record in a list."""
        return Reply(self.value[key][0], self.tokens)
