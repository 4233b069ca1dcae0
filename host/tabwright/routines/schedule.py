"""When a routine is due."""

import datetime

from tabwright.errors import TabwrightError


def next_after(schedule: str, moment: float) -> float:
    from cronsim import CronSim, CronSimError

    try:
        if len(schedule.split()) != 5:
            raise CronSimError("It needs five fields")
        return next(CronSim(schedule, datetime.datetime.fromtimestamp(moment, _local_zone()))).timestamp()
    except (CronSimError, StopIteration) as error:
        raise TabwrightError(
            "invalid_arguments", f"{schedule!r} is no schedule like '0 9 * * MON-FRI'. {error or 'It never comes'}."
        ) from None


def _local_zone() -> datetime.tzinfo:
    """With a zone, cron makes up for a time that a change of the clocks skips. Read anew, since a laptop travels."""
    import tzlocal
    from dateutil import tz  # type: ignore[import-untyped]

    try:
        return tzlocal.reload_localzone()
    except (LookupError, ValueError):  # the system has rules, but no name for them
        zone: datetime.tzinfo = tz.tzlocal()
        return zone
