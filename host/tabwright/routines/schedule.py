"""When a routine is due."""

import datetime

from tabwright.errors import TabwrightError


def next_after(schedule: str, moment: float) -> float:
    from cronsim import CronSim, CronSimError

    try:
        if len(schedule.split()) != 5:
            raise CronSimError("It needs five fields")
        return next(CronSim(schedule, datetime.datetime.fromtimestamp(moment))).timestamp()
    except (CronSimError, StopIteration) as error:
        raise TabwrightError(
            "invalid_arguments", f"{schedule!r} is no schedule like '0 9 * * MON-FRI'. {error or 'It never comes'}."
        ) from None
