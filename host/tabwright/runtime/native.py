"""Commands as the user's own processes."""

import os
import sys
from pathlib import Path

from tabwright.phrases import Phrase, phrase
from tabwright.runtime import windows
from tabwright.runtime.adapter import Job, Running, RuntimeAdapter, Sink
from tabwright.runtime.process import Process


class NativeRuntime(RuntimeAdapter):
    name = "native"
    legacy_encoding = "oem" if sys.platform == "win32" else None

    @property
    def is_confined(self) -> bool:
        return False

    async def problem(self) -> Phrase | None:
        return None

    def describe(self, tool: str = "") -> Phrase:
        return phrase("native_described", shell=self._shell)

    def shell_words(self, line: str) -> list[str]:
        return [self._shell, "/c" if windows.is_cmd(self._shell) else "-c", line]

    async def start(self, job: Job, stdout: Sink, stderr: Sink) -> Running:
        words = [job.command, *job.args]
        return await Process.start(words, self.environment(job), job.working_dir, job.options.stdin, stdout, stderr)

    def environment(self, job: Job) -> dict[str, str]:
        own = self.inherited() | self.settings.native.env | dict(job.env)
        return windows.environment(own) if sys.platform == "win32" else own

    @property
    def _shell(self) -> str:
        if self.settings.native.shell:
            return str(Path(self.settings.native.shell).expanduser())
        if sys.platform == "win32":
            return os.environ.get("COMSPEC", "cmd.exe")
        return "/bin/bash" if Path("/bin/bash").exists() else "/bin/sh"
