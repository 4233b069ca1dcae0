"""Starting a browser of the Chrome family with the extension, over the DevTools pipe. No port is opened."""

import itertools
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from tabwright.browsers.extension import CHROME_ID
from tabwright.browsers.process import Launch
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

FLAGS = [
    "--remote-debugging-pipe",
    "--enable-unsafe-extension-debugging",
    "--silent-debugger-extension-api",
    "--do-not-de-elevate",  # on Windows, an administrator's Chrome would start itself anew, without the pipes
    "--no-first-run",
    "--no-default-browser-check",
]
DISABLE_BLINK = "--disable-blink-features="
ALLOW_USER_SCRIPTS = (
    f"chrome.developerPrivate.updateExtensionConfiguration({{extensionId: '{CHROME_ID}', userScriptsAccess: true}})"
)
# Without it, Chrome switches off an unpacked extension that reloads itself after an upgrade.
DEVELOPER_MODE = "chrome.developerPrivate.updateProfileConfiguration({inDeveloperMode: true})"
OPEN_PANEL = "chrome.sidePanel.open({windowId: chrome.windows.WINDOW_ID_CURRENT})"
PAGE_LOAD_SECS = 20
# Chromium wants the pipes as descriptors 3 and 4, which `subprocess` can't arrange.
RENUMBER = (
    "import os, sys; a, b = (os.dup(int(n)) for n in sys.argv[1:3]); a, b = os.dup(a), os.dup(b); "
    "os.dup2(a, 3); os.dup2(b, 4); os.execv(sys.argv[3], sys.argv[3:])"
)


class Chromium:
    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._ids = itertools.count(1)
        self._received = b""
        (commands, self._commands), (self._replies, replies) = os.pipe(), os.pipe()
        arguments = [str(launch.program), f"--user-data-dir={launch.profile}", *FLAGS, *_without_webdriver(launch.args)]
        if launch.headless:
            arguments += ["--headless=new", "about:blank"]
        if sys.platform == "win32":
            import msvcrt

            handles = [msvcrt.get_osfhandle(one) for one in (commands, replies)]
            for handle in handles:
                os.set_handle_inheritable(handle, True)
            arguments.append("--remote-debugging-io-pipes={},{}".format(*handles))
            inherited = subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles})
            self.process: subprocess.Popen[bytes] = launch.spawn(arguments, startupinfo=inherited)
        else:
            if os.geteuid() == 0:
                arguments.append("--no-sandbox")  # it refuses to run as root otherwise
            wrapper = [sys.executable, "-I", "-c", RENUMBER, str(commands), str(replies)]
            self.process = launch.spawn(wrapper + arguments, pass_fds=(commands, replies))
        os.close(commands)
        os.close(replies)

    def load(self, extension: Path) -> None:
        self._ask("Extensions.loadUnpacked", path=str(extension))
        self._run_in("chrome://extensions", f"{DEVELOPER_MODE}.then(() => {ALLOW_USER_SCRIPTS})")

    def show_chat(self) -> None:
        panel = f"chrome-extension://{CHROME_ID}/panel.html"
        try:
            self._run_in(f"chrome-extension://{CHROME_ID}/offscreen.html", OPEN_PANEL)
        except TabwrightError:
            self._ask("Target.createTarget", url=panel)

    def ask_to_close(self) -> None:
        self._send({"id": next(self._ids), "method": "Browser.close"})

    def _run_in(self, url: str, code: str) -> None:
        """As if the user had clicked in a passing tab."""
        target = self._ask("Target.createTarget", url=url, background=True)["targetId"]
        session = self._ask("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        deadline = time.monotonic() + PAGE_LOAD_SECS
        try:
            while "exceptionDetails" in self._ask(
                "Runtime.evaluate", session, expression=code, awaitPromise=True, userGesture=True
            ):
                if time.monotonic() > deadline:
                    raise TabwrightError("unavailable", phrase("browser_refused_setup", url=url))
                time.sleep(0.05)
        finally:
            self._ask("Target.closeTarget", targetId=target)

    def _ask(self, method: str, session: str | None = None, **parameters: Any) -> dict[str, Any]:
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": parameters} | ({"sessionId": session} if session else {}))
        while (reply := self._next()).get("id") != number:
            pass
        if "error" not in reply:
            return dict(reply["result"])
        if method == "Runtime.evaluate":  # the page was still loading
            return {"exceptionDetails": reply["error"]}
        raise TabwrightError(
            "unavailable", phrase("browser_refused_method", method=method, cause=reply["error"]["message"])
        )

    def _send(self, message: dict[str, Any]) -> None:
        os.write(self._commands, json.dumps(message).encode() + b"\0")

    def _next(self) -> Any:
        while b"\0" not in self._received:
            if not (piece := os.read(self._replies, 65536)):
                raise self._launch.ended_early()
            self._received += piece
        message, _, self._received = self._received.partition(b"\0")
        return json.loads(message)


def _without_webdriver(own_args: list[str]) -> list[str]:
    """The pipe would make `navigator.webdriver` true, and sites would take the user's own browsing for a robot's.

    Only the last such flag counts, so it takes in the user's.
    """
    features = [arg.removeprefix(DISABLE_BLINK) for arg in own_args if arg.startswith(DISABLE_BLINK)]
    others = [arg for arg in own_args if not arg.startswith(DISABLE_BLINK)]
    return [DISABLE_BLINK + ",".join(["AutomationControlled", *features]), *others]
