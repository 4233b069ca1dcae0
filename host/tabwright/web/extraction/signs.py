"""What markup says about an element, and about the kind of page. No sign names a site."""

import re
from functools import lru_cache

from lxml.html import HtmlElement

SIGNS = {
    "main": r"<main>|\bmain\b|primary",
    "article": r"<article>|article|story|\bentry|\bpost\b|blog",
    "body": r"content|body|\btext\b|prose|markdown|\brte\b|rich|wysiwyg",
    "navigation": r"<nav>|\bnav|menu|pagination|pager|\btoc\b|table of contents|dropdown",
    "header": r"<header>|header|masthead|banner|topbar|top bar|announce",
    "footer": r"<footer>|footer|contentinfo|copyright|colophon|legal|disclaimer",
    "aside": r"<aside>|sidebar|side bar|complementary|\baside|\brail\b|widget",
    "related": r"related|recommend|similar|popular|trending|recent|latest|more stories|also|upsell|read next|\bprev",
    "comment": r"comment|disqus|respond|repl(y|ies)",
    "thread": r"message|thread|topic|forum|answer|question|discussion",
    "review": r"review|rating|testimonial",
    "product": r"product|price|offer|\bsku|\bpdp",
    "detail": r"descri|spec|detail|feature|overview|summary|intro",
    "card": r"card|\bitem|tile|teaser|result|listing|\bgrid|collection|excerpt",
    "control": r"<form>|<button>|<label>|\bbtn|button|filter|facet|\bsort|search|toolbar|action|\bcta",
    "overlay": r"<dialog>|modal|popup|dialog|overlay|drawer|tooltip|\bcart|login|sign ?(in|up)",
    "consent": r"cookie|consent|gdpr|privacy",
    "promotion": r"newsletter|subscri|promo|advert|\bads?\b|sponsor|shar(e|ing)|social|follow",
    "byline": r"author|byline|\bmeta\b|\bdate|<time>|\bbio\b|\buser|signature|\btags?\b|categor|breadcrumb",
    "caption": r"<fig|caption|credit|gallery|slide|carousel|swiper|video",
    "folding": r"<details>|accordion|\bfaq|collaps|\btabs?\b|tabpanel",
    "hidden": r"<hidden>|\bhidden|\bhide\b|sr only|screen reader|\bd none|mobile",
    "unseen": r"<hidden>",
    "scriptless": r"<noscript>",
    "fine print": r"footnote|\bnotes?\b|small|fine print|disclos|terms",
    "article body": r"(article|story|entry|post) ?(body|content|text)",
    "quote": r"<blockquote>|quote|tweet",
    "list": r"<li>|<dd>|<dt>",
    "table": r"<table>",
    "hero": r"hero|title|heading|headline",
}
_PATTERNS = [re.compile(pattern) for pattern in SIGNS.values()]
_ANY_SIGN = re.compile("|".join(SIGNS.values()))
_NUMBER = re.compile(r"\d+")
_UNSEEN = re.compile(r"display:\s*none|visibility:\s*hidden")
# By what the page declares in Open Graph, microdata or JSON-LD, and by its body's classes.
KINDS = [
    re.compile(pattern)
    for pattern in (
        r"article|blogposting|single-post",
        r"product\b|offer",
        r"forum|qapage|question|topic|thread",
        r"collection|itemlist|category|archive|searchresults",
        r"docs|documentation|techarticle",
    )
]
_DECLARED = "//meta[@property='og:type']/@content | //@itemtype | //body/@class"
_LINKED_TYPE = re.compile(r'"@type"\s*:\s*\[?\s*"(\w+)')


def bit(name: str) -> int:
    return 1 << list(SIGNS).index(name)


def signs_of(element: HtmlElement) -> int:
    """One bit for each of SIGNS."""
    get = element.attrib.get
    is_unseen = get("hidden") is not None or _UNSEEN.search(get("style", ""))
    names = f"{get('class', '')} {get('id', '')} {get('role', '')} {get('itemprop', '')}"
    signs = _signs(f"<{element.tag!s}>{'<hidden>' if is_unseen else ''}")
    # Name by name and without numbers, since those repeat far more often than whole attributes do.
    for name in _NUMBER.sub("0", names[:300]).split() if element.tag not in ("html", "body") else ():
        signs |= _signs(name)
    return signs


def page_signs(tree: HtmlElement) -> list[float]:
    linked = _LINKED_TYPE.findall(" ".join(tree.xpath("//script[@type='application/ld+json']/text()")))
    declared = " ".join([*tree.xpath(_DECLARED), *linked]).lower()
    return [float(bool(kind.search(declared))) for kind in KINDS]


@lru_cache(maxsize=8192)
def _signs(names: str) -> int:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[-_]+", " ", names).lower()
    if not _ANY_SIGN.search(words):
        return 0
    return sum(1 << place for place, pattern in enumerate(_PATTERNS) if pattern.search(words))
