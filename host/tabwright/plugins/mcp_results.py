"""An MCP tool's result, as one of Tabwright's own."""

import base64
import binascii
import contextlib
import hashlib
import mimetypes
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import msgspec

from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase, verbatim
from tabwright.store.messages import Image
from tabwright.store.paths import to_system
from tabwright.tools.context import Context
from tabwright.tools.cutting import Unpaged
from tabwright.tools.result import ToolResult

if TYPE_CHECKING:
    from mcp.types import CallToolResult, ContentBlock

FILES_FOLDER = "mcp"
MAX_NAME_CHARS = 60
# Only `content` is cut to fit a model, so larger data goes there, as JSON.
MAX_STRUCTURED_BYTES = 4000


async def tool_result(result: "CallToolResult", warning: Phrase | None, limit: int, context: Context) -> ToolResult:
    redact = context.services.secrets.redact
    files: list[str] = []
    texts = [await _text_of(part, files, context) for part in result.content]
    extras: dict[str, Any] = {"warning": redact(warning.for_model())} if warning else {}
    if (data := result.structured_content) is not None and not _is_repeated(data, texts):
        data = _without_blobs(data, set(filter(None, map(_blob_of, result.content))))
        encoded = msgspec.json.encode(data)
        if texts and not result.is_error and len(encoded) <= min(limit, MAX_STRUCTURED_BYTES):
            extras["structured_content"] = context.services.secrets.redact_data(data)
        else:
            texts.append(encoded.decode())
    whole = redact("\n".join(texts)).encode()
    text = whole[:limit].decode(errors="ignore")
    if result.is_error:
        raise TabwrightError("tool_error", verbatim(text))
    if files:
        extras["files"] = files
    images = [Image(part.mime_type, part.data) for part in result.content if part.type == "image"]
    return ToolResult({"content": text, "truncated": len(whole) > limit} | extras, images=images, cut=Unpaged())


def _is_repeated(data: Any, texts: list[str]) -> bool:
    """The protocol asks servers to give the data as text too. The SDKs wrap a plain value in an object of one key."""
    forms = [data, *data.values()] if isinstance(data, dict) and len(data) == 1 else [data]
    for text in texts:
        with contextlib.suppress(msgspec.DecodeError, RecursionError):
            if text in forms or msgspec.json.decode(text) in forms:
                return True
    return False


def _blob_of(part: "ContentBlock") -> str | None:
    return getattr(getattr(part, "resource", None), "blob", None) or getattr(part, "data", None)


def _without_blobs(data: Any, blobs: set[str]) -> Any:
    """The official filesystem server repeats a picture in its data, where a model would read it as base64."""
    if isinstance(data, dict):
        return {name: _without_blobs(value, blobs) for name, value in data.items()}
    if isinstance(data, list):
        return [_without_blobs(value, blobs) for value in data]
    return "[given in content]" if isinstance(data, str) and data in blobs else data


async def _text_of(part: "ContentBlock", files: list[str], context: Context) -> str:
    """Binary content is saved in the workspace, and its path is added to `files`."""
    if part.type == "text":
        return part.text
    if part.type == "image":
        return "[image]"
    if part.type == "resource_link":
        about = filter(None, (part.name, part.title, part.mime_type, part.description))
        return f"[resource_link {part.uri}: {'; '.join(about)}]"
    if part.type == "audio":
        label, name, media_type, blob = "audio", "audio", part.mime_type, part.data
    elif hasattr(part.resource, "text"):
        return str(part.resource.text)
    else:
        uri = str(part.resource.uri)
        label, name = f"resource {uri}", unquote(uri.partition("?")[0].rpartition("/")[2])
        media_type, blob = part.resource.mime_type or "", part.resource.blob
    try:
        content = base64.b64decode(blob)
        async with context.services.workspace.on_disk() as disk:
            files.append(_save(content, _file_name(name, media_type, content), disk.folder))
    except (binascii.Error, OSError, TabwrightError) as error:  # the tool has run, so its result must not be lost
        return f"[{label} could not be saved: {error}]"
    return f"[{label}, saved in the workspace as {files[-1]}]"


def _file_name(name: str, media_type: str, content: bytes) -> str:
    plain = Path(re.sub(r"[^\w.-]+", "_", name).strip("._")[-MAX_NAME_CHARS:] or "file")
    ending = plain.suffix or mimetypes.guess_extension(media_type.partition(";")[0]) or ""
    return f"{plain.stem}-{hashlib.sha256(content).hexdigest()[:8]}{ending}"


def _save(content: bytes, name: str, workspace: Path) -> str:
    file = workspace / FILES_FOLDER / to_system(name)
    if not file.resolve().is_relative_to(workspace.resolve()):  # a command may have left a link there
        raise TabwrightError("denied", phrase("mcp_files_folder_is_link", folder=FILES_FOLDER))
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(content)
    return f"{FILES_FOLDER}/{name}"
