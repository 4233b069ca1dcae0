import time
from datetime import datetime

import pytest

from tabwright.routines.schedule import next_after


@pytest.fixture(params=["Europe/Berlin", "CET-1CEST,M3.5.0,M10.5.0/3"], autouse=True)
def zone(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize(
    ("schedule", "moments"),
    [
        ("30 2 * * *", ["03-27T02:30+01:00", "03-28T03:00+02:00", "03-29T02:30+02:00"]),
        ("30 2 * * *", ["10-30T02:30+02:00", "10-31T02:30+02:00", "11-01T02:30+01:00"]),
        ("0 * * * *", ["10-31T02:00+02:00", "10-31T02:00+01:00", "10-31T03:00+01:00"]),
    ],
)
def test_a_change_of_the_clocks_neither_skips_nor_repeats_a_run(schedule, moments):
    times = [datetime.fromisoformat(f"2027-{moment}").timestamp() for moment in moments]
    assert [next_after(schedule, moment) for moment in times[:-1]] == times[1:]
