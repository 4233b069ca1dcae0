"""How often the best passages hold a question's answer: python -m tests.bench.ranking DATA"""

import argparse
import asyncio
import json
import re
import time
from contextlib import aclosing, closing
from pathlib import Path
from statistics import median

from tabwright.models.embedded.model_cache import ranking_model
from tabwright.ranking.notation import count_words
from tabwright.ranking.passages import split_passages
from tabwright.ranking.ranker import Ranker
from tests.bench.contenders import Tabwright
from tests.bench.corpus import samples
from tests.bench.measuring import scratch_home
from tests.support.site import Response, Site

BUDGET_WORDS = 220
POLICY = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}


def read_pages(data, names):
    """What get_tab_content gives for each page, by name."""
    pages = {name: one for one in samples(data) for name in names if one.name.startswith(name)}
    reads = {}
    with closing(Site()) as site, scratch_home() as home, closing(Tabwright(home)) as browser:
        home.configure({"permissions.allow_sites": [site.origin]})
        for name, page in pages.items():
            browser.open(site.add(f"/{name}", Response(page.html, headers=POLICY)))
            reads[name] = json.loads(browser.read())["content"]
    return reads


def words_to_answer(ranking, evidence):
    """The place of the first passage that holds the evidence, and the words up to its end."""
    words = 0
    for place, one in enumerate(ranking):
        words += count_words(one.passage.plain)
        if re.search(evidence, one.passage.plain, re.IGNORECASE):
            return place, words
    return None, float("inf")


async def measure(label, ranker, questions, reads, show_misses):
    first = within = 0
    secs = []
    async with aclosing(ranker):
        await ranker.warm()
        for question in questions:
            began = time.perf_counter()
            ranking = await ranker.rank(question["question"], split_passages(reads[question["page"]]))
            secs.append(time.perf_counter() - began)
            place, words = words_to_answer(ranking, question["evidence"])
            first += place == 0
            within += words <= BUDGET_WORDS
            if show_misses and words > BUDGET_WORDS:
                print(f"  missed, at {words} words: {question['question']}", flush=True)
    count = len(questions)
    print(
        f"| {label} | {first} of {count} | {within} of {count} | {median(secs):.2f} s | {max(secs):.2f} s |", flush=True
    )


def main(data, tuning):
    file = Path(__file__).parent / "ranking_questions" / f"{'tuning' if tuning else 'reporting'}.json"
    questions = json.loads(file.read_bytes())
    reads = read_pages(data, {one["page"] for one in questions})
    print(f"| Ranking | First | In the best {BUDGET_WORDS} words | Median time | Longest |\n|---|---|---|---|---|")
    asyncio.run(measure("By words", Ranker(), questions, reads, tuning))
    if not ranking_model():
        raise SystemExit("The ranking model is not downloaded: run `tabwright model download`.")
    asyncio.run(measure("With the ranking model", Ranker(ranking_model), questions, reads, tuning))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--tuning", action="store_true", help="use the tuning half, and list what it misses")
    main(**vars(parser.parse_args()))
