"""Model-labelled questions about long public pages. No site is in both halves.

In the JSON files, `answer` is an expression that a right answer matches, or null where the page holds none.
`evidence` finds the sentence with the answer, and `late` says that it is past the middle of the main text.
"""

import json
import re
from collections import Counter
from functools import partial
from pathlib import Path

from tests.bench.corpus import samples
from tests.bench.task_sets.driver import Case, Result

SAYS_NO_ANSWER = re.compile(
    r"""(do|does|did)(n['’]t|\ not)\ (\w+ly\ |seem\ to\ |appear\ to\ )?
        (say|mention|answer|hold|tell|state|specify|(give|provide|contain|include|have)\ (\w+\ ){0,2}(answer|information))
    | (could\ ?not|couldn['’]t|can\ ?not|can['’]t|did\ not|didn['’]t|unable\ to)\ find
    | \bno\ (\w+\ )?(answer|information|mention)
    | (\bnot|n['’]t)\ (\w+ly\ )?(mentioned|stated|specified)""",
    re.IGNORECASE | re.VERBOSE,
)


def load(half):
    return json.loads(Path(__file__).with_name(f"questions_{half}.json").read_text(encoding="utf-8"))


def answerable(options):
    return cases(options, has_answer=True)


def unanswered(options):
    return cases(options, has_answer=False)


def cases(options, *, has_answer):
    pages = {(sample.set, sample.name): sample for sample in samples(options.data)}
    numbers, found = Counter(), []
    for item in load(options.half):
        numbers[item["page"]] += 1
        if bool(item["answer"]) == has_answer:
            name = f"{item['page']}/{numbers[item['page']]}"
            found.append(Case(name, partial(attempt, item, pages[item["set"], item["page"]])))
    return found


def is_right(item, answer):
    if SAYS_NO_ANSWER.search(answer):
        return item["answer"] is None
    return bool(item["answer"] and re.search(item["answer"], answer, re.IGNORECASE))


async def attempt(item, sample, driver):
    run = await driver.ask_on(f"/pages/{sample.name}", sample.html, item["question"])
    note = f"(late) {run.answer}" if item["late"] else run.answer
    return Result(is_right(item, run.answer), run, note)
