"""Pages that only pass their reader on."""

import re

from tabwright.bridge.protocol.transfers import Response
from tabwright.web import urls
from tabwright.web.body import as_text
from tabwright.web.media import identify

MAX_DELAY_SECS = 10  # a longer one ends a session, or reloads the news
SEARCHED_BYTES = 100_000
REFRESH = re.compile(r"""\s*(\d{1,9})[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.S)


def refresh_target(response: Response, url: str) -> str | None:
    """Where a `meta` refresh, or the header of that name, soon sends a browser."""
    start, content_type = response.body[:SEARCHED_BYTES], response.headers.get("content-type")
    if identify(start, content_type)[0] != "html":
        return None
    orders = [response.headers.get("refresh", "")]
    if b"refresh" in start.lower():
        from lxml import etree

        tree = etree.HTML(as_text(start, content_type).encode(), etree.HTMLParser(encoding="utf-8"))
        # What stands in <noscript> usually leads to a plea to switch scripts on.
        tags = [] if tree is None else tree.xpath("//meta[@http-equiv][not(ancestor::noscript or ancestor::template)]")
        orders += [tag.get("content", "") for tag in tags if tag.get("http-equiv").strip().lower() == "refresh"]
    for order in filter(None, map(REFRESH.match, orders)):
        target = urls.resolved((order[2] or order[3] or order[4] or "").strip(), url)
        if target and int(order[1]) <= MAX_DELAY_SECS and target.partition("#")[0] != url.partition("#")[0]:
            return target
    return None
