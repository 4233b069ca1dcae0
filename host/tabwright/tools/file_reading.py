"""Reading a workspace file: text in any encoding, a document, or a picture."""

import asyncio
import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tabwright.bridge.protocol.workspace import FileView, ViewFile
from tabwright.documents import reader
from tabwright.documents.text import encoding_of, reported
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase
from tabwright.store.messages import Image
from tabwright.tools.context import Context
from tabwright.tools.cutting import ByLines
from tabwright.tools.definition import the_workspace, tool
from tabwright.tools.excerpt import DEFAULT_MAX_LENGTH, MAX_SEARCHED_LENGTH, WHOLE, Find, best_passages, joined
from tabwright.tools.lines import lines_of
from tabwright.tools.opfs import CARD, TIMEOUT_SECS, plan_reading_files
from tabwright.tools.plan import Effect, Plan
from tabwright.tools.result import ToolResult
from tabwright.tools.scans import CANNOT_SEE, NO_SCANS, Scans
from tabwright.tools.traits import Traits

PAGE_LINES = 200
MAX_IMAGE_BYTES = 20_000_000
IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
PROSE_SUFFIXES = (".md", ".markdown", ".mdx", ".txt")  # elsewhere, # begins a comment and not a heading


class ReadArguments(Struct):
    path: str
    mode: Literal["auto", "text", "blob"] = "auto"
    find: Find | None = None
    offset: Annotated[int, Meta(ge=1, description="First line, from 1")] | None = None
    limit: Annotated[int, Meta(ge=1, description="Lines")] | None = None
    column: Annotated[int, Meta(ge=0, description="next_column of a cut line")] = 0
    encoding: str | None = None


@dataclass(frozen=True)
class _Text:
    data: bytes
    encoding: str
    is_document: bool = False
    scans: Scans = NO_SCANS
    warnings: Sequence[Phrase] = ()

    def open(self) -> io.TextIOWrapper:
        """It is decoded as it is read, since a file may be large."""
        return io.TextIOWrapper(io.BytesIO(self.data), self.encoding, "replace", newline="\n")


@tool(
    Effect.READS,
    plan_reading_files,
    touches=the_workspace,
    replayed=False,
    card=CARD,
    timeout_secs=TIMEOUT_SECS,
    traits=Traits(reading="content", is_watchable=True),
    summary="Text, PDF, Office or image",
)
async def opfs_read(arguments: ReadArguments, plan: Plan, context: Context) -> ToolResult:
    """Read a workspace file: text, PDF or Office documents as lines (over 200 need find, offset or limit), or an
    image. Anything else gives a blob URL."""
    find = (arguments.find or "").strip()
    if find and (arguments.mode == "blob" or (arguments.offset or 1) > 1 or arguments.limit or arguments.column):
        raise TabwrightError("invalid_arguments", phrase("file_find_with_part"))
    await context.services.workspace.flush_mirror()
    view = await context.services.browser.request(
        ViewFile(arguments.path, "text" if arguments.encoding and arguments.mode == "auto" else arguments.mode)
    )
    about: dict[str, Any] = {"path": view.path, "type": "text", "mimeType": view.mime_type}
    if view.blob_url:
        about |= {"type": "binary", "blobUrl": view.blob_url, "size": view.size}
    if view.blob_url and (arguments.mode == "blob" or not view.may_be_document):
        if find:
            raise TabwrightError("unreadable", phrase("file_find_in_binary", path=view.path, kind=view.mime_type))
        is_picture = arguments.mode == "auto" and view.mime_type in IMAGE_TYPES
        return await _picture(view, about, context) if is_picture else ToolResult(about)
    try:
        text = await _text_of(view, arguments, context)
    except TabwrightError as error:
        if find or not view.blob_url:
            raise
        return ToolResult(about if error.code == "unsupported_type" else about | {"warning": error.message})
    if encoding := reported(text.encoding):
        about["encoding"] = encoding
    return await (_found(text, find, about, context) if find else _page(text, arguments, about, context))


