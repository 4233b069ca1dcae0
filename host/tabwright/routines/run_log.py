"""A run's entry in its routine's list, which stays true if its process dies."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from tabwright.errors import TabwrightError
from tabwright.store.locks import held_lock
from tabwright.store.paths import Paths
from tabwright.store.runs import Run, Runs


class RunLog:
    """Holds a lock while the run is under way."""

    def __init__(self, name: str, began: float, paths: Paths, runs: Runs) -> None:
        self._name, self._runs, self._file = name, runs, _lock_file(began, paths)
        self._lock = held_lock(self._file)

    def note(self, run: Run) -> None:
        self._runs.add(self._name, run)

    def close(self) -> None:
        if self._lock:
            self._lock.close()
            self._file.unlink(missing_ok=True)


def runs_of(name: str, paths: Paths, runs: Runs) -> list[Run]:
    """One whose process has died is listed as ended."""
    for run in runs.of(name):
        if run.state in ("running", "waiting") and (lock := held_lock(file := _lock_file(run.time, paths))):
            with lock, suppress(TabwrightError):
                # It may have ended since the list was read.
                for dead in [one for one in runs.of(name) if one == run]:
                    runs.add(name, replace(dead, state="ended"))
            file.unlink(missing_ok=True)
    return runs.of(name)


def _lock_file(began: float, paths: Paths) -> Path:
    return paths.private("locks") / f"run-{began:.6f}.lock"
