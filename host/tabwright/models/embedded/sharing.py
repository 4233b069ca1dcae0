"""One server per model, for all of a user's processes. Each holds a lock while it uses it, which a crash frees too."""

import asyncio
import os
import secrets
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from filelock import BaseFileLock, FileLock, Timeout
from msgspec import Struct

from tabwright.errors import TabwrightError
from tabwright.models.history import fingerprint
from tabwright.phrases import phrase
from tabwright.store.paths import Paths, private_folder

POLL_SECS = 0.05


class Address(Struct):
    version: int
    pid: int
    url: str
    key: str


@dataclass(frozen=True)
class Place:
    """The folder in which a server and its users meet."""

    folder: Path

    @property
    def address_file(self) -> Path:
        return self.folder / "server.json"

    def lock(self, name: str) -> BaseFileLock:
        """`door` is held to join, to start the server and to end it; `server` as long as that runs."""
        return FileLock(self.folder / f"{name}.lock", mode=0o600, thread_local=False, timeout=0)

    def is_held(self, name: str) -> bool:
        try:
            with self.lock(name):
                return False
        except Timeout:
            return True

    def has_users(self) -> bool:
        for file in self.folder.glob("user-*.lock"):
            if self.is_held(file.stem):
                return True
            file.unlink(missing_ok=True)
        return False


class Lease:
    """This process's use of a server."""

    def __init__(self, paths: Paths, model: Path, context_tokens: int) -> None:
        identity = fingerprint([str(model), context_tokens])[:16]
        self._place = Place(private_folder(paths.private("models") / identity))
        # By the file's size and time too, since a state is only of use with the weights that made it.
        facts = model.stat()
        weights = fingerprint([str(model), facts.st_size, facts.st_mtime_ns])[:16]
        self.prefixes = private_folder(private_folder(paths.cache / "prefixes") / weights)
        self._log = private_folder(paths.logs) / "model-server.log"
        self._model, self._context_tokens = model, context_tokens
        self._user = self._place.lock(f"user-{secrets.token_hex(8)}")
        self._child: subprocess.Popen[bytes] | None = None

    def address(self) -> Address | None:
        """Only of a live server, so that nothing is sent to whoever got a dead one's port."""
        with suppress(FileNotFoundError):
            if self._user.is_locked and self._place.is_held("server"):
                return msgspec.json.decode(self._place.address_file.read_bytes(), type=Address)
        return None

    async def acquire(self) -> Address:
        started = False
        while True:
            with suppress(Timeout), self._place.lock("door"):
                self._user.acquire()
                if address := self.address():
                    return address
                ours_runs = self._child is not None and self._child.poll() is None
                if not ours_runs and not self._place.is_held("server"):
                    if started and self._child and self._child.returncode:
                        raise self._failure()
                    self._start()
                    started = True
            await asyncio.sleep(POLL_SECS)

    def release(self) -> None:
        self._user.release(force=True)

    def _start(self) -> None:
        self._place.address_file.unlink(missing_ok=True)
        arguments = map(str, (self._place.folder, self._model, self._context_tokens, self.prefixes))
        with self._log.open("wb") as log:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", "tabwright.models.embedded.serve", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Threads that spin while they wait for each other crawl when the browser needs a core too.
                env={"GOMP_SPINCOUNT": "10000", **os.environ},
                start_new_session=True,  # it may outlive the process that started it
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    def _failure(self) -> TabwrightError:
        return TabwrightError(
            "model_load",
            phrase("model_load_failed", model=str(self._model), log=str(self._log)),
        )
