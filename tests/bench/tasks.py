"""First requests and MiniWoB++ tasks through the real agent: python -m tests.bench.tasks [DATA]

The model is the one in --config, by default the embedded one. Its key comes from its usual variable.
The requests have a tuning half and a reporting half. Improve prompts only against --tuning, and quote only the other
half. MiniWoB++ is only for reporting.
"""

import argparse
import asyncio
import os
import shutil
from contextlib import closing
from pathlib import Path

from tabwright.app import command_line_app
from tabwright.store.secrets import is_secret_variable
from tests.bench.measuring import scratch_home
from tests.bench.task_sets import miniwob, report, requests
from tests.bench.task_sets.driver import Driver, keep_on_loopback
from tests.bench.task_sets.request_specs import REQUEST_KINDS
from tests.support.browser import KINDS, Browser
from tests.support.site import Site

SETS = {"requests": requests.cases, "miniwob": miniwob.cases}


def chosen_cases(options):
    """The cases to run, by the name of their set."""
    chosen = {}
    for name in options.sets:
        if name == "requests" and not options.data:
            print(f"Skipping `{name}`: give DATA, the folder that holds pages/articles and pages/mixed.")
            continue
        cases = SETS[name](options)
        if options.only:
            cases = [case for case in cases if case.name in options.only or case.group in options.only]
        if options.kinds:
            cases = [case for case in cases if case.kind in options.kinds]
        if cases:
            chosen[name] = cases[: options.limit]
    return chosen


async def attempts(cases, options):
    """Yields the record of each case as it ends. All share one browser and one model."""
    keys = {name: value for name, value in os.environ.items() if is_secret_variable(name)}
    with (
        scratch_home() as home,
        closing(Browser(options.browser, home)) as browser,
        closing(Site()) as site,
        closing(Site()) as engine,
    ):
        os.environ.update(keys)
        if options.config:
            shutil.copy(options.config, home.paths.config_file)
        keep_on_loopback(home, engine)
        home.keep_prefixes()
        async with command_line_app() as app:
            if app.services.config.settings.model.provider == "local":
                await app.services.models.weights().fetch_missing(lambda event: None)
            driver = Driver(app, browser, site, engine, verbose=options.verbose)
            for name, case in cases:
                yield report.record_of(name, options.half, case, await case.attempt(driver))


async def run(chosen, options):
    is_resumed = options.results and options.results.exists()
    records = report.read(options.results, options.half) if is_resumed else {}
    baseline = report.read(options.baseline, options.half) if options.baseline else {}
    cases = [(name, case) for name, cases in chosen.items() for case in cases]
    if left := [(name, case) for name, case in cases if (name, case.name) not in records]:
        report.print_heading()
        async for record in attempts(left, options):
            records[record.key] = record
            if options.results:
                report.append(options.results, record)
            report.print_row(record, quiet=options.quiet)
    report.print_summary([records[name, case.name] for name, case in cases], options.half, baseline)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="?", metavar="DATA", help="the folder of public pages, for the requests")
    parser.add_argument(
        "--tuning", dest="half", action="store_const", const="tuning", default="reporting", help="run the tuning half"
    )
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--only", nargs="+", metavar="NAME", help="cases as the rows name them, or up to the slash")
    parser.add_argument("--kinds", nargs="+", choices=REQUEST_KINDS, help="only the requests of these kinds")
    parser.add_argument("--limit", type=int, metavar="N", help="run only the first N cases of each set")
    parser.add_argument("--seeds", type=int, nargs="+", help="for MiniWoB++, in place of its own")
    parser.add_argument("--config", metavar="FILE", help="a config.toml that names the model")
    parser.add_argument(
        "--results", type=Path, metavar="FILE", help="add a JSON line for each case, and skip those it has"
    )
    parser.add_argument(
        "--baseline", type=Path, metavar="FILE", help="an earlier run's results, to compare tokens with"
    )
    shown = parser.add_mutually_exclusive_group()
    shown.add_argument("--verbose", action="store_true", help="print each request and its events")
    shown.add_argument("--quiet", action="store_true", help="print no request, answer or note")
    parser.add_argument("--browser", choices=KINDS, default="chromium")
    options = parser.parse_args()
    chosen = chosen_cases(options)
    if not chosen:
        parser.error("No case is left to run. Check DATA, --sets, --only, --kinds and --tuning.")
    asyncio.run(run(chosen, options))


if __name__ == "__main__":
    main()
