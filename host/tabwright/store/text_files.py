"""Reading text files that a user wrote, in whatever editor they have."""

import codecs
from pathlib import Path

from tabwright.errors import ErrorCode, TabwrightError
from tabwright.phrases import phrase

# UTF-32 comes first, since its mark begins with that of UTF-16.
MARKED_ENCODINGS = {
    "UTF-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "UTF-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}


def read_text_file(file: Path, code: ErrorCode, max_bytes: int) -> str:
    """The file's text, as `decode_text` gives it. An `OSError` passes through."""
    if file.stat().st_size > max_bytes:
        raise TabwrightError("too_large", phrase("text_file_too_large", file=file.name, limit=max_bytes))
    return decode_text(file.read_bytes(), file.name, code)


def decode_text(content: bytes, name: str, code: ErrorCode) -> str:
    """Takes UTF-8, or what a byte-order mark announces, and ends every line with LF.

    Any other encoding would be a guess, so it is an error with `code`, which names the file and the line.
    """
    encoding = next((one for one, marks in MARKED_ENCODINGS.items() if content.startswith(marks)), "UTF-8")
    if encoding == "UTF-8" and b"\0" in content:
        raise TabwrightError(code, phrase("text_file_not_utf8", file=name))
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(encoding, "replace").count("\n") + 1
        if encoding == "UTF-8":
            raise TabwrightError(code, phrase("text_file_old_encoding", line=line, file=name)) from None
        raise TabwrightError(code, phrase("text_file_bad_line", line=line, file=name, encoding=encoding)) from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
