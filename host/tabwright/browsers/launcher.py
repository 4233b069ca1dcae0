"""The script that a browser runs to start the host. A host manifest can pass no arguments and no environment."""

import os
import shlex
import sys
from pathlib import Path

from tabwright.browsers.host_copy import python_for_browsers
from tabwright.store.paths import Paths, write_atomically

# A host started from the desktop lacks the shell's environment. These say where programs, data and models are.
RECORDED = ("PATH", "TABWRIGHT_HOME", "HF_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")
# Some browsers have one registration for all profiles. `start` sets this in its browser's environment, and whichever
# launcher is registered then runs that Python and leaves the environment alone.
PYTHON_VARIABLE = "TABWRIGHT_PYTHON"
ARGUMENTS = "-P -m tabwright.native_host"


def write_launcher(paths: Paths, name: str) -> Path:
    recorded = {variable: os.environ.get(variable, "") for variable in RECORDED}
    if recorded["TABWRIGHT_HOME"]:
        recorded["TABWRIGHT_HOME"] = str(paths.data)
    suffix, script = (".bat", batch_script) if sys.platform == "win32" else ("", shell_script)
    launcher = paths.private("launchers") / (name + suffix)
    write_atomically(launcher, os.fsencode(script({PYTHON_VARIABLE: python_for_browsers(paths)} | recorded)))
    launcher.chmod(0o700)
    return launcher


def shell_script(variables: dict[str, str]) -> str:
    settings = [
        f"export {name}={shlex.quote(value)}" if value else f"unset {name}" for name, value in variables.items()
    ]
    lines = [
        "#!/bin/sh",
        f'if [ -z "${PYTHON_VARIABLE}" ]; then',
        *(f"  {setting}" for setting in settings),
        "fi",
        f'exec "${PYTHON_VARIABLE}" {ARGUMENTS}',
    ]
    return "\n".join(lines) + "\n"


def batch_script(variables: dict[str, str]) -> str:
    """`cmd` reads by its console's code page, so the user's name, which may not be ASCII, is kept out."""
    escapes = str.maketrans({"%": "%%", '"': ""})
    values = {name: value.translate(escapes) for name, value in variables.items()}
    if profile := os.environ.get("USERPROFILE", "").translate(escapes):
        values = {name: value.replace(f"{profile}\\", "%USERPROFILE%\\") for name, value in values.items()}
    if values.get("TABWRIGHT_HOME"):
        values["TABWRIGHT_HOME"] = "%~dp0.."  # the folder above this script's
    lines = [
        "@echo off",
        "chcp 65001 >nul <nul",  # the rest is UTF-8
        f"if defined {PYTHON_VARIABLE} goto run",
        *(f'set "{name}={value}"' for name, value in values.items()),
        ":run",
        f'"%{PYTHON_VARIABLE}%" {ARGUMENTS}',
    ]
    return "\r\n".join(lines) + "\r\n"
