"""Chooses the backend that runs commands."""

import asyncio
import contextlib
import logging

from tabwright.bridge.protocol.plugins import BackendState, RuntimeReport
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.runtime.adapter import RuntimeAdapter
from tabwright.runtime.docker import DockerRuntime
from tabwright.runtime.native import NativeRuntime
from tabwright.runtime.sandbox import SandboxedRuntime
from tabwright.runtime.wasm import WasmRuntime
from tabwright.runtime.wasmer_engine import WasmerRuntime
from tabwright.runtime.wasmtime_engine import WasmtimeRuntime
from tabwright.store.config import Config
from tabwright.store.paths import Paths
from tabwright.store.settings import Settings

log = logging.getLogger(__name__)


async def create_runtime(config: Settings, paths: Paths | None = None) -> RuntimeAdapter:
    """A backend or a sandbox that is named and unavailable is an error, never a fall to weaker isolation."""
    backend, sandbox = config.runtime.backend, config.security.sandbox.backend
    if backend == "wasm":
        return await _required(wasm_runtime(config, paths or Paths.from_environment()))
    if backend == "docker":
        return await _required(DockerRuntime(config))
    if backend == "auto" and await (docker := DockerRuntime(config)).is_available():
        return docker
    if sandbox == "bubblewrap":
        return await _required(SandboxedRuntime(config))
    bare = NativeRuntime(config)
    if sandbox == "auto":
        if not (obstacle := await (sandboxed := SandboxedRuntime(config)).obstacle()):
            return sandboxed
        bare.why_unsandboxed = obstacle.cause
    return bare


def wasm_runtime(config: Settings, paths: Paths) -> WasmRuntime:
    return (WasmerRuntime if config.runtime.wasm.engine == "wasmer" else WasmtimeRuntime)(config, paths)


async def _required(adapter: RuntimeAdapter) -> RuntimeAdapter:
    if problem := await adapter.problem():
        raise TabwrightError("unavailable", problem)
    return adapter


class Runtimes:
    """Chooses once, and again only when the settings for commands change."""

    def __init__(self, config: Config, paths: Paths) -> None:
        self._config, self._paths = config, paths
        self._chosen_for: object = None
        self._choice: asyncio.Task[RuntimeAdapter] | None = None
        self._wasm: WasmRuntime | None = None
        self._all: list[RuntimeAdapter] = []

    def start(self) -> None:
        """Called once by a browser's host, after its handshake: begins to choose, without waiting."""
        with contextlib.suppress(TabwrightError):
            self._choosing()

    async def chosen(self) -> RuntimeAdapter:
        return await asyncio.shield(self._choosing())

    async def wasm(self) -> WasmRuntime:
        """For a `.wasm` tool, whatever the backend."""
        settings = self._current()
        if not self._wasm:
            await _required(engine := wasm_runtime(settings, self._paths))
            self._all.append(engine)
            self._wasm = engine
        return self._wasm

    async def report(self) -> RuntimeReport:
        settings = self._current()
        engine = settings.runtime.wasm.engine
        others = {"docker": DockerRuntime(settings), "bubblewrap": SandboxedRuntime(settings)}
        others |= {"native": NativeRuntime(settings), engine: wasm_runtime(settings, self._paths)}
        states = [BackendState(name, await adapter.problem()) for name, adapter in others.items()]
        try:
            chosen = await self.chosen()
        except TabwrightError as error:
            return RuntimeReport(states, None, error.phrase, None)
        name = engine if chosen.name == "wasm" else chosen.sandbox or chosen.name
        if settings.runtime.backend != "auto":
            reason = phrase("backend_chosen_as_named", backend=name)
        elif chosen.name == "docker":
            reason = phrase("backend_chosen_with_docker", backend=name)
        else:
            reason = phrase("backend_chosen_without_docker", backend=name)
        return RuntimeReport(states, name, reason, chosen.describe("shell"))

    async def aclose(self) -> None:
        if self._choice:
            self._choice.cancel()
            await asyncio.gather(self._choice, return_exceptions=True)
        await asyncio.gather(*(adapter.aclose() for adapter in self._all))

    def _current(self) -> Settings:
        settings = self._config.settings
        if (settings.runtime, settings.security) != self._chosen_for:
            self._chosen_for, self._choice, self._wasm = (settings.runtime, settings.security), None, None
        return settings

    def _choosing(self) -> asyncio.Task[RuntimeAdapter]:
        async def choose() -> RuntimeAdapter:
            self._all.append(adapter := await create_runtime(settings, self._paths))
            log.info("Commands run on %s, with the sandbox %s", adapter.name, adapter.sandbox)
            return adapter

        settings = self._current()
        # A named backend that was unavailable may have been started since.
        if not self._choice or (self._choice.done() and self._choice.exception()):
            self._choice = asyncio.create_task(choose())
        return self._choice
