"""Native commands inside bubblewrap."""

import os
import shutil
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tabwright.events import WhyUnsandboxed
from tabwright.phrases import Phrase, phrase
from tabwright.runtime.adapter import WORKSPACE, Folder, Job, Running, Sink, network_access
from tabwright.runtime.native import NativeRuntime
from tabwright.runtime.process import Process
from tabwright.runtime.programs import SYSTEM, version_managers
from tabwright.store.paths import to_system
from tabwright.store.settings import Settings

ISOLATION = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
RESOLVER = Path("/etc/resolv.conf")
PROBE_SECS = 10
# On since Ubuntu 24.04. Only a program whose profile says `userns` may then use the namespaces that it makes.
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
APPARMOR_FIX = (
    "echo 'abi <abi/4.0>, profile bwrap {program} flags=(unconfined) {{ userns, }}' | sudo tee /etc/apparmor.d/bwrap "
    "&& sudo apparmor_parser -r /etc/apparmor.d/bwrap"
)


class Obstacle(NamedTuple):
    cause: WhyUnsandboxed
    phrase: Phrase


class SandboxedRuntime(NativeRuntime):
    sandbox = "bubblewrap"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._rules = settings.security.sandbox
        self._program = shutil.which("bwrap")

    @property
    def is_confined(self) -> bool:
        return not self._rules.allow_network

    async def problem(self) -> Phrase | None:
        obstacle = await self.obstacle()
        return obstacle.phrase if obstacle else None

    async def obstacle(self) -> Obstacle | None:
        if sys.platform != "linux":
            system = {"darwin": "macOS", "win32": "Windows"}.get(sys.platform, sys.platform)
            return Obstacle("system", phrase("no_sandbox_on_system", system=system))
        if not self._program:
            return Obstacle("missing", phrase("bubblewrap_missing"))
        tried = await self.execute("/bin/sh", ["-c", ":"], {}, None, PROBE_SECS)
        if not tried.exit_code:
            return None
        if APPARMOR_SWITCH.exists() and APPARMOR_SWITCH.read_bytes().strip() == b"1":
            return Obstacle(
                "apparmor",
                phrase("apparmor_blocks_sandbox", command=APPARMOR_FIX.format(program=Path(self._program).resolve())),
            )
        return Obstacle("broken", phrase("bubblewrap_broken", output=tried.stderr.strip()))

    def describe(self, tool: str = "") -> Phrase:
        return phrase("sandbox_described", network=network_access(is_open=self._rules.allow_network), folder=WORKSPACE)

    async def start(self, job: Job, stdout: Sink, stderr: Sink) -> Running:
        words = [self._program or "bwrap", *ISOLATION, *_system(), "--proc", "/proc", "--dev", "/dev"]
        if self._rules.allow_network:
            words += ["--share-net", *_resolver()]
        for path in sorted(Path(to_system(text)).expanduser() for text in self._rules.writable_paths):
            # The real /tmp holds the sockets of the desktop and of other programs.
            words += ["--tmpfs", "/tmp"] if path == Path("/tmp") else ["--bind-try", str(path), str(path)]
        env = self.environment(job)
        readable = (*version_managers(env.get("PATH", "")), *job.options.readable)
        folders = [*(Folder(path, str(path), is_writable=False) for path in readable), *job.options.folders]
        # An outer folder comes first, since it would cover the inner ones.
        for folder in sorted(folders, key=lambda folder: len(Path(folder.guest).parts)):
            words += ["--bind" if folder.is_writable else "--ro-bind-try", str(folder.host), folder.guest]
        words += ["--bind", str(job.workspace), WORKSPACE] if job.workspace else ["--tmpfs", WORKSPACE]
        words += ["--remount-ro", "/", "--chdir", job.working_dir_under(WORKSPACE), "--", job.command, *job.args]
        return await Process.start(words, env, None, job.options.stdin, stdout, stderr)


def _resolver() -> list[str]:
    """The file may be a link to one in /run or /mnt/wsl, perhaps by way of another link. Its folder stays hidden."""
    path = RESOLVER
    while path.exists() and any(map(path.is_relative_to, SYSTEM)) and path.is_symlink():
        path = Path(os.path.normpath(path.parent.resolve() / path.readlink()))
    return [] if any(map(path.is_relative_to, SYSTEM)) else ["--ro-bind-try", str(path), str(path)]


@cache
def _system() -> list[str]:
    words = []
    for path in filter(Path.exists, map(Path, SYSTEM)):
        words += (
            ["--symlink", str(path.readlink()), str(path)] if path.is_symlink() else ["--ro-bind", str(path), str(path)]
        )
    return words
