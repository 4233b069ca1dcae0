"""A user's message, with the tabs, files and images that came with it."""

import re
import textwrap
import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import msgspec

from tabwright.agent.permissions.sites import place
from tabwright.agent.prompts import RoutineRef, with_surroundings
from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol.tabs import GetTab, Tab
from tabwright.errors import TabwrightError
from tabwright.events import PageRef, UserSaid
from tabwright.phrases import phrase
from tabwright.store.messages import Image, UserMessage
from tabwright.tools.guard import Guard

MAX_TEXT_CHARS = 1_000_000
MAX_IMAGES = 10
MAX_IMAGE_CHARS = 14_000_000  # 10 MB, in base64
TITLE_CHARS = 80
SHOWN_CHARS = 300  # of a tab's title and of its URL
_IMAGE = re.compile(r"data:(image/(?:png|jpeg|gif|webp));base64,([A-Za-z0-9+/]+=*)")


@dataclass(frozen=True)
class UserInput:
    said: UserSaid  # its tabs enter the conversation's scope
    current: Tab | None = None
    attached: Sequence[Tab] = ()
    images: Sequence[Image] = ()

    @property
    def has_attachments(self) -> bool:
        return bool(self.attached or self.said.files or self.images)

    def without_text(self) -> "UserInput":
        return replace(self, said=msgspec.structs.replace(self.said, text=""))

    def default_tab(self, before: int | None, own_tabs: Collection[int]) -> int | None:
        """A new message turns to the user's tab. From a terminal, it stays with one that the conversation opened."""
        if self.current and (self.said.tabs or before not in own_tabs):
            return self.current.id
        return before


async def from_panel(
    browser: BrowserLink,
    text: str,
    tab_id: int | None = None,
    attached_ids: Sequence[int] = (),
    files: Sequence[str] = (),
    images: Sequence[str] = (),
    chips: Sequence[PageRef] = (),
) -> UserInput:
    _check(text, has_attachments=bool(attached_ids or files or images))
    if len(images) > MAX_IMAGES:
        raise TabwrightError("too_large", phrase("too_many_images", limit=MAX_IMAGES))
    current = None if tab_id is None else await _tab(browser, tab_id)
    attached = [await browser.request(GetTab(one)) for one in dict.fromkeys(attached_ids) if one != tab_id]
    tabs = [_as_shown(tab, chips) for tab in (current, *attached) if tab]
    said = UserSaid(uuid.uuid4().hex, text, tabs, list(files), list(images), from_first_tab=current is not None)
    return UserInput(said, current, attached, [_image(url) for url in images])


async def from_terminal(browser: BrowserLink, text: str) -> UserInput:
    """The browser's active tab is the default one, but the user didn't write from it, so it is not in scope."""
    _check(text, has_attachments=False)
    return UserInput(UserSaid(uuid.uuid4().hex, text), await _tab(browser, None))


def for_model(message: UserInput, guard: Guard, routines: Sequence[RoutineRef] = ()) -> UserMessage:
    def shown(tab: Tab) -> object:
        return guard.redact(tab) or {"id": tab.id, "title": tab.title[:SHOWN_CHARS], "url": tab.url[:SHOWN_CHARS]}

    current = shown(message.current) if message.current else None
    text = with_surroundings(
        message.said.text, current, [shown(tab) for tab in message.attached], message.said.files, routines
    )
    return UserMessage(text, list(message.images))


def title_of(said: UserSaid) -> str:
    text = " ".join((said.text.strip() or " ".join([*said.files, *(tab.title for tab in said.tabs)]))[:1000].split())
    start = textwrap.wrap(text or "…", TITLE_CHARS)[0]
    return f"{start}…" if len(text) > TITLE_CHARS else start


def _as_shown(tab: Tab, chips: Sequence[PageRef]) -> PageRef:
    """A tab that has left the site on its chip brings that site into scope, and not the one that it is on now."""
    moved = (chip for chip in chips if chip.id == tab.id and place(chip.url).site != place(tab.url).site)
    return next(moved, PageRef(tab.id, tab.url, tab.title))


def _check(text: str, *, has_attachments: bool) -> None:
    if not text.strip() and not has_attachments:
        raise TabwrightError("invalid_arguments", phrase("message_empty"))
    if len(text) > MAX_TEXT_CHARS:
        raise TabwrightError("too_large", phrase("message_too_long", limit=MAX_TEXT_CHARS))


async def _tab(browser: BrowserLink, tab_id: int | None) -> Tab | None:
    try:
        return await browser.request(GetTab(tab_id))
    except TabwrightError:  # no browser, no web tab, or one that has just closed
        return None


def _image(url: str) -> Image:
    if len(url) > MAX_IMAGE_CHARS:
        raise TabwrightError("too_large", phrase("image_too_large"))
    if not (found := _IMAGE.fullmatch(url)):
        raise TabwrightError("invalid_arguments", phrase("image_type_unsupported"))
    return Image(*found.groups())
