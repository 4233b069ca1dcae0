"""Main-text F1 and time, beside trafilatura's defaults: python -m tests.bench.extraction DATA"""

import sys
import time
from collections import defaultdict

import trafilatura

from tabwright.web.extraction import extract
from tests.bench.corpus import precision_and_recall, samples, score

EXTRACTORS = {
    "Tabwright": lambda html, url: extract(html, url).markdown,
    "trafilatura": lambda html, url: trafilatura.extract(html, url) or "",
}

pairs, seconds = defaultdict(list), defaultdict(float)
for sample in samples(sys.argv[1]):
    html = sample.html
    for name, extractor in EXTRACTORS.items():
        began = time.process_time()
        found = extractor(html, sample.url)
        seconds[name] += time.process_time() - began
        for kind in {"", sample.type if sample.set == "mixed" else ""}:
            pairs[sample.set, kind, sample.is_for_tuning, name].append(precision_and_recall(sample, found))

print(
    "| Pages | Held out | Tabwright | trafilatura | Tuning half | Tabwright | trafilatura |\n|---|---|---|---|---|---|---|"
)
for set_name, kind in sorted({key[:2] for key in pairs}):
    cells = [f"{set_name}: {kind}" if kind else f"**{set_name}**"]
    for is_for_tuning in (False, True):
        halves = [pairs[set_name, kind, is_for_tuning, name] for name in EXTRACTORS]
        cells += [str(len(halves[0])), *(f"{score(set_name, half):.3f}" for half in halves)]
    print(f"| {' | '.join(cells)} |")
print(f"\nTime: {seconds['Tabwright']:.1f} s, {seconds['Tabwright'] / seconds['trafilatura']:.2f}× trafilatura's")
