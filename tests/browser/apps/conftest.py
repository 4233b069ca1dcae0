"""Jobs on software that others wrote. A job uses only what reads and results show, and that software's state judges it."""

import functools

import pytest

from tests.support.apps import bundle_widget, widget_page
from tests.support.waiting import wait


@pytest.fixture(scope="session")
def bundled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("widgets")

    @functools.cache
    def bundled(name):
        bundle_widget(name, folder)
        return folder

    return bundled


@pytest.fixture
def widget(show, site, bundled):
    """A page with that widget, in a background tab. Its `state()` is the widget's own."""

    def widget(name, given=None):
        site.add_folder("/widgets/", bundled(name))
        page = show(widget_page(name, given))
        wait(lambda: page.run("return 'state' in window"))
        page.state = lambda: page.run("return state()")
        return page

    return widget
