"""Regular expressions that a caller writes, which may take for ever."""

import asyncio
from typing import Annotated

from msgspec import Meta

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

PATTERN_SECS = 1
Pattern = Annotated[str, Meta(max_length=1000, description="Regular expression")]


async def matches_of(argument: str, pattern: str, texts: list[str]) -> list[bool]:
    import regex

    try:
        compiled = regex.compile(pattern, regex.IGNORECASE)
        return await asyncio.to_thread(lambda: [bool(compiled.search(text, timeout=PATTERN_SECS)) for text in texts])
    except regex.error as error:
        raise TabwrightError(
            "invalid_arguments", phrase("pattern_invalid", argument=argument, cause=str(error))
        ) from None
    except TimeoutError:
        raise TabwrightError("timeout", phrase("pattern_too_slow", argument=argument, seconds=PATTERN_SECS)) from None
