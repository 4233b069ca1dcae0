"""The child process `worker FOLDER`: answers each line of its input with the ranking model's scores."""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile
from pathlib import Path

import msgspec
import psutil

from tabwright.ranking.encoder import CrossEncoder

BATCH_TEXTS = 6
MAX_THREADS = 8
BUDGET_SECS = 10  # on a slow or busy machine, the texts that come last are not judged


def judge(encoder: CrossEncoder, pool: ThreadPoolExecutor, query: str, texts: list[str]) -> list[float]:
    deadline = time.monotonic() + BUDGET_SECS

    def batch(start: int) -> list[float]:
        return encoder.relevance(query, texts[start : start + BATCH_TEXTS]) if time.monotonic() < deadline else []

    return [score for scores in takewhile(bool, pool.map(batch, range(0, len(texts), BATCH_TEXTS))) for score in scores]


def main(folder: str) -> None:
    encoder = CrossEncoder(Path(folder))
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    cores = min(max(psutil.cpu_count(logical=False) or allowed, 2), allowed, MAX_THREADS)
    with ThreadPoolExecutor(cores) as pool:
        for line in sys.stdin.buffer:  # it ends with the process that started it
            query, texts = msgspec.json.decode(line, type=tuple[str, list[str]])
            sys.stdout.buffer.write(msgspec.json.encode(judge(encoder, pool, query, texts)) + b"\n")
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
