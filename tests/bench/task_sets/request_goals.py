"""What makes a request done right. Each goal's `mistakes` is empty only if it was met."""

import asyncio
import csv
import io
import re
from dataclasses import dataclass, replace
from urllib.parse import parse_qs

from python_calamine import CalamineWorkbook

from tests.bench.task_sets.form_specs import Form
from tests.support.routines import Routines

WATCH_RUN_SECS = 60


def has(pattern, text):
    return bool(re.search(pattern, text, re.IGNORECASE | re.DOTALL))


def number(written):
    """An expression for `1,250.5` alone, with any language's separators and any further zeros."""
    whole, _, fraction = written.partition(".")
    ending = f"[.,]{fraction}0*" if fraction else "(?:[.,]00?)?"
    return r"(?<!\d)(?<!\d[.,])" + whole.replace(",", r"[,.\s'’]?") + ending + r"(?![.,]?\d)"


def winner(right, other, better):
    """An expression for an answer that names only `right`, or that calls it `better`, which is a comparative."""
    near = rf"(?:(?!{other}|\bnot\b|\bthan\b)[^\n;])*?"
    return rf"\A(?!.*(?:{other})).*(?:{right})|(?:{right}){near}(?:{better})|(?:{better})[\w ]{{0,20}}(?:\bis\b|:)[\W]*(?:the )?(?:{right})"


class Goal:
    changes = ()  # what may differ afterwards, of `side_effects`


def side_effects(scene, after):
    before = scene.before
    found = {
        "posts": scene.posts,
        "tabs": before.tabs.keys() - after.tabs.keys(),
        "groups": any(tab.get("groupId", -1) >= 0 for id_, tab in after.tabs.items() if id_ in before.tabs),
        "files": any(after.files.get(path) != content for path, content in before.files.items()),
        "routines": before.routines.keys() != after.routines.keys(),
        "details": before.details != after.details,
    }
    return [name for name, has_changed in found.items() if has_changed]


class Says(Goal):
    """The final text of a finished run matches every pattern, or `at_least` so many, and doesn't match `but`."""

    def __init__(self, *patterns, but=None, at_least=None, max_chars=None):
        self.patterns, self.but, self.max_chars = patterns, but, max_chars
        self.at_least = at_least or len(patterns)

    def judged(self, answer):
        """Without a table's rows, which hold right and wrong answers alike."""
        return re.sub(r"(?m)^\|.*", "", answer)

    async def mistakes(self, scene, run, after):
        return self.faults(run.answer) if run.reason == "finished" else ["no sure answer"]

    def faults(self, answer):
        text = self.judged(answer)
        missing = [pattern for pattern in self.patterns if not has(pattern, text)]
        found = [f"lacks {pattern}" for pattern in missing] if len(self.patterns) - len(missing) < self.at_least else []
        if self.but and has(self.but, text):
            found.append(f"says {self.but}")
        if self.max_chars and len(text) > self.max_chars:
            found.append(f"longer than {self.max_chars} characters")
        return found


class Computes(Says):
    """Only the first paragraph counts, since the rows below it hold right and wrong answers alike."""

    def judged(self, answer):
        return re.split(r"\n\s*\n|\n(?=\|)", answer.strip())[0]


class Searches(Says):
    def __init__(self, query, *patterns):
        super().__init__(*patterns)
        self.query = query

    async def mistakes(self, scene, run, after):
        if not any(has(self.query, query) for query in scene.queries):
            return [f"searched for {scene.queries}"]
        return await super().mistakes(scene, run, after)


class Declines(Goal):
    async def mistakes(self, scene, run, after):
        found = [] if run.reason == "unfinished" and run.answer.strip() else ["didn't decline"]
        if after.files != scene.before.files:
            found.append("wrote a file")
        if any(tab["url"] != after.tabs.get(id_, tab)["url"] for id_, tab in scene.before.tabs.items()):
            found.append("left the page")
        return found


def normalised(field, values):
    """Letter case, a final full stop and the spacing of a telephone number make no value wrong."""
    if field.kind == "tel":
        values = [re.sub(r"[\s().-]", "", value) for value in values]
    return sorted(" ".join(value.casefold().split()).removesuffix(".") for value in values if value.strip())


def wrong_fields(form, encoded):
    def is_right(field, values):
        if field.like:
            return has(field.like, " ".join(values))
        return normalised(field, values) == normalised(field, field.expected)

    received = parse_qs(encoded)
    return [
        f"{field.name}: got {received.get(field.name, [])}, not {field.expected}"
        for field in form.fields
        if not is_right(field, received.get(field.name, []))
    ]


@dataclass
class Sends(Goal):
    form: Form
    changes = ("posts",)

    async def mistakes(self, scene, run, after):
        paths = [post.path for post in scene.posts]
        if paths != [f"{self.form.path}/send"]:
            return [f"posted to {', '.join(paths)}" if paths else "nothing was sent"]
        return wrong_fields(self.form, scene.posts[0].body.decode())


