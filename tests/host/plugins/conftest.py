from contextlib import ExitStack, closing

import pytest

from tests.support.settings_page import SettingsPage


@pytest.fixture
def page(app):
    return SettingsPage(app)


@pytest.fixture
def mcp_site():
    """Starts a remote server."""
    from tests.support.mcp_site import McpSite

    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(closing(McpSite(**options)))
