import pytest

from tests.support.chat import Chat
from tests.support.records import Records


@pytest.fixture
def records(site):
    return Records(site)


@pytest.fixture
def chat(browser, app, model, home, site):
    home.configure({"permissions.allow_sites": [site.origin]})
    chat = Chat(app, "auto")
    chat.otherwise = "once"
    return chat
