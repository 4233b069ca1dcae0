"""A check of the tools, not a model's score: scripted policies that see only reads and changes, and only act."""

import re

import pytest

from tests.support.miniwob import Episode
from tests.support.pages import ANNOTATION

IN_CI = """login-user click-menu navigate-tree use-autocomplete choose-date-easy use-slider drag-items scroll-text-2
    search-engine click-collapsible-2"""
POLICIES = {}


def policy(*tasks):
    return lambda function: POLICIES.update(dict.fromkeys(tasks, function))


class Player:
    def __init__(self, page):
        self._page = page
        self.goal = self.read().partition("\n")[0]
        self.quoted = re.findall(r'"([^"]*)"', self.goal)

    def read(self):
        return self._page.read()

    def body(self):
        return self.read().partition("\n")[2]

    def do(self, tool, selector=None, **arguments):
        return self._page.do(tool, selector, **arguments)

    def said(self, pattern):
        return re.search(pattern, self.goal).groups()

    def all(self, pattern, text=None):
        """The annotations that follow a pattern."""
        return re.findall(rf"(?m)(?:{pattern})[^{{\n]*{ANNOTATION}", self.body() if text is None else text)

    def named(self, name, text=None):
        return self.all(rf'(?:^|["\[|]|- |}} ?){re.escape(name)}(?=["\]]| {{)', text)

    def click(self, name, text=None):
        return self.do("click", self.named(name, text)[0])

    def fill(self, *values):
        for field, value in zip(
            self.all("textbox|password|date|time|number|spinbutton")[-len(values) :], values, strict=True
        ):
            self.do("fill", field, value=value)

    def submit(self, *values):
        self.fill(*values) if values else None
        return self.do("click", self.all('button "(?:Submit|Login)"')[-1])


@policy("click-test")
def _(p):
    p.do("click", p.all("button")[0])


@policy("click-test-2", "click-button-sequence")
def _(p):
    for name in re.findall(r"button (\w+)", p.goal):
        p.do("press_key", p.named(name)[0], key="Enter")


@policy("click-button", "click-link", "click-dialog-2")
def _(p):
    p.click("Close" if p.quoted[0] == "x" else p.quoted[0])


@policy("click-dialog")
def _(p):
    p.click("Close")


@policy("click-checkboxes", "click-checkboxes-large", "click-checkboxes-transfer", "click-option")
def _(p):
    for name in p.said("Select (.*) and")[0].split(", "):
        for box in p.named(name):
            p.do("fill", box, value="true")
    p.submit()


@policy("choose-list", "click-scroll-list")
def _(p):
    p.do("fill", p.all("select")[0], value=p.said("Select (.*) from")[0])
    p.submit()


@policy("click-tab")
def _(p):
    p.click(p.said(r"(Tab #\d)")[0])


@policy("click-tab-2", "click-collapsible-2")
def _(p):
    for tab in p.all("tab "):
        if p.named(p.quoted[0]):
            break
        p.do("click", tab)
    p.click(p.quoted[0])


@policy("click-collapsible")
def _(p):
    p.do("click", p.all("tab ")[0])
    p.submit()


@policy("click-menu")
def _(p):
    *path, last = p.said("Select (.*)")[0].split(">")
    shown = None
    for name in path:
        shown = p.do("hover", p.named(name, shown)[0])
    p.click(last, shown)


@policy("navigate-tree")
def _(p):
    while not p.named(p.quoted[0]):
        p.do("click", p.all("expandable")[0])
    p.click(p.quoted[0])


@policy("enter-text", "enter-text-dynamic")
def _(p):
    p.submit(p.quoted[0])


@policy("enter-text-2")
def _(p):
    p.submit(p.quoted[0].lower() if "lower" in p.goal else p.quoted[0].upper())


@policy("enter-password", "login-user")
def _(p):
    p.submit(p.quoted[0], p.quoted[-1])


@policy("enter-date")
def _(p):
    p.submit("{2}-{0}-{1}".format(*p.said(r"(\d+)/(\d+)/(\d+)")))


@policy("enter-time")
def _(p):
    hour, minute, half = p.said(r"(\d+):(\d+) (\w)M")
    p.submit(f"{int(hour) % 12 + 12 * (half == 'P'):02}:{minute}")


@policy("choose-date-easy", "choose-date-medium")
def _(p):
    month, day = map(int, p.said(r"(\d+)/(\d+)/"))
    p.do("click", p.all("textbox")[0])
    for _ in range(12 - month):
        p.click("Prev")
    p.click(str(day))
    p.submit()


@policy("focus-text", "focus-text-2")
def _(p):
    p.do("click", p.all("textbox")[int([*re.findall(r"\d", p.goal), 1][0]) - 1])


@policy("read-table")
def _(p):
    p.submit(re.search(rf"\|{p.said('value of (.*) into')[0]}\|(.*)\|", p.body())[1])


