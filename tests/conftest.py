import os
from contextlib import aclosing, closing
from unittest import mock

import pytest
from hypothesis import settings

from tabwright.app import open_app
from tabwright.bridge.cli_socket import RemoteBrowser
from tabwright.tools.context import Caller
from tabwright.tools.guard import Guard
from tests.support.home import Home
from tests.support.scripted_model import ScriptedModel
from tests.support.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory):
    """Every test runs as a scratch user."""
    home = Home(tmp_path_factory.mktemp("home"))
    with mock.patch.dict(os.environ, home.environment, clear=True):
        yield home


@pytest.fixture
def site():
    with closing(Site()) as site:
        yield site


@pytest.fixture
def model(home):
    with closing(ScriptedModel()) as model:
        home.configure(model.settings)
        yield model


@pytest.fixture
async def app(home):
    async with aclosing(RemoteBrowser(home.paths)) as browser, open_app(home.paths, browser) as app:
        yield app


@pytest.fixture
def use(app):
    """Runs a tool in this process, asking no permission: `await use("web_fetch", url=...)`."""
    caller = Caller()

    async def use(tool, /, **arguments):
        await app.plugins.wait_for_servers(tool)
        caller.tool_names = await app.toolbox.enabled()
        return (await app.toolbox.call(tool, arguments, caller, Guard())).value

    return use
