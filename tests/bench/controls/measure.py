"""How well controls are judged: python -m tests.bench.controls.measure FOLDER [tuning|reporting] [--list]

A control is a text that an application's templates put on a button or a link. A model labelled the English ones, in
labels.txt, and each translation inherits its label. Those that are not listed there are harmless.
"""

import asyncio
import sys
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from msgspec.structs import replace

from tabwright.bridge.protocol.triggers import Trigger
from tabwright.consequences.judging import consequence_of, consequence_of_name
from tabwright.events import Review
from tests.bench.controls.applications import REPORTING, TUNING, unpacked
from tests.bench.controls.catalogues import MEASURED, controls_in, translations
from tests.bench.controls.markup import fragment, triggers_of

MAX_CHARS = 50
FEWEST_LANGUAGES = 5
BARE = Trigger(Review(""), "", "button")


def labels():
    lines = (line.partition(":") for line in Path(__file__).with_name("labels.txt").read_text().splitlines()[1:])
    return {name.strip(): label for label, _, names in lines for name in names.split("|")}


def controls(applications, folder):
    """For each English name with a language and its name in that, the markup of the controls that bear it."""
    found = defaultdict(set)
    for application in applications:
        files = unpacked(application, folder)
        texts = translations(files)
        for key, before, control in controls_in(files):
            languages = [each for each in MEASURED if texts.get(key, {}).get(each)]
            if len(languages) >= FEWEST_LANGUAGES and len(english := min(texts[key]["en"])) < MAX_CHARS:
                markup = fragment(before, control, english)
                for language in languages:
                    for name in texts[key][language]:
                        found[english, language, name].add(markup)
    return found


def share_that_asks(name, triggers):
    """Of the controls that bear one name, so that each name counts once."""
    named = [replace(trigger or BARE, names=[name]) for trigger in triggers]
    named = [replace(trigger, review=replace(trigger.review, control=name, context="")) for trigger in named]
    return mean(consequence_of(trigger) is not None for trigger in named)


def report(found, triggers, *, lists_faults):
    known, totals, by_name, by_markup = labels(), Counter(), Counter(), Counter()
    for (english, language, name), fragments in sorted(found.items()):
        if (label := known.get(english, "other")) == "unclear":
            continue
        asks = share_that_asks(name, map(triggers.get, fragments))
        for group in (language, "all"):
            totals[group, label] += 1
            by_name[group, label] += consequence_of_name(name) is not None
            by_markup[group, label] += asks
        if lists_faults and asks != (label == "consequential"):
            print(f"{label}\t{english}\t{language}\t{name}\t{asks:.2f}")
    print("The share that asks by its name alone, and with its markup:")
    for group in (*MEASURED, "all"):
        shares = (
            f"{total} {label}: {by_name[group, label] / total:.1%}, {by_markup[group, label] / total:.1%}"
            for label in ("consequential", "other")
            if (total := totals[group, label])
        )
        print(group, *shares, sep="\t")


if __name__ == "__main__":
    measured = controls(REPORTING if "reporting" in sys.argv else TUNING, sys.argv[1])
    report(measured, asyncio.run(triggers_of(set().union(*measured.values()))), lists_faults="--list" in sys.argv)
