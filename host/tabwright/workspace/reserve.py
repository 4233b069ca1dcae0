"""Room that is set aside, and given back when a command fills the disk.

The history and the mirror's record can then still be saved, and so the command that frees the disk can run.
"""

import shutil
from contextlib import suppress
from pathlib import Path

RESERVE_BYTES = 4 * 2**20
NAME = "reserve"


def is_disk_full(folder: Path) -> bool:
    """Still true once the reserve is given back."""
    return shutil.disk_usage(folder).free < 2 * RESERVE_BYTES


def adjust(folder: Path) -> None:
    """Before and after each command."""
    file = folder / NAME
    with suppress(OSError):
        free = shutil.disk_usage(folder).free
        if free < RESERVE_BYTES:
            file.unlink()
        elif free > 4 * RESERVE_BYTES and not file.exists():
            file.write_bytes(bytes(RESERVE_BYTES))
