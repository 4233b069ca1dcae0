"""The history's images. Each is stored once, by its hash, and an entry holds only that hash."""

import base64
import binascii
import hashlib
import re
from collections.abc import Callable
from typing import Any

import msgspec

Query = Callable[..., list[Any]]

REFERENCE = "sha256:"  # stands where the base64 text stood, which never has a colon
_HOLDS_IMAGES = re.compile(rb'"images":\[[^\]]')


def take_out(body: bytes, conversation: str, query: Query) -> bytes:
    """Stores the images of an entry's JSON, and gives it with references in their place."""

    def store(text: str) -> str:
        try:
            data = base64.b64decode(text, validate=True)
        except binascii.Error:
            return text
        digest = hashlib.sha256(data).hexdigest()
        query("INSERT OR IGNORE INTO images VALUES (?, ?)", digest, data)
        query("INSERT OR IGNORE INTO image_uses VALUES (?, ?)", conversation, digest)
        return REFERENCE + digest

    return _with_images_changed(body, store)


def put_back(body: bytes, query: Query) -> bytes:
    def load(text: str) -> str:
        if not text.startswith(REFERENCE):
            return text
        [(data,)] = query("SELECT data FROM images WHERE hash = ?", text.removeprefix(REFERENCE))
        return base64.b64encode(data).decode()

    return _with_images_changed(body, load)


def _with_images_changed(body: bytes, change: Callable[[str], str]) -> bytes:
    if not _HOLDS_IMAGES.search(body):
        return body
    entry = msgspec.json.decode(body)
    urls = entry.get("event", {}).get("images", [])
    for index, url in enumerate(urls):
        head, comma, text = url.rpartition(",")
        urls[index] = head + comma + change(text)
    for message in [entry.get("message", {}), *entry.get("messages", [])]:
        for image in message.get("images", []):
            image["base64"] = change(image["base64"])
    return msgspec.json.encode(entry)
