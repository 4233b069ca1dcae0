"""A model's file: whether it is here, and the child process that fetches it."""

import asyncio
import importlib.util
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from tabwright.bridge.protocol.models import EmbeddedState
from tabwright.errors import ErrorCode, TabwrightError, as_known
from tabwright.events import Emit, Notice, Status
from tabwright.models.embedded.model_cache import RANKING_MODEL, cache_folder, parse_name, ranking_model
from tabwright.phrases import phrase

SIZE_SECS = 45


class Report(Struct):
    """One line of the child's output."""

    state: EmbeddedState
    code: ErrorCode | None = None  # with `state.error`


class Weights:
    def __init__(self, name: str, on_change: Callable[[EmbeddedState], None]) -> None:
        self.name = name
        self._state = EmbeddedState(name, "absent")
        self._on_change = on_change
        self._waiters: list[Callable[[], None]] = []
        self._fetch: asyncio.Task[TabwrightError | None] | None = None
        self._sizing: asyncio.Task[None] | None = None
        self._in_background = False

    def file(self) -> Path | None:
        source = parse_name(self.name)
        return source if isinstance(source, Path) else source.file()

    @property
    def state(self) -> EmbeddedState:
        if file := self.file():
            size = file.stat().st_size
            return replace(self._state, phase="ready", total_bytes=size, done_bytes=size, fraction=None, error=None)
        return self._state

    async def sized(self) -> EmbeddedState:
        if self.state.total_bytes is None and not self._fetch:
            if not self._sizing or self._sizing.done():  # several parts of a screen ask at once
                self._sizing = asyncio.create_task(self._ask_size())
            await asyncio.wait([self._sizing])
        return self.state

    def start(self) -> None:
        """Fetches until done or paused, whoever waits."""
        if not self.file():
            self._in_background = True
            self._fetching()

    async def pause(self) -> None:
        if fetch := self._fetch:
            fetch.cancel()
            await asyncio.wait([fetch])

    async def aclose(self) -> None:
        if self._sizing:
            self._sizing.cancel()
            await asyncio.wait([self._sizing])
        await self.pause()

    async def ready(self, emit: Emit, *, chosen: bool) -> Path:
        """The file, for a run. A download begins only if the user has `chosen` this model, by naming it."""
        _require_engine()
        if file := self.file():
            return file
        if chosen or self._fetch:
            return await self.obtain(emit)
        raise self.absent()

    def absent(self) -> TabwrightError:
        return TabwrightError(
            "model_absent",
            phrase("model_absent", model=self.name),
        )

    async def obtain(self, emit: Emit) -> Path:
        """The file, fetched if need be. A fetch that was only for this pauses when this is cancelled."""
        if file := self.file():
            return file
        announced = False

        def tell() -> None:
            nonlocal announced
            state = self._state
            if state.phase == "converting":
                emit(Status.of(phrase("model_converting", model=self.name), state.fraction))
            elif state.phase == "downloading" and state.total_bytes:
                total = size_text(state.total_bytes)
                if not announced:
                    announced = True
                    emit(
                        Notice.of(
                            phrase("model_download_begins", model=self.name, size=total, folder=str(cache_folder()))
                        )
                    )
                emit(
                    Status.of(
                        phrase("model_downloading", model=self.name, done=size_text(state.done_bytes), total=total),
                        state.fraction,
                    )
                )

        emit(Status.of(phrase("model_looking_up", model=self.name)))
        self._waiters.append(tell)
        try:
            await asyncio.wait([fetch := self._fetching()])
        finally:
            self._waiters.remove(tell)
            if not self._waiters and not self._in_background:
                await self.pause()
        if file := self.file():
            return file
        failure = None if fetch.cancelled() else fetch.result()
        raise failure or TabwrightError("model_download", phrase("model_download_paused"))

    async def fetch_missing(self, emit: Emit) -> Path:
        """Like `obtain`, but a model that is here without the ranking model gets that. For when the user asks."""
        if (file := self.file()) and not ranking_model():
            emit(Status.of(phrase("ranking_model_downloading", model=RANKING_MODEL)))
            try:
                await self._run_child("fetch")
            finally:
                self._change(phase="absent", total_bytes=None, done_bytes=0, fraction=None)
        return file or await self.obtain(emit)

    def measured(self, read_per_sec: float, written_per_sec: float) -> None:
        self._change(read_tokens_per_sec=read_per_sec, written_tokens_per_sec=written_per_sec)

    async def _ask_size(self) -> None:
        try:
            async with asyncio.timeout(SIZE_SECS):
                await self._run_child("size")
        except TimeoutError:
            self._change(error=phrase("hub_silent"))
        except Exception as error:
            self._change(error=as_known(error).phrase)

    def _fetching(self) -> asyncio.Task[TabwrightError | None]:
        async def fetch() -> TabwrightError | None:
            try:
                await self._run_child("fetch")
            except Exception as error:
                return as_known(error)
            return None

        def ended(task: asyncio.Task[TabwrightError | None]) -> None:
            self._fetch, self._in_background = None, False
            if self.file():  # should the file be deleted, its size is asked anew
                self._state = EmbeddedState(self.name, "absent")
            failure = None if task.cancelled() else task.result()
            self._change(phase="absent", fraction=None, error=failure.phrase if failure else None)

        if not self._fetch:
            self._fetch = asyncio.create_task(fetch())
            self._fetch.add_done_callback(ended)
            self._change(phase="downloading", error=None)
        return self._fetch

    async def _run_child(self, job: str) -> None:
        _require_engine()
        # The child ends when its input closes, so it never outlives this process.
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "tabwright.models.embedded.fetch", job, self.name),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
        )
        assert child.stdout
        try:
            async for line in child.stdout:
                report = msgspec.json.decode(line, type=Report)
                if report.code and report.state.error:
                    raise TabwrightError(report.code, report.state.error)
                if job == "fetch" or not self._fetch:
                    self._state = report.state
                    self._change()
            if status := await child.wait():
                raise TabwrightError("model_download", phrase("model_preparing_failed", model=self.name, status=status))
        finally:
            with suppress(ProcessLookupError):
                child.kill()
            await child.wait()

    def _change(self, **fields: object) -> None:
        self._state = replace(self._state, **fields)
        self._on_change(self.state)
        for tell in self._waiters:
            tell()


def _require_engine() -> None:
    if not importlib.util.find_spec("xllamacpp"):
        raise TabwrightError("model_load", phrase("embedded_engine_missing"))


def size_text(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
