"""The figures, as Markdown."""

from collections import Counter
from statistics import median

from tests.bench.bulk_jobs.jobs import JOBS

TARGETS = {"playwright": 0.1, "unsafe": 0.6}
MOST_TOKENS, MOST_TIME = 1.2, 12  # for ten times the rows


def print_tables(figures):
    """Of two figures for one run, the later counts."""
    runs = {(one["contender"], one["job"], one["scale"]): one for one in figures}
    for scale in (1, 10):
        _against_peers(runs, scale)
    _ten_times(runs)
    for contender in ("today", *TARGETS):
        usual = (Counter(run["tokens"]) for (who, _, scale), run in runs.items() if (who, scale) == (contender, 1))
        spent = sum(usual, Counter())
        print(contender, {kind: f"{count / spent.total():.0%}" for kind, count in spent.items()})


def _against_peers(runs, scale):
    _row("Job", "Rows", "today", *TARGETS)
    ratios = {peer: [] for peer in TARGETS}
    for job, (_, usual) in JOBS.items():
        if not (ours := runs.get(("today", job, scale))):
            continue
        cells = []
        for peer in TARGETS:
            if theirs := runs.get((peer, job, scale)):
                ratios[peer].append(_total(ours) / _total(theirs))
            cells.append(f"{_cost(theirs)}, {ratios[peer][-1]:.2f}×" if theirs else "")
        _row(job, f"{usual * scale:,}", _cost(ours), *cells)
    _row("Median", "", "", *(f"{median(found):.2f}×" if found else "" for found in ratios.values()))
    met = {peer: sum(ratio <= TARGETS[peer] for ratio in found) for peer, found in ratios.items()}
    _row("Target", "", "", *(f"{TARGETS[peer]}×, met in {met[peer]} of {len(ratios[peer])}" for peer in TARGETS))
    print()


def _ten_times(runs):
    _row("Job", "Steps", "Tokens", "Seconds", "Time", "Approvals", "Load", "Targets")
    for job in JOBS:
        few, many = (runs.get(("today", job, scale)) for scale in (1, 10))
        if few and many:
            tokens, time = _total(many) / _total(few), many["seconds"] / few["seconds"]
            is_met = few["steps"] == many["steps"] and tokens <= MOST_TOKENS and time <= MOST_TIME
            steps, seconds, asked, load = (
                f"{few[key]}, {many[key]}" for key in ("steps", "seconds", "approvals", "load")
            )
            _row(job, steps, f"{tokens:.2f}×", seconds, f"{time:.1f}×", asked, load, "met" if is_met else "missed")
    print()


def _total(run):
    return sum(run["tokens"].values())


def _cost(run):
    return f"{_total(run):,} ({run['steps']})"


def _row(*cells):
    print("|", " | ".join(cells), "|")
