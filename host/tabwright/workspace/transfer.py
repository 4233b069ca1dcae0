"""A file's bytes cross the bridge in pieces, so that a large one takes little memory and never holds up Stop."""

import os
from collections.abc import Callable
from typing import IO

from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol.workspace import ReadPiece, StagePiece, Upload
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

MAX_FILE_BYTES = 500_000_000
PIECE_BYTES = 3_000_000
TOO_LARGE = phrase("workspace_file_too_large", limit=MAX_FILE_BYTES // 10**6)


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise TabwrightError("too_large", TOO_LARGE)


async def upload(
    browser: BrowserLink, source: IO[bytes], on_piece: Callable[[bytes], None] = lambda piece: None
) -> Upload:
    """Sends all but the last piece. The call that takes the result completes the file."""
    name, size = os.urandom(8).hex(), 0
    while len(piece := source.read(PIECE_BYTES)) == PIECE_BYTES:
        check_size(size := size + len(piece))
        on_piece(piece)
        await browser.request(StagePiece(name, piece))
    on_piece(piece)
    return Upload(name, size + len(piece), piece)


async def download(browser: BrowserLink, path: str, target: IO[bytes]) -> None:
    """Begins again if the file changes meanwhile, so that `target` never holds a mixture of two versions."""
    revision = None
    while True:
        read = await browser.request(ReadPiece(path, offset := target.tell()))
        if offset and read.revision != revision:
            target.seek(0)
            target.truncate()
            continue
        revision = read.revision
        target.write(read.piece)
        if target.tell() >= read.size:
            return
