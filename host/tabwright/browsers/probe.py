"""Starts the host as a browser would, and talks to it."""

import asyncio
import os
import struct
import subprocess
import sys
from pathlib import Path
from typing import Any

import msgspec

from tabwright import __version__
from tabwright.bridge import frames
from tabwright.bridge.protocol.base import PROTOCOL_VERSION, Call, Echo, Hello
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase

TIMEOUT_SECS = 30
# A browser that was started from the desktop has little more.
DESKTOP_VARIABLES = ("HOME", "USER", "SYSTEMROOT", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "COMSPEC", "TEMP")


async def talk_to_host(launcher: Path) -> str:
    """Gives the host's version."""
    environment = {name: os.environ[name] for name in DESKTOP_VARIABLES if name in os.environ}
    options: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | {"env": environment}
    try:
        if sys.platform == "win32":  # in quotes, for a folder such as R&D, and on a console that is not the user's
            host = await asyncio.create_subprocess_shell(
                f'"{launcher}"', creationflags=subprocess.CREATE_NO_WINDOW, **options
            )
        else:
            host = await asyncio.create_subprocess_exec(launcher, **options)
    except OSError as error:
        raise TabwrightError(
            "unavailable", phrase("program_not_runnable", program=str(launcher), cause=str(error.strerror))
        ) from None
    try:
        async with asyncio.timeout(TIMEOUT_SECS):
            versions = await _ask(host, Hello(PROTOCOL_VERSION, __version__, "doctor"))
            if versions["protocol"] != PROTOCOL_VERSION:
                raise TabwrightError("unavailable", phrase("host_of_other_release", version=versions["version"]))
            await _ask(host, Echo("ready"))
    except (asyncio.IncompleteReadError, ConnectionError):
        said = (await host.communicate())[1].decode(errors="replace").strip().splitlines()
        raise TabwrightError(
            "unavailable", phrase("host_ended_at_once", output=said[-1] if said else phrase("no_message"))
        ) from None
    except TimeoutError:
        host.kill()
        raise TabwrightError("timeout", phrase("host_timeout", seconds=TIMEOUT_SECS)) from None
    finally:
        await host.communicate(b"")
    return str(versions["version"])


async def _ask(host: asyncio.subprocess.Process, call: Call[Any]) -> Any:
    assert host.stdin and host.stdout
    request = msgspec.json.encode(frames.Request(1, msgspec.Raw(msgspec.json.encode(call))))
    host.stdin.write(struct.pack("=I", len(request)) + request)
    while True:
        (size,) = struct.unpack("=I", await host.stdout.readexactly(4))
        reply = msgspec.json.decode(await host.stdout.readexactly(size))
        if reply["kind"] == "failure":
            raise TabwrightError(reply["code"], msgspec.convert(reply["phrase"], Phrase))
        if reply["kind"] == "reply":
            return reply["result"]
