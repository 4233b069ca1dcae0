"""What a call did, as data."""

from typing import Literal

from msgspec import Struct

from tabwright.errors import ErrorCode
from tabwright.phrases import Phrase, phrase
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.grant import Grant

PENDING = 0
BROKEN_OFF = -1
LED_TO_LOGIN = -2  # a script's request, which then ends with the login page's 200
GATEWAY_ERRORS = (502, 504)  # the server behind it may have done the work

TookEffect = Literal["no", "maybe", "yes"]


class SentRequest(Struct, omit_defaults=True):
    method: str
    url: str  # without its query
    status: int  # HTTP's, or one of those above
    is_page: bool  # and not a script's request
    keywords: dict[str, str] = {}  # fields of a write whose values are single words, such as action=archive

    @property
    def is_write(self) -> bool:
        return self.method not in ("GET", "HEAD", "OPTIONS")

    @property
    def has_failed(self) -> bool:
        return self.status >= 400 or self.status in (BROKEN_OFF, LED_TO_LOGIN)

    @property
    def was_refused(self) -> bool:
        """For certain, so that it did nothing."""
        return self.has_failed and self.status not in (BROKEN_OFF, *GATEWAY_ERRORS)

    @property
    def is_server_error(self) -> bool:
        return self.status >= 500

    @property
    def was_redirected(self) -> bool:
        return 300 <= self.status < 400


class Line(Struct, omit_defaults=True):
    """A `record` is a row of data: one under column headers, or one of many that each have their own controls.

    An `item` is any other row or entry of a list. The cells of a row are joined by " | ".
    """

    text: str
    kind: Literal["text", "heading", "item", "record", "control"] = "text"
    mark: Literal["error", "message"] | None = None  # by the page's own markup. An alert is a message.


class FieldEdit(Struct, omit_defaults=True):
    """A field that an action changed, never a secret one. Values are as `fill` takes them, and None if unknown."""

    field: ElementDescriptor
    before: str | None
    after: str | None
    selector: str = ""  # of a select that is hidden behind a widget, and so is found by no descriptor
    format: Literal["text", "markdown"] | None = None  # of a rich editor's `before`
    is_lossy: bool = False  # `before` is not all that it held
    is_target: bool = False
    is_choice: bool = False  # a box or a menu
    shows_record: bool = False  # its form came filled in


class PageOutcome(Struct, omit_defaults=True):
    """What a tab has sent and shown since its last action began."""

    url: str
    has_begun: bool = False  # input did reach the page in the time that was asked about
    status: int = 0  # of the document; 0 if the browser doesn't tell
    language: str = ""
    is_loading: bool = False
    is_unreadable: bool = False
    requests: list[SentRequest] = []
    fresh: list[Line] = []  # lines that the page didn't have before
    gone: list[Line] = []
    wants_login: bool = False  # it shows an empty field for a password or a code, or the browser's own sign-in prompt
    edits: list[FieldEdit] = []  # up to the moment at which the action sent them, if it did

    @property
    def is_arriving(self) -> bool:
        return self.is_loading or any(sent.is_page and sent.status == PENDING for sent in self.requests)

    def marked(self, mark: Literal["error", "message"]) -> list[str]:
        return [line.text for line in self.fresh if line.mark == mark]


class PageDialog(Struct):
    kind: Literal["alert", "confirm", "prompt", "beforeunload"]
    text: str
    outcome: Literal["accepted", "answered", "dismissed"]

    @property
    def is_question(self) -> bool:
        return self.kind in ("confirm", "prompt")


class InvalidField(Struct):
    """Why the browser didn't send a form."""

    name: str
    cause: str  # empty for a secret, since the browser's words may quote it

    @property
    def phrase(self) -> Phrase:
        if self.cause:
            return phrase("invalid_field", name=self.name, cause=self.cause)
        return phrase("invalid_secret", name=self.name)


class StepOutcome(Struct, omit_defaults=True):
    took_effect: TookEffect = "no"  # in a way that lasts. Moving about, and filling in what is not sent, has none.
    error: ErrorCode | None = None
    page: PageOutcome | None = None
    dialogs: list[PageDialog] = []
    invalid_fields: list[InvalidField] = []
    new_tabs: dict[int, str] = {}  # their addresses by their ids
    downloads: list[str] = []  # their paths in the workspace
    awaits_download: bool = False
    is_page_for_file: bool = False  # a web page came in place of a file
    earlier_values: list[str | None] = []  # of each field that it typed into; None for a secret, or if it isn't known
    consequential: list[Grant] = []  # those that would cover its consequential presses
    exit_code: int = 0
    timed_out: bool = False
