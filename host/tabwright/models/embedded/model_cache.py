"""What a model's name means, and where its files are kept."""

import os
import re
from pathlib import Path

import msgspec
from msgspec import Struct

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.store.paths import write_atomically

HUB_NAME = re.compile(
    r"(?:(?:https?://)?(?:huggingface\.co|hf\.co)/)?(?P<repo>\w[\w.-]*/\w[\w.-]*)(?:/tree/main)?/?"
    r"(?:(?:/(?:(?:blob|resolve)/main/)?|:)(?P<part>\w[\w.+-]*(?:/\w[\w.+-]*)*))?(?:\?.*)?",
    re.ASCII,
)
RECORD = "model.json"
RANKING_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
RANKING_FILES = ("config.json", "tokenizer.json", "model.safetensors")


class HubName(Struct, frozen=True):
    repo: str
    part: str = ""  # a file, or a quantisation such as Q4_K_M

    def __str__(self) -> str:
        return f"{self.repo}:{self.part}" if self.part else self.repo

    @property
    def folder(self) -> Path:
        return cache_folder() / re.sub(r"[/:]", "--", str(self))

    def file(self) -> Path | None:
        record = _record(self.folder)
        return self.folder / record.file if record else None

    def mark_ready(self, file: Path) -> None:
        record = _Record(1, str(self), str(file.relative_to(self.folder) if file.is_relative_to(self.folder) else file))
        write_atomically(self.folder / RECORD, msgspec.json.encode(record))


class _Record(Struct):
    version: int
    name: str
    file: str


def cache_folder() -> Path:
    """Our folder in the Hugging Face cache. That library is too heavy to import for one path."""
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "huggingface"
    return Path(os.environ.get("HF_ASSETS_CACHE") or Path(home) / "assets").expanduser() / "tabwright"


def ranking_folder() -> Path:
    """Of the model that ranks passages. It lies a level deeper than the chat models, so it is never listed as one."""
    return cache_folder() / "ranking" / RANKING_MODEL.replace("/", "--")


def ranking_model() -> Path | None:
    """Its folder, once that is whole."""
    folder = ranking_folder()
    return folder if all((folder / name).is_file() for name in RANKING_FILES) else None


def downloaded_names() -> list[str]:
    return [record.name for folder in sorted(cache_folder().glob("*")) if (record := _record(folder))]


def parse_name(name: str) -> Path | HubName:
    name = name.strip().strip("\"'")  # as a file manager copies a path
    if (path := Path(os.path.expanduser(name))).is_absolute():  # noqa: PTH111 (Path's own raises on an unknown user)
        try:
            with path.open("rb") as file:
                if file.read(4) == b"GGUF":
                    return path
            said = phrase("model_file_not_gguf", path=str(path))
        except OSError as error:
            said = phrase("model_file_unreadable", path=str(path), cause=str(error.strerror))
        raise TabwrightError("model_name", said)
    if found := HUB_NAME.fullmatch(name):
        return HubName(found["repo"], found["part"] or "")
    raise TabwrightError(
        "model_name",
        phrase("embedded_name_invalid", name=name),
    )


def _record(folder: Path) -> _Record | None:
    try:
        record = msgspec.json.decode((folder / RECORD).read_bytes(), type=_Record)
    except (OSError, msgspec.DecodeError):
        return None
    return record if record.version == 1 and (folder / record.file).is_file() else None
