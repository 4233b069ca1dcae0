"""The one way in which a tool gives the part of a long text that its call asks for."""

import asyncio
import re
from dataclasses import dataclass, field
from typing import Annotated, Any

from msgspec import Meta

from tabwright.errors import TabwrightError
from tabwright.models.summary import summarise
from tabwright.phrases import phrase
from tabwright.ranking.ranker import matches
from tabwright.store.messages import Image
from tabwright.tools.context import Context
from tabwright.tools.cutting import Cut, Paged, Unpaged, end_of_part
from tabwright.tools.scans import NO_SCANS, Scans

DEFAULT_MAX_LENGTH = 30_000
WHOLE = 2**62
DEFAULT_FIND_LENGTH = 2_000
MAX_SEARCHED_LENGTH = 5_000_000
# Such as an order's number. Others that share a part of it are not near matches, but other records.
CODE = re.compile(r"(?a)(?=.*\d)[a-zA-Z\d]+(?:[-_/][a-zA-Z\d]+)+")

SummaryPrompt = Annotated[str, Meta(description="Have a summary model answer this")]
Find = Annotated[str, Meta(max_length=1000, description="Give only passages that match")]
MaxLength = Annotated[int, Meta(gt=0)]
Offset = Annotated[int, Meta(ge=0, description="next_offset of a cut result")]


@dataclass
class Excerpt:
    content: str
    truncated: bool
    next_offset: int | None = None
    warning: str | None = None
    cut: Cut = field(default_factory=Unpaged)
    images: list[Image] = field(default_factory=list)

    def fields(self) -> dict[str, Any]:
        """Those that go into a result."""
        return {
            name: value for name, value in vars(self).items() if value is not None and name not in ("cut", "images")
        }


def part_of(text: str, offset: int, max_length: int) -> Excerpt:
    if offset > len(text):
        raise TabwrightError("invalid_arguments", phrase("offset_past_content", length=len(text)))
    end = end_of_part(text, offset, max_length)
    has_more = end < len(text)
    return Excerpt(text[offset:end], has_more, next_offset=end if has_more else None, cut=Paged(offset))


async def excerpt(
    text: str,
    context: Context,
    *,
    prompt: str | None,
    offset: int,
    max_length: int | None,
    find: str | None = None,
    scans: Scans = NO_SCANS,
) -> Excerpt:
    """The part of `text` that a call asked for or, with `prompt`, the summary model's answer about it."""
    length = max_length or (WHOLE if context.wants_whole else DEFAULT_MAX_LENGTH)
    if find and find.strip():
        if offset:
            raise TabwrightError("invalid_arguments", phrase("find_takes_no_offset"))
        plain = await best_passages(text, find, context, max_length=max_length)
        material = plain.content
    else:
        end = scans.end_of_part(offset, context) or WHOLE
        plain, material = part_of(text, offset, min(length, end - offset)), text[offset:]
    unread = "Its scanned pages were not read." if scans.pages else None
    if find or prompt:
        plain.warning = joined(plain.warning, unread)
    else:
        plain.images, plain.warning = await scans.shown(offset, offset + len(plain.content), context)
    if not prompt or not material.strip():
        return plain
    try:
        with context.off_the_clock():
            model = await context.services.models.summary()
            answer = await summarise(model, material, prompt, context.caller.emit)
    except TabwrightError as error:
        failure = f"The summary model failed, so this is the plain content. {error.message}"
        plain.warning = joined(failure, plain.warning)
        return plain
    # An answer can't be paged, since the next call would get another one.
    is_cut = len(answer) > length
    warning = joined(
        "The answer is cut, and can't be paged. Raise max_length." if is_cut else None,
        "The answer rests only on the passages that find chose." if find and plain.truncated else None,
        unread,
    )
    return Excerpt(answer[:length], truncated=is_cut, warning=warning)


async def best_passages(
    text: str,
    find: str,
    context: Context,
    *,
    max_length: int | None = None,
    numbered: bool = False,
    has_headings: bool = True,
) -> Excerpt:
    """The passages of `text` that best match `find`. The warning says how much of it they are."""
    from tabwright.ranking.digest import digest
    from tabwright.ranking.passages import split_passages

    if len(text) > MAX_SEARCHED_LENGTH:
        raise TabwrightError("too_large", phrase("find_content_too_long", limit=MAX_SEARCHED_LENGTH))
    passages = await asyncio.to_thread(split_passages, text, has_headings=has_headings)
    if CODE.fullmatch(find):
        found = [one for one in passages if find.casefold() in one.text.casefold()]
    else:
        found = [one.passage for one in matches(await context.services.ranker.rank(find, passages))]
    if not found:
        return Excerpt("", bool(passages), warning="Nothing matches find. Try other words, or read without it.")
    length = max_length or DEFAULT_FIND_LENGTH
    shown = await asyncio.to_thread(digest, text, found, length, numbered=numbered)
    if shown.is_cut:
        return Excerpt(shown.text, truncated=True, warning="Only the start of the best match for find.")
    if shown.passage_count == len(passages):
        return Excerpt(shown.text, truncated=False)
    warning = f"Only a part: the {shown.passage_count} of {len(passages)} passages that best match find."
    if left_out := len(found) - shown.passage_count:
        warning += f" {left_out} weaker matches had no room."
    return Excerpt(shown.text, truncated=True, warning=warning)


def joined(*sentences: str | None) -> str | None:
    return " ".join(filter(None, sentences)) or None
