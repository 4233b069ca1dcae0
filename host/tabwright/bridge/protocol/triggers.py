"""What a press on a page would set off, and holding an action until the host has judged that."""

from typing import Literal

from msgspec import Struct

from tabwright.bridge.protocol.base import BrowserCall
from tabwright.bridge.protocol.pages import Checked, Spot, Target
from tabwright.events import Review


class Trigger(Struct, frozen=True):
    """The control that a click or a key would press, as the page has it now."""

    review: Review
    page: str  # the address of its frame
    kind: Literal["button", "link", "field", "choice", "other"] = "other"
    names: list[str] = []  # its text, and its label or tooltip
    method: str = ""  # with `address`, the request that its markup names
    address: str = ""
    identifiers: list[str] = []
    hints: list[str] = []  # a button's id, classes and handlers, which tell less than its identifiers
    choices: list[str] = []  # what was chosen in its form's lists, and the boxes that were ticked
    neighbours: list[str] = []  # for Enter in a message box, the names of the buttons beside it
    dialog: Literal["plain", "alert"] | None = None  # the one that it is in
    has_open_dialog: bool = False  # its page has
    is_search: bool = False
    has_card: bool = False
    has_message: bool = False  # its form holds text in a field of several lines
    has_generated_password: bool = False  # the page itself filled every secret of its form


class Gesture(Struct):
    """A click on the target, unless it says otherwise."""

    key: str | None = None
    at: Spot | None = None
    dragged: int | None = None  # the handle of what is dropped on the target


class TypedValue(Struct):
    """What a call will put into a field before it presses."""

    handle: int
    value: str
    is_added: bool = False  # to what the field holds


class ForeseeTrigger(BrowserCall[Trigger | None], tag="page.foresee"):
    page: Checked
    target: Target
    gesture: Gesture
    typed: list[TypedValue]


class HeldPress(Struct, tag_field="held", tag="press"):
    trigger: Trigger


class HeldQuestion(Struct, tag_field="held", tag="question"):
    """A `confirm` dialog."""

    text: str
    page: str


class HeldDeletion(Struct, tag_field="held", tag="deletion"):
    """A request with the method DELETE, or a POST to an address that says the same."""

    method: str
    url: str


Hold = HeldPress | HeldQuestion | HeldDeletion

# After `asked`, the page is looked at again. `approved` also answers the page's own question.
Clearance = Literal["harmless", "approved", "asked", "refused"]


class NextHold(BrowserCall[Hold | None], tag="page.hold"):
    """Answers the action's last hold, if there was one. Null once the action has ended."""

    id: str
    clearance: Clearance | None
