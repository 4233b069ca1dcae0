"""Gradient-boosted decision trees, as arrays. tests/bench/train_extraction.py makes forest.npz."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from tabwright.web.extraction.features import Numbers

FILE = Path(__file__).with_name("forest.npz")
ROWS_AT_ONCE = 64  # few enough to stay in the processor's cache


@dataclass(frozen=True)
class Forest:
    """Each tree is complete: node n has the children 2n + 1 and 2n + 2."""

    features: Any
    thresholds: Any
    leaves: Any

    def chances(self, rows: Numbers) -> Numbers:
        parts = [self._sums(rows[start : start + ROWS_AT_ONCE]) for start in range(0, len(rows), ROWS_AT_ONCE)]
        return np.asarray(1 / (1 + np.exp(-np.concatenate(parts))), dtype=float)

    def _sums(self, rows: Numbers) -> Any:
        trees, inner = self.features.shape
        values, row_starts = rows.astype(np.float32).ravel(), np.arange(len(rows))[:, None] * rows.shape[1]
        nodes, tree_starts = np.zeros((len(rows), trees), dtype=np.intp), np.arange(trees) * inner
        for _ in range(inner.bit_length()):
            at = nodes + tree_starts
            nodes = 2 * nodes + 1 + (values.take(row_starts + self.features.take(at)) > self.thresholds.take(at))
        return self.leaves.take(nodes - inner + np.arange(trees) * (inner + 1)).sum(axis=1)


@cache
def forest() -> Forest:
    with np.load(FILE) as arrays:
        return Forest(**arrays)
