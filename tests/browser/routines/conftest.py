import shutil

import pytest

from tabwright.bridge.protocol.recording import EndRecording
from tabwright.routines.permissions import owner
from tests.support.person import Person
from tests.support.routines import Routines


@pytest.fixture
def routines(browser, app, model):
    routines = Routines(app, model)
    for name in routines.files.names():
        app.conversations.runs.forget(name)
        app.conversations.grants.revoke_all_of(owner(name))
    shutil.rmtree(browser.home.paths.data / "routines")
    model.otherwise = "I can't do that"
    return routines


@pytest.fixture
async def person(browser, routines, app):
    yield Person(browser, routines)
    await app.services.browser.request(EndRecording(forgets=True))
