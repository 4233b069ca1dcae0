"""The main content of an HTML page, as Markdown."""

from urllib.parse import urljoin

import msgspec
import trafilatura


class Extracted(msgspec.Struct, frozen=True):
    title: str
    markdown: str
    links: list[str]
    needs_javascript: bool


def extract(html: str, url: str, *, include_links: bool = False) -> Extracted:
    """Blocks, and is safe to run in several threads at once."""
    tree = trafilatura.load_html(f"<html>{html}</html>")
    if tree is None:
        return Extracted("", "", [], needs_javascript=False)
    title = " ".join((tree.findtext(".//title") or "").split())
    links = [urljoin(url, anchor.get("href", "")) for anchor in tree.iterfind(".//a[@href]")]
    has_scripts = tree.find(".//script") is not None
    markdown = trafilatura.extract(tree, url, output_format="markdown", include_links=include_links) or ""
    return Extracted(title, markdown, links, needs_javascript=has_scripts and not markdown)
