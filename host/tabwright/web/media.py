"""What a body really is. Servers often name no type, or a wrong one."""

import re
from typing import Literal

from tabwright.documents.jobs import may_be_document

Kind = Literal["html", "json", "text", "document", "binary"]

SNIFFED_BYTES = 1445  # as in the WHATWG's MIME Sniffing standard
UNKNOWN = "application/octet-stream"
MAIL = "message/rfc822"
_NO_TYPE = ("", UNKNOWN, "binary/octet-stream", "application/unknown", "unknown/unknown", "*/*")
_BINARY_TYPE = re.compile(r"(image|audio|video|font)/(?!svg)|application/(pdf|zip|gzip|wasm|msword)")
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_HTML = re.compile(
    rb"\s*(<\?xml[^>]*>\s*)?<(!doctype html|!--|html|head|body|title|meta|script|style|div|table|h1|p|a|b|br)[\s>]",
    re.IGNORECASE,
)


def identify(body: bytes, header: str | None) -> tuple[Kind, str]:
    """How to read a body, and its media type."""
    header = (header or "").lower()
    named = re.match(r"\s*([\w.+*-]+/[\w.+*-]+)", header)
    declared = named[1] if named else ""
    head = body[:SNIFFED_BYTES].removeprefix(b"\xef\xbb\xbf")
    if head.lstrip().startswith(b"%PDF-") or (declared == "application/pdf" and b"%PDF-" in head):
        return "document", "application/pdf"
    if declared == MAIL:
        return "document", MAIL
    if may_be_document(head):
        return "document", _binary_type(head, declared) or declared
    is_utf16 = head.startswith((b"\xff\xfe", b"\xfe\xff")) or "utf-16" in header
    if not is_utf16 and (found := _binary_type(head, declared)):
        return "binary", found
    if declared == "application/json" or declared.endswith(("+json", "/json")):
        return "json", declared
    if declared in ("text/html", "application/xhtml+xml"):
        if _looks_like_json(head, body):
            return "json", "application/json"
        return ("text", "text/csv") if not is_utf16 and _looks_like_csv(head) else ("html", declared)
    if declared in _NO_TYPE or _BINARY_TYPE.match(declared):
        if _HTML.match(head):
            return "html", "text/html"
        if _looks_like_json(head, body):
            return "json", "application/json"
        return ("text", "text/plain") if declared in _NO_TYPE else ("binary", declared)
    return "text", declared


def _binary_type(head: bytes, declared: str) -> str | None:
    if not (controls := len(_CONTROL.findall(head))):
        return None
    import filetype

    guessed: str | None = filetype.guess_mime(head)
    if declared.startswith("text/") or declared.endswith(("json", "xml")):
        # A stray control character doesn't make a page binary.
        return guessed or (UNKNOWN if controls > 1 + len(head) // 50 else None)
    return (guessed or UNKNOWN) if declared in _NO_TYPE else declared


def _looks_like_json(head: bytes, body: bytes) -> bool:
    return bool(re.match(rb'\s*(\{\s*["}]|\[\s*[-\d"{\[\]])', head)) and body[-100:].rstrip().endswith((b"}", b"]"))


def _looks_like_csv(head: bytes) -> bool:
    """Its values may hold markup, but its header doesn't. A title may stand above that."""
    lines = head.partition(b"<")[0].splitlines()
    return any(sum(separator in line for line in lines) > 1 for separator in (b",", b";", b"\t", b"|"))
