import pytest

from tests.support.chat import Chat


@pytest.fixture
def chat(browser, app, model, home):
    home.configure({"model.small": True})
    return Chat(app, "ask")
