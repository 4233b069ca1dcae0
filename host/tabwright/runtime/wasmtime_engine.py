"""WASI modules on wasmtime, in this process."""

import asyncio
import contextlib
import hashlib
import importlib.util
import os
import struct
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase
from tabwright.runtime.adapter import KILLED, WORKSPACE, Folder, Job, Running, Sink
from tabwright.runtime.wasm import WasmRuntime
from tabwright.store.paths import Paths, write_atomically
from tabwright.store.settings import Settings

if TYPE_CHECKING:
    import wasmtime

WASI = "wasi_snapshot_preview1"
TRAPPED = 134  # as a shell reports SIGABRT
MAX_PARALLEL = 64
MAX_TABLE_ELEMENTS = 1_000_000
END_SECS = 1
# The binding keeps its callbacks in lists that threads must not change at once.
_callbacks = threading.RLock()


class WasmtimeRuntime(WasmRuntime):
    def __init__(self, settings: Settings, paths: Paths) -> None:
        super().__init__(settings, paths)
        self._idle: list[_Machine] = []
        self._threads = ThreadPoolExecutor(MAX_PARALLEL, "wasm")

    async def problem(self) -> Phrase | None:
        if not importlib.util.find_spec("wasmtime"):
            return phrase("wasmtime_missing")
        if self.grants.network:
            return phrase("wasmtime_has_no_network")
        return None

    async def start(self, job: Job, stdout: Sink, stderr: Sink) -> Running:
        if self.grants.network:
            raise TabwrightError("unavailable", phrase("wasmtime_has_no_network"))
        file = self.module_file(job.command)
        machine = self._idle.pop() if self._idle else _Machine(self.cache)
        machine.begin(stdout, stderr)
        reading, writing = os.pipe() if job.options.stdin is None else (None, None)

        def run() -> int:
            with self.folders(job) as folders, contextlib.ExitStack() as stack:
                stdin = None
                if reading is not None:
                    stack.callback(os.close, reading)
                    stdin = Path(f"/dev/fd/{reading}")
                elif job.options.stdin:
                    stdin = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tabwright-")), "stdin")
                    stdin.write_bytes(job.options.stdin)
                return machine.run(
                    file, job, self.environment(job), _with_start(folders, job), stdin, self.memory_bytes
                )

        ending = asyncio.get_running_loop().run_in_executor(self._threads, run)
        return _Instance(machine, ending, writing, self._idle)

    async def aclose(self) -> None:
        self._threads.shutdown(wait=False)


class _Instance:
    def __init__(
        self, machine: "_Machine", ending: "asyncio.Future[int]", stdin: int | None, idle: list["_Machine"]
    ) -> None:
        self._machine, self._ending, self._stdin, self._idle = machine, ending, stdin, idle

    async def write(self, data: bytes) -> None:
        assert self._stdin is not None
        await asyncio.to_thread(os.write, self._stdin, data)

    async def wait(self) -> int:
        return await asyncio.shield(self._ending)

    async def end(self) -> None:
        if not self._ending.done():
            self._machine.interrupt()
        if self._stdin is not None:
            os.close(self._stdin)
        if self._ending.done() or (await asyncio.wait([self._ending], timeout=END_SECS))[0]:
            self._ending.exception()
            self._idle.append(self._machine)


