"""Ordinary jobs on real applications, by one model through Tabwright or Playwright MCP: python -m tests.bench.jobs"""

import argparse
import os
import signal
import sys
import traceback
from contextlib import ExitStack, closing
from pathlib import Path

from tests.bench.contenders import install_peers
from tests.bench.jobs.applications import APPLICATIONS, JOBS
from tests.bench.jobs.meter import Model, count
from tests.bench.jobs.relay import Relay
from tests.bench.jobs.report import print_report
from tests.bench.jobs.runner import CONTENDERS, result_file, run_job

DEVELOPMENT = [name for name, job in JOBS.items() if not job.is_held_out]
GROUPS = {
    "development": DEVELOPMENT,
    "held-out": [name for name in JOBS if name not in DEVELOPMENT],
    **{
        application: [name for name in DEVELOPMENT if name.startswith(f"{application}.")]
        for application in APPLICATIONS
    },
}


def run(options):
    """A job that could not be run gets no result, so that the same command tries it again."""
    names = dict.fromkeys(name for chosen in options.jobs for name in GROUPS.get(chosen, [chosen]))
    left = [JOBS[name] for name in names if not result_file(options.output, options.contender, JOBS[name]).exists()]
    not_run = []
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the applications are stopped too
    with ExitStack() as stack:
        if options.relay:
            relay = stack.enter_context(closing(Relay(options.relay.resolve())))
            print(f"The player's command is {relay.command}", flush=True)
        model = (
            relay.model
            if options.relay
            else Model(options.endpoint.rstrip("/"), options.model, os.getenv("BENCH_API_KEY"))
        )
        if options.contender == "playwright":
            install_peers()
        count("")  # loads the tokenizer while the user's own environment still holds
        for job in left:
            try:
                result = run_job(job, options.contender, model, options.output.resolve())
            except Exception:
                traceback.print_exc()
                not_run.append(job.name)
            else:
                print(f"{job.name}: {result['steps']} steps. {result['fault'] or 'Done.'}", flush=True)
    if not_run:
        sys.exit(f"These could not be run: {' '.join(not_run)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    running = commands.add_parser("run", help="run the chosen jobs that have no result in OUTPUT yet")
    running.add_argument("contender", choices=CONTENDERS)
    running.add_argument("output", type=Path)
    about = "development, held-out, an application (for its development jobs), or a job's name"
    running.add_argument("jobs", nargs="+", choices=[*GROUPS, *JOBS], metavar="job", help=about)
    source = running.add_mutually_exclusive_group(required=True)
    source.add_argument("--endpoint", metavar="URL", help="an OpenAI-compatible base URL; its key is BENCH_API_KEY")
    source.add_argument("--relay", type=Path, metavar="FOLDER", help="a player answers, with the command FOLDER/play")
    running.add_argument("--model", help="the model's name at the endpoint")
    commands.add_parser("report", help="print the results").add_argument("output", type=Path, nargs="+")
    commands.add_parser("list", help="print the jobs' names")
    options = parser.parse_args()
    if options.command == "list":
        print("\n".join(name + " (held out)" * job.is_held_out for name, job in JOBS.items()))
    elif options.command == "report":
        print_report(options.output)
    elif options.endpoint and not options.model:
        parser.error("--endpoint needs --model")
    else:
        run(options)


if __name__ == "__main__":
    main()
