"""Reading and working the page in a tab."""

from typing import Any, Literal

from msgspec import Struct

from tabwright.bridge.protocol.base import BrowserCall
from tabwright.bridge.protocol.tabs import Tab
from tabwright.errors import ErrorCode
from tabwright.phrases import Phrase
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.outcome import InvalidField, PageDialog, PageOutcome


class Checked(Struct):
    """A tab as the permission check saw it. A call is refused if the tab has gone to another origin since."""

    tab_id: int
    url: str
    blocked: list[str]  # hosts whose frames are left alone
    sites: list[str] | None = None  # if given, the frames of other sites are named but never looked into


class Control(Struct):
    """What a read says of one control, as data."""

    selector: str
    role: str
    tag: str
    type: str  # of an input or a button
    name: str  # empty for a field without a label
    before: str  # with `after`, the words between a field and its neighbours
    after: str
    context: str  # the row or the heading of a link or a button
    placeholder: str
    markup_name: str
    value: str
    options: list[str]
    states: list[str]
    secret: bool
    group: str  # shared by radio buttons that exclude each other
    legend: str  # the title of a field's group
    form: str  # with `dialog`, the selector of the one that it is in
    dialog: str
    in_menu: bool  # in the page's header, footer or navigation


class Notes(Struct):
    """What has happened in a tab since the last result."""

    dialogs: list[PageDialog]
    invalid_fields: list[InvalidField]
    troubles: list[Phrase]  # what went wrong, though the call did not fail
    remarks: list[Phrase]


class PageText(Struct):
    tab: Tab
    text: str
    root: str
    links: list[str]
    pdf: bytes | None = None  # in place of the text
    notes: Notes | None = None
    controls: list[Control] = []
    has_downloads: bool = False


class ReadPage(BrowserCall[PageText], tag="page.read"):
    page: Checked
    selector: str | None
    include_links: bool
    list_controls: bool = False


class Glance(Struct):
    fields: int  # those outside the page's header, footer and menus
    rows: int  # of its largest table or list of cards
    prose_chars: int
    selection: str


class GlanceAtPage(BrowserCall[Glance], tag="page.glance"):
    page: Checked


class Figure(Struct):
    selector: str
    text: str
    context: str  # its heading or its row, and the words before it


class ListFigures(BrowserCall[list[Figure]], tag="page.figures"):
    """The short texts that hold a figure, prices first."""

    page: Checked


class WatchedValue(Struct):
    descriptor: ElementDescriptor
    text: str


class DescribeValue(BrowserCall[WatchedValue], tag="page.describe_value"):
    """As if the user had pointed at it. It is marked in the page."""

    page: Checked
    selector: str


class Link(Struct):
    """A link whose markup shows no script of its own."""

    url: str
    in_new_tab: bool
    leaves_edits: bool  # its page holds typed text, which is lost on leaving


class Target(Struct):
    """One element in one document."""

    frame_id: int
    frame_url: str
    document: str
    handle: int
    descriptor: ElementDescriptor
    is_button: bool  # a click on it may submit
    near_secret: bool  # its form holds a password or a card
    form_urls: list[str]  # where its form can be sent
    link: Link | None


class Fault(Struct):
    code: ErrorCode
    phrase: Phrase


class Frames(Struct):
    tab: Tab
    urls: list[str]  # of those that have an address of their own


class ListFrames(BrowserCall[Frames], tag="page.frames"):
    tab_id: int | None


class Survey(Struct):
    targets: list[Target] = []  # those found before the fault
    named_frames: list[str] = []  # frames outside `Checked.sites` that a selector is, or is an annotation in
    holds_secret: bool = True  # a password or a card is filled in; true unless the page was asked and denied it
    fault: Fault | None = None


class SurveyPage(BrowserCall[Survey], tag="page.survey"):
    """What the permission check must know of a page. A target of None is the element that has the focus."""

    page: Checked
    targets: list[str | None]
    region: str | None
    for_secrets: bool
    for_typing: bool = False  # a target that holds an editor's frame stands for that editor


class FindAgain(BrowserCall[str], tag="page.find"):
    """Gives a selector."""

    page: Checked
    descriptor: ElementDescriptor
    is_patient: bool = True


class DescribeRegion(BrowserCall[ElementDescriptor], tag="page.describe"):
    page: Checked
    selector: str


class ReadValue(BrowserCall[str | None], tag="page.value"):
    """What a field holds, as in a `FieldEdit`."""

    page: Checked
    selector: str


class BeginAction(BrowserCall[None], tag="page.begin"):
    """Before a script, whose outcome is then read like an action's."""

    page: Checked


