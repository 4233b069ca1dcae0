"""Finds tools, handlers and message types, so that adding one touches a single file."""

import importlib
import pkgutil
from collections.abc import Iterator


def members(package: str) -> Iterator[object]:
    """Every top-level value of the modules directly in `package`, once, in a stable order."""
    seen: set[int] = set()
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        for value in list(vars(importlib.import_module(f"{package}.{module.name}")).values()):
            if id(value) not in seen:
                seen.add(id(value))
                yield value
