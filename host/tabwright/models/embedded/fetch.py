"""The child process `fetch size|fetch NAME`: says a model's size, or downloads and converts it."""

import os
import shutil
import sys
import threading
import time
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock, Timeout

from tabwright.bridge.protocol.models import EmbeddedState
from tabwright.errors import TabwrightError, as_known
from tabwright.models.embedded import hub
from tabwright.models.embedded.shelf import HubName, parse_name, shelf
from tabwright.models.embedded.weights import Report, size_text

REPORT_SECS = 0.25
CONVERTED_SHARE = 0.55  # the most that a converted model takes of its 16-bit weights' size


class Fetch:
    def __init__(self, typed: str, name: HubName) -> None:
        self._typed, self._name = typed, name
        self._files = hub.choose_files(name)
        self._converts = not self._files[0].name.endswith(".gguf")
        self._folder = name.folder / "weights" if self._converts else name.folder
        self._total = sum(file.size for file in self._files)
        self._reported = ("", 0.0)

    def say_size(self) -> None:
        _print(Report(EmbeddedState(self._typed, "absent", self._total, self._have())))

    def run(self) -> None:
        self._name.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._name.folder / "fetch.lock")
        while not lock.is_locked:  # another browser's host may be at it
            self._report("downloading", self._have() / self._total)
            try:
                lock.acquire(REPORT_SECS)
            except Timeout:
                continue
        if self._name.file():
            return
        self._check_space()
        self._folder.mkdir(exist_ok=True)
        paths = {file.name: self._download(file) for file in self._files}
        self._name.mark_ready(self._convert(paths) if self._converts else paths[self._files[0].name])
        if self._converts:
            shutil.rmtree(self._folder)

    def _download(self, file: hub.HubFile) -> Path:
        others = self._have() - file.have(self._folder)
        return hub.download(file, self._folder, lambda done: self._report("downloading", (others + done) / self._total))

    def _convert(self, paths: dict[str, Path]) -> Path:
        from tabwright.models.embedded.convert import convert

        draft = self._folder / "converted.part"
        convert(paths, draft, lambda fraction: self._report("converting", fraction))
        return draft.replace(self._name.folder / f"{self._name.repo.partition('/')[2]}.gguf")

    def _check_space(self) -> None:
        (self._folder / "converted.part").unlink(missing_ok=True)
        needed = self._total - self._have() + int(self._total * CONVERTED_SHARE * self._converts)
        if needed > (free := shutil.disk_usage(self._name.folder).free):
            raise TabwrightError(
                "disk_full",
                f"{self._typed} needs {size_text(needed)} in {shelf()}, where {size_text(free)} is free. "
                "Free some space, or set HF_HOME to another disk.",
            )

    def _have(self) -> int:
        return sum(file.have(self._folder) for file in self._files)

    def _report(self, phase: Literal["downloading", "converting"], fraction: float) -> None:
        if phase != self._reported[0] or time.monotonic() > self._reported[1] + REPORT_SECS:
            self._reported = (phase, time.monotonic())
            done = round(self._total * fraction) if phase == "downloading" else self._total
            _print(Report(EmbeddedState(self._typed, phase, self._total, done, fraction)))


def _print(report: Report) -> None:
    os.write(sys.stdout.fileno(), msgspec.json.encode(report) + b"\n")


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main(job: str, typed: str) -> None:
    try:
        name = parse_name(typed)
        assert isinstance(name, HubName)
        fetch = Fetch(typed, name)
        if job == "size":
            return fetch.say_size()
        # On Windows, a thread that waits on stdin blocks the import of NumPy.
        import numpy  # noqa: F401

        threading.Thread(target=_end_with_parent, daemon=True).start()
        fetch.run()
    except PermissionError:
        message = f"Tabwright may not write to {shelf()}. Change that, or set HF_HOME to another folder."
        _print(Report(EmbeddedState(typed, "absent", error=message), "model_download"))
    except Exception as error:
        known = as_known(error)
        _print(Report(EmbeddedState(typed, "absent", error=known.message), known.code))


if __name__ == "__main__":
    main(*sys.argv[1:])
