import pytest

from tests.host.models.replies import Server


@pytest.fixture
def server(app, site, monkeypatch):
    return Server(app, site, monkeypatch)
