"""The built extension that ships inside this package, and its copy in a folder that upgrades don't move."""

import shutil
from pathlib import Path
from typing import Literal, get_args

from tabwright.errors import TabwrightError
from tabwright.phrases import phrase
from tabwright.store.paths import Paths

Family = Literal["chrome", "firefox"]

CHROME_ID = "kmegkagcghhejllhkaibjonpddcebblp"  # follows from `key` in the manifest
FIREFOX_ID = "tabwright@tabwright.invalid"
FINGERPRINT = "fingerprint.txt"


def built(name: str) -> Path:
    """What build/bundle.mjs made: the folder of a family, or the template of its host manifest."""
    path = Path(__file__).parent.parent / "extension" / name
    if not path.exists():
        raise TabwrightError("not_built", phrase("extension_not_built", path=str(path)))
    return path


def stable_folder(paths: Paths, family: Family) -> Path:
    return paths.data / "extension" / family


def place_extension(paths: Paths, family: Family) -> Path:
    """Brings the stable folder up to date, and gives it."""
    from filelock import FileLock

    source, folder = built(family), stable_folder(paths, family)
    with FileLock(paths.private("extension") / "lock"):
        placed = folder / FINGERPRINT
        if not placed.exists() or placed.read_bytes() != (source / FINGERPRINT).read_bytes():
            draft = folder.with_suffix(".new")
            shutil.rmtree(draft, ignore_errors=True)
            shutil.copytree(source, draft)
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
    return folder


def refresh_placed(paths: Paths) -> None:
    for family in get_args(Family):
        if stable_folder(paths, family).exists():
            place_extension(paths, family)
