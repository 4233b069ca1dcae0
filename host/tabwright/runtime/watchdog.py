"""One process that outlives its host, and ends the commands that the host was running when it died."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from typing import IO

Ward = int | list[str]
"""A process group, or a daemon's address and one of its containers."""


def watch(ward: Ward) -> None:
    _tell(["watch", ward])


def release(ward: Ward) -> None:
    _tell(["release", ward])


@contextlib.contextmanager
def watching(ward: Ward) -> Iterator[None]:
    watch(ward)
    try:
        yield
    finally:
        release(ward)


def kill_tree(leader: int, *, is_alive: bool = True) -> None:
    """Its process group, and those of its descendants that left the group."""
    if is_alive:
        import psutil

        with contextlib.suppress(psutil.Error):
            parent = psutil.Process(leader)
            for process in (*parent.children(recursive=True), parent):
                with contextlib.suppress(psutil.Error):
                    process.kill()
    if sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def _tell(message: object) -> None:
    line = json.dumps(message).encode() + b"\n"
    try:
        _pipe().write(line)
    except OSError:  # someone ended the watchdog
        _pipe.cache_clear()
        _pipe().write(line)


@cache
def _pipe() -> IO[bytes]:
    command, nothing = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
    # Apart from the terminal, so that Ctrl+C there doesn't end it.
    flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    process = subprocess.Popen(
        command, 0, stdin=subprocess.PIPE, stdout=nothing, stderr=nothing, start_new_session=True, creationflags=flags
    )
    assert process.stdin
    return process.stdin


def _guard() -> None:
    wards: list[Ward] = []
    for line in sys.stdin.buffer:
        verb, ward = json.loads(line)
        wards = [*wards, ward] if verb == "watch" else [one for one in wards if one != ward]
    for ward in sorted(wards, key=lambda one: isinstance(one, list)):
        if isinstance(ward, int):
            kill_tree(ward)
            continue
        from tabwright.runtime.docker_daemon import connect

        with contextlib.suppress(Exception):
            connect(ward[0] or None).remove_container(ward[1], v=True, force=True)


if __name__ == "__main__":
    _guard()
