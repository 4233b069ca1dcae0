"""Tasks, questions, plain messages and forms through the real agent: python -m tests.bench.tasks [DATA]

The model is the one in --config, by default the embedded one. Its key comes from its usual variable.
Each set has a tuning half and a reporting half. Improve prompts only against --tuning, and quote only the other half.
"""

import argparse
import asyncio
import os
import shutil
from contextlib import closing

from tabwright.app import command_line_app
from tabwright.store.secrets import is_secret_variable
from tests.bench.measuring import scratch_home
from tests.bench.task_sets import forms, miniwob, questions, report, talk
from tests.bench.task_sets.driver import Driver, keep_on_loopback
from tests.support.browser import KINDS, Browser
from tests.support.site import Site

SETS = {
    "known": miniwob.known,
    "other": miniwob.other,
    "questions": questions.answerable,
    "unanswered": questions.unanswered,
    "talk": talk.messages,
    "forms": forms.forms,
}
NEED_DATA = ("questions", "unanswered")


def chosen_cases(options):
    """The cases to run, by the name of their set."""
    chosen = {}
    for name in options.sets:
        if name in NEED_DATA and not options.data:
            print(f"Skipping `{name}`: give DATA, the folder that holds pages/articles and pages/mixed.")
            continue
        cases = SETS[name](options)
        if options.only:
            cases = [case for case in cases if case.name in options.only or case.group in options.only]
        if cases:
            chosen[name] = cases[: options.limit]
    return chosen


async def run(chosen, options):
    keys = {name: value for name, value in os.environ.items() if is_secret_variable(name)}
    results = {name: [] for name in chosen}
    with scratch_home() as home, closing(Browser(options.browser, home)) as browser, closing(Site()) as site:
        os.environ.update(keys)
        if options.config:
            shutil.copy(options.config, home.paths.config_file)
        keep_on_loopback(home, site)
        home.keep_prefixes()
        async with command_line_app() as app:
            if app.services.config.settings.model.provider == "local":
                await app.services.models.weights().fetch_missing(lambda event: None)
            driver = Driver(app, browser, site, verbose=options.verbose)
            report.print_heading()
            for name, cases in chosen.items():
                for case in cases:
                    result = await case.attempt(driver)
                    report.print_row(name, case, result)
                    results[name].append(result)
    report.print_summary(results, options.half)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="?", metavar="DATA", help="the folder of public pages, for the questions")
    parser.add_argument(
        "--tuning", dest="half", action="store_const", const="tuning", default="reporting", help="run the tuning halves"
    )
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--only", nargs="+", metavar="NAME", help="cases as the rows name them, or up to the slash")
    parser.add_argument("--limit", type=int, metavar="N", help="run only the first N cases of each set")
    parser.add_argument("--seeds", type=int, nargs="+", help="for MiniWoB++, in place of the half's own")
    parser.add_argument("--config", metavar="FILE", help="a config.toml that names the model")
    parser.add_argument("--verbose", action="store_true", help="print each request and its events")
    parser.add_argument("--browser", choices=KINDS, default="chromium")
    options = parser.parse_args()
    chosen = chosen_cases(options)
    if not chosen:
        parser.error("No case is left to run. Check DATA, --sets, --only and --tuning.")
    asyncio.run(run(chosen, options))


if __name__ == "__main__":
    main()
