"""When a routine is due."""

import datetime

from tabwright.errors import TabwrightError
from tabwright.phrases import joined, phrase, verbatim


def next_after(schedule: str, moment: float) -> float:
    from cronsim import CronSim, CronSimError

    malformed = phrase("schedule_malformed", schedule=schedule)
    try:
        if len(schedule.split()) == 5:
            return next(CronSim(schedule, datetime.datetime.fromtimestamp(moment, _local_zone()))).timestamp()
    except StopIteration:
        raise TabwrightError("invalid_arguments", phrase("schedule_never_due", schedule=schedule)) from None
    except CronSimError as error:
        raise TabwrightError("invalid_arguments", joined(malformed, verbatim(f"{error}."))) from None
    raise TabwrightError("invalid_arguments", malformed)


def _local_zone() -> datetime.tzinfo:
    """With a zone, cron makes up for a time that a change of the clocks skips. Read anew, since a laptop travels."""
    import tzlocal
    from dateutil import tz  # type: ignore[import-untyped]

    try:
        return tzlocal.reload_localzone()
    except (LookupError, ValueError):  # the system has rules, but no name for them
        zone: datetime.tzinfo = tz.tzlocal()
        return zone
