"""The text of a PDF. PDFium reads it in a child process, which a hostile file can't use to hang or crash the host."""

import asyncio
import sys
from contextlib import suppress

from tabwright.errors import ErrorCode, TabwrightError

MAX_CHARACTERS = 20_000_000
MAX_MEMORY = 1024**3
_LOCKED, _DAMAGED, _TOO_LONG = 3, 4, 5
_FAILURES: dict[int, tuple[ErrorCode, str]] = {
    _LOCKED: ("unreadable", "This PDF needs a password."),
    _DAMAGED: ("unreadable", "This PDF is damaged, or was cut short."),
    _TOO_LONG: ("too_large", f"This PDF has more than {MAX_CHARACTERS:,} characters."),
}


async def pdf_text(data: bytes) -> str:
    """The pages' text, with an empty line between two pages. Cancelling it ends the work."""
    pipe = asyncio.subprocess.PIPE
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL
    )
    try:
        output, _ = await child.communicate(data)
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        status = await child.wait()
    if status:
        raise TabwrightError(
            *_FAILURES.get(status, ("unreadable", "This PDF is too complex, or too damaged, to read."))
        )
    if not (text := output.decode().strip()):
        raise TabwrightError("unreadable", "This PDF holds no text. Its pages may be scanned images.")
    return text


def _convert() -> int:
    import pypdfium2

    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # a lower limit is in force
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    written = 0
    try:
        for page in pypdfium2.PdfDocument(sys.stdin.buffer.read()):
            # PDFium marks a hyphen at which it joined two lines.
            text = page.get_textpage().get_text_range().replace("\r\n", "\n").replace("\ufffe", "").strip()
            page.close()
            if (written := written + len(text)) > MAX_CHARACTERS:
                return _TOO_LONG
            sys.stdout.buffer.write(f"{text}\n\n".encode(errors="replace"))
    except pypdfium2.PdfiumError as error:
        return _LOCKED if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD else _DAMAGED
    return 0


if __name__ == "__main__":
    sys.exit(_convert())
