"""Passwords and cards in the markup of a page that was fetched with a login. `page/secrets.ts` has the same rule."""

import html
import re

PURPOSE = re.compile(r"password|cc-(number|csc|exp)|one-time-code")
NAME = re.compile(r"passw(or)?d|card.?(num|no\b)|\bcc.?num|\bc[vs][vc]2?\b|security.?code", re.IGNORECASE)
HOLDS_NO_TEXT = ("submit", "button", "reset", "checkbox", "radio")
_INPUT = re.compile(r"""<input(?=[\s/])(?:[^>"'=]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|["'=])*+>""", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""([^\s/>=]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*))""")


def without_secret_values(body: bytes, content_type: str | None) -> bytes:
    """A page that holds none keeps its bytes."""
    from w3lib.encoding import html_to_unicode

    encoding, text = html_to_unicode(content_type, body)
    if not _INPUT.search(text):
        return body
    labelled = _values_labelled_as_secret(text)

    def emptied(tag: re.Match[str]) -> str:
        given = {found[1].lower(): html.unescape(found[found.lastindex or 0]) for found in _ATTRIBUTE.finditer(tag[0])}
        if not given.get("value") or not (given["value"] in labelled or _is_secret(given)):
            return tag[0]
        return _ATTRIBUTE.sub(lambda found: 'value=""' if found[1].lower() == "value" else found[0], tag[0])

    cleaned = _INPUT.sub(emptied, text)
    return body if cleaned == text else cleaned.encode("utf-16" if "16" in encoding else encoding, "xmlcharrefreplace")


def _values_labelled_as_secret(text: str) -> set[str]:
    import lxml.html

    page = lxml.html.document_fromstring(f"<html>{text}</html>")
    labels = [label for label in page.iter("label") if NAME.search(label.text_content().strip()[:40])]
    ids = {label.get("for") for label in labels} - {None}
    fields = [field for label in labels for field in label.iter("input")]
    fields += [field for field in page.iter("input") if field.get("id") in ids]
    return {field.get("value", "") for field in fields if field.get("type", "").lower() not in HOLDS_NO_TEXT}


def _is_secret(given: dict[str, str]) -> bool:
    kind = given.get("type", "").lower()
    names = " ".join(given.get(name, "") for name in ("name", "id", "placeholder", "aria-label")).replace("_", " ")
    is_marked = kind == "password" or PURPOSE.search(given.get("autocomplete", "")) or NAME.search(names)
    return kind not in HOLDS_NO_TEXT and (bool(is_marked) or _is_card_number(given["value"]))


def _is_card_number(value: str) -> bool:
    if not re.fullmatch(r"[2-6][0-9]{13,18}", digits := re.sub("[ -]", "", value)):
        return False
    return sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(digits[::-1])) % 10 == 0
