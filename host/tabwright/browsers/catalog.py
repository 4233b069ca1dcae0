"""The browsers that Tabwright knows, and where each system keeps them."""

import os
import platform
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from tabwright.browsers.extension import Family
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase, phrase


@dataclass(frozen=True)
class Kind:
    name: str
    title: str
    family: Family
    commands: tuple[str, ...]
    mac_app: str
    windows_program: str
    flatpak: str
    # Where it looks for hosts: under ~/.config, under ~/Library/Application Support, and under HKCU\Software.
    linux_folder: str
    mac_folder: str
    registry_key: str


KINDS = {
    kind.name: kind
    for kind in (
        Kind(
            *("chromium", "Chromium", "chrome", ("chromium", "chromium-browser")),
            *("Chromium", r"Chromium\Application\chrome.exe", "org.chromium.Chromium"),
            *("chromium", "Chromium", "Chromium"),
        ),
        Kind(
            *("chrome", "Google Chrome", "chrome", ("google-chrome", "google-chrome-stable")),
            *("Google Chrome", r"Google\Chrome\Application\chrome.exe", "com.google.Chrome"),
            *("google-chrome", "Google/Chrome", r"Google\Chrome"),
        ),
        Kind(
            *("edge", "Microsoft Edge", "chrome", ("microsoft-edge", "microsoft-edge-stable")),
            *("Microsoft Edge", r"Microsoft\Edge\Application\msedge.exe", "com.microsoft.Edge"),
            *("microsoft-edge", "Microsoft Edge", r"Microsoft\Edge"),
        ),
        Kind(
            *("brave", "Brave", "chrome", ("brave-browser", "brave")),
            *("Brave Browser", r"BraveSoftware\Brave-Browser\Application\brave.exe", "com.brave.Browser"),
            *("BraveSoftware/Brave-Browser", "Google/Chrome", r"Google\Chrome"),
        ),
        Kind(
            *("firefox", "Firefox", "firefox", ("firefox", "firefox-esr")),
            *("Firefox", r"Mozilla Firefox\firefox.exe", "org.mozilla.firefox"),
            *("", "Mozilla", "Mozilla"),
        ),
    )
}
INSTALL_COMMANDS = {
    "apt-get": "apt-get install -y chromium",
    "dnf": "dnf install -y chromium",
    "pacman": "pacman -S --noconfirm chromium",
    "zypper": "zypper install -y chromium",
    "brew": "brew install --cask firefox",
    "winget": "winget install Mozilla.Firefox",
}


@dataclass(frozen=True)
class Installed:
    kind: Kind
    program: Path

    @property
    def confinement(self) -> str | None:
        """Snap or Flatpak, whose browsers can't start a program of the user's."""
        places = f"{self.program} {self.program.resolve()}"
        if "/flatpak/" in places:
            return "Flatpak"
        with self.program.open("rb") as file:  # Ubuntu's browser packages are scripts that run the snap
            start = file.read(4096)
        return "Snap" if "/snap/" in places or (start.startswith(b"#!") and b"/snap/bin/" in start) else None

    @property
    def confinement_fix(self) -> Phrase:
        cause = phrase("browser_confined", browser=self.kind.title, confinement=str(self.confinement))
        if self.kind.family == "chrome":
            return phrase("confined_chrome_fix", cause=cause)
        return phrase("confined_firefox_fix", cause=cause)


def candidates(kind: Kind, system: str) -> list[str]:
    if system == "darwin":
        program = "firefox" if kind.family == "firefox" else kind.mac_app
        return [f"{root}/Applications/{kind.mac_app}.app/Contents/MacOS/{program}" for root in ("", Path.home())]
    if system == "win32":
        roots = (os.environ.get(name) for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"))
        return [f"{root}\\{kind.windows_program}" for root in roots if root]
    flatpaks = (f"{root}/flatpak/exports/bin/{kind.flatpak}" for root in ("/var/lib", Path.home() / ".local/share"))
    return [*kind.commands, *flatpaks]


def installed() -> list[Installed]:
    """One of each kind, an unconfined one where there is a choice."""
    found = []
    for kind in KINDS.values():
        programs = [Installed(kind, Path(one)) for one in map(shutil.which, candidates(kind, sys.platform)) if one]
        found += sorted(programs, key=lambda one: bool(one.confinement))[:1]
    return sorted(found, key=lambda one: bool(one.confinement))


def find(wanted: str | None) -> Installed | None:
    """By name or path. None if nothing was named and no browser is installed."""
    if wanted is None:
        return next(iter(installed()), None)
    if kind := KINDS.get(wanted.lower()):
        if found := next((one for one in installed() if one.kind is kind), None):
            return found
        raise TabwrightError("not_found", phrase("browser_not_found", browser=kind.title))
    if not (program := shutil.which(Path(wanted).expanduser())):
        raise TabwrightError("not_found", phrase("browser_unknown", name=wanted, known=", ".join(KINDS)))
    named = (kind for name, kind in KINDS.items() if name in Path(program).name.lower())
    return Installed(next(named, KINDS["chromium"]), Path(program).absolute())


def install_command() -> list[str] | None:
    """What installs a browser on this system."""
    for manager, command in INSTALL_COMMANDS.items():
        if shutil.which(manager) and not (manager == "apt-get" and _is_ubuntu()):
            needs_root = sys.platform == "linux" and manager != "brew" and os.geteuid() != 0
            return ["sudo", *command.split()] if needs_root else command.split()
    return None


def install_advice() -> Phrase:
    if command := install_command():
        return phrase("install_browser_with", command=shlex.join(command))
    return phrase("install_browser_on_ubuntu") if _is_ubuntu() else phrase("install_a_browser")


def _is_ubuntu() -> bool:
    """Its packages of Chromium and Firefox install Snaps. Those of Mint, which is only like it, don't."""
    try:
        return platform.freedesktop_os_release()["ID"] == "ubuntu"
    except OSError:
        return False
