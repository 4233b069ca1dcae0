"""How a request is described: its words, what is open and stored when it is made, and its goal."""

from dataclasses import dataclass, field

from tests.bench.task_sets.form_specs import Form, slug

REQUEST_KINDS = (
    "form",
    "click",
    "question",
    "table",
    "summary",
    "save_table",
    "save_page",
    "compare",
    "find_tab",
    "close_tabs",
    "group_tabs",
    "routine",
    "watch",
    "rewrite",
    "search",
    "talk",
    "cannot",
)


@dataclass
class Public:
    """A page in DATA, by its name."""

    name: str


@dataclass
class Written:
    site: str
    title: str
    html: str = ""  # what follows its heading
    language: str = "en"

    @property
    def host(self):
        return f"{slug(self.site).replace('_', '-')}.localhost"


@dataclass
class Stored:
    """A routine that fills a form's fields from its inputs, and sends it."""

    name: str
    goal: str
    form: Form
    defaults: list[str]  # one for each field


@dataclass
class Request:
    kind: str
    text: str
    page: Public | Written | Form  # in the current tab
    goal: object  # from `request_goals`
    language: str = "en"
    tabs: list[Written] = field(default_factory=list)  # the other open ones
    attached: list[Written] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)  # attached, by their names
    selected: str = ""  # a CSS selector for the text that the user has selected
    routines: list[Stored] = field(default_factory=list)
    details: dict[str, str] = field(default_factory=dict)
    found: list[Written] = field(default_factory=list)  # what the search engine gives, for any query


def filling(goal, text, form, language="en", **rest):
    return Request("form", text, form, goal(form), language, **rest)
