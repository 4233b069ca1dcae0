"""The workspace's files, in the extension's OPFS."""

import binascii
import re
from typing import Annotated, Any
from urllib.parse import unquote_to_bytes

from msgspec import Meta, Struct

from tabwright.bridge.protocol.workspace import DeleteEntry, ListFolder, WrittenFile
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.tools.context import Context
from tabwright.tools.cutting import ByEntries
from tabwright.tools.definition import Card, the_workspace, tool
from tabwright.tools.plan import Effect, Plan
from tabwright.tools.result import ToolResult
from tabwright.tools.traits import Traits
from tabwright.workspace.authors import current_author

MAX_LISTING_CHARS = 200_000
TIMEOUT_SECS = 120
CARD = Card("file", ["path"])
# Strict about the part before the comma, since plain text may begin with "data:" too.
DATA_URL = re.compile(r"data:(?:[\w.+-]+/[\w.+-]+)?(?:; ?(?:[\w-]+=[^;,\s]*|utf-?8))*(?P<base64>; ?base64)?,", re.I)


class WriteArguments(Struct):
    path: str
    content: str


class ListArguments(Struct):
    path: str = ""
    offset: Annotated[int, Meta(ge=0)] = 0


class DeleteArguments(Struct):
    path: str


async def plan_reading_files(arguments: Any, context: Context) -> Plan:
    return Plan(effect=Effect.READS, reads_workspace=True)


async def plan_writing_file(arguments: Any, context: Context) -> Plan:
    return Plan(effect=Effect.WRITES_FILES, writes_workspace=True, detail=arguments.path)


@tool(
    Effect.WRITES_FILES,
    plan_writing_file,
    touches=the_workspace,
    card=Card("file", ["path"], file="download"),
    timeout_secs=TIMEOUT_SECS,
    traits=Traits(text="content"),
    summary="The user can download it",
)
async def opfs_write(arguments: WriteArguments, plan: Plan, context: Context) -> WrittenFile:
    """Save a file in the workspace, where the user can download it. content is text, or a data: URL for bytes."""
    await context.services.workspace.flush_mirror()
    content = _as_bytes(arguments.content)
    return WrittenFile(await context.services.workspace.write(arguments.path, content), len(content))


@tool(
    Effect.READS,
    plan_reading_files,
    touches=the_workspace,
    replayed=False,
    card=CARD,
    timeout_secs=TIMEOUT_SECS,
    traits=Traits(reading="entries"),
)
async def opfs_list(arguments: ListArguments, plan: Plan, context: Context) -> ToolResult:
    """List a workspace folder, by default the root."""
    await context.services.workspace.flush_mirror()
    entries = (await context.services.browser.request(ListFolder(arguments.path)))[arguments.offset :]
    cut = ByEntries(arguments.offset)
    return ToolResult(entries if context.wants_whole else cut.apply(entries, MAX_LISTING_CHARS), cut=cut)


@tool(Effect.WRITES_FILES, plan_writing_file, touches=the_workspace, card=CARD, timeout_secs=TIMEOUT_SECS)
async def opfs_delete(arguments: DeleteArguments, plan: Plan, context: Context) -> dict[str, bool]:
    """Delete a workspace file, or a folder with its contents."""
    await context.services.workspace.flush_mirror()
    await context.services.browser.request(DeleteEntry(arguments.path, current_author.get()))
    return {"success": True}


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
        raise TabwrightError("invalid_arguments", phrase("data_url_damaged", cause=str(error))) from None