class _Machine:
    """An engine runs one module at a time, since interrupting it stops all that it runs."""

    def __init__(self, cache: Path) -> None:
        import wasmtime

        config = wasmtime.Config()
        config.epoch_interruption = True
        self._engine, self._cache = wasmtime.Engine(config), cache
        self._modules: dict[Path, tuple[object, wasmtime.Module]] = {}
        self._stop = threading.Event()
        self._exit_code: int | None = None
        self._linker = wasmtime.Linker(self._engine)
        self._linker.define_wasi()
        self._linker.allow_shadowing = True
        number = wasmtime.ValType.i32
        with _callbacks:
            # wasmtime's own can't be interrupted, and refuses exit codes from 126.
            sleeping = wasmtime.FuncType([number() for _ in range(4)], [number()])
            self._linker.define_func(WASI, "poll_oneoff", sleeping, self._poll, access_caller=True)
            self._linker.define_func(WASI, "proc_exit", wasmtime.FuncType([number()], []), self._exit)

    def begin(self, stdout: Sink, stderr: Sink) -> None:
        self._stdout, self._stderr, self._exit_code = stdout, stderr, None
        self._stop.clear()

    def interrupt(self) -> None:
        self._engine.increment_epoch()  # or a module that is woken from its sleep would run on for a moment
        self._stop.set()
        self._engine.increment_epoch()  # for one that has started in between

    def run(
        self, file: Path, job: Job, env: dict[str, str], folders: list[Folder], stdin: Path | None, memory: int
    ) -> int:
        import wasmtime

        module = self._module(file)
        store, wasi = wasmtime.Store(self._engine), wasmtime.WasiConfig()
        try:
            wasi.argv, wasi.env = [file.stem, *job.args], list(env.items())
            if stdin:
                wasi.stdin_file = str(stdin)
            for folder in folders:
                wasi.preopen_dir(str(folder.host), folder.guest, folder.is_writable)
            with _callbacks:
                wasi.stdout_custom, wasi.stderr_custom = self._stdout, self._stderr
            store.set_wasi(wasi)
            store.set_limits(memory_size=memory, table_elements=MAX_TABLE_ELEMENTS, memories=1)
            store.set_epoch_deadline(1)
            if self._stop.is_set():
                return KILLED
            start = self._linker.instantiate(store, module).exports(store).get("_start")
            if not isinstance(start, wasmtime.Func):
                raise TabwrightError("invalid_module", phrase("wasm_not_command", module=file.name))
            start(store)
        except (wasmtime.Trap, wasmtime.WasmtimeError) as error:
            if self._exit_code is None and not self._stop.is_set():
                self._stderr(f"{error}\n".encode())
                return TRAPPED
        finally:
            with _callbacks:
                store.close()
        return KILLED if self._stop.is_set() else self._exit_code or 0

    def _module(self, file: Path) -> "wasmtime.Module":
        import wasmtime

        status = file.stat()
        stamp = (status.st_ctime_ns, status.st_size)
        if self._modules.get(file, (None,))[0] != stamp:
            content = file.read_bytes()
            compiled = self._cache / f"{hashlib.sha256(content).hexdigest()}.cwasm"
            try:
                module = wasmtime.Module.deserialize_file(self._engine, str(compiled))
            except wasmtime.WasmtimeError:  # not there yet, or made by another version
                try:
                    module = wasmtime.Module(self._engine, content)
                except wasmtime.WasmtimeError as error:
                    raise TabwrightError(
                        "invalid_module", phrase("wasm_module_invalid", module=file.name, cause=str(error))
                    ) from None
                write_atomically(compiled, bytes(module.serialize()))
            self._modules[file] = stamp, module
        return self._modules[file][1]

    def _exit(self, code: int) -> None:
        # An exception here would pass through a variable that all threads share, so the engine stops the module.
        if self._exit_code is None:
            self._exit_code = code & 0xFF
        self._engine.increment_epoch()

    def _poll(self, caller: Any, subscriptions: int, events: int, count: int, written: int) -> int:
        """Files are always ready. Otherwise, this sleeps until the first clock is due."""
        memory = caller["memory"]
        wanted = []
        for userdata, kind, clock, nanoseconds, flags in struct.iter_unpack(
            "<QB7xI4xQ8xH6x", memory.read(caller, subscriptions, subscriptions + 48 * max(count, 0))
        ):
            is_deadline = flags & 1 and clock == 0
            wanted.append((0 if kind else nanoseconds / 1e9 - time.time() * is_deadline, userdata, kind))
        if not wanted:
            return 28  # EINVAL
        soonest = max(min(wanted)[0], 0)
        self._stop.wait(min(soonest, threading.TIMEOUT_MAX))
        due = [
            struct.pack("<QHB5xQ8x", userdata, 0, kind, 1) for seconds, userdata, kind in wanted if seconds <= soonest
        ]
        with contextlib.suppress(IndexError):
            memory.write(caller, b"".join(due), events)
            memory.write(caller, struct.pack("<I", len(due)), written)
        return 0


def _with_start(folders: list[Folder], job: Job) -> list[Folder]:
    """WASI has no working folder: relative paths go to the one that is granted as "."."""
    for folder in folders:
        if folder.guest == WORKSPACE and job.working_dir:
            return [*folders, Folder(job.working_dir, ".", folder.is_writable)]
    return folders
