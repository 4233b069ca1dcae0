"""What shows whether an action on a page has worked."""

from msgspec import Struct

PENDING = 0
BROKEN_OFF = -1
LED_TO_LOGIN = -2  # a script's request, which then ends with the login page's 200


class SentRequest(Struct):
    method: str
    url: str  # without its query
    status: int  # HTTP's, or one of those above
    is_page: bool  # and not a script's request


class Signs(Struct, omit_defaults=True):
    """Since the tab's last action began."""

    url: str
    has_begun: bool = False  # an action did begin in the time that was asked about
    status: int = 0  # of the document; 0 if the browser doesn't tell
    is_loading: bool = False
    is_unreadable: bool = False
    requests: list[SentRequest] = []
    fresh: list[str] = []  # lines that the page didn't have before
    gone: list[str] = []
    errors: list[str] = []  # new text that the page marks as an error
    messages: list[str] = []  # new text that it marks as a message of another kind
    dialogs: list[str] = []  # those of `messages` that were in an alert, which a later look doesn't see
    wants_login: bool = False  # it shows an empty password field
