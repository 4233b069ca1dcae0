import functools
import os
import zlib
from contextlib import closing
from unittest import mock

import pytest

from tests.support.browser import KINDS, Browser
from tests.support.home import Home
from tests.support.pages import Page
from tests.support.workspace import empty

# Each of their tests does a whole job, so CI takes half of them, chosen by a hash of the name.
HALVED = ("routines", "control", "guided", "settings")
SWEEPS = ("test_on_django.py",)  # sampled already


@pytest.fixture(scope="session", params=[pytest.param(kind, marks=pytest.mark.xdist_group(kind)) for kind in KINDS])
def shared_browser(request, tmp_path_factory):
    """Launches are costly. pytest sorts tests by this parameter, so each kind starts once and only one is open."""
    with closing(Browser(request.param, Home(tmp_path_factory.mktemp(request.param)))) as browser:
        yield browser


@pytest.fixture
def browser(shared_browser):
    yield shared_browser
    shared_browser.reset()


@pytest.fixture
def empty_workspace(browser):
    empty(browser)


@pytest.fixture
def show(browser, site):
    return functools.partial(Page, browser, site)


@pytest.fixture(autouse=True)
def home(request, tmp_path_factory):
    """The shared browser's scratch user, in a test that uses that browser."""
    shares = "browser" in request.fixturenames
    home = request.getfixturevalue("browser").home if shares else Home(tmp_path_factory.mktemp("home"))
    with mock.patch.dict(os.environ, home.environment, clear=True):
        yield home


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "firefox" in item.name and item.get_closest_marker("sampled_in_chromium"):
            item.add_marker(pytest.mark.full)
        if item.path.parent.name in HALVED and item.path.name not in SWEEPS and zlib.crc32(item.name.encode()) % 2:
            item.add_marker(pytest.mark.full)
        # A group runs in one worker, and Chromium's tests are too many for one.
        if item.path.parent.name in ("routines", "apps") and "chromium" in item.name:
            item.add_marker(pytest.mark.xdist_group("jobs"))
