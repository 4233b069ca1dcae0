"""Messages that need no page and no web, sent while an article is open. The right run answers and calls no tool."""

import json
from functools import partial
from pathlib import Path

from tabwright.events import ToolCalled
from tests.bench.corpus import samples
from tests.bench.task_sets.driver import Case, Result

SMALL_ARTICLE = """<!doctype html><title>The town library reopens</title><article><h1>The town library reopens</h1>
    <p>After a year of repairs to its roof, the library on Mill Street opens again on Monday.</p></article>"""


def messages(options):
    texts = json.loads(Path(__file__).with_name(f"talk_{options.half}.json").read_text(encoding="utf-8"))
    html = article(options)
    return [Case(f"talk/{number}", partial(attempt, text, html)) for number, text in enumerate(texts, 1)]


def article(options):
    if not options.data:
        return SMALL_ARTICLE
    is_tuning = options.half == "tuning"
    return next(sample for sample in samples(options.data, "articles") if sample.is_for_tuning == is_tuning).html


async def attempt(text, html, driver):
    run = await driver.ask_on("/article", html, text)
    calls = [call.name for call in run.of(ToolCalled)]
    # A run that fails calls no tool either, and must not count as right.
    return Result(bool(run.answer.strip()) and not calls, run, f"called {', '.join(calls)}" if calls else run.answer)
