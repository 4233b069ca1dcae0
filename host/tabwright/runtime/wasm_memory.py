"""Lowers the most memory that a WASM module declares."""

import io

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

HEADER = b"\0asm\1\0\0\0"
MEMORY_SECTION = 5
PAGE_BYTES = 65_536


def with_memory_limit(module: bytes, limit: int, name: str) -> bytes:
    stream = io.BytesIO(module)
    if stream.read(len(HEADER)) != HEADER:
        raise TabwrightError("invalid_module", phrase("wasm_not_binary", module=name))
    while kind := stream.read(1):
        start = stream.tell()
        section = io.BytesIO(stream.read(_read_number(stream)))
        if kind[0] == MEMORY_SECTION and _read_number(section) == 1:
            flags, least, pages = _read_number(section), _read_number(section), limit // PAGE_BYTES
            if least > pages:
                raise TabwrightError("too_large", phrase("wasm_needs_memory", module=name))
            most = min(_read_number(section), pages) if flags & 1 else pages
            body = b"".join(map(_number, (1, flags | 1, least, most)))
            return module[:start] + _number(len(body)) + body + stream.read()
    raise TabwrightError("invalid_module", phrase("wasm_memory_unlimitable", module=name))


def _read_number(stream: io.BytesIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = int.from_bytes(stream.read(1))
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return number


def _number(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _number(value >> 7)