class ReadOutcome(BrowserCall[PageOutcome], tag="page.outcome"):
    page: Checked
    since: float  # in seconds since 1970
    reads_again: bool  # and doesn't rely on the read that ended the action


class BrowserSession(BrowserCall[str], tag="browser.session"):
    """Gives a token. Tab ids and stamps mean the same for as long as it stays the same."""


class BaseAction(Struct, tag_field="action", tag=str.lower):
    pass


class Spot(Struct):
    """In CSS pixels, from the top left of the target or of the viewport."""

    x: float
    y: float
    in_viewport: bool


class Click(BaseAction):
    button: Literal["left", "middle", "right"]
    count: int
    at: Spot | None = None
    hold: Literal["Control", "Shift"] | None = None


class Follow(BaseAction):
    """Goes where a link leads, and sends the page no event."""

    url: str
    in_new_tab: bool


class Fill(BaseAction):
    value: str
    submit: bool
    find: str | None = None
    format: Literal["text", "markdown"] | None = None


class FormField(Struct):
    target: Target
    value: str


class FillForm(BaseAction):
    fields: list[FormField]
    submit: Target | None


class TypeText(BaseAction):
    text: str


class Press(BaseAction):
    key: str


class Hover(BaseAction):
    at: Spot | None = None


class Drag(BaseAction):
    to: Target | None
    by: list[float]  # pixels right and down, without `to`
    at: Spot | None = None


class Scroll(BaseAction):
    direction: Literal["up", "down", "left", "right", "top", "bottom"] | None


class Attach(BaseAction):
    path: str


class Travel(BaseAction):
    to: Literal["back", "forward", "reload"]


class Wait(BaseAction):
    text: str | None
    selector: str | None
    gone: bool
    seconds: float


Action = Click | Follow | Fill | FillForm | TypeText | Press | Hover | Drag | Scroll | Attach | Travel | Wait


class Acted(Struct):
    tab: Tab
    notes: Notes
    text: str  # what appeared or changed or, after a navigation, the new page
    gone: list[str]  # the starts of the first lines that went
    gone_count: int
    navigated: bool
    new_tabs: list[Tab]
    value: str | None = None  # what the field holds after typing, unless that is secret
    earlier_values: list[str | None] = []  # of each target of a fill
    has_closed: bool = False  # the tab
    has_downloads: bool = False
    is_shortened: bool = False  # `text` only names the lines that were drawn anew


class Act(BrowserCall[Acted], tag="page.act"):
    page: Checked
    target: Target | None
    action: Action
    accept_dialogs: bool = True
    answer: str | None = None  # to a prompt dialog
    only_dialogs: list[str] | None = None  # if given, a confirm or a prompt that asks anything else is dismissed
    is_recorded: bool = False  # its outcome will be asked for
    hold_id: str | None = None  # if given, it waits at each `Hold` for the answer of a `NextHold` of this id
    is_for_model: bool = False  # which has seen the page before, so what is only drawn anew is left out
    keeps_forms: bool = False  # the page may not send one by itself meanwhile


class Picture(Struct):
    png: bytes
    scale: float  # CSS pixels to one of its own


class Captured(Struct):
    whole: Picture
    reduced: Picture | None  # where the whole is too large for a model
    note: str


class Capture(BrowserCall[Captured], tag="page.capture"):
    page: Checked
    target: Target | None
    full_page: bool = False


class Log(Struct):
    entries: list[dict[str, str | int]]
    dropped: int  # older ones


class ReadLog(BrowserCall[Log], tag="page.log"):
    page: Checked
    kind: Literal["console", "network"]


class RunInPage(BrowserCall[Any], tag="script.page"):
    page: Checked
    code: str


class RunInSandbox(BrowserCall[Any], tag="script.sandbox"):
    """A SkillScript has `args` and can fetch blob URLs."""

    code: str
    skill_args: dict[str, Any] | None = None
    grants: list[str] = []


class ScriptEnd(Struct):
    left_calls: bool  # it returned while some were under way
    result: Any = None


class RunWithTools(BrowserCall[ScriptEnd], tag="script.tools"):
    """In the sandbox. It lasts as long as the script, whose calls are fetched by `NextCall`."""

    id: str
    code: str
    tool_names: list[str]


class ScriptCall(Struct):
    name: str
    arguments: Any


class NextCall(BrowserCall[ScriptCall | None], tag="script.next"):
    """Answers the script's last call, if there was one. Null once the script has ended."""

    id: str
    result: Any
    is_error: bool
