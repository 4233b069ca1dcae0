"""Putting a page's or a user's text into Markdown, where it must stay text."""

import re
from urllib.parse import quote

URL_PUNCTUATION = "%/:?#@!$&*+,;=[]"  # without parentheses, which would end a link


def literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#|~&]", r"\\\g<0>", text)


def link(title: str, url: str) -> str:
    return f"[{literal(' '.join(title.split()) or url)}]({quote(url, safe=URL_PUNCTUATION)})"