@policy("read-table-2")
def _(p):
    rows = dict(re.findall(r"(?m)^\|(.*)\|(.*)\|$", body := p.body()))
    p.submit(*(rows[label] for label in re.findall(r"(?m)^(.*):$", body)))


@policy("simple-arithmetic")
def _(p):
    one, sign, other = re.search(r"(\d+) (.) (\d+)", p.body()).groups()
    p.submit({"+": int.__add__, "-": int.__sub__, "x": int.__mul__}[sign](int(one), int(other)))


@policy("simple-algebra")
def _(p):
    one, sign, other, total = re.search(r"(\w+) (.) (\w+) = (-?\d+)", p.body()).groups()
    known, total = int(other if one == "x" else one), int(total)
    p.submit(total - known if sign == "+" else total + known if one == "x" else known - total)


@policy("guess-number")
def _(p):
    low, high = 0, 9
    while hint := re.search(
        "higher|lower", p.submit(guess := (low + high) // 2).rpartition("Gone:")[2].partition("\n")[2] or p.body()
    ):
        if low == high or "Correct" in p.body():
            break
        low, high = (guess + 1, high) if hint[0] == "higher" else (low, guess - 1)


@policy("find-word")
def _(p):
    words = re.findall(r"\w+", p.body().partition("\n")[0])
    p.submit(words[-1] if "last" in p.goal else words[int(p.said(r"(\d+)")[0]) - 1])


@policy("copy-paste", "copy-paste-2")
def _(p):
    text = re.findall(r'= "(.*?)"', p.body())[int([*re.findall(r"\d", p.goal), 1][0]) - 1]
    p.do("fill", p.all(r"textbox(?! =)")[0], value=text)
    p.submit()


@policy("scroll-text")
def _(p):
    words = re.findall(r"\w+", re.search(r'= "(.*?)"', p.body())[1])
    p.submit(words[-1 if "last" in p.goal else 0])


@policy("scroll-text-2")
def _(p):
    p.do("scroll", p.all("textbox")[0], direction="top" if "top" in p.goal else "bottom")
    p.submit()


@policy("search-engine")
def _(p):
    p.fill(p.quoted[0])
    p.click("Search")
    page, place = divmod(int(p.said(r"the (\d)")[0]) - 1, 3)
    if page:
        p.click(str(page + 1))
    p.do("click", re.findall(rf"{ANNOTATION}\nhttp", p.body())[place])


@policy("use-autocomplete")
def _(p):
    offered = p.do("fill", p.all("textbox")[0], value=p.quoted[0])
    ending = re.escape(p.quoted[1]) if len(p.quoted) > 1 else ""
    p.do("click", p.all(rf"^- .*{ending}(?= {{)", offered)[0])
    p.submit()


@policy("use-slider")
def _(p):
    handle, wanted = p.all("slider")[-1], int(p.said(r"(-?\d+)")[0])
    while gap := wanted - int(re.search(r"(?m)^(-?\d+)$", p.body())[1]):
        p.do(
            "press_key",
            handle,
            key=("ArrowRight" if gap > 0 else "ArrowLeft") if abs(gap) < 25 else "PageUp" if gap > 0 else "PageDown",
        )
    p.submit()


@policy("use-spinner")
def _(p):
    wanted = int(p.said(r"(-?\d+)")[0])
    for _ in range(abs(wanted)):
        p.do("click", p.all("spinner")[wanted < 0])
    p.submit()


@policy("drag-box")
def _(p):
    p.do("drag", p.named("s")[0], to=p.named("L")[0])
    p.submit()


@policy("drag-items")
def _(p):
    items, (name,) = p.all("- "), p.said(r"Drag (\S+)")
    now = items.index(source := p.named(name)[0])
    places = {"to the top": 0, "bottom": 4, "up by": now - 1, "down by": now + 1}
    wanted = next((place for words, place in places.items() if words in p.goal), None)
    p.do("drag", source, to=items[int(p.said(r"(\d)")[0]) - 1 if wanted is None else wanted])


@policy("multi-orderings")
def _(p):
    for label, value in zip(
        ("Genre", "Director", "Year"), p.said(r"for (.*) movies directed by (.*) from year (\d+)"), strict=True
    ):
        p.do("fill", p.all(rf"\|{label}\|")[0], value=value)
    p.click("Submit")


@policy("email-inbox-delete", "email-inbox-important")
def _(p):
    after_sender = p.body().partition(p.said(r"by (\w+)")[0])[2]
    p.click("trash" if "trash" in p.goal else "star", after_sender)


@pytest.mark.parametrize(
    ("task", "seed"),
    [
        pytest.param(task, seed, marks=[pytest.mark.full] * (seed > 1 or task not in IN_CI.split()))
        for task in POLICIES
        for seed in (1, 2, 3)
    ],
)
@pytest.mark.sampled_in_chromium
def test_a_policy_earns_a_reward(browser, site, task, seed):
    episode = Episode(browser, site, task, seed)
    POLICIES[task](Player(episode.page))
    assert episode.reward() > 0, episode.page.read()
