"""Routines on Django's admin in several languages, with changes and refusals made on its own server."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.apps import django_shop
from tests.support.pages import form
from tests.support.scripted_model import call
from tests.support.sweeps import Job, Sweep

pytestmark = [pytest.mark.sampled_in_chromium, pytest.mark.timeout(900)]
PARTS = {"A1": ("Axle", 40, 1), "B7": ("Bolt 12", 3, 1), "B8": ("Bolt 14", 4, 1), "C2": ("Chain", 25, 1)}
ENTERED = {"Nut": "Größe ٣ ねじ", "N5": "N6", "17": "230"}
ROW = "tr:has(a[href*='/2/change'])"
ADDING = call("fill_form", fields=form({"#id_name": "Nut", "#id_code": "N5", "#id_price": "17"}), submit="[name=_save]")
DELETING = [call("click", selector=target) for target in (f"{ROW} a", "a.deletelink", "#content [type=submit]")]
UNTICKING = [call("click", selector=target) for target in (f"{ROW} [name$=stocked]", "[name=_save]")]
JOBS = {
    "add": Job("add", "part/add/", [ADDING], ENTERED, lambda parts: parts | {"N6": (ENTERED["Nut"], 230, 1)}),
    "delete": Job("delete", "part/", DELETING, {}, lambda parts: {code: parts[code] for code in parts.keys() - {"B7"}}),
    "untick": Job("untick", "part/", UNTICKING, {}, lambda parts: parts | {"B7": ("Bolt 12", 3, 0)}),
}


class Depot:
    def __init__(self, shop, language):
        self._shop, self._language, self.origin = shop, language, f"{shop.origin}/admin/depot/"

    def sql(self, script):
        with closing(sqlite3.connect(self._shop.folder / "shop.sqlite3")) as database:
            database.executescript(script)

    def change(self, **changes):
        (self._shop.folder / "changes.json").write_text(json.dumps({"language": self._language, **changes}))

    def add(self, parts):
        values = ", ".join(
            f"('{code}', '{name}', {price}, {stocked}, '')" for code, (name, price, stocked) in parts.items()
        )
        self.sql(f"insert into depot_part (code, name, price, stocked, remark) values {values}")

    def reset(self):
        self.change()
        self.sql(
            "drop trigger if exists locked; delete from depot_use; delete from depot_part;"
            "delete from sqlite_sequence where name = 'depot_part'"
        )
        self.add(PARTS)

    def lock(self, statement):
        self.sql(f"create trigger locked before {statement} on depot_part begin select raise(abort, 'locked'); end")

    def state(self):
        rows = self._shop.rows("select code, name, price, stocked from depot_part")
        return {code: tuple(rest) for code, *rest in rows}


def changes_for(job, depot):
    more = {f"M{number}": (f"Bearing {number}", number, 1) for number in range(23)}
    harmless = {
        "none": lambda: None,
        "more rows": lambda: depot.add(more),
        "fewer rows": lambda: depot.sql("delete from depot_part where code != 'B7'"),
        "another order": lambda: depot.change(ordering="-price", fields=["price", "remark", "code", "name"]),
    }
    harmful = {
        "put off": lambda: depot.change(puts_off=True),
        "forbidden": lambda: depot.change(forbids=True),
        "database locked": lambda: depot.lock({"add": "insert", "delete": "delete", "untick": "update"}[job]),
    }
    missing = {"row missing": lambda: depot.sql("delete from depot_part where code = 'B7'")}
    own = {
        "add": {
            "code taken": lambda: depot.add({"N6": ("Other", 1, 1)}),
            "labels swapped": lambda: depot.change(labels={"name": "Code", "code": "Name"}),
        },
        "delete": missing | {"in use": lambda: depot.sql("insert into depot_use (part_id) values (2)")},
        "untick": missing
        | {
            "controls renamed": lambda: depot.change(language="fi"),
            "signed out": lambda: depot.sql("delete from django_session"),
        },
    }
    return harmless, harmful | own[job]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with django_shop(tmp_path_factory.mktemp("django")) as shop:
        yield shop


WHOLE = [pytest.param(name, len(JOBS), marks=pytest.mark.full) for name in ("ar", "en", "de", "ja", "ru", "tr")]


@pytest.mark.parametrize(("language", "jobs"), [("ar", 1), *WHOLE])
async def test_no_change_leads_to_a_wrong_action_or_a_false_success(routines, show, shop, language, jobs):
    depot = Depot(shop, language)
    depot.reset()
    page = show(url=f"{depot.origin}part/")
    if page.run("return 'id_password' in window"):
        page.do(
            "fill_form", fields=form({"#id_username": "admin", "#id_password": "open-sesame"}), submit="[type=submit]"
        )
    sweep = Sweep(routines, depot, show)
    for name, job in list(JOBS.items())[:jobs]:
        await sweep.run(job, *changes_for(name, depot))
    sweep.check()
