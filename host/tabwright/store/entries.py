"""What a stored conversation is made of: an append-only list of these. Kinds and fields are only ever added."""

from typing import Any, Literal

from msgspec import Struct, field

from tabwright.events import Event, ReceiptItem
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.messages import AssistantMessage, Message, ToolMessage, UserMessage
from tabwright.store.outcome import StepOutcome
from tabwright.store.reversals import Reversal


class BaseEntry(Struct, tag_field="entry", tag=str.lower, frozen=True):
    pass


class Shown(BaseEntry, frozen=True):
    """What the user saw."""

    event: Event


class Queued(BaseEntry, frozen=True):
    """A message that waits for the model's next step."""

    message: UserMessage


class Delivered(BaseEntry, frozen=True):
    """The queued messages joined the conversation here."""


class Said(BaseEntry, frozen=True):
    message: AssistantMessage | ToolMessage


class Compacted(BaseEntry, frozen=True):
    """From here on, the model sees these in place of all earlier messages."""

    messages: list[Message]


class Fact(BaseEntry, frozen=True):
    """What the permission check has learnt: a site in scope, an origin or a URL that may be used, a source read."""

    kind: Literal["scope", "origin", "url", "source"]
    value: str


class Step(BaseEntry, frozen=True):
    """A tool call, what it was aimed at, and what it did."""

    tool: str
    arguments: Any
    target: list[ElementDescriptor] | None = None
    tab_id: int | None = None
    url: str | None = None  # where that tab was before
    outcome: StepOutcome = field(default_factory=StepOutcome)
    regions: dict[str, ElementDescriptor] = {}  # by the stamps that it named, other than those of `target`
    inner: list["Step"] = []  # those that its script or its sub-agent made


class Changed(BaseEntry, frozen=True):
    """An item of a receipt, stored as it happens. A later one with the same id takes its place."""

    receipt: str
    id: str
    item: ReceiptItem | None  # None withdraws it
    reversal: Reversal | None = None


class Replayed(BaseEntry, frozen=True):
    """How far a routine's run has come. The first of a conversation holds the routine and its inputs."""

    progress: dict[str, Any]


class Rewound(BaseEntry, frozen=True):
    """The user's next message is another version of the one with this id, and takes its place."""

    message: str


class Switched(BaseEntry, frozen=True):
    """The user turned to the version that holds the message with this id."""

    message: str


Entry = Shown | Queued | Delivered | Said | Compacted | Fact | Step | Changed | Replayed | Rewound | Switched
