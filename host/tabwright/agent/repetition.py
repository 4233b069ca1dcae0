"""Notices a model that goes round in circles."""

from collections import deque
from collections.abc import Iterable
from typing import Any

import msgspec

REMEMBERED_CALLS = 12
WARN_AFTER = 2
STOP_AFTER = 5


class Repetition:
    def __init__(self) -> None:
        self._recent: deque[int] = deque(maxlen=REMEMBERED_CALLS)
        self._idle_steps = 0

    def after(self, step: Iterable[tuple[str, Any, Any]]) -> int:
        """Given each call's name, arguments and result: how many steps in a row have brought nothing new."""
        marks = [
            hash(msgspec.json.encode((name, arguments, _timeless(result)), order="sorted"))
            for name, arguments, result in step
        ]
        self._idle_steps = self._idle_steps + 1 if all(mark in self._recent for mark in marks) else 0
        self._recent.extend(marks)
        return self._idle_steps


def _timeless(result: Any) -> Any:
    return result | {"duration": None} if isinstance(result, dict) else result
