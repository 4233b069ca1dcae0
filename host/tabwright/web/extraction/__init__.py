"""The main content of an HTML page, as Markdown.

The page is cut into blocks of text. Each is described by its text, its place, what trafilatura makes of it and the kind
of page, and a small forest of decision trees chooses the blocks.
"""

import msgspec
import trafilatura

from tabwright.web import urls
from tabwright.web.extraction.blocks import Page, cut_into_blocks, parse
from tabwright.web.extraction.choice import choose
from tabwright.web.extraction.markdown import as_markdown
from tabwright.web.extraction.styles import write_out_styles
from tabwright.web.extraction.tables import spread_merged_cells

# An application's shell says little more than "Loading".
MAX_SHELL_WORDS = 25


class Extracted(msgspec.Struct, frozen=True):
    title: str
    markdown: str
    links: list[str]
    needs_javascript: bool


def extract(html: str, url: str, *, include_links: bool = False, is_private: bool = False) -> Extracted:
    """Blocks, and is safe to run in several threads at once."""
    page = read(html)
    chosen = choose(page, is_private=is_private)
    base = urls.resolved(page.base, url) or url
    markdown, links = as_markdown(chosen, base if include_links else None)
    is_bare = not chosen or (page.looks_like_an_app and sum(block.words for block in chosen) < MAX_SHELL_WORDS)
    return Extracted(page.title, markdown, links, needs_javascript=page.has_scripts and is_bare)


def read(html: str) -> Page:
    tree = parse(html)
    write_out_styles(tree)
    spread_merged_cells(tree)
    page = cut_into_blocks(tree)
    if page.is_worth_a_second_opinion:
        found = trafilatura.bare_extraction(tree, fast=True)
        if found and not isinstance(found, dict):
            page.second_opinion = ["".join(part.itertext()) for part in found.body]
            page.comments = ["".join(part.itertext()) for part in found.commentsbody] if found.comments else []
    return page
