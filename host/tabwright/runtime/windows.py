"""What starting a program takes on Windows."""

import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path, PureWindowsPath

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase

# Programs fail without these, or write their caches to odd places.
VARIABLES = (
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP"),
    *("USERNAME", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA"),
    *("PROGRAMDATA", "PROGRAMFILES", "PROGRAMFILES(X86)", "PROCESSOR_ARCHITECTURE", "NUMBER_OF_PROCESSORS"),
)
BATCH_SUFFIXES = (".bat", ".cmd")
SUFFIXES = (".com", ".exe", *BATCH_SUFFIXES)
CMDS_OWN_VARIABLES = ("CD", "DATE", "TIME", "RANDOM", "ERRORLEVEL", "CMDCMDLINE", "CMDEXTVERSION")
# Suspended, so that it is in its job before it can start a child.
SUSPENDED_WITHOUT_WINDOW = 0x00000004 | 0x08000000


def environment(own: Mapping[str, str]) -> dict[str, str]:
    """Names have no letter case here, so `Path` in the settings takes the place of `PATH`."""
    needed = {name: os.environ[name] for name in VARIABLES if name in os.environ}
    # Python would write to a pipe in a legacy code page, and fail on any other character.
    return needed | {"PYTHONIOENCODING": "utf-8"} | {name.upper(): value for name, value in own.items()}


def is_cmd(program: str) -> bool:
    return PureWindowsPath(program).stem.lower() == "cmd"


def locate(program: str, env: Mapping[str, str], cwd: Path | None) -> str:
    """Windows itself would try only `.exe`, and only on this process's own PATH. `npx` is `npx.cmd`."""
    if program == "python3":  # few have that name, and the one in WindowsApps only opens the store
        found = (_search(name, env, cwd) for name in ("python3", "python"))
        return next((path for path in found if path and "WindowsApps" not in path), sys.executable)
    return _search(program, env, cwd) or program


def line_for_cmd(words: Sequence[str], env: Mapping[str, str]) -> tuple[str, str] | None:
    """The `cmd` to run and its line, for what `cmd` will read: it has no `\\"`, so the usual quoting would break it."""
    if is_cmd(words[0]) and len(words) == 3 and words[1].lower() == "/c":
        shell, line = words[0], words[2].strip()
    elif words[0].lower().endswith(BATCH_SUFFIXES):
        shell, line = env.get("COMSPEC", "cmd.exe"), " ".join(_quoted(word, env) for word in words)
    else:
        return None
    if "\n" in line or "\r" in line:
        cause = phrase("cmd_runs_one_line")
        raise TabwrightError("invalid_arguments", cause)
    return shell, line


def _search(program: str, env: Mapping[str, str], cwd: Path | None) -> str | None:
    if Path(program).name == program:
        folders = [Path(folder.strip('"')) for folder in env.get("PATH", "").split(os.pathsep) if folder]
    else:
        folders = [cwd or Path.cwd()]
    suffixes = [""] if program.lower().endswith(SUFFIXES) else SUFFIXES
    candidates = (folder / (program + suffix) for folder in folders for suffix in suffixes)
    return next((str(path) for path in candidates if os.path.isfile(path)), None)  # noqa: PTH113  # never raises


def _quoted(word: str, env: Mapping[str, str]) -> str:
    """So that `cmd` sees no `&` or `|` outside quotes, and the program behind a batch file gets the word back."""
    for name in re.findall(r"%([^%:]+)(?=:[^%]*%|%)", word):
        if name.upper() in env or name.upper() in CMDS_OWN_VARIABLES:
            raise TabwrightError("invalid_arguments", phrase("batch_variable_refused", name=name))
    if re.fullmatch(r"[\w@.:/\\+-]+", word):
        return word
    return '"' + re.sub(r'(\\*)("|$)', r"\1\1\2\2", word) + '"'


if sys.platform == "win32":

    def resume_in_job(pid: int) -> Callable[[], None]:
        """Gives what ends the process and all that it has started. This process's death does the same."""
        import psutil
        import win32api
        import win32con
        import win32job

        job = win32job.CreateJobObject(None, "")
        limits = win32job.QueryInformationJobObject(job, win32job.JobObjectExtendedLimitInformation)
        limits["BasicLimitInformation"]["LimitFlags"] |= win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        win32job.SetInformationJobObject(job, win32job.JobObjectExtendedLimitInformation, limits)
        process = win32api.OpenProcess(win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE, False, pid)
        win32job.AssignProcessToJobObject(job, process)
        psutil.Process(pid).resume()
        return lambda: win32job.TerminateJobObject(job, 1)
