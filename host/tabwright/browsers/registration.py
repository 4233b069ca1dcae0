"""Telling a browser where the host is."""

import json
from pathlib import Path

from tabwright.bridge.protocol.base import HOST_NAME
from tabwright.browsers.extension import Family, built
from tabwright.store.paths import write_atomically


def write_manifest(folder: Path, family: Family, launcher: Path) -> Path:
    manifest = json.loads(built(f"host.{family}.json").read_bytes()) | {"path": str(launcher)}
    write_atomically(file := folder / f"{HOST_NAME}.json", json.dumps(manifest, indent=2).encode())
    return file
