"""The workspace's files, in the extension's OPFS."""

import binascii
import re
from typing import Annotated, Any, Literal
from urllib.parse import unquote_to_bytes

from msgspec import Meta, Struct

from tabwright.bridge.protocol.workspace import DeleteEntry, FileLines, FileView, ListFolder, ViewFile, WrittenFile
from tabwright.errors import TabwrightError
from tabwright.tools.context import Context
from tabwright.tools.cutting import ByEntries, ByLines
from tabwright.tools.definition import Card, the_workspace, tool
from tabwright.tools.excerpt import DEFAULT_MAX_LENGTH, MAX_SEARCHED_LENGTH, Find, best_passages
from tabwright.tools.plan import Effect, Plan
from tabwright.tools.result import ToolResult

PAGE_LINES = 200
MAX_LISTING_CHARS = 200_000
TIMEOUT_SECS = 120
CARD = Card("file", ["path"])
PROSE_SUFFIXES = (".md", ".markdown", ".mdx", ".txt")  # elsewhere, # begins a comment and not a heading
# Strict about the part before the comma, since plain text may begin with "data:" too.
DATA_URL = re.compile(r"data:(?:[\w.+-]+/[\w.+-]+)?(?:; ?(?:[\w-]+=[^;,\s]*|utf-?8))*(?P<base64>; ?base64)?,", re.I)


class WriteArguments(Struct):
    path: str
    content: str


class ReadArguments(Struct):
    path: str
    mode: Literal["auto", "text", "blob"] = "auto"
    find: Find | None = None
    offset: Annotated[int, Meta(ge=1, description="First line, from 1")] | None = None
    limit: Annotated[int, Meta(ge=1, description="Lines")] | None = None
    column: Annotated[int, Meta(ge=0, description="next_column of a cut line")] = 0


class ListArguments(Struct):
    path: str = ""
    offset: Annotated[int, Meta(ge=0)] = 0


class DeleteArguments(Struct):
    path: str


class TextFile(Struct, omit_defaults=True):
    path: str
    type: Literal["text"]
    content: str
    mimeType: str
    totalLines: int
    startLine: int
    endLine: int
    truncated: bool = False
    next_offset: int | None = None
    next_column: int | None = None
    warning: str | None = None


class FoundInFile(Struct, omit_defaults=True):
    path: str
    type: Literal["text"]
    content: str  # each line begins with its number
    mimeType: str
    totalLines: int
    truncated: bool
    warning: str | None = None


class BinaryFile(Struct):
    path: str
    type: Literal["binary"]
    blobUrl: str
    size: int
    mimeType: str


async def _plan_reading(arguments: Any, context: Context) -> Plan:
    return Plan(effect=Effect.READS, reads_workspace=True)


async def _plan_writing(arguments: Any, context: Context) -> Plan:
    return Plan(effect=Effect.WRITES_FILES, writes_workspace=True, detail=arguments.path)


@tool(
    Effect.WRITES_FILES,
    _plan_writing,
    touches=the_workspace,
    card=Card("file", ["path"], file="download"),
    advice="Files that you write go to the user's workspace, where they can download them.",
    timeout_secs=TIMEOUT_SECS,
)
async def opfs_write(arguments: WriteArguments, plan: Plan, context: Context) -> WrittenFile:
    """Save a file in the workspace, where the user can download it. content is text, or a data: URL for bytes."""
    await context.services.workspace.flush_mirror()
    content = _as_bytes(arguments.content)
    return WrittenFile(await context.services.workspace.write(arguments.path, content), len(content))


