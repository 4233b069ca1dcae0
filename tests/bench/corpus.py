"""The public page sets, their two halves, and their scores."""

import gzip
import hashlib
import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import mean


@dataclass
class Sample:
    set: str
    name: str
    file: Path
    url: str
    type: str
    text: str

    @property
    def html(self):
        return gzip.decompress(self.file.read_bytes()).decode()

    @property
    def site(self):
        return self.url.split("/")[2].removeprefix("www.") if "//" in self.url else self.name

    @property
    def is_for_tuning(self):
        """By site, so that no site is in both halves."""
        return hashlib.sha256(self.site.encode()).digest()[0] % 2 == 0


def samples(data, *sets):
    for name in sets or ("articles", "mixed"):
        folder = Path(data, "pages", name)
        for page, truth in sorted(json.loads(gzip.decompress((folder / "truth.json.gz").read_bytes())).items()):
            yield Sample(name, page, folder / f"{page}.html.gz", truth["url"], truth["type"], truth["text"])


def words(text):
    return re.findall(r"\w+", text)


def shingles(tokens, size=4):
    return Counter(tuple(tokens[start : start + size]) for start in range(max(len(tokens) - size + 1, bool(tokens))))


def precision_and_recall(sample, found):
    found = re.sub(r"\]\(https?://[^)]*\)", "]", found)
    count = (
        (lambda text: shingles(words(text))) if sample.set == "articles" else lambda text: Counter(words(text.lower()))
    )
    ours, truth = count(found), count(sample.text)
    shared = (ours & truth).total()
    return shared / max(ours.total(), 1), shared / max(truth.total(), 1)


def f1(precision, recall):
    return 2 * precision * recall / (precision + recall) if precision + recall else 0


def score(set_name, pairs):
    """`articles` takes the F1 of the mean precision and recall, and `mixed` the mean F1."""
    return f1(*map(mean, zip(*pairs, strict=True))) if set_name == "articles" else mean(f1(*pair) for pair in pairs)
