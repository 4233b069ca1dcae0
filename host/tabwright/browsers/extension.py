"""The built extension that ships inside this package."""

from pathlib import Path
from typing import Literal

from tabwright.errors import TabwrightError

Family = Literal["chrome", "firefox"]

CHROME_ID = "kmegkagcghhejllhkaibjonpddcebblp"  # follows from `key` in the manifest
FIREFOX_ID = "tabwright@tabwright.invalid"


def built(name: str) -> Path:
    """What build/bundle.mjs made: the folder of a family, or the template of its host manifest."""
    path = Path(__file__).parent.parent / "extension" / name
    if not path.exists():
        raise TabwrightError("not_built", f"{path} is missing. Install Tabwright again or, in a clone, use build/run.")
    return path
