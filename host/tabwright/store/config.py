"""Reading and rewriting config.toml."""

import threading
import tomllib
from collections.abc import Callable, Collection

from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase, verbatim
from tabwright.store.config_reading import Reading, WrongSetting, type_at
from tabwright.store.paths import Paths, write_atomically
from tabwright.store.settings import Changes, Settings
from tabwright.store.site_lists import first_mistake
from tabwright.store.text_files import read_text_file
from tabwright.store.toml_edits import EditFailed, TomlText, key_path
from tabwright.store.typed_values import WrongValue, as_meant

MAX_BYTES = 1_000_000

Moves = list[tuple[str, str]]
"""From which dotted key to which. A value takes its comment along, and one that is absent leaves its target absent."""


class RefusedChange(TabwrightError):
    """A change that the file can't take. `reason` is for the field where it was made, and names no file or key."""

    def __init__(self, said: Phrase, reason: Phrase) -> None:
        super().__init__("invalid_config", said)
        self.reason = reason


class Config:
    """The settings as the file holds them now: every read notices a change, so none needs a restart."""

    def __init__(self, paths: Paths) -> None:
        self.path = paths.config_file
        self.warnings: list[Phrase] = []
        self._stamp: object = None
        self._settings = Settings()
        self._mistakes: dict[str, Phrase] | None = None
        self._refreshing = threading.Lock()  # changes are written from a thread

    @property
    def settings(self) -> Settings:
        """Raises `invalid_config` while the file is broken."""
        with self._refreshing:
            try:
                status = self.path.stat()
                stamp = (status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size)
            except FileNotFoundError:
                stamp = None
            if stamp != self._stamp:
                self._settings, self.warnings = self._load(self._read())
                self._stamp, self._mistakes = stamp, None
            return self._settings

    @property
    def mistakes(self) -> dict[str, Phrase]:
        """By dotted key: what keeps a chat from running, though the file loads and its field can mend it."""
        permissions = self.settings.permissions
        if self._mistakes is None:
            found = {key: first_mistake(getattr(permissions, key)) for key in ("allow_sites", "block_sites")}
            self._mistakes = {f"permissions.{key}": mistake for key, mistake in found.items() if mistake}
        return self._mistakes

    def validate(self) -> None:
        """Raises `invalid_config` unless a chat can run on these settings."""
        for key, mistake in self.mistakes.items():
            raise TabwrightError("invalid_config", phrase("mend_setting", key=key, mistake=mistake))

    def update(self, changes: Changes, moves: Callable[[Settings], Moves] = lambda settings: []) -> Settings:
        """Applies moves, then changes, and keeps comments. Nothing is written if the file is broken or would become so.

        `moves` is given the settings as they are while no other process can change them.
        """
        from filelock import FileLock

        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock")):
            text = self._read()
            before, _ = self._load(text)
            text = _edited(text or "version = 1\n", moves(before), changes)
            self._check_change(text)
            write_atomically(self.path, text.encode())
        return self.settings

    def _check_change(self, text: str) -> None:
        if len(text.encode()) > MAX_BYTES:
            reason = phrase("settings_too_long", limit=MAX_BYTES // 10**6)
            raise RefusedChange(reason, reason)
        try:
            Reading(text).settings(tomllib.loads(text))
        except WrongSetting as error:
            said = phrase("change_not_saved", cause=error.phrase)
            requirement = error.requirement
            raise RefusedChange(
                said, phrase("value_must_be", requirement=requirement) if requirement else said
            ) from None

    def _read(self) -> str:
        try:
            return read_text_file(self.path, "invalid_config", MAX_BYTES)
        except FileNotFoundError:
            return ""
        except TabwrightError as error:
            raise self._broken(error.phrase) from None
        except OSError as error:
            raise self._broken(verbatim(f"{error.strerror}.")) from None

    def _load(self, text: str) -> tuple[Settings, list[Phrase]]:
        reading = Reading(text)
        try:
            return reading.settings(tomllib.loads(text)), reading.warnings
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            last_line = f"at the end, line {len(text.splitlines())}"
            raise self._broken(verbatim(f"{error}.".replace("at end of document", last_line))) from None
        except WrongSetting as error:
            raise self._broken(error.phrase) from None

    def _broken(self, cause: Phrase) -> TabwrightError:
        return TabwrightError("invalid_config", phrase("config_unusable", file=str(self.path), cause=cause))


def typed_changes(changes: Changes, stored_sites: Collection[str] = ()) -> Changes:
    """What was entered at fields, as the values that were meant."""
    meant = {}
    for dotted, value in changes.items():
        path = key_path(dotted)
        try:
            meant[dotted] = as_meant(path, value, type_at(path), stored_sites)
        except WrongValue as error:
            raise RefusedChange(phrase("setting_refused", key=dotted, cause=error.phrase), error.phrase) from None
    return meant


def _edited(text: str, moves: Moves, changes: Changes) -> str:
    edited = TomlText(text)
    try:
        for source, target in moves:
            edited.move(key_path(source), key_path(target))
        for dotted, value in changes.items():
            edited.put(key_path(dotted), value)
    except EditFailed as error:
        reason = phrase("config_layout_unsafe", key=str(error))
        raise RefusedChange(reason, reason) from None
    return edited.text
