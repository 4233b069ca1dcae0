"""Everything that the user has added."""

from tabwright.tools.definition import Tool
from tabwright.tools.parts import Parts


class Plugins:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    async def tools(self) -> list[Tool]:
        """Asked before every run and every `call`, so it is quick once it knows."""
        return []

    async def prompt(self) -> str:
        """What the system prompt says about skills."""
        return ""

    async def aclose(self) -> None:
        pass
