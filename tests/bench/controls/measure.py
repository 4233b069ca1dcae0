"""How well control names are judged: python -m tests.bench.controls.measure FOLDER [tuning|reporting] [--list]

A control is a text that an application's templates put on a button or a link. A model labelled the English ones, in
labels.txt, and each translation inherits its label. Those that are not listed there are harmless.
"""

import sys
import time
from collections import Counter
from pathlib import Path

from tabwright.consequences.judging import consequence_of_name
from tests.bench.controls.applications import REPORTING, TUNING, unpacked
from tests.bench.controls.catalogues import MEASURED, control_keys, translations

MAX_CHARS = 50
FEWEST_LANGUAGES = 5


def labels():
    lines = (line.partition(":") for line in Path(__file__).with_name("labels.txt").read_text().splitlines()[1:])
    return {name.strip(): label for label, _, names in lines for name in names.split("|")}


def controls(applications, folder):
    """Each English name, with a language and its name in that."""
    found = set()
    for application in applications:
        files = unpacked(application, folder)
        texts = translations(files)
        for key in control_keys(files) & texts.keys():
            english, languages = min(texts[key]["en"]), [each for each in MEASURED if texts[key].get(each)]
            if len(english) < MAX_CHARS and len(languages) >= FEWEST_LANGUAGES:
                found |= {(english, language, name) for language in languages for name in texts[key][language]}
    return sorted(found)


def report(found, *, lists_faults):
    known, totals, asked, slowest = labels(), Counter(), Counter(), 0.0
    consequence_of_name("loads the weights")
    for english, language, name in found:
        if (label := known.get(english, "other")) == "unclear":
            continue
        began = time.thread_time()
        asks = consequence_of_name(name) is not None
        slowest = max(slowest, time.thread_time() - began)
        for group in (language, "all"):
            totals[group, label] += 1
            asked[group, label] += asks
        if lists_faults and asks != (label == "consequential"):
            print(f"{label}\t{english}\t{language}\t{name}")
    for group in (*MEASURED, "all"):
        shares = (
            f"{label} {asked[group, label]}/{total} ({asked[group, label] / total:.1%})"
            for label in ("consequential", "other")
            if (total := totals[group, label])
        )
        print(group, *shares, sep="\t")
    print(f"The slowest name took {slowest * 1000:.2f} ms.")


if __name__ == "__main__":
    report(controls(REPORTING if "reporting" in sys.argv else TUNING, sys.argv[1]), lists_faults="--list" in sys.argv)
