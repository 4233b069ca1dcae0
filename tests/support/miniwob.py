"""MiniWoB++ (Farama Foundation, MIT), installed from its package when first needed."""

import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from tests.support.pages import Page

FOLDER = Path(__file__).parents[2] / "dist/miniwob"
START = """Math.seedrandom(%d); core.EPISODE_MAX_TIME = 3600000; core.startEpisodeReal();
    // The harness's own score board is no part of a task.
    document.querySelector("#reward-display").style.display = "none";
    const goal = core.getUtterance();
    return goal.utterance ?? goal;"""
REPORT_REWARDS = """const end = core.endEpisode;
    core.endEpisode = (...values) => {
        end(...values);
        if (WOB_DONE_GLOBAL && WOB_RAW_REWARD_GLOBAL) navigator.sendBeacon("%s", String(WOB_RAW_REWARD_GLOBAL));
    };
    return true;"""


def task_pages():
    FOLDER.parent.mkdir(exist_ok=True)
    with FileLock(FOLDER.with_suffix(".lock")):
        if not FOLDER.exists():
            install = ["install", "--quiet", "--no-deps", "--target", FOLDER, "miniwob==1.1.0"]
            subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    return FOLDER / "miniwob/html"


class Episode:
    """Only starting and scoring use a script."""

    def __init__(self, browser, site, task, seed):
        self._site = site
        self.page = Page(browser, site, url=f"{site.add_folder('/', task_pages())}miniwob/{task}.html")
        self.goal = self.page.run(START % seed)

    def reward(self):
        return self.page.run("return WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : 0")

    def on_reward(self, callback):
        """Has the page report each reward, so that nothing polls while a model is timed. The server's thread calls."""

        def receive(request):
            callback(float(request.body))
            return ""

        self.page.run(REPORT_REWARDS % self._site.add(f"/reward/{self.page.id}", receive))
