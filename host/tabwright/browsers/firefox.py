"""Starting Firefox with the extension as a temporary add-on, which needs no signature."""

import json
import os
import platform
import signal
import socket
import sys
import tempfile
import time
from pathlib import Path
from typing import IO, Any

from tabwright.browsers.firefox_profile import grant_permissions, write_preferences
from tabwright.browsers.process import Launch, browser_on
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase


class Firefox:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        # Firefox makes the socket writable by all, so it lies in a folder that only this user can enter.
        self._folder = tempfile.TemporaryDirectory(prefix="tabwright-")
        self._address = _free_port() if sys.platform == "win32" else str(Path(self._folder.name, "firefox"))
        write_preferences(launch.profile)
        grant_permissions(launch.profile)
        arguments = [str(launch.program), "--no-remote", "--profile", str(launch.profile)]
        arguments += ["--start-debugger-server", self._address]
        if launch.headless:
            arguments.append("--headless")
        if sys.platform == "win32":
            arguments.append("--wait-for-browser")
        self._app = _app_to_open(launch.program)
        if self._app:
            arguments = ["open", "-n", "-W", "-a", str(self._app), "--args", *arguments[1:]]
        self.process = launch.spawn(arguments + launch.args)

    def detached_pid(self) -> int | None:
        """Firefox's own, where `process` is only the `open` that waits for it."""
        return browser_on(self._launch.profile) if self._app else None

    def load(self, extension: Path) -> None:
        with self._folder, self._connect() as connection, connection.makefile("rwb") as stream:
            self._read(stream)  # its greeting
            addons = self._ask(stream, {"to": "root", "type": "getRoot"})["addonsActor"]
            self._ask(stream, {"to": addons, "type": "installTemporaryAddon", "addonPath": str(extension)})

    def show_chat(self) -> None:
        """The sidebar opens by itself, through `open_at_install`."""

    def ask_to_close(self) -> None:
        if pid := self.detached_pid():
            os.kill(pid, signal.SIGTERM)
        else:
            self.process.terminate()

    def _connect(self) -> socket.socket:
        while self.process.poll() is None:
            connection = socket.socket(socket.AF_INET if sys.platform == "win32" else socket.AF_UNIX)
            if not connection.connect_ex(
                ("127.0.0.1", int(self._address)) if sys.platform == "win32" else self._address
            ):
                return connection
            connection.close()
            time.sleep(0.05)
        raise self._launch.ended_early()

    def _ask(self, stream: IO[bytes] | Any, request: dict[str, str]) -> Any:
        body = json.dumps(request).encode()
        stream.write(b"%d:%s" % (len(body), body))
        stream.flush()
        while (reply := self._read(stream)).get("from") != request["to"] or "type" in reply:
            pass
        if "error" in reply:
            raise TabwrightError("unavailable", phrase("firefox_refused_extension", cause=str(reply.get("message"))))
        return reply

    def _read(self, stream: IO[bytes] | Any) -> Any:
        length = b""
        while (byte := stream.read(1)) != b":":
            if not byte:
                raise self._launch.ended_early()
            length += byte
        return json.loads(stream.read(int(length)))


def _app_to_open(program: Path) -> Path | None:
    """From macOS 27 on, a terminal's child may not read Firefox's own folder, and finds no profile."""
    if int(platform.mac_ver()[0].partition(".")[0] or 0) < 27:
        return None
    return next((folder for folder in program.resolve().parents if folder.suffix == ".app"), None)


def _free_port() -> str:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])
