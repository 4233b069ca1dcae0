"""Tabwright's entries in the OS keyring. The functions that aren't async block, and belong in `in_keyring`."""

import asyncio
import sys
import threading
import uuid
from collections.abc import Callable
from typing import TypeVar

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

SERVICE = "tabwright"
KEYRING_TIMEOUT_SECS = 60  # time for the user to answer the system's unlock prompt
# Windows takes 2,560 bytes of UTF-16 in an entry, which is less than many a token. A longer value is kept in pieces.
MAX_ENTRY_CHARS = 600 if sys.platform == "win32" else sys.maxsize
IN_PIECES = "(pieces)"

T = TypeVar("T")
_one_at_a_time = threading.Lock()


def read(name: str) -> str | None:
    import keyring

    head = keyring.get_password(SERVICE, name)
    if not (names := _piece_names(head)):
        return head
    pieces = [keyring.get_password(SERVICE, piece) or "" for piece in names]
    return "".join(pieces) if all(pieces) else None


def write(name: str, value: str | None) -> None:
    """None deletes. The old pieces go last, so that a crash leaves one value or the other whole."""
    import keyring

    old = keyring.get_password(SERVICE, name)
    if value is not None and len(value) > MAX_ENTRY_CHARS:
        pieces = [value[start : start + MAX_ENTRY_CHARS] for start in range(0, len(value), MAX_ENTRY_CHARS)]
        value = f"{IN_PIECES} {uuid.uuid4().hex} {len(pieces)}"
        for piece_name, piece in zip(_piece_names(value), pieces, strict=True):
            keyring.set_password(SERVICE, piece_name, piece)
    if value is not None:
        keyring.set_password(SERVICE, name, value)
    elif old is not None:
        keyring.delete_password(SERVICE, name)
    for piece_name in _piece_names(old):
        write(piece_name, None)


async def in_keyring(operation: Callable[[], T]) -> T | None:
    """Runs a blocking keyring operation. None where the system has no keyring."""

    def attempt() -> T | None:
        from keyring.errors import KeyringError, NoKeyringError

        try:
            with _one_at_a_time:
                return operation()
        except NoKeyringError:
            return None
        except KeyringError as error:
            raise _locked() from error

    try:
        return await asyncio.wait_for(asyncio.to_thread(attempt), KEYRING_TIMEOUT_SECS)
    except TimeoutError:
        raise _locked() from None


def _piece_names(head: str | None) -> list[str]:
    match (head or "").split(" "):
        case [mark, series, count] if mark == IN_PIECES and count.isdecimal():
            return [f"(piece) {series} {number}" for number in range(int(count))]
    return []


def _locked() -> TabwrightError:
    return TabwrightError("keyring_locked", phrase("keyring_locked"))
