"""Texts that the user keeps under a name: remembered details and saved prompts. Each kind is one JSON file."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final, Literal

import msgspec
from msgspec import Struct

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.store.paths import Paths, write_atomically
from tabwright.store.text_files import read_text_file

VERSION: Final = 1
MAX_ENTRIES = 200
MAX_NAME_CHARS = 100
MAX_VALUE_CHARS = {"details": 2000, "prompts": 20_000}
MAX_FILE_BYTES = 50_000_000
# Line breaks and tabs, and the joiners that Persian, the Indic scripts and emoji are written with.
KEPT_INVISIBLES = "\n\t\u200c\u200d"

Kind = Literal["details", "prompts"]


class SavedText(Struct, frozen=True):
    name: str
    value: str


class _Versioned(Struct):
    version: int


class _File(_Versioned):
    entries: list[SavedText]


def same_name(first: str, second: str) -> bool:
    """Whatever their letter case and punctuation, so that the field "E-mail *" is the detail "email"."""
    return _plain(first) == _plain(second)


class SavedTexts:
    """Every call reads the file, so that all processes agree. A damaged file is never overwritten."""

    def __init__(self, paths: Paths, kind: Kind) -> None:
        self._paths, self._kind, self._file = paths, kind, paths.data / f"{kind}.json"

    def all(self) -> list[SavedText]:
        path = str(self._file)
        try:
            text = read_text_file(self._file, "invalid_config", MAX_FILE_BYTES)
            if msgspec.json.decode(text, type=_Versioned).version > VERSION:
                raise TabwrightError("invalid_config", phrase("saved_texts_newer", path=path))
            return msgspec.json.decode(text, type=_File).entries
        except FileNotFoundError:
            return []
        except (msgspec.DecodeError, RecursionError, OSError) as error:
            cause = phrase("saved_texts_unusable", path=path, cause=str(error))
            raise TabwrightError("invalid_config", cause) from None

    def find(self, name: str) -> SavedText | None:
        return next((entry for entry in self.all() if same_name(entry.name, name)), None)

    def checked(self, name: str, value: str) -> SavedText:
        """As it would be stored, which is without any character that the user could not see."""
        limit = MAX_VALUE_CHARS[self._kind]
        if len(name) > MAX_NAME_CHARS or len(value) > limit:
            raise TabwrightError("too_large", phrase("saved_text_too_long", name=MAX_NAME_CHARS, value=limit))
        entry = SavedText(" ".join(_visible(name).split()), _visible(value).strip())
        if not entry.name or not entry.value:
            raise TabwrightError("invalid_arguments", phrase("saved_text_empty"))
        return entry

    def put(self, entry: SavedText, replaces: str | None = None) -> None:
        """It takes the place of the one that `replaces` names. Any other of its name is an error."""
        with self._edited() as entries:
            names = [known.name for known in entries]
            if any(same_name(name, entry.name) for name in names if name != replaces):
                raise TabwrightError("invalid_arguments", phrase("saved_text_exists", name=entry.name))
            if replaces in names:
                entries[names.index(replaces)] = entry
            elif len(entries) < MAX_ENTRIES:
                entries.append(entry)
            else:
                raise TabwrightError("too_large", phrase("saved_texts_full", count=MAX_ENTRIES))

    def delete(self, name: str) -> None:
        with self._edited() as entries:
            entries[:] = [entry for entry in entries if entry.name != name]

    @contextmanager
    def _edited(self) -> Iterator[list[SavedText]]:
        from filelock import FileLock

        with FileLock(self._paths.private("locks") / f"{self._kind}.lock"):
            yield (entries := self.all())
            write_atomically(self._file, msgspec.json.format(msgspec.json.encode(_File(VERSION, entries))))


def _plain(name: str) -> str:
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(letter for letter in folded if unicodedata.category(letter)[0] in "LMN") or folded


def _visible(text: str) -> str:
    return "".join(
        letter
        for letter in re.sub("\r\n?", "\n", text)
        if letter in KEPT_INVISIBLES or unicodedata.category(letter) not in ("Cc", "Cf")
    )
