"""Bulk jobs on real applications, beside Playwright MCP: python -m tests.bench.bulk

Each job runs at its usual size and at ten times that, and is judged by the application's state or the saved file.
"""

import argparse
import asyncio
import json
import os
import tempfile
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path

from tests.bench.bulk_jobs import peer_scripts, scripts
from tests.bench.bulk_jobs.jobs import JOBS
from tests.bench.bulk_jobs.playing import Play
from tests.bench.bulk_jobs.playwright_player import PlaywrightPlayer
from tests.bench.bulk_jobs.stage import Stage
from tests.bench.bulk_jobs.table import print_tables
from tests.bench.bulk_jobs.tabwright_player import TabwrightPlayer
from tests.bench.contenders import install_peers
from tests.bench.measuring import scratch_home, tokens
from tests.support.browser import Browser

SCRIPTS = {
    "today": scripts,
    "playwright": peer_scripts.Playwright(),
    "unsafe": peer_scripts.PlaywrightUnsafe(),
}


@contextmanager
def player_for(contender):
    if contender == "today":
        with scratch_home() as home, closing(Browser("chromium", home)) as browser:
            yield TabwrightPlayer(browser)
        return
    install_peers()
    with scratch_home() as home, closing(PlaywrightPlayer(home, unsafe=contender == "unsafe")) as player:
        yield player


def measure(contender, options):
    """Adds a line to the file of figures for each job that was done right. A job done wrong ends the run."""
    with Stage() as stage, player_for(contender) as player:
        for name in options.jobs:
            prepare, usual = JOBS[name]
            for scale in options.scales:
                task = prepare(stage, usual * scale)
                play = Play(getattr(SCRIPTS[contender], name))
                try:
                    approvals = asyncio.run(player.play(task, play))
                finally:
                    if options.verbose and play.steps:
                        print(play.transcript())
                spent = Counter()
                for kind, text in play.texts():
                    spent[kind] += tokens(text)
                figures = {
                    "contender": contender,
                    "job": name,
                    "scale": scale,
                    "steps": len(play.steps),
                    "tokens": spent,
                }
                figures |= {
                    "approvals": len(approvals),
                    "seconds": round(play.seconds, 1),
                    "load": round(os.getloadavg()[0], 1),
                }
                print(line := json.dumps(figures), flush=True)
                with options.figures.open("a") as file:
                    print(line, file=file)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--contenders", nargs="*", choices=SCRIPTS, default=list(SCRIPTS))
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--scales", nargs="+", type=int, choices=(1, 10), default=[1, 10])
    parser.add_argument("--figures", type=Path, metavar="FILE", help="add to the figures of earlier runs in this file")
    parser.add_argument("--verbose", action="store_true", help="print each conversation")
    options = parser.parse_args()
    with tempfile.NamedTemporaryFile() as scratch:
        options.figures = options.figures or Path(scratch.name)
        for contender in options.contenders:
            measure(contender, options)
        print_tables(map(json.loads, options.figures.read_text().splitlines()))


if __name__ == "__main__":
    main()
