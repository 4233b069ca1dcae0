"""Bulk jobs, with a few rows each."""

import pytest

from tests.browser.apps.bulk_jobs import scripts
from tests.browser.apps.bulk_jobs.jobs import JOBS
from tests.browser.apps.bulk_jobs.playing import Play
from tests.browser.apps.bulk_jobs.stage import Stage
from tests.browser.apps.bulk_jobs.tabwright_player import TabwrightPlayer
from tests.support.pages import sample

pytestmark = pytest.mark.sampled_in_chromium

# Enough for a second page, or for more than a grid draws. The other jobs get three.
ROWS = {"paged_table": 110, "paged_cards": 22, "ag_grid": 60, "tabulator": 60}


@pytest.fixture(scope="module")
def stage(shared_browser):
    with Stage() as stage:
        yield stage


@pytest.mark.parametrize("job", sample("tabulator", rest=[job for job in JOBS if job != "tabulator"]))
async def test_a_bulk_job_takes_three_steps_and_one_approval(browser, stage, job):
    task, play = JOBS[job](stage, ROWS.get(job, 3)), Play(getattr(scripts, job))
    with pytest.raises((AssertionError, FileNotFoundError)):
        task.judge(lambda path: "Code,Name,Price,Shelf,Stock,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep")
    approvals = await TabwrightPlayer(browser).play(task, play)
    assert len(play.steps) <= 3
    assert len(approvals) <= 1, approvals
