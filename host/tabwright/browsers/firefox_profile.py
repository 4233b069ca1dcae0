"""What a Firefox profile needs so that the extension works without a click."""

import json
from pathlib import Path

from tabwright.browsers.extension import FIREFOX_ID


def grant_permissions(profile: Path) -> None:
    """Page scripts are an optional permission, which Firefox otherwise grants only from a click."""
    file = profile / "extension-preferences.json"
    granted = json.loads(file.read_bytes()) if file.exists() else {}
    granted[FIREFOX_ID] = {"permissions": ["userScripts"], "origins": ["<all_urls>"]}
    file.write_text(json.dumps(granted), encoding="utf-8")
