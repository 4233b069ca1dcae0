"""The one way in which a tool cuts, pages or summarises long text."""

from typing import Annotated

from msgspec import Meta, Struct

from tabwright.errors import TabwrightError
from tabwright.models.summary import summarise
from tabwright.tools.context import Context

DEFAULT_MAX_LENGTH = 30_000

SummaryPrompt = Annotated[str, Meta(description="Return only the answer to this, from a summary model")]
Find = Annotated[str, Meta(max_length=1000, description="Return only the passages that best match this")]
MaxLength = Annotated[int, Meta(gt=0)]
Offset = Annotated[int, Meta(ge=0, description="next_offset of a cut result")]


class Excerpt(Struct, omit_defaults=True):
    content: str
    truncated: bool
    next_offset: int | None = None
    warning: str | None = None


def cut(text: str, offset: int, max_length: int) -> Excerpt:
    """`max_length` characters at most, ending with a line or a word where one is near."""
    if offset > len(text):
        raise TabwrightError("invalid_arguments", f"offset is past the end: the content has {len(text)} characters.")
    end = offset + max_length
    if end >= len(text):
        return Excerpt(text[offset:], truncated=False)
    near = end - min(max_length // 5, 400)
    end = text.rfind("\n", near, end) + 1 or text.rfind(" ", near, end) + 1 or end
    return Excerpt(text[offset:end], truncated=True, next_offset=end)


async def excerpt(
    text: str, context: Context, *, prompt: str | None, offset: int, max_length: int | None, find: str | None = None
) -> Excerpt:
    """The part of `text` that a call asked for or, with `prompt`, the summary model's answer about it."""
    length = max_length or DEFAULT_MAX_LENGTH
    length = min(length, context.caller.max_length or length)
    plain = cut(text, offset, length)
    if not prompt or not text.strip():
        return plain
    try:
        with context.off_the_clock():
            model = await context.parts.models.summary()
            answer = await summarise(model, text[offset:], prompt, context.caller.emit)
    except TabwrightError as error:
        plain.warning = f"The summary model failed, so this is the plain content. {error.message}"
        return plain
    # An answer can't be paged, since the next call would get another one.
    warning = "The answer is cut, and can't be paged. Raise max_length." if len(answer) > length else None
    return Excerpt(answer[:length], truncated=bool(warning), warning=warning)
