"""What a run emits. The panel, the terminal and the history all consume this one stream."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType

from tabwright.errors import ErrorCode, TabwrightError
from tabwright.phrases import Phrase


class BaseEvent(Struct, tag_field="type"):
    pass


class PageRef(Struct):
    """A tab as the user saw it when they wrote."""

    id: int
    url: str
    title: str


class UserSaid(BaseEvent, tag="user_message"):
    id: str
    text: str
    tabs: list[PageRef] = []
    files: list[str] = []
    images: list[str] = []  # data: URLs
    from_first_tab: bool = True  # it was written from the first of `tabs`; otherwise all were attached


class Steering(BaseEvent, tag="steering"):
    """A message sent during a run. It comes as a `user_message` at the run's next step, or at its end."""

    message: UserSaid


class Resumed(BaseEvent, tag="resumed"):
    """Begins a run that goes on from the last one, with no new message."""


class Text(BaseEvent, tag="text"):
    delta: str


class Thinking(BaseEvent, tag="thinking"):
    delta: str


class Retracted(BaseEvent, tag="retracted"):
    """The text and thinking of the model's unfinished turn are void, because it starts again."""


class ToolCalled(BaseEvent, tag="tool_call"):
    id: str
    name: str
    arguments: Any
    parent: str | None = None  # the id of the call that made this one, such as a script's


class ToolOutput(BaseEvent, tag="tool_output"):
    """Live output of a call that is still running. Not stored: the result holds it."""

    id: str
    delta: str


class ToolFinished(BaseEvent, tag="tool_result"):
    id: str
    name: str
    result: Any
    is_error: bool | None = None
    shows_typed_text: bool | None = None  # False if what the call typed may be a password or a card
    parent: str | None = None
    phrase: Phrase | UnsetType = UNSET  # of the error, if it failed
    summary: Phrase | UnsetType = UNSET  # what it did on a page, in that page's words

    def __post_init__(self) -> None:
        if self.is_error is None:  # stored before events said so
            self.is_error = isinstance(self.result, dict) and self.result.keys() >= {"error", "code"}


class SubAgentEvent(BaseEvent, tag="sub_agent_event"):
    agent_id: str  # the id of the `agent` call
    description: str
    event: "Event"


class Usage(BaseEvent, tag="usage"):
    """Tokens of one model request. `input_tokens` includes `cached_tokens`."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0


class Status(BaseEvent, tag="status"):
    """What the run is waiting for. Any later event replaces it, and it is not stored."""

    message: str
    fraction: float | None = None
    phrase: Phrase | None = None

    @classmethod
    def of(cls, said: Phrase, fraction: float | None = None) -> "Status":
        return cls(str(said), fraction, said)


class Notice(BaseEvent, tag="notice"):
    """A line for the user that stays in the conversation."""

    message: str
    phrase: Phrase | None = None

    @classmethod
    def of(cls, said: Phrase) -> "Notice":
        return cls(str(said), said)


class Citation(BaseEvent, tag="citation"):
    """A passage that the answer before it rests on. It is from a tab, a fetched page or a workspace file."""

    passage: str  # plain text
    title: str
    url: str | None = None
    tab_id: int | None = None
    path: str | None = None


class Question(BaseEvent, tag="question"):
    id: str
    question: str
    options: list[str] = []
    multiple: bool = False
    tab_id: int | None = None  # the user has this tab meanwhile, and answers `done` or `skip`
    phrase: Phrase | None = None  # if the host asks, and not a model


# `fill` has a form filled in, and not sent.
Choice = Literal["deny", "once", "fill", "script", "conversation", "opened_tabs", "always"]
# `shares` changes who has access. `confirms` is for a page that asks "Are you sure?" about something else.
Consequence = Literal["pays", "deletes", "sends", "shares", "confirms"]
# No sandbox on this system; bubblewrap not installed; stopped by AppArmor; failing otherwise.
WhyUnsandboxed = Literal["system", "missing", "apparmor", "broken"]


class Concern(Struct):
    """One reason why a call needs approval."""

    kind: Literal[
        "scope",
        "act",
        "send",
        "local",
        "secret",
        "command",
        "consequential",
        "script",
        "remember",
        "keep_routine",
        "schedule",
        "routine",
        "amount",
        "question",
        "form",
        "tabs",
        "inputs",
    ]
    subject: str  # a site, or for `command` the tool's name
    sources: list[str] = []  # for `send`: where the private content came from
    unsandboxed: WhyUnsandboxed | None = None  # for `command`: why the sandbox that was wanted is not there
    control: str = ""  # the one control that a lasting answer would cover
    consequence: Consequence | None = None


class ReviewField(Struct, frozen=True, omit_defaults=True):
    label: str
    value: str  # masked if it is a secret
    is_typed: bool = False  # the field doesn't hold it yet: the call will type it
    is_hidden: bool = False
    editor: Literal["text", "lines", "choice", "box", "date", "time"] | None = None  # if the user can correct it
    options: list[str] = []  # of a choice. A box holds "true" or "false".
    group: str = ""  # the title above a box
    is_required: bool = False


class Review(Struct, frozen=True):
    """A control and what it would send, in the page's own words."""

    control: str
    context: str = ""  # its row or its dialog, or else its heading
    fields: list[ReviewField] = []
    beside: list[str] = []  # lines near it, such as an amount or a recipient
    question: str = ""  # what the page asks about it
    request: str = ""  # a method and an address, where those are the evidence


