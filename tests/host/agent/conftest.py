import threading

import pytest

from tests.support.chat import Chat


@pytest.fixture
def chat(app, model):
    return Chat(app)


@pytest.fixture
def gate():
    """Holds a server's answer back until the test sets it, or ends."""
    gate = threading.Event()
    yield gate
    gate.set()
