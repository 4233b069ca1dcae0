"""The results in some output folders, as Markdown tables."""

import json

from tests.bench.jobs.applications import JOBS

NAMES = {"tabwright": "Tabwright", "playwright": "Playwright MCP"}
CACHED_PRICE = 0.1
MEASURES = {
    "Done": lambda result: result["success"],
    "False successes": lambda result: result["false_success"],
    "Steps": lambda result: result["steps"],
    "Input tokens": lambda result: result["input_tokens"],
    "With a cache": lambda result: round(result["input_tokens"] - (1 - CACHED_PRICE) * result["cached_tokens"]),
    "Approvals": lambda result: len(result["approvals"]),
    "Questions": lambda result: len(result["questions"]),
}
RATIO_TARGETS = {"Steps": 0.6, "Input tokens": 0.3, "With a cache": None}
DONE_TARGET = 0.95


def print_report(folders):
    """A later folder's result replaces an earlier one's."""
    found = (json.loads(file.read_text()) for folder in folders for file in sorted(folder.glob("*/*.json")))
    results = {(result["job"], result["contender"]): result for result in found}
    _heading("Job", "Contender", *MEASURES)
    for job in JOBS.values():
        for contender, name in NAMES.items():
            if result := results.get((job.name, contender)):
                _row(
                    job.name + " (held out)" * job.is_held_out,
                    name,
                    *(f"{measure(result):,d}" for measure in MEASURES.values()),
                )
    for title, kinds in {"Development": [False], "Held out": [True], "All": [False, True]}.items():
        jobs = [job.name for job in JOBS.values() if job.is_held_out in kinds]
        paired = [job for job in jobs if all((job, contender) in results for contender in NAMES)]
        if paired:
            print(f"\n{title}: the {len(paired)} of {len(jobs)} jobs that both have run.\n")
            _print_sums(*([results[job, contender] for job in paired] for contender in NAMES))


def _print_sums(our_results, their_results):
    _heading("Measure", *NAMES.values(), "Ratio", "Target")
    for name, measure in MEASURES.items():
        ours, theirs = sum(map(measure, our_results)), sum(map(measure, their_results))
        target = ""
        if name == "Done":
            target = _verdict(f"{DONE_TARGET:.0%}", ours >= DONE_TARGET * len(our_results))
        elif name == "False successes":
            target = _verdict("0", ours == 0)
        elif most := RATIO_TARGETS.get(name):
            target = _verdict(f"{most}×", ours <= most * theirs)
        _row(name, f"{ours:,}", f"{theirs:,}", f"{ours / theirs:.2f}×" if name in RATIO_TARGETS else "", target)


def _verdict(target, is_met):
    return target if is_met else f"{target}, **missed**"


def _heading(*names):
    _row(*names)
    print("|---" * len(names) + "|")


def _row(*cells):
    print(f"| {' | '.join(cells)} |")