class TablePreview(Struct):
    source: str  # its path, or its page's address
    columns: list[str]
    rows: list[list[str]]  # the first few
    row_count: int


class Proposal(Struct, omit_defaults=True):
    """What a model would have Tabwright keep. The user confirms it each time, in every mode."""

    kind: Literal["remember", "keep_routine", "schedule"]
    name: str
    value: str = ""  # a detail's, or a schedule
    earlier: str = ""  # the value that it replaces
    next_runs: list[float] = []
    inputs: list[str] = []  # of scheduled runs, each with its label
    outline: Any = None  # a `RoutineOutline`


class Approval(BaseEvent, tag="approval"):
    id: str
    tool: str
    detail: str  # exactly what will run
    concerns: list[Concern]
    choices: list[Choice]
    suggested: Choice = "once"  # the least that lets the job finish
    lasts_for_script: bool = False  # "once" also covers the same concerns of this script's later calls
    review: Review | None = None
    summary: str = ""  # in a script: the start of `detail`, without the script's code
    table: TablePreview | None = None  # the one that the script has read
    proposal: Proposal | None = None
    upcoming: list[ReviewField] = []  # what the script will enter first, on a page that is not open yet
    corrections: dict[int, str] = {}  # once it is answered: the user's own values, by their place in the review


class Answered(BaseEvent, tag="answered"):
    """Closes a `question` or an `approval`. `answer` is null when it timed out or was stopped."""

    id: str
    answer: str | None


class Task(Struct):
    id: str
    subject: str
    description: str = ""
    status: Literal["pending", "in_progress", "completed"] = "pending"


class TasksChanged(BaseEvent, tag="tasks"):
    tasks: list[Task]


Outcome = Literal["succeeded", "failed", "unknown"]


class Paused(BaseEvent, tag="paused"):
    """A run is `pausing` until its present step has ended, and then `held`."""

    state: Literal["pausing", "held", "continued"]


class ChangedField(Struct):
    """For a file, its path and its sizes. Null stands for what wasn't there, or can't be known."""

    label: str
    before: str | None
    after: str | None


class ReceiptItem(Struct):
    id: str  # in the receipt of an undo, that of the item that was to be undone
    kind: Literal["sent", "edited", "file", "tab", "command"]
    subject: str  # the site, the path or the command
    summary: str
    fields: list[ChangedField]
    outcome: Outcome
    can_undo: bool
    phrase: Phrase  # of the summary


class Receipt(BaseEvent, tag="receipt"):
    """What a run changed, as the host saw it. One that comes again with the same id amends the earlier one."""

    id: str
    items: list[ReceiptItem]
    undoes: str | None = None  # the id of another receipt
    withdrawn: list[str] = []  # the ids of earlier items that no longer hold


class Failed(BaseEvent, tag="error"):
    """Ends a run, which can be resumed."""

    message: str
    code: ErrorCode
    phrase: Phrase | None = None

    @classmethod
    def of(cls, error: TabwrightError) -> "Failed":
        return cls(error.message, error.code, error.phrase)


Ending = Literal["finished", "stopped", "step_limit", "budget", "repeating", "length", "unfinished"]


class Done(BaseEvent, tag="done"):
    """Ends a run. For any reason but `finished`, it can be continued."""

    text: str
    reason: Ending = "finished"
    outcome: Outcome | UnsetType = UNSET  # of a routine's run


Event = (
    UserSaid
    | Steering
    | Resumed
    | Text
    | Thinking
    | Retracted
    | ToolCalled
    | ToolOutput
    | ToolFinished
    | SubAgentEvent
    | Usage
    | Status
    | Notice
    | Citation
    | Question
    | Approval
    | Answered
    | TasksChanged
    | Paused
    | Receipt
    | Failed
    | Done
)
Emit = Callable[[Event], None]
