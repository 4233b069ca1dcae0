"""The checks of `tests.bench.jobs` can fail, and can pass."""

import pytest

from tests.bench.jobs.applications import APPLICATIONS
from tests.bench.jobs.job import Outcome, fault_in


@pytest.mark.full
@pytest.mark.parametrize("name", APPLICATIONS)
def test_each_check_fails_on_the_untouched_state_and_passes_once_its_job_is_done(name, tmp_path):
    application = APPLICATIONS[name]
    with application.start(tmp_path) as app:
        for prepare in application.JOBS:
            task = prepare(app)
            assert fault_in(task, Outcome(f"Done: {task.request}", task.files)), prepare.__name__
        for prepare in application.JOBS:
            task = prepare(app)
            assert fault_in(task, task.solve() or Outcome()) is None, prepare.__name__
