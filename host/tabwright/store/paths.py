"""Where things live: under TABWRIGHT_HOME if it is set, else in the platform's usual folders."""

import os
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

IS_ASCII_LOCALE = sys.getfilesystemencoding() == "ascii"
REPLACE_TRIES = 20


@dataclass(frozen=True)
class Paths:
    config_file: Path
    data: Path
    cache: Path
    logs: Path

    @classmethod
    def under(cls, home: Path) -> "Paths":
        return cls(home / "config.toml", home, home / "cache", home / "logs")

    @classmethod
    def from_environment(cls) -> "Paths":
        if home := os.environ.get("TABWRIGHT_HOME"):
            return cls.under(Path(home).expanduser().resolve())
        from platformdirs import PlatformDirs

        usual = PlatformDirs("tabwright", appauthor=False)
        return cls(
            usual.user_config_path / "config.toml", usual.user_data_path, usual.user_cache_path, usual.user_log_path
        )

    def private(self, name: str) -> Path:
        """A folder in the data folder that only this user can enter, made if needed."""
        return private_folder(self.data / name)


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.chmod(0o700)
    return path


def write_atomically(path: Path, content: bytes) -> None:
    """Replaces a file, with mode 0600, so that a crash or a full disk leaves the old one whole."""
    path = path.resolve()  # a link, as dotfile managers make, stays a link
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _replace(Path(draft), path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while another process, or a virus scanner, is reading the old file."""
    for _ in range(REPLACE_TRIES if sys.platform == "win32" else 0):
        try:
            draft.replace(path)
        except PermissionError:
            time.sleep(0.02)
        else:
            return
    draft.replace(path)


def to_system(text: str) -> str:
    """For a file's name, an argument or a variable. A locale that knows only ASCII is taken to mean UTF-8."""
    return os.fsdecode(text.encode("utf-8", "surrogateescape")) if IS_ASCII_LOCALE else text


def from_system(text: str) -> str:
    return os.fsencode(text).decode("utf-8", "surrogateescape") if IS_ASCII_LOCALE else text
