"""Carries a terminal's proxy and certificate variables to a host that the desktop starts, which lacks them."""

import logging
import os
from pathlib import Path
from typing import Literal

import msgspec

from tabwright.errors import TabwrightError
from tabwright.network import certificates
from tabwright.network.proxies import without_password
from tabwright.store.paths import Paths, write_atomically
from tabwright.store.secrets import Secrets

FILE_NAME = "network.json"
SECRET = "network.proxies"
PROXIES = ("http_proxy", "https_proxy", "all_proxy")
EXCEPTIONS = "no_proxy"
# Set for a browser that a terminal starts. Its host has that terminal's variables, and their absence is meant.
IN_TERMINAL = "TABWRIGHT_IN_TERMINAL"


class Saved(msgspec.Struct):
    version: Literal[1] = 1
    proxies: dict[str, str] = {}
    certificates: dict[str, str] = {}
    has_password: bool = False  # the proxies are then in the keyring too, whole


async def save(paths: Paths) -> list[str]:
    """Replaces what was saved with this process's variables. Gives lines for the user."""
    whole = {name: value for name in (*PROXIES, EXCEPTIONS) if (value := _variable(name))}
    saved = Saved(
        proxies={name: without_password(value) for name, value in whole.items()},
        certificates={name: _absolute(path) for name in certificates.VARIABLES if (path := os.environ.get(name))},
    )
    lines = []
    if saved.proxies != whole:
        saved.has_password = await Secrets().set(SECRET, msgspec.json.encode(whole).decode()) == "keyring"
        if not saved.has_password:
            lines.append(
                "The proxy's password is not saved, since there is no keyring. Start the browser from this terminal."
            )
    elif _read(paths).has_password:
        await Secrets().delete(SECRET)
    write_atomically(paths.data / FILE_NAME, msgspec.json.encode(saved))
    if names := [*map(str.upper, saved.proxies), *saved.certificates]:
        lines.append(f"The browser's host will use your {', '.join(names)}. If they change, run this again.")
    return lines


async def restore(paths: Paths) -> None:
    """Puts what was saved into this process's environment. What the desktop itself sets goes first."""
    if os.environ.get(IN_TERMINAL):
        return
    saved = _read(paths)
    for name, value in saved.certificates.items():
        # Other libraries fail on a file that has gone.
        if name in certificates.VARIABLES and any(Path(path).exists() for path in value.split(os.pathsep)):
            os.environ.setdefault(name, value)
    if any(map(_variable, PROXIES)):
        return
    proxies = saved.proxies | (await _from_keyring() if saved.has_password else {})
    os.environ.update({name: proxies[name] for name in (*PROXIES, EXCEPTIONS) if name in proxies})


def prefer_this_terminal() -> None:
    os.environ[IN_TERMINAL] = "1"


def _variable(name: str) -> str:
    return os.environ.get(name) or os.environ.get(name.upper(), "")


def _absolute(paths: str) -> str:
    return os.pathsep.join(str(Path(path).expanduser().absolute()) for path in paths.split(os.pathsep) if path)


def _read(paths: Paths) -> Saved:
    try:
        return msgspec.json.decode((paths.data / FILE_NAME).read_bytes(), type=Saved)
    except FileNotFoundError:
        return Saved()
    except (OSError, msgspec.DecodeError):
        logging.getLogger(__name__).warning("%s can't be read. `tabwright install` writes it anew.", FILE_NAME)
        return Saved()


async def _from_keyring() -> dict[str, str]:
    try:
        return msgspec.json.decode(await Secrets().get(SECRET) or "{}", type=dict[str, str])
    except (TabwrightError, msgspec.DecodeError):
        return {}  # the proxy will then say that it wants a password