@tool(Effect.READS, _plan_reading, touches=the_workspace, replayed=False, card=CARD, timeout_secs=TIMEOUT_SECS)
async def opfs_read(arguments: ReadArguments, plan: Plan, context: Context) -> ToolResult | BinaryFile:
    """Read a workspace file: text as lines (over 200 need find, offset or limit), anything else as a blob URL."""
    await context.services.workspace.flush_mirror()
    if arguments.find and arguments.find.strip():
        return await _find_in_file(arguments.find, arguments, context)
    offset, limit = arguments.offset or 1, arguments.limit or PAGE_LINES
    view = await context.services.browser.request(
        ViewFile(arguments.path, arguments.mode, offset, limit, arguments.column, DEFAULT_MAX_LENGTH)
    )
    if view.lines is None:
        return BinaryFile(view.path, "binary", view.blob_url or "", view.size, view.mime_type)
    total = view.lines.total_lines
    if total > PAGE_LINES and arguments.offset is None and arguments.limit is None:
        how = f"Read it in parts: offset=1, limit={PAGE_LINES}, then offset={PAGE_LINES + 1}, and so on. Or use find."
        raise TabwrightError("too_large", f"{view.path} has {total} lines. {how}")
    if offset > max(total, 1):
        raise TabwrightError("invalid_arguments", f"offset is past the end: {view.path} has {total} lines.")
    return ToolResult(_text_file(view, view.lines, offset), cut=ByLines(arguments.column))


@tool(Effect.READS, _plan_reading, touches=the_workspace, replayed=False, card=CARD, timeout_secs=TIMEOUT_SECS)
async def opfs_list(arguments: ListArguments, plan: Plan, context: Context) -> ToolResult:
    """List a workspace folder, by default the root."""
    await context.services.workspace.flush_mirror()
    entries = (await context.services.browser.request(ListFolder(arguments.path)))[arguments.offset :]
    cut = ByEntries(arguments.offset)
    return ToolResult(cut.apply(entries, MAX_LISTING_CHARS), cut=cut)


@tool(Effect.WRITES_FILES, _plan_writing, touches=the_workspace, card=CARD, timeout_secs=TIMEOUT_SECS)
async def opfs_delete(arguments: DeleteArguments, plan: Plan, context: Context) -> dict[str, bool]:
    """Delete a workspace file, or a folder with its contents."""
    await context.services.workspace.flush_mirror()
    await context.services.browser.request(DeleteEntry(arguments.path))
    return {"success": True}


async def _find_in_file(find: str, arguments: ReadArguments, context: Context) -> ToolResult:
    if arguments.mode == "blob" or (arguments.offset or 1) > 1 or arguments.limit or arguments.column:
        raise TabwrightError(
            "invalid_arguments", "find searches the whole file as text. Leave out mode, offset, limit and column."
        )
    most = MAX_SEARCHED_LENGTH
    view = await context.services.browser.request(ViewFile(arguments.path, arguments.mode, 1, most, 0, most))
    if (lines := view.lines) is None:
        raise TabwrightError("unreadable", f"find searches only text, and {view.path} is binary ({view.mime_type}).")
    if lines.end_line < lines.total_lines or lines.next_column is not None:
        raise TabwrightError("too_large", f"find searches {most:,} characters at most. Read {view.path} in parts.")
    is_prose = view.path.lower().endswith(PROSE_SUFFIXES)
    found = await best_passages(lines.content, find, context, numbered=True, has_headings=is_prose)
    result = FoundInFile(view.path, "text", mimeType=view.mime_type, totalLines=lines.total_lines, **found.fields())
    return ToolResult(result, cut=found.cut)


def _as_bytes(content: str) -> bytes:
    if not (header := DATA_URL.match(content)):
        return content.encode()
    data = unquote_to_bytes(content[header.end() :])
    if not header["base64"]:
        return data
    data = data.translate(bytes.maketrans(b"-_", b"+/"), delete=b" \t\r\n").rstrip(b"=")
    try:
        return binascii.a2b_base64(data + b"=" * (-len(data) % 4), strict_mode=True)
    except binascii.Error as error:
        raise TabwrightError("invalid_arguments", f"The data: URL's base64 is damaged: {error}.") from None


def _text_file(view: FileView, lines: FileLines, offset: int) -> TextFile:
    text = TextFile(view.path, "text", lines.content, view.mime_type, lines.total_lines, offset, lines.end_line)
    if lines.next_column is not None:
        text.truncated, text.next_offset, text.next_column = True, lines.end_line, lines.next_column
    elif lines.end_line < lines.total_lines:
        text.truncated, text.next_offset = True, lines.end_line + 1
    if "\ufffd" in lines.content:
        text.warning = "\ufffd stands for bytes that are not UTF-8. The file itself is unchanged."
    return text
