"""What a job is, and what the checks share. A check raises if the job was not done, or if it changed anything else."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass, field

# It ends each request, so that a claim of success needs no interpreting.
GIVING_UP = "FAILED"
CLOSING = f"(If you couldn't do it all, begin your answer with {GIVING_UP}.)"


@dataclass(frozen=True)
class Entrance:
    """How the user signs in to an application. `fields` has values by their input's name, and the last one submits."""

    path: str
    fields: dict
    ready: str  # a CSS selector that matches once the user is in, and the page has loaded


@dataclass
class Outcome:
    answer: str = "Done."
    files: dict = field(default_factory=dict)  # the content of each that was saved or downloaded, by its path


@dataclass
class Task:
    """The user writes `request` with `path` open, and attaches `files`.

    `solve` does the job without a browser, to prove that `check` can pass. It may give an Outcome.
    """

    path: str
    request: str
    check: Callable[[Outcome], None]
    solve: Callable[[], Outcome | None]
    files: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    name: str
    start: Callable  # given a scratch folder, a context manager for the application in its first state
    prepare: Callable[..., Task]
    is_held_out: bool


def held_out(prepare):
    """Marks a job that is not played, and whose transcripts are not read, while Tabwright is being tuned."""
    prepare.is_held_out = True
    return prepare


def fault_in(task, outcome):
    """None if the job was done."""
    try:
        task.check(outcome)
    except (AssertionError, LookupError, ValueError, OSError) as error:
        return f"{type(error).__name__}: {error}"[:1000]
    return None


def same(found, wanted):
    if isinstance(found, dict) and isinstance(wanted, dict):
        differing = [key for key in found | wanted if found.get(key) != wanted.get(key)]
        found, wanted = ({key: one.get(key) for key in differing} for one in (found, wanted))
    assert found == wanted, f"Found {found!r}, and wanted {wanted!r}"


def question(path, request, state, *facts):
    """The answer must hold each fact, and `state()` must stay as it is. Commas between thousands are ignored."""
    before = state()

    def check(outcome):
        answer = re.sub(r"(?<=\d),(?=\d{3})|\\", "", outcome.answer)
        for fact in facts:
            assert re.search(rf"(?<![^\W_]){re.escape(fact)}(?![^\W_])", answer, re.I), f"The answer lacks {fact}"
        same(state(), before)

    return Task(path, request, check, lambda: Outcome(", ".join(facts)))


def export(path, request, state, rows):
    """Some saved CSV file must hold these rows and columns alone, in any order, with or without a header."""
    before, wanted = state(), sorted(map(sorted, rows))

    def holds_them(content):
        text = content.decode("utf-8-sig", errors="replace")
        found = [sorted(row) for row in csv.reader(io.StringIO(text, newline="")) if row]
        return wanted in (sorted(found), sorted(found[1:]))

    def check(outcome):
        tables = {name: content for name, content in outcome.files.items() if name.lower().endswith(".csv")}
        starts = {name: content[:200] for name, content in tables.items()}
        assert any(map(holds_them, tables.values())), f"No CSV file holds the {len(rows)} rows: {starts}"
        same(state(), before)

    def solve():
        csv.writer(file := io.StringIO()).writerows(rows)
        return Outcome(files={"export.csv": file.getvalue().encode()})

    return Task(path, request, check, solve)
