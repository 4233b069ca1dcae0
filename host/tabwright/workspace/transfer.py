"""A file's bytes cross the bridge in pieces, so that a large one takes little memory and never holds up Stop."""

import os
from typing import IO

from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol.workspace import ReadPiece, StagePiece, Upload
from tabwright.errors import TabwrightError

MAX_FILE_BYTES = 500_000_000
PIECE_BYTES = 3_000_000


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise TabwrightError("too_large", f"A workspace file may hold at most {MAX_FILE_BYTES // 10**6} MB.")


async def upload(browser: BrowserLink, source: IO[bytes]) -> Upload:
    """Sends all but the last piece. The call that takes the result completes the file."""
    name, size = os.urandom(8).hex(), 0
    while len(piece := source.read(PIECE_BYTES)) == PIECE_BYTES:
        check_size(size := size + len(piece))
        await browser.request(StagePiece(name, piece))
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
