"""These run in a Windows Python: on Windows, or from tests/browser/test_wine.py."""

import os
import sys

import pytest

collect_ignore_glob = [] if sys.platform == "win32" else ["*"]


@pytest.fixture
def disposable_user():
    """The registry and the credential store have no scratch copy."""
    assert os.environ.get("TABWRIGHT_DISPOSABLE_USER"), "Set TABWRIGHT_DISPOSABLE_USER=1, on a throwaway account only."
