"""Conversations, as the panel drives them."""

from typing import Literal

from msgspec import Struct

from tabwright.bridge.protocol.base import HostCall, Notification, SocketCall
from tabwright.events import Approval, Event, PageRef, Question
from tabwright.store.settings import Mode


class ConversationSummary(Struct):
    id: str
    title: str
    updated: float  # seconds since 1970
    running: bool = False
    waiting: bool = False  # has an open question or approval
    is_table_run: bool = False  # it is shown as its rows
    handed_tab: int | None = None  # which the user has while it waits


class ConversationView(Struct):
    """A conversation so far. It holds what the notifications up to `sequence` have told."""

    summary: ConversationSummary
    mode: Mode
    events: list[Event]
    versions: dict[str, list[str]]  # for each message that has several: the ids of them all, oldest first
    sequence: int


class NewChat(HostCall[ConversationView], tag="chat.new"):
    """An empty conversation, which enters the history with its first message."""


class OpenChat(HostCall[ConversationView], tag="chat.open"):
    conversation: str


class Follow(HostCall[None], tag="chat.follow"):
    """A panel still shows it. The host tells of other processes' changes only while it has a conversation loaded."""

    conversation: str


class Send(HostCall[None], tag="chat.send"):
    """Starts a run or, during one, answers its open question or else steers it at its next step."""

    conversation: str
    text: str
    tab_id: int | None = None  # the tab that the user wrote from
    attached_tabs: list[int] = []
    files: list[str] = []  # workspace paths
    images: list[str] = []  # data: URLs
    replaces: str | None = None  # the id of the message that this is a new version of, after an edit or a retry
    chips: list[PageRef] = []  # those tabs as the panel showed them
    steers: bool = False  # it was begun before any question that is open now, so it answers none


class SwitchVersion(HostCall[None], tag="chat.switch_version"):
    """Turns to the version that holds this message of the user's."""

    conversation: str
    message: str


class Resume(HostCall[None], tag="chat.resume"):
    """Goes on after an error, a stop or a limit."""

    conversation: str


class Stop(HostCall[None], tag="chat.stop"):
    conversation: str
    agent_id: str | None = None  # only this sub-agent


class SetPaused(HostCall[None], tag="chat.pause"):
    conversation: str
    paused: bool


class Undo(HostCall[None], tag="chat.undo"):
    """Starts a run that puts back these items of a receipt, or all that can be."""

    conversation: str
    receipt: str
    items: list[str] | None = None


class Correction(Struct):
    place: int  # among the fields of an approval's review
    value: str


class Answer(HostCall[None], tag="chat.answer"):
    """For an approval, one of its choices. For several options of a question, a JSON array."""

    conversation: str
    id: str
    answer: str
    corrections: list[Correction] = []


class SetMode(HostCall[None], tag="chat.mode"):
    conversation: str
    mode: Mode


class Warm(HostCall[None], tag="chat.warm"):
    """The user is typing: sent at the first key and at each pause, never during a run. Progress comes as `status`."""

    conversation: str
    text: str = ""  # the draft so far
    tab_id: int | None = None  # the tab that it would be sent from


class ListHistory(HostCall[list[ConversationSummary]], tag="history.list"):
    """Newest first. `before` is the `updated` of the last one already shown."""

    query: str = ""
    before: float | None = None
    limit: int = 50


class Rename(HostCall[None], tag="history.rename"):
    conversation: str
    title: str


class Delete(HostCall[None], tag="history.delete"):
    conversation: str


class Export(HostCall[str], tag="history.export"):
    conversation: str
    format: Literal["markdown", "json"]


class ListWaiting(HostCall[list[ConversationSummary]], tag="chat.list_waiting"):
    pass


class AskInBrowser(SocketCall[str], tag="chat.ask_in_browser"):
    """Puts another process's question or approval to the user, as a waiting conversation with that client's name."""

    client: str
    question: Question | Approval


class ChatEvent(Notification, tag="chat.event"):
    conversation: str
    sequence: int
    event: Event


class ChatChanged(Notification, tag="chat.changed"):
    """What events don't tell. After a change to its `events`, a panel opens the conversation again."""

    conversation: str
    sequence: int
    change: Literal["heading", "events", "deleted"]
    summary: ConversationSummary
    mode: Mode


class HistoryChanged(Notification, tag="history.changed"):
    """Another process has written to the history."""


class Waiting(Notification, tag="chat.waiting"):
    """The conversations that have an open question or approval, an MCP client's included."""

    conversations: list[ConversationSummary]
