"""File locks, which the system lifts when their process dies."""

from contextlib import ExitStack
from pathlib import Path


def held_lock(file: Path) -> ExitStack | None:
    """None while someone else holds it."""
    from filelock import FileLock, Timeout

    held = ExitStack()
    try:
        held.enter_context(FileLock(file, blocking=False))
    except Timeout:
        return None
    return held
