"""One single-use container. Its methods block."""

import contextlib
import os
import sys
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from docker import APIClient
from docker.errors import APIError
from docker.types import LogConfig, Mount

from tabwright.runtime import docker_copy, watchdog
from tabwright.runtime.adapter import Folder, Sink, in_container
from tabwright.runtime.docker_daemon import OWNER_LABEL, owner
from tabwright.runtime.docker_stream import STDERR, Stream, stream_over
from tabwright.store.paths import from_system
from tabwright.store.runtime_settings import DockerSettings

# It waits on a stdin that this process holds, so the container ends when this process does.
WAITING = ["/bin/sh", "-c", "read line"]


@dataclass(frozen=True)
class Daemon:
    address: str
    api: APIClient
    is_rootless: bool

    @property
    def is_remote(self) -> bool:
        return not self.address.startswith(("unix:", "npipe:"))


@dataclass(frozen=True)
class Shape:
    """What must be known before a container starts."""

    image: str
    workspace: Path | None
    readable: tuple[Path, ...]
    folders: tuple[Folder, ...]

    def translated(self, word: str) -> str:
        """A word of a command, which may be the path of something readable."""
        is_shown = any(map(Path(word).is_relative_to, (*self.readable, *(folder.host for folder in self.folders))))
        return in_container(Path(word)) if is_shown else word


class Container:
    def __init__(self, daemon: Daemon, settings: DockerSettings, shape: Shape) -> None:
        self._daemon, self._api, self._settings, self.shape = daemon, daemon.api, settings, shape
        self._id = ""
        self._exec: str | None = None
        self._streams: list[Stream] = []
        self._copied: docker_copy.Stamps | None = None

    def start_waiting(self) -> None:
        self._create(entrypoint=WAITING, command=[])

    def start_directly(self, words: list[str], env: dict[str, str], folder: str | None) -> None:
        """For an image without a shell, and a server. With no first word, the image's own entry point runs."""
        self._create(entrypoint=words[:1] if words[0] else None, command=words[1:], environment=env, working_dir=folder)

    def execute(self, words: list[str], env: dict[str, str], folder: str | None) -> None:
        self._copy_in()
        self._exec = self._api.exec_create(self._id, words, stdin=True, environment=env, workdir=folder)["Id"]
        self._streams.append(stream_over(self._api.exec_start(self._exec, socket=True)))

    def write(self, data: bytes, *, is_last: bool = False) -> None:
        self._streams[-1].write(data, is_last=is_last)

    def run_to_end(self, stdin: bytes | None, stdout: Sink, stderr: Sink) -> int:
        if stdin is not None:
            threading.Thread(target=self.write, args=(stdin,), kwargs={"is_last": True}, daemon=True).start()
        for number, data in self._streams[-1].output():
            (stderr if number == STDERR else stdout)(data)
        if not self._exec:
            return int(self._api.wait(self._id)["StatusCode"])
        while (state := self._api.exec_inspect(self._exec))["Running"]:
            threading.Event().wait(0.01)
        return int(state["ExitCode"])

    def copy_out(self) -> None:
        if self._copied is not None and self.shape.workspace:
            mount = self._settings.workspace_mount_path
            docker_copy.copy_out(self._api, self._id, self.shape.workspace, mount, self._copied)

    def hang_up(self) -> None:
        """Ends a waiting container, and with it all that runs there, sooner than a request would."""
        for stream in self._streams:
            stream.hang_up()

    def kill(self) -> None:
        self.hang_up()
        with contextlib.suppress(APIError):  # it has ended already
            self._api.kill(self._id)

    def remove(self, *, was_used: bool = True) -> None:
        self.hang_up()
        if self._id and was_used and not self._settings.auto_remove:
            self.kill()
        elif self._id:
            with contextlib.suppress(APIError):
                self._api.remove_container(self._id, v=True, force=True)
        watchdog.release([self._daemon.address, self._id])
        for stream in self._streams:
            stream.close()

    def _create(self, **command: Any) -> None:
        settings, daemon = self._settings, self._daemon
        folders = {in_container(path): (path, True) for path in self.shape.readable}
        folders |= {folder.guest: (folder.host, not folder.is_writable) for folder in self.shape.folders}
        if self.shape.workspace:
            folders[settings.workspace_mount_path] = self.shape.workspace, False
        mounts = [
            Mount(target, "") if daemon.is_remote else Mount(target, from_system(str(source)), "bind", read_only)
            for target, (source, read_only) in folders.items()
        ]
        limits = self._api.create_host_config(
            mem_limit=settings.memory_limit,
            memswap_limit=settings.memory_limit,
            nano_cpus=int(float(settings.cpu_limit) * 1e9),
            pids_limit=settings.pids_limit,
            network_mode=settings.network,
            read_only=True,
            tmpfs={"/tmp": "rw,exec,nosuid,nodev,mode=1777"},
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            log_config=LogConfig(type="none"),
            mounts=mounts,
        )
        # Files in a bound workspace must belong to the user, who is root inside a rootless daemon.
        is_root = daemon.is_remote or daemon.is_rootless or sys.platform == "win32"
        self._id = self._api.create_container(
            self.shape.image,
            stdin_open=True,
            user="0:0" if is_root else f"{os.getuid()}:{os.getgid()}",
            network_disabled=settings.network == "none",
            labels={OWNER_LABEL: owner(os.getpid()) or ""} if settings.auto_remove else {},
            host_config=limits,
            use_config_proxy=False,
            **command,
        )["Id"]
        watchdog.watch([daemon.address, self._id])
        try:
            if command["entrypoint"] is not WAITING:
                self._copy_in()
            attached = self._api.attach_socket(self._id, dict.fromkeys(("stdin", "stdout", "stderr", "stream"), 1))
            self._streams.append(stream_over(attached))
            self._api.start(self._id)
        except BaseException:
            self.remove(was_used=False)
            raise

    def _copy_in(self) -> None:
        for path in self.shape.readable if self._daemon.is_remote else ():
            docker_copy.copy_in(self._api, self._id, path, in_container(path))
        if self._daemon.is_remote and self.shape.workspace:
            mount = self._settings.workspace_mount_path
            self._copied = docker_copy.copy_in(self._api, self._id, self.shape.workspace, mount)
