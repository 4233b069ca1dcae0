"""What the user approves of a consequential press, and which later presses that covers."""

import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import urlsplit

from msgspec.structs import replace

from tabwright.agent.permissions.sites import place
from tabwright.bridge.protocol.triggers import HeldDeletion, HeldQuestion, Trigger
from tabwright.consequences.addresses import carries_token, consequence_of_loading, first_segment
from tabwright.consequences.judging import consequence_of, consequence_of_name, meanings_of, without_record
from tabwright.events import Concern, Consequence, Review
from tabwright.tools.plan import Plan

_SMALL_NUMBER = re.compile(r"(?<![\d.,])\d\d?(?![.,]?\d)")
_FIGURE = re.compile(r"\S*\d\S*")
_DECIMAL_OR_CODE = re.compile(r"\d[.,]\d\d\b|\d\s?(?:[A-Z]{3}\b|[元円원])|\b[A-Z]{3}\s?\d")


@dataclass(frozen=True)
class Press:
    trigger: Trigger
    site: str
    consequence: Consequence | None

    @property
    def concern(self) -> Concern:
        return Concern("consequential", self.site, control=self.control, consequence=self.consequence)

    @property
    def control(self) -> str:
        """What a grant knows it by: its name without a record or an amount, and where its form or link leads."""
        review = self.trigger.review
        name = " ".join(_FIGURE.sub(" ", without_record(review.control, review.context)).split()) or review.control
        section = first_segment(self.trigger.address)
        if not name and self.trigger.kind == "link":
            return re.sub(r"\d+", "#", _path(self.trigger.address))
        return f"{name} (/{section})" if name and section else name

    def is_as_shown(self, shown: "Press") -> bool:
        """A field that the call itself types was shown with that text, which the page may have put in its own form."""
        now, then = self.trigger, shown.trigger
        typed = {field.label for field in then.review.fields if field.is_typed}

        def fields(review: Review) -> list[tuple[str, str]]:
            kept = (field for field in review.fields if not (typed and field.is_hidden))
            return [(field.label, field.value) for field in kept if field.label not in typed]

        is_same_request = (self.site, now.method, now.address) == (shown.site, then.method, then.address)
        return (
            is_same_request and _texts(now.review) == _texts(then.review) and fields(now.review) == fields(then.review)
        )

    def confirms(self, opener: "Press") -> bool:
        """Whether this only answers the "Are you sure?" that the approved press before it brought up."""
        now, then = self.trigger, opener.trigger
        agrees = "agrees" in meanings_of(now)
        if self.site != opener.site or self.consequence not in (opener.consequence, "confirms", None):
            return False
        has_values = any(field.value and not field.is_hidden for field in now.review.fields)
        has_new_amount = any(map(_has_amount, set(_texts(now.review)) - set(_texts(then.review))))
        if opener.consequence != "deletes" and (has_values or has_new_amount):
            return False
        if now.dialog:
            return now.page == then.page and not then.has_open_dialog and (agrees or self.consequence is not None)
        leads_here = then.kind == "link" and not carries_token(then.address)
        is_its_form = leads_here and now.method == "POST" and _path(now.address) == _path(then.address)
        return self.consequence is not None and (is_its_form or (agrees and now.page == then.address))


@dataclass
class Latest:
    """Shared by all calls of a conversation."""

    approved: Press | None = None  # its last press, if that was an approved one


class Presses:
    """Those of one call."""

    def __init__(self, latest: Latest) -> None:
        self._latest = latest
        self._shown: Press | None = None  # approved on a card, and not yet made
        self._made: Press | None = None
        self.is_approved = False  # the last one was, and with it the page's own question and requests

    def was_shown(self, press: Press) -> bool:
        """Whether the user has seen this, on its own card or on that of the press which it confirms."""
        opener = self._latest.approved
        return bool(self._shown and press.is_as_shown(self._shown)) or bool(opener and press.confirms(opener))

    def has_changed(self, press: Press) -> bool:
        return self._shown is not None and self._shown.control == press.control and not press.is_as_shown(self._shown)

    def show(self, press: Press) -> None:
        self._shown = press

    def make(self, press: Press) -> None:
        """The guard has let it through. An approval covers one press, and one confirmation of it."""
        opener = self._latest.approved
        is_confirmation = opener is not None and press.confirms(opener)
        self.is_approved = press.consequence is not None or is_confirmation
        self._made = press
        self._latest.approved = press if self.is_approved and not is_confirmation else None
        if self.is_approved:
            self._shown = None

    def behind(self, hold: HeldQuestion | HeldDeletion, plan: Plan) -> Press:
        """The press that has led to this. Ticking a box or choosing from a list can, and is described by the plan."""
        page = plan.tab.url if plan.tab else ""
        name = plan.elements[-1].name if plan.elements else ""
        made = self._made or Press(Trigger(Review(name), page), place(page).site, None)
        if isinstance(hold, HeldDeletion):
            review = replace(made.trigger.review, request=f"{hold.method} {hold.url}")
            return Press(replace(made.trigger, review=review), made.site, "deletes")
        review = replace(made.trigger.review, question=hold.text)
        site = place(hold.page).site if place(hold.page).host else made.site
        return Press(replace(made.trigger, review=review), site, consequence_of_name(hold.text) or "confirms")


def pressing(trigger: Trigger, plan: Plan) -> Press:
    """A frame without an address of its own belongs to the page that the plan acts on."""
    acted_on = [page.url for page in plan.pages if page.use == "acts"]
    url = trigger.page if place(trigger.page).host or not acted_on else acted_on[-1]
    return Press(trigger, place(url).site, consequence_of(trigger))


def loading(url: str) -> Press:
    """An address that acts, opened without its link."""
    trigger = Trigger(Review("", request=f"GET {url}"), url, "link", method="GET", address=url)
    return Press(trigger, place(url).site, consequence_of_loading(url))


def _texts(review: Review) -> list[str]:
    """A clock or a countdown is no change, but every amount is."""
    lines = [review.control, *review.context.split(" · "), *review.beside]
    return [line if _has_amount(line) else _SMALL_NUMBER.sub("", line) for line in lines]


def _has_amount(line: str) -> bool:
    return bool(_DECIMAL_OR_CODE.search(line)) or any(unicodedata.category(sign) == "Sc" for sign in line)


def _path(url: str) -> str:
    return urlsplit(url).path
