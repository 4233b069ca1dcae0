"""A saved message, with its attachments."""

import email
import email.policy
import mimetypes
import re
from collections.abc import Callable, Iterator
from email.message import MIMEPart

import lxml.html
from lxml import etree

from tabwright.documents.jobs import Attachment, DocumentText, check_length, sheet_named
from tabwright.documents.text import encoding_of
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase

HEADERS = ("From", "To", "Cc", "Reply-To", "Date", "Subject")
BLOCKS = ("p", "div", "br", "tr", "li", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "table")
TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
MAX_DEPTH = 5  # of messages within messages

# Gives None for a file that is no document.
DocumentReader = Callable[[bytes], DocumentText | None]


def read(data: bytes, read_document: DocumentReader, depth: int = 0) -> DocumentText:
    message = _parsed(data)
    lines = [f"{name}: {message[name]}" for name in HEADERS if message[name]]
    if body := message.get_body(("plain", "html")):
        lines += ["", _text(body).strip()]
    warnings: list[Phrase] = []
    for name, part in _attachments(message).items():
        content = _content(part)
        lines += ["", f"## Attachment: {name} ({part.get_content_type()}, {len(content):,} bytes)", ""]
        try:
            is_message = part.get_content_type() == "message/rfc822" and depth < MAX_DEPTH
            document = read(content, read_document, depth + 1) if is_message else read_document(content)
        except TabwrightError as error:
            warnings.append(phrase("attachment_note", name=name, note=error.phrase))
            continue
        if document:
            lines.append(document.text)
            warnings += [phrase("attachment_note", name=name, note=note) for note in document.warnings]
        elif part.get_content_maintype() == "text" or name.lower().endswith((".csv", ".tsv", ".txt", ".json")):
            lines.append(_text(part).strip())
        check_length(sum(map(len, lines)))
    text = "\n".join(lines).strip().encode(errors="replace").decode()
    return DocumentText(text, "message/rfc822", warnings=warnings)


def attachment(data: bytes, name: str | None) -> Attachment:
    """Without a name, the first that is a table, or else the first."""
    parts = _attachments(_parsed(data))
    if not parts:
        raise TabwrightError("not_found", phrase("mail_has_no_attachment"))
    likeliest = min(
        parts, key=lambda file: (not file.lower().endswith(TABLE_ENDINGS), not file.lower().endswith(".pdf"))
    )
    chosen = sheet_named(name, list(parts)) if name else likeliest
    return Attachment(chosen, _content(parts[chosen]), list(parts))


def _parsed(data: bytes) -> MIMEPart:
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)
    if not message.keys():
        raise TabwrightError("unreadable", phrase("mail_has_no_headers"))
    return message


def _attachments(message: MIMEPart) -> dict[str, MIMEPart]:
    bodies = [message.get_body((kind,)) for kind in ("plain", "html")]

    def leaves(part: MIMEPart) -> Iterator[MIMEPart]:
        if part.get_content_maintype() == "multipart":
            for inner in part.iter_parts():
                yield from leaves(inner)
        elif part not in bodies:
            yield part

    named: dict[str, MIMEPart] = {}
    for number, part in enumerate(leaves(message), 1):
        name = part.get_filename() or f"part-{number}{mimetypes.guess_extension(part.get_content_type()) or ''}"
        name = " ".join(name.replace("/", "-").encode(errors="replace").decode().split())
        named[f"{number}-{name}" if name in named else name] = part
    return named


def _content(part: MIMEPart) -> bytes:
    if part.is_multipart():
        return b"".join(inner.as_bytes() for inner in part.get_payload() if isinstance(inner, MIMEPart))
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _text(part: MIMEPart) -> str:
    content = _content(part)
    try:
        text = content.decode(part.get_content_charset() or encoding_of(content))
    except (LookupError, UnicodeError):  # mail often names a wrong one
        text = content.decode(encoding_of(content), "replace")
    return _without_markup(text) if part.get_content_subtype() == "html" else text.replace("\r\n", "\n")


def _without_markup(html: str) -> str:
    page = lxml.html.document_fromstring(f"<html>{html}".encode(), lxml.html.HTMLParser(encoding="utf-8"))
    etree.strip_elements(page, "head", "style", "script", with_tail=False)
    for element in page.iter(*BLOCKS, "td", "th", "a"):
        if element.tag == "a":
            address = element.get("href", "")
            end = f" ({address})" if address.startswith("http") and address != element.text_content() else ""
        elif element.tag in BLOCKS:
            element.text, end = f"\u2028{element.text or ''}", "\u2028"
        else:
            end = " | " if element.getnext() is not None else ""
        element.tail = end + (element.tail or "")
    lines = (" ".join(line.split()) for line in page.text_content().split("\u2028"))
    return "\n".join(line for line in lines if re.search(r"[^| ]", line))
