"""The Windows Python that `build/test --full` installs, in a Wine prefix of its own."""

import subprocess
from pathlib import Path

from tests.support.home import Home

ROOT = Path(__file__).parents[2]
PYTHON = ROOT / "dist/windows/python"


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Wine:
    def __init__(self, folder):
        assert (PYTHON / "python.exe").exists(), "There is no Windows Python. `build/test --full` installs it."
        self.variables = {
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree=;mshtml=;winedbg.exe=d;winemenubuilder.exe=d",
            "WINEPATH": f"{windows_path(PYTHON)};{windows_path(PYTHON / 'Library/bin')}",
            "LC_ALL": "C.UTF-8",
            "TABWRIGHT_DISPOSABLE_USER": "1",
        }
        self.environment = Home(folder).environment | self.variables
        quietly = {"env": self.environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "check": True}
        (folder / "prefix").mkdir()
        subprocess.run(["wineserver", "--persistent"], **quietly)
        subprocess.run(["wine", "reg", "add", r"HKCU\Software\Wine", "/v", "Version", "/d", "win10", "/f"], **quietly)

    def python(self, *arguments):
        return ["wine", str(PYTHON / "python.exe"), *map(str, arguments)]

    def close(self):
        """Ends this prefix's server, and with it every program in the prefix."""
        subprocess.run(["wineserver", "--kill"], env=self.environment, check=False)


class WindowsHome(Home):
    """A scratch user whose `tabwright` is the Windows one."""

    def __init__(self, folder, wine):
        super().__init__(folder)
        self.python = wine.python()
        self.environment |= wine.variables | {"TABWRIGHT_HOME": windows_path(self.paths.data)}

    def spawn(self, *arguments, **options):
        # Python can't start in Wine with a file of Linux's for a standard stream.
        return super().spawn(*arguments, stderr=subprocess.PIPE, **options)
