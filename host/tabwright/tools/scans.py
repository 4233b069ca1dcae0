"""A PDF's scanned pages, which go as pictures to a model that sees."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

from tabwright.documents.jobs import Scan
from tabwright.documents.reader import render_pages
from tabwright.store.messages import Image
from tabwright.tools.context import Context

MAX_PICTURES = 6
CANNOT_SEE = "You can't see images, so you don't know what this one shows."


@dataclass(frozen=True)
class Scans:
    pdf: bytes = b""
    pages: Sequence[Scan] = ()

    def end_of_part(self, offset: int, context: Context) -> int | None:
        """Where a part that begins at `offset` must end, so that its pictures fit in one result."""
        ahead = [scan for scan in self.pages if scan.offset >= offset]
        return ahead[MAX_PICTURES].offset if context.gives_images and len(ahead) > MAX_PICTURES else None

    async def shown(self, start: int, end: int, context: Context) -> tuple[list[Image], str | None]:
        """The pictures for that part of the text, and a warning."""
        if not (numbers := [scan.page for scan in self.pages if start <= scan.offset < end]):
            return [], None
        if not context.gives_images:
            return [], f"Scanned pages, which only a model that sees images can read: {_listed(numbers)}."
        pictures = await render_pages(self.pdf, numbers[:MAX_PICTURES])
        images = [Image("image/jpeg", base64.b64encode(picture).decode()) for picture in pictures]
        return images, f"The images are the scanned pages {_listed(numbers[:MAX_PICTURES])}."


NO_SCANS = Scans()


def _listed(numbers: list[int]) -> str:
    is_run = len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1
    return f"{numbers[0]} to {numbers[-1]}" if is_run else ", ".join(map(str, numbers))
