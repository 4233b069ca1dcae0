"""The one exception that crosses layers. A dependency's errors are translated to it where they arise."""

import errno
import logging
import traceback


class TabwrightError(Exception):
    """`message` says what happened and what to try. `code` is stable: codes are only ever added."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message

    def as_result(self) -> dict[str, str]:
        return {"error": self.message, "code": self.code}


def is_error(result: object) -> bool:
    return isinstance(result, dict) and result.keys() >= {"error", "code"}


def as_known(error: Exception) -> TabwrightError:
    """Any exception as one that a user can read, for the few places that must outlive every failure."""
    if isinstance(error, TabwrightError):
        return error
    if isinstance(error, ExceptionGroup):
        return as_known(error.exceptions[0])
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return disk_full()
    # An exception's text may quote a page or a key, so only its type and its place are logged.
    logging.getLogger(__name__).error("%s at\n%s", type(error), "".join(traceback.format_tb(error.__traceback__)))
    return TabwrightError("internal", f"Tabwright failed with {type(error).__name__}. Its log says where.")


def disk_full() -> TabwrightError:
    return TabwrightError("disk_full", "The disk is full. Free some space, then try again.")
