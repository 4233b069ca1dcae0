from tabwright.browsers.firefox_profile import preference_lines
from tabwright.store.paths import private_folder
from tests.support.browser import OFFLINE_CHROMIUM, OFFLINE_FIREFOX


def keep_offline(home, kind):
    """For a browser that `tabwright start` opens."""
    home.configure({"browser.args": [] if kind == "firefox" else [*OFFLINE_CHROMIUM, "--disable-gpu"]})
    if kind == "firefox":
        lines = preference_lines(OFFLINE_FIREFOX)
        (private_folder(home.paths.private("profiles") / kind) / "user.js").write_text("\n".join(lines))
