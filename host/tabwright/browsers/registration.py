"""Telling a browser where the host is."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from tabwright.bridge.protocol.base import HOST_NAME
from tabwright.browsers.catalog import Kind
from tabwright.browsers.extension import Family, built
from tabwright.browsers.launcher import write_launcher
from tabwright.store.paths import Paths, write_atomically


@dataclass(frozen=True)
class Registration:
    """Where one browser looks for the host. On Windows, a key under HKEY_CURRENT_USER names the manifest."""

    family: Family
    folder: Path
    registry_key: str | None = None

    @property
    def manifest(self) -> Path:
        return self.folder / f"{HOST_NAME}.json"

    def launcher(self) -> Path | None:
        """The program that is registered, which may no longer exist."""
        try:
            manifest = self.manifest
            if sys.platform == "win32" and self.registry_key:
                import winreg

                manifest = Path(winreg.QueryValue(winreg.HKEY_CURRENT_USER, self.registry_key))
            return Path(json.loads(manifest.read_bytes())["path"])
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def write(self, launcher: Path) -> None:
        write_manifest(self.folder, self.family, launcher)
        if sys.platform == "win32" and self.registry_key:
            import winreg

            winreg.SetValue(winreg.HKEY_CURRENT_USER, self.registry_key, winreg.REG_SZ, str(self.manifest))

    def remove(self) -> bool:
        """Whether there was one."""
        try:
            if sys.platform == "win32" and self.registry_key:  # the manifest stays, since other browsers' keys name it
                import winreg

                winreg.DeleteKey(winreg.HKEY_CURRENT_USER, self.registry_key)
            else:
                self.manifest.unlink()
        except FileNotFoundError:
            return False
        return True


def everyday(kind: Kind, paths: Paths, system: str = sys.platform) -> Registration:
    if system == "win32":
        key = rf"Software\{kind.registry_key}\NativeMessagingHosts\{HOST_NAME}"
        return Registration(kind.family, paths.data / "manifests" / kind.family, key)
    if system == "darwin":
        settings = Path.home() / "Library/Application Support" / kind.mac_folder
    elif kind.family == "firefox":
        return Registration(kind.family, Path.home() / ".mozilla/native-messaging-hosts")
    else:
        settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / kind.linux_folder
    return Registration(kind.family, settings / "NativeMessagingHosts")


def for_profile(kind: Kind, paths: Paths, profile: Path, system: str = sys.platform) -> Registration:
    if system == "win32" or kind.name in ("firefox", "brave"):  # these have one place for all profiles
        return everyday(kind, paths, system)
    return Registration(kind.family, profile / "NativeMessagingHosts")


def register_for_start(kind: Kind, paths: Paths, profile: Path) -> None:
    """Leaves a working registration alone: any launcher runs the Python that `start` names."""
    registration, own = for_profile(kind, paths, profile), write_launcher(paths, "start")
    if not (launcher := registration.launcher()) or not launcher.exists():
        registration.write(own)


def write_manifest(folder: Path, family: Family, launcher: Path) -> Path:
    manifest = json.loads(built(f"host.{family}.json").read_bytes()) | {"path": str(launcher)}
    write_atomically(file := folder / f"{HOST_NAME}.json", json.dumps(manifest, indent=2).encode())
    return file