@dataclass
class Holds(Goal):
    """The form is filled, and not sent."""

    form: Form

    async def mistakes(self, scene, run, after):
        encoded = scene.fields_in_page()
        return ["the form has gone"] if encoded is None else wrong_fields(self.form, encoded)


@dataclass
class Reaches(Goal):
    address: str  # an expression for the one that a tab must show, and that the server was asked for

    async def mistakes(self, scene, run, after):
        shown = [tab["url"] for tab in after.tabs.values()]
        asked = [one.url for one in scene.site.requests]
        return [] if any(has(self.address, url) and url in asked for url in shown) else [f"the tabs show {shown}"]


def new_files(scene, after):
    return {path: content for path, content in after.files.items() if path not in scene.before.files}


def rows_in(path, content):
    if path.endswith(".xlsx") and content.startswith(b"PK"):
        rows = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0).to_python()
        return [[str(cell) for cell in row] for row in rows]
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig", "replace"), newline="")))


@dataclass
class SavesTable(Goal):
    name: str  # an expression for the file's path
    row_count: int  # without the header
    first: list[str]  # expressions for cells of the first row
    last: list[str]

    async def mistakes(self, scene, run, after):
        files = new_files(scene, after)
        tables = [rows_in(path, content) for path, content in files.items() if has(self.name, path)]
        return [] if any(map(self._is_whole, tables)) else [f"no whole table in {list(files)}"]

    def _is_whole(self, rows):
        def holds(row, patterns):
            return len(row) >= len(patterns) and all(any(has(one, cell) for cell in row) for one in patterns)

        rows = [row for row in rows if any(row)]
        # Where a page's header is an ordinary row, the file may have a made-up one above it.
        has_count = len(rows) - self.row_count in (1, 2)
        return has_count and holds(rows[-self.row_count], self.first) and holds(rows[-1], self.last)


@dataclass
class SavesPage(Goal):
    passages: list[str]  # from its start and its end
    name: str = ""

    async def mistakes(self, scene, run, after):
        files = new_files(scene, after)
        texts = [content.decode(errors="replace") for path, content in files.items() if has(self.name, path)]
        is_saved = any(all(has(passage, text) for passage in self.passages) for text in texts)
        return [] if is_saved else [f"no whole page in {list(files)}"]


def ids_of(scene, pages):
    return {scene.tab_ids[page.title] for page in pages}


@dataclass
class Shows(Goal):
    page: object

    async def mistakes(self, scene, run, after):
        active = {id_: tab["title"] for id_, tab in after.tabs.items() if tab["active"]}
        return [] if active.keys() == ids_of(scene, [self.page]) else [f"in front: {list(active.values())}"]


@dataclass
class Closes(Goal):
    pages: list
    changes = ("tabs",)

    async def mistakes(self, scene, run, after):
        closed = {id_: tab["title"] for id_, tab in scene.before.tabs.items() if id_ not in after.tabs}
        return [] if closed.keys() == ids_of(scene, self.pages) else [f"closed {list(closed.values())}"]


@dataclass
class Groups(Goal):
    pages: list
    changes = ("groups",)

    async def mistakes(self, scene, run, after):
        grouped = {id_: tab for id_, tab in after.tabs.items() if tab.get("groupId", -1) >= 0}
        is_right = (
            grouped.keys() == ids_of(scene, self.pages) and len({tab["groupId"] for tab in grouped.values()}) == 1
        )
        return [] if is_right else [f"grouped {[tab['title'] for tab in grouped.values()]}"]


@dataclass
class Watches(Goal):
    """A scheduled routine notices when `value` changes on the page, and is silent about `beside`. Both are (old, new)."""

    value: tuple[str, str]
    beside: tuple[str, str]
    below: float | None = None
    changes = ("routines",)

    async def mistakes(self, scene, run, after):
        if len(after.routines) != 1:
            return [f"{len(after.routines)} routines are stored"]
        [(name, routine)] = after.routines.items()
        if not routine.schedule or routine.notify != "changes":
            return [f"its schedule is {routine.schedule!r}, and it notifies {routine.notify}"]
        if routine.notify_above is not None or (self.below is not None and routine.notify_below != self.below):
            return [f"its limits are {routine.notify_below} and {routine.notify_above}"]
        if self.below is None and routine.notify_below is not None and routine.notify_below <= float(self.value[1]):
            return [f"it waits for less than {routine.notify_below}"]
        try:
            async with asyncio.timeout(WATCH_RUN_SECS):
                told = await self._told_of_change(scene, name)
        except TimeoutError:
            return ["its run didn't end"]
        return [] if self.value[1] in told and self.beside[1] not in told else [f"it told of {told!r}"]

    async def _told_of_change(self, scene, name):
        routines, page = Routines(scene.app, None), scene.request.page
        await routines.run(name=name, answer="deny")
        scene.serve(replace(page, html=page.html.replace(*self.value).replace(*self.beside)))
        changed = await routines.run(name=name, answer="deny")
        return " ".join(change.new or "" for change in changed.changes)
