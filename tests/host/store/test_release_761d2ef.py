"""What release 761d2ef stored opens whole: today's host tells all that the release's own host told of it."""

import copy
import json
import shutil
from contextlib import closing

import msgspec
import pytest

from tabwright.workspace.folder import Folder
from tabwright.workspace.record import read_record
from tests.releases import answers, files, release
from tests.releases.answers import assert_holds
from tests.releases.expected_72804a9 import STORED_MIRROR
from tests.support.home import Calls
from tests.support.native_host import NativeHost
from tests.support.scripted_model import ScriptedModel

COMMIT = "761d2ef"
STORED = release.FOLDER / COMMIT
TOLD = json.loads((STORED / "answers.json").read_bytes())
WORKSPACE = (STORED / "workspaces/last").read_text()
RESULTS = "routines/book-guests-results.csv"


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


def test_settings_history_and_grants_open_whole_and_each_conversation_goes_on(host, model):
    assert len(TOLD["conversations"]) == 10
    for part, told in answers.of_history(host).items():
        assert_holds(told, TOLD[part])
    assert_holds(host.ask("settings.read"), {"warnings": [], "problem": None})

    export = json.loads((STORED / "export.json").read_bytes())
    [trip] = host.ask("history.list", query="رحلة")
    assert_holds(json.loads(host.ask("history.export", conversation=trip["id"], format="json")), export)

    today, told = answers.messages_to_the_model(host, model), copy.deepcopy(TOLD["messages"])
    assert today.keys() == told.keys()
    for conversation, messages in today.items():
        assert answers.parsed(messages) == answers.parsed(told[conversation])


def test_routines_keep_their_checks_their_runs_and_their_rows(host):
    today = answers.of_routines(host)
    told = copy.deepcopy(TOLD["routines"])
    for entry in told.values():
        entry["routine"]["version"] = 3
    # Neither kept all of its page's words, and the first did not keep what its dialog asked.
    booked = {"says": ["Thank you, {{guest}}. Your seat was saved."], "sends": ["POST /booked"], "is_partial": True}
    for name, check in (("book", booked), ("order", {"says": ["Thanks"], "is_partial": True})):
        told[name]["routine"]["steps"][-1]["expect"] = {"commits": True, "checks": [check]}
    assert_holds(today["routines"], told)
    assert_holds(today["rows"], TOLD["rows"])
    assert {name: [run["result"] for run in entry["runs"]] for name, entry in today["routines"].items()} == {
        "book": ["unknown"],
        "order": ["succeeded"],
        "price": ["succeeded"],
    }
    # The third row may have taken effect, so it must not run again unasked.
    rows = [(row["state"], row["is_held"]) for row in today["rows"]]
    assert rows == [("succeeded", False), ("failed", False), ("unknown", True)]


def test_a_command_sees_the_mirror_without_a_browser(home):
    release.restore(COMMIT, home.paths.data)
    shutil.copytree(STORED / "workspaces", home.paths.data / "workspaces")
    stored_results = (STORED / "workspaces" / WORKSPACE / "files" / RESULTS).read_bytes()
    with closing(Calls(home)) as calls:
        assert files.seen_by_a_command(calls) == STORED_MIRROR | {"routines": None, RESULTS: stored_results}


def test_the_mirrors_record_opens_whole(tmp_path):
    stored = (STORED / "workspaces" / WORKSPACE / "record.json").read_bytes()
    record = read_record(stored, Folder(tmp_path))
    assert_holds(json.loads(msgspec.json.encode(record)), json.loads(stored))
    # It lists what the browser has too, so the file that was written without a browser is still to be sent.
    assert set(record.entries) == {*STORED_MIRROR, "empty", "routines", RESULTS} - {"offline.txt"}
