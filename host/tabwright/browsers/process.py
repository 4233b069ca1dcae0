"""What starting any browser takes."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from tabwright.browsers.launcher import PYTHON_VARIABLE
from tabwright.errors import TabwrightError
from tabwright.phrases import phrase


@dataclass(frozen=True)
class Launch:
    program: Path
    profile: Path
    headless: bool
    args: list[str]
    log: Path
    python: str  # which runs the host

    def spawn(self, arguments: list[str], **options: Any) -> subprocess.Popen[bytes]:
        environment = os.environ | {PYTHON_VARIABLE: self.python}
        if home := environment.get("TABWRIGHT_HOME"):  # the host starts in another folder
            environment["TABWRIGHT_HOME"] = str(Path(home).expanduser().resolve())
        with self.log.open("wb") as log:
            # A session of its own, so that Ctrl+C in the terminal chat stops a run and not the browser.
            return subprocess.Popen(
                arguments,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same on Windows
                **options,
            )

    def ended_early(self) -> TabwrightError:
        return TabwrightError(
            "unavailable", phrase("browser_ended_early", program=str(self.program), log=str(self.log))
        )


def browser_on(profile: Path) -> int | None:
    """The oldest, since a browser's helper processes name the profile too."""
    users = []
    for process in psutil.process_iter(["cmdline", "create_time"]):
        words = process.info["cmdline"] or []
        if "--args" in words:  # macOS's `open`, which only passes them on
            continue
        if f"--user-data-dir={profile}" in words or ("--profile" in words and str(profile) in words):
            users.append((process.info["create_time"], process.pid))
    return min(users)[1] if users else None
