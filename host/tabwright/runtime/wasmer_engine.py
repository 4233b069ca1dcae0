"""WASI modules on the `wasmer` command."""

import asyncio
import contextlib
import hashlib
import shutil
import tempfile
from pathlib import Path

from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase
from tabwright.runtime.adapter import WORKSPACE, Job, Running, Sink
from tabwright.runtime.process import Process
from tabwright.runtime.wasm import WasmRuntime
from tabwright.runtime.wasm_memory import with_memory_limit
from tabwright.store.paths import write_atomically


class WasmerRuntime(WasmRuntime):
    async def problem(self) -> Phrase | None:
        return None if shutil.which("wasmer") else phrase("wasmer_missing")

    def describe(self, tool: str = "") -> Phrase:
        return phrase("wasmer_described", description=super().describe(tool))

    async def start(self, job: Job, stdout: Sink, stderr: Sink) -> Running:
        if not (program := shutil.which("wasmer")):
            raise TabwrightError("unavailable", phrase("wasmer_missing"))
        module = await asyncio.to_thread(self._limited, self.module_file(job.command))
        words = [program, "run", "--quiet", f"--wasmer-dir={self.cache}", f"--cache-dir={self.cache}"]
        with contextlib.ExitStack() as stack:
            for folder in stack.enter_context(self.folders(job)):
                host = folder.host
                if not folder.is_writable:  # wasmer has no read-only grant, so the module gets a copy
                    host = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tabwright-")), "copy")
                    await asyncio.to_thread(shutil.copytree, folder.host, host, ignore=_unplain)
                words.append(f"--volume={host}:{folder.guest}")
                if folder.guest == WORKSPACE:
                    words.append(f"--cwd={job.working_dir_under(WORKSPACE)}")
            if self.grants.network:
                words.append("--net")
            # As its own environment, since other users can read a command line.
            words += ["--forward-host-env", str(module), "--", *job.args]
            process = await Process.start(words, self.environment(job), None, job.options.stdin, stdout, stderr)
            process.cleanup.push(stack.pop_all())
        return process

    def _limited(self, file: Path) -> Path:
        """wasmer has no memory limit, so the limit is written into a copy of the module."""
        content = file.read_bytes()
        limited = self.cache / f"{hashlib.sha256(content).hexdigest()}-{self.memory_bytes}" / f"{file.stem}.wasm"
        if not limited.exists():
            write_atomically(limited, with_memory_limit(content, self.memory_bytes, file.name))
        return limited


def _unplain(folder: str, names: list[str]) -> list[str]:
    paths = (Path(folder, name) for name in names)
    return [path.name for path in paths if path.is_symlink() or not (path.is_file() or path.is_dir())]
