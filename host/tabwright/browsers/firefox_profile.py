"""What a Firefox profile needs so that the extension works without a click."""

import json
import uuid
from collections.abc import Mapping
from pathlib import Path

from tabwright.browsers.extension import FIREFOX_ID

PREFERENCES = {
    "devtools.debugger.remote-enabled": True,
    "devtools.chrome.enabled": True,
    "devtools.debugger.prompt-connection": False,
    # A temporary add-on is removed at exit. These keep its files.
    "extensions.webextensions.keepStorageOnUninstall": True,
    "extensions.webextensions.keepUuidOnUninstall": True,
    "browser.shell.checkDefaultBrowser": False,
    "browser.aboutwelcome.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,  # or a tab about it opens
    "browser.sessionstore.resume_from_crash": False,
    "toolkit.startup.max_resumed_crashes": -1,
}
# For a new profile only, since the user may change it. The usual sidebar is too narrow for a chat.
FIRST_PREFERENCES = {"sidebar.backupState": json.dumps({"panelWidth": 400})}


def write_preferences(profile: Path) -> None:
    """Keeps the lines that the user added to user.js."""
    # The workspace belongs to the extension's address. Firefox saves that late, so a crash could lose it.
    address = profile / "tabwright-address"
    if not address.exists():
        address.write_text(str(uuid.uuid4()), encoding="utf-8")
    if not (saved := profile / "prefs.js").exists():
        saved.write_text("\n".join([*preference_lines(FIRST_PREFERENCES), ""]), encoding="utf-8")
    wanted = PREFERENCES | {"extensions.webextensions.uuids": json.dumps(_addresses(profile, address))}
    file = profile / "user.js"
    lines = file.read_text(encoding="utf-8-sig").splitlines() if file.exists() else []
    kept = [line for line in lines if not any(f'"{name}"' in line for name in wanted)]
    file.write_text("\n".join([*kept, *preference_lines(wanted), ""]), encoding="utf-8")


def preference_lines(preferences: Mapping[str, object]) -> list[str]:
    return [f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items()]


def _addresses(profile: Path, own: Path) -> dict[str, str]:
    """Those of the user's other add-ons too, which share one preference."""
    start, saved = 'user_pref("extensions.webextensions.uuids", ', profile / "prefs.js"
    lines = saved.read_text(encoding="utf-8").splitlines() if saved.exists() else []
    others = [json.loads(json.loads(line[len(start) : -2])) for line in lines if line.startswith(start)]
    return (others[0] if others else {}) | {FIREFOX_ID: own.read_text(encoding="utf-8")}


def grant_permissions(profile: Path) -> None:
    """Page scripts are an optional permission, which Firefox otherwise grants only from a click."""
    file = profile / "extension-preferences.json"
    granted = json.loads(file.read_bytes()) if file.exists() else {}
    granted[FIREFOX_ID] = {"permissions": ["userScripts"], "origins": ["<all_urls>"]}
    file.write_text(json.dumps(granted), encoding="utf-8")
