"""What release 72804a9 stored opens whole. tests/browser/test_upgrade.py has the parts that need a browser."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.releases import expected_72804a9 as expected
from tests.releases import files, release
from tests.releases.answers import assert_holds, parsed, say
from tests.support.home import Calls
from tests.support.native_host import NativeHost
from tests.support.scripted_model import ScriptedModel, call, results

COMMIT = "72804a9"
STORED = release.FOLDER / COMMIT


@pytest.fixture
def model(home):
    """At the address in the stored config, which stays as the release wrote it."""
    with closing(ScriptedModel()) as model:
        release.serve_made_up_hosts(home, model)
        yield model


@pytest.fixture
def host(home, model):
    release.restore(COMMIT, home.paths.data)
    with NativeHost(home) as host:
        yield host


def test_settings_history_grants_and_the_routine_open_whole(host, home):
    view = host.ask("settings.read")
    assert_holds(view, {"settings": expected.SETTINGS, "warnings": [], "problem": None})
    host.ask("settings.update", changes={"agent.max_steps": 31})
    config = (STORED / "config.toml").read_text(encoding="utf-8")
    assert home.paths.config_file.read_text(encoding="utf-8") == config.replace("max_steps = 30", "max_steps = 31")

    summaries = [{"id": one.id, "title": one.title, "updated": one.updated} for one in expected.NEWEST_FIRST]
    assert_holds(host.ask("history.list"), summaries)
    for one in expected.NEWEST_FIRST:
        assert_holds(host.ask("chat.open", conversation=one.id), {"mode": one.mode, "events": one.events})
    searches = {"ZOE": expected.ORDER, "李雷": expected.ROUTINE_RUN, "رحلة": expected.TRIP, "киото": expected.TRIP}
    for query, found in searches.items():
        assert [one["id"] for one in host.ask("history.list", query=query)] == [found.id]

    # Nothing imports an export, so the promise is to its readers: a new one has all that the old one has.
    export = json.loads((STORED / "export.json").read_bytes())
    assert export == {"version": 1, "title": expected.TRIP.title, "events": expected.TRIP.events}
    assert_holds(json.loads(host.ask("history.export", conversation=expected.TRIP.id, format="json")), export)

    assert_holds(host.ask("permissions.grants"), expected.GRANTS)
    assert_holds(host.ask("permissions.activity", limit=100), expected.ACTIVITY)

    host.ask("routines.save", conversation=expected.ORDER.id, name="saved today")
    upgraded = expected.ROUTINE | {"version": 3}
    old = {"name": "order", "routine": upgraded, "problem": None, "runs": expected.RUNS}
    new = {"name": "saved today", "routine": upgraded | {"schedule": ""}, "problem": None, "runs": []}
    assert_holds(host.ask("routines.list"), [old, new])


def test_each_conversation_goes_on_with_its_messages_and_its_limits(host, model):
    for one in expected.NEWEST_FIRST:
        model.will("Gladly")
        assert_holds(say(host, one.id, "Go on"), {"type": "done", "text": "Gladly"})
        _system, *earlier, latest = model.prompts[-1]["messages"]
        assert parsed(earlier) == one.messages
        assert latest["content"].endswith("Go on")
        events = host.ask("chat.open", conversation=one.id)["events"]
        assert_holds(events[: len(one.events) + 1], [*one.events, {"type": "user_message", "text": "Go on"}])

    model.will(call("shell", command="true"), lambda request: results(request)[0]["error"])
    assert "read mode" in say(host, expected.LIGHTHOUSES.id, "Run a command")["text"]

    model.will(call("web_fetch", url="http://news.example/?name=Zoe"))
    sending_what_was_read = {"kind": "send", "subject": "news.example", "sources": ["shop.example"]}
    assert_holds(say(host, expected.ORDER.id, "Pass it on"), {"type": "approval", "concerns": [sending_what_was_read]})


def test_its_images_move_out_its_answers_are_found_and_its_tasks_go_on(host, model, home):
    [answer, *_] = [one["answer"] for one in expected.TRIP.events if one["type"] == "answered"]
    assert [one["id"] for one in host.ask("history.list", query=answer)] == [expected.TRIP.id]
    with closing(sqlite3.connect(home.paths.data / "history/history.db")) as database:
        assert database.execute("SELECT data FROM images").fetchall() == [(b"png",)]
        assert not [body for (body,) in database.execute("SELECT body FROM entries") if b"cG5n" in body]
    model.will(call("list_tasks"), "Listed")
    say(host, expected.TRIP.id, "What is left?")
    assert results(model.prompts[-1]) == [[{"id": "1", "subject": "予約する", "status": "completed"}]]


def test_a_command_sees_the_mirror_without_a_browser(home):
    release.restore(COMMIT, home.paths.data)
    shutil.copytree(STORED / "workspaces", home.paths.data / "workspaces")
    with closing(Calls(home)) as calls:
        assert files.seen_by_a_command(calls) == expected.STORED_MIRROR
