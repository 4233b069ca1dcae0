"""The child process `fetch size|fetch NAME`: says a model's size, or downloads and converts it."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import msgspec
from filelock import FileLock, Timeout

from tabwright.bridge.protocol.models import EmbeddedState
from tabwright.errors import TabwrightError, as_known
from tabwright.models.embedded import hub
from tabwright.models.embedded.model_cache import HubName, cache_folder, parse_name, ranking_folder, ranking_model
from tabwright.models.embedded.weights import Report, size_text
from tabwright.phrases import phrase

REPORT_SECS = 0.25
CONVERTED_SHARE = 0.55  # the most that a converted model takes of its 16-bit weights' size


class Fetch:
    """What is missing of a chat model, and of the ranking model that comes with it."""

    def __init__(self, typed: str, name: Path | HubName) -> None:
        self._typed = typed
        self._name = name if isinstance(name, HubName) and not name.file() else None
        self._files = hub.choose_files(self._name) if self._name else []
        self._converts = bool(self._files) and not self._files[0].name.endswith(".gguf")
        self._home = self._name.folder if self._name else ranking_folder()
        self._folder = self._home / "weights" if self._converts else self._home
        self._ranking_files: list[hub.HubFile] = []
        if not ranking_model():
            with self._optional():
                self._ranking_files = hub.ranking_files()
        self._reported = ("", 0.0)

    def say_size(self) -> None:
        _print(Report(EmbeddedState(self._typed, "absent", self._total, self._have())))

    def run(self) -> None:
        # The ranking model comes first, since the chat model's record is what says that all is done.
        if self._ranking_files:
            with self._optional(), self._locked(ranking_folder()):
                for file in self._ranking_files:
                    self._download(file, ranking_folder())
        if self._name:
            with self._locked(self._home):
                self._fetch_chat_model(self._name)

    def _fetch_chat_model(self, name: HubName) -> None:
        if name.file():
            return
        self._check_space()
        self._folder.mkdir(exist_ok=True)
        paths = {file.name: self._download(file, self._folder) for file in self._files}
        name.mark_ready(self._convert(name, paths) if self._converts else paths[self._files[0].name])
        if self._converts:
            shutil.rmtree(self._folder)

    @contextmanager
    def _optional(self) -> Iterator[None]:
        """A chat model is of use without the ranking model, so only a fetch of that alone fails with it."""
        try:
            yield
        except (TabwrightError, OSError):
            if not self._name:
                raise
            self._ranking_files = []

    @contextmanager
    def _locked(self, folder: Path) -> Iterator[None]:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / "fetch.lock")
        while not lock.is_locked:  # another browser's host may be at it
            self._report("downloading", self._have() / self._total)
            with suppress(Timeout):
                lock.acquire(REPORT_SECS)
        try:
            yield
        finally:
            lock.release()

    def _download(self, file: hub.HubFile, folder: Path) -> Path:
        others = self._have() - file.have(folder)
        return hub.download(file, folder, lambda done: self._report("downloading", (others + done) / self._total))

    def _convert(self, name: HubName, paths: dict[str, Path]) -> Path:
        from tabwright.models.embedded.convert import convert

        draft = self._folder / "converted.part"
        convert(paths, draft, lambda fraction: self._report("converting", fraction))
        return draft.replace(name.folder / f"{name.repo.partition('/')[2]}.gguf")

    def _check_space(self) -> None:
        (self._folder / "converted.part").unlink(missing_ok=True)
        needed = self._total - self._have()
        if self._converts:
            needed += int(sum(file.size for file in self._files) * CONVERTED_SHARE)
        if needed > (free := shutil.disk_usage(self._home).free):
            raise TabwrightError(
                "disk_full",
                phrase(
                    "model_needs_space",
                    model=self._typed,
                    needed=size_text(needed),
                    folder=str(cache_folder()),
                    free=size_text(free),
                ),
            )

    @property
    def _total(self) -> int:
        return sum(file.size for file in [*self._files, *self._ranking_files])

    def _have(self) -> int:
        ranking = sum(file.have(ranking_folder()) for file in self._ranking_files)
        return ranking + sum(file.have(self._folder) for file in self._files)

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
        fetch = Fetch(typed, parse_name(typed))
        if job == "size":
            return fetch.say_size()
        # On Windows, a thread that waits on stdin blocks the import of NumPy.
        import numpy  # noqa: F401

        threading.Thread(target=_end_with_parent, daemon=True).start()
        fetch.run()
    except PermissionError:
        said = phrase("model_folder_unwritable", folder=str(cache_folder()))
        _print(Report(EmbeddedState(typed, "absent", error=said), "model_download"))
    except Exception as error:
        known = as_known(error)
        _print(Report(EmbeddedState(typed, "absent", error=known.phrase), known.code))


if __name__ == "__main__":
    main(*sys.argv[1:])
