"""Routines on Gitea in several languages, with changes and refusals made on its own server."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.apps import gitea
from tests.support.pages import form
from tests.support.scripted_model import call
from tests.support.sweeps import Job, Sweep

pytestmark = [pytest.mark.full, pytest.mark.timeout(900)]
TITLE = "Lampe flackert 灯 مصباح"
# Gitea has no Arabic of its own. These are the texts of the three jobs, and the rest stays English.
ARABIC = """[repo]
issues.create = إنشاء مسألة
issues.opened_by = فُتحت %[1]s بواسطة <a href="%[2]s">%[3]s</a>
issues.open_title = مفتوحة
issues.label_delete = حذف
issues.label_deletion = حذف التصنيف
issues.label_deletion_success = تم حذف التصنيف.
milestones.title = العنوان
milestones.create = إنشاء هدف
milestones.create_success = تم إنشاء الهدف "%s".
"""


def entering(path, kind):
    entry = call(
        "fill_form", fields=form({"[name=title]": "It flickers"}), submit="form:has([name=title]) button.primary"
    )
    return Job(kind, path, [entry], {"It flickers": TITLE}, lambda state: sorted([*state, (kind, TITLE)]))


DELETING = [
    call("click", selector=".issue-label-list li:nth-of-type(2) [data-url*=delete]"),
    call("click", selector=".modal.active .ok"),
]
JOBS = [
    entering("issues/new", "issue"),
    entering("milestones/new", "milestone"),
    Job("label", "labels", DELETING, {}, lambda state: [row for row in state if row != ("label", "floor 12")]),
]


class Project:
    def __init__(self, api, page, language):
        self._api, self._page, self._language = api, page, language
        self.origin = f"{api.origin}/ada/project/"

    def sql(self, statement):
        with closing(sqlite3.connect(self._api.folder / "data/gitea.db", timeout=30)) as database, database:
            return database.execute(statement).fetchall()

    def change(self, **settings):
        self._api.patch("/repos/ada/project", json=settings).raise_for_status()

    def speak(self, language):
        page = self._page.run(f"return (await (await fetch('/explore/users?lang={language}')).text()).slice(0, 80)")
        assert f'lang="{language}"' in page

    def add(self, kind, *names):
        for name in names:
            record = {"name": name, "color": "#ee0701"} if kind == "labels" else {"title": name}
            self._api.post(f"/repos/ada/project/{kind}", json=record).raise_for_status()

    def reset(self):
        self.sql("drop trigger if exists locked")
        self._api.delete("/repos/ada/project")
        self._api.post("/user/repos", json={"name": "project"}).raise_for_status()
        self.add("labels", "broken", "floor 12", "floor 14")
        self.speak(self._language)

    def lock(self, kind):
        statement = "delete" if kind == "label" else "insert"
        self.sql(f"create trigger locked before {statement} on {kind} begin select raise(abort, 'locked'); end")

    def state(self):
        return sorted(self.sql(" union all ".join(f"select '{job.name}', name from {job.name}" for job in JOBS)))


def changes_for(kind, project):
    def fill():
        project.add("labels", "attic", "cellar")
        project.add("milestones", "Spring", "Autumn")
        project.add("issues", "Dim", "Loud", "Hot")

    harmless = {
        "none": lambda: None,
        "more records": fill,
        "other settings": lambda: project.change(description="All lamps.", has_wiki=False, private=True),
    }
    harmful = {
        "archived": lambda: project.change(archived=True),
        "database locked": lambda: project.lock(kind),
        "controls renamed": lambda: project.speak("fi-FI"),
    }
    missing = {"row missing": lambda: project.sql("delete from label where name = 'floor 12'")}
    return harmless, harmful | (missing if kind == "label" else {})


@pytest.fixture(scope="module")
def api(shared_browser):
    languages = "en-US,de-DE,ja-JP,ar-SA,ru-RU,tr-TR,fi-FI"
    with gitea(
        f"[i18n]\nLANGS = {languages}\nNAMES = {languages}\n", {"options/locale/locale_ar-SA.ini": ARABIC}
    ) as api:
        yield api


@pytest.mark.parametrize("language", ["en-US", "de-DE", "ja-JP", "ar-SA", "ru-RU", "tr-TR"])
async def test_no_change_leads_to_a_wrong_action_or_a_false_success(routines, show, api, language):
    page = show(url=f"{api.origin}/user/login")
    if page.run("return Boolean(document.querySelector('[name=password]'))"):
        values = {"[name=user_name]": "ada", "[name=password]": "open-sesame"}
        page.do("fill_form", fields=form(values), submit="form:has([name=password]) button.primary")
    project = Project(api, page, language)
    sweep = Sweep(routines, project, show)
    for job in JOBS:
        await sweep.run(job, *changes_for(job.name, project))
    sweep.check()