async def _picture(view: FileView, about: dict[str, Any], context: Context) -> ToolResult:
    if not context.gives_images:
        return ToolResult(about | {"warning": CANNOT_SEE} if context.caller.is_model and not context.outer else about)
    if view.size > MAX_IMAGE_BYTES:
        return ToolResult(about | {"warning": str(phrase("file_image_too_large", megabytes=MAX_IMAGE_BYTES // 10**6))})
    content = await context.services.workspace.read(view.path)
    return ToolResult(about, images=[Image(view.mime_type, base64.b64encode(content).decode())])


async def _text_of(view: FileView, arguments: ReadArguments, context: Context) -> _Text:
    is_mail = reader.is_mail(view.path) and not view.may_be_document
    is_document = (view.may_be_document or is_mail) and not arguments.encoding
    if is_document:
        reader.check_size(view.size)
    data = await context.services.workspace.read(view.path)
    if not is_document:
        return _Text(data, await asyncio.to_thread(encoding_of, data, arguments.encoding))
    document = await reader.read_document(data, as_mail=is_mail)
    return _Text(
        document.text.encode(), "utf-8", is_document=True, scans=Scans(data, document.scans), warnings=document.warnings
    )


async def _page(text: _Text, arguments: ReadArguments, about: dict[str, Any], context: Context) -> ToolResult:
    first = arguments.offset or 1
    limit = arguments.limit or (WHOLE if context.wants_whole else PAGE_LINES)
    length = WHOLE if context.wants_whole else DEFAULT_MAX_LENGTH
    start = sum(map(len, text.open().readlines()[: first - 1])) if text.scans.pages else 0
    if end := text.scans.end_of_part(start, context):
        length = min(length, end - start)
    lines = await asyncio.to_thread(
        lines_of, text.open(), first=first, limit=limit, column=arguments.column, max_length=length
    )
    path = about["path"]
    if lines.total > limit and arguments.offset is None and arguments.limit is None and not text.is_document:
        said = phrase("file_too_many_lines", path=path, lines=lines.total, limit=PAGE_LINES, next=PAGE_LINES + 1)
        raise TabwrightError("too_large", said)
    if first > max(lines.total, 1):
        raise TabwrightError("invalid_arguments", phrase("file_offset_past_end", path=path, lines=lines.total))
    value = about | {"content": lines.content, "totalLines": lines.total, "startLine": first, "endLine": lines.last}
    if lines.next_column is not None:
        value |= {"truncated": True, "next_offset": lines.last, "next_column": lines.next_column}
    elif lines.last < lines.total:
        value |= {"truncated": True, "next_offset": lines.last + 1}
    images, warning = await text.scans.shown(start, start + len(lines.content), context)
    if "\ufffd" in lines.content and not text.is_document:
        warning = phrase("text_bytes_replaced").for_model()
    if warning := joined(warning, *map(str, text.warnings)):
        value["warning"] = warning
    return ToolResult(value, images=images, cut=ByLines(arguments.column))


async def _found(text: _Text, find: str, about: dict[str, Any], context: Context) -> ToolResult:
    """Each line of the content begins with its number."""
    whole = await asyncio.to_thread(text.open().read, MAX_SEARCHED_LENGTH + 1)
    is_prose = text.is_document or about["path"].lower().endswith(PROSE_SUFFIXES)
    found = await best_passages(whole, find, context, numbered=True, has_headings=is_prose)
    if text.scans.pages:
        found.warning = joined(found.warning, str(phrase("file_scans_not_searched")))
    found.warning = joined(found.warning, *map(str, text.warnings))
    total = whole.count("\n") + (0 if whole.endswith("\n") or not whole else 1)
    return ToolResult(about | {"totalLines": total} | found.fields(), cut=found.cut)
