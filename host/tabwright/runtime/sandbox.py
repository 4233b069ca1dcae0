"""Native commands inside bubblewrap."""

import shutil
import sys
from functools import cache
from pathlib import Path

from tabwright.runtime.adapter import WORKSPACE, Job, Running, Sink
from tabwright.runtime.native import NativeRuntime
from tabwright.runtime.process import Process
from tabwright.store.settings import Settings

ISOLATION = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
SYSTEM = ("/usr", "/etc", "/opt", "/nix/store", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
RESOLVER = "/run/systemd/resolve/stub-resolv.conf"
PROBE_SECS = 10


class SandboxedRuntime(NativeRuntime):
    sandbox = "bubblewrap"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._rules = settings.security.sandbox
        self._program = shutil.which("bwrap")

    @property
    def is_confined(self) -> bool:
        return not self._rules.allow_network

    async def problem(self) -> str | None:
        if sys.platform != "linux":
            return "bubblewrap runs only on Linux. Use Docker for isolation."
        if not self._program:
            return "bubblewrap is not installed. Install it, for example with `sudo apt-get install bubblewrap`."
        tried = await self.execute("/bin/sh", ["-c", ":"], {}, None, PROBE_SECS)
        return f"bubblewrap doesn't work here: {tried.stderr.strip()}" if tried.exit_code else None

    def describe(self, tool: str = "") -> str:
        return (
            f"Commands run natively in a bubblewrap sandbox, with {'the' if self._rules.allow_network else 'no'} "
            f"network, the system's programs, no home folder, and the workspace at {WORKSPACE}."
        )

    async def start(self, job: Job, stdout: Sink, stderr: Sink) -> Running:
        words = [self._program or "bwrap", *ISOLATION, *_system(), "--proc", "/proc", "--dev", "/dev"]
        if self._rules.allow_network:
            words += ["--share-net", "--ro-bind-try", RESOLVER, RESOLVER]
        for path in sorted(Path(text).expanduser() for text in self._rules.writable_paths):
            # The real /tmp holds the sockets of the desktop and of other programs.
            words += ["--tmpfs", "/tmp"] if path == Path("/tmp") else ["--bind-try", str(path), str(path)]
        for path in job.options.readable:
            words += ["--ro-bind-try", str(path), str(path)]
        words += ["--bind", str(job.workspace), WORKSPACE] if job.workspace else ["--tmpfs", WORKSPACE]
        words += ["--remount-ro", "/", "--chdir", job.working_dir_under(WORKSPACE), "--", job.command, *job.args]
        return await Process.start(words, self.environment(job), None, job.options.stdin, stdout, stderr)


@cache
def _system() -> list[str]:
    words = []
    for path in filter(Path.exists, map(Path, SYSTEM)):
        words += (
            ["--symlink", str(path.readlink()), str(path)] if path.is_symlink() else ["--ro-bind", str(path), str(path)]
        )
    return words
