"""What the benchmarks share."""

import functools
import os
import statistics
import tempfile
import time
from contextlib import contextmanager
from unittest import mock

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from tests.support.home import Home


@functools.cache
def _tokenizer():
    return Tokenizer.from_file(hf_hub_download("HuggingFaceTB/SmolLM3-3B", "tokenizer.json")).compile()


def tokens(text):
    return len(_tokenizer().encode(text).ids)


@contextmanager
def scratch_home():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home = Home(folder)
        with mock.patch.dict(os.environ, home.environment, clear=True):
            yield home


async def medians(rounds, before=None, **contenders):
    """Milliseconds. The contenders take turns, so that they meet the same load. Each may be async."""
    times = {name: [] for name in contenders}
    for _ in range(rounds + 1):
        for name, run in contenders.items():
            if before:
                await before()
            began = time.perf_counter()
            if hasattr(result := run(), "__await__"):
                await result
            times[name].append((time.perf_counter() - began) * 1000)
    return [statistics.median(one[1:]) for one in times.values()]


def report(measure, ours, theirs, target, unit="ms"):
    verdict = "met" if ours / theirs <= target else "missed"
    print(
        f"| {measure} | {ours:,.2f} {unit} | {theirs:,.2f} {unit} | {ours / theirs:.2f}× | {target}×, {verdict} |",
        flush=True,
    )
