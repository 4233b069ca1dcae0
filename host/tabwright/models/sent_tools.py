"""The tools as one server takes them. One whose schema it refuses is sent in plainer terms, and then left out."""

import re
from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from tabwright.models.base import ToolSpec
from tabwright.models.failures import NO_TOOLS
from tabwright.models.history import fingerprint
from tabwright.models.wires.tool_schemas import as_one_object, plainest

Refuses = Callable[[list[ToolSpec]], Awaitable[bool]]
"""Asks the server a short question with only these tools."""

SIMPLEST = ToolSpec("look_up", "Look a word up.", {"type": "object", "properties": {"word": {"type": "string"}}})
ABOUT_TOOLS = re.compile(r"schema|\btools?\b|function|\bparameters\b|grammar|invalid argument", re.I)
MOST_TOOLS = re.compile(
    r"\btools\b.{0,80}(?:maximum length|maximum number of items is) (\d+)|(?:at most|maximum of) (\d+) (?:tools|func)",
    re.I,
)
# Gemini's goes first, since it has all functions inside one tool.
POSITIONS = (re.compile(r"function_?declarations\[(\d+)]", re.I), re.compile(r"\btools[.\[](\d+)"))
NAMED = re.compile(r"schema for (?:function|tool) \W{1,3}([\w-]+)", re.I)


class SentTools:
    def __init__(self) -> None:
        # By fingerprint, so that a tool whose schema is mended gets a new chance.
        self._plain: set[str] = set()
        self._refused: set[str] = set()
        self._most: int | None = None

    def offered(self, tools: list[ToolSpec]) -> list[ToolSpec]:
        return [self._as_sent(tool) for tool in self._kept(tools)]

    def left_out(self, tools: list[ToolSpec]) -> list[str]:
        kept = {tool.name for tool in self._kept(tools)}
        return [tool.name for tool in tools if tool.name not in kept]

    def adapt(self, complaint: str, tools: list[ToolSpec], sent: list[ToolSpec]) -> bool:
        """Learns from a refusal that says which tools it means. True if they will now be offered otherwise."""
        if sent != self.offered(tools):  # a parallel request has learnt it first
            return True
        if (most := MOST_TOOLS.search(complaint)) and 0 < int(most[1] or most[2]) < len(sent):
            self._most = int(most[1] or most[2])
            return True
        positions = next(filter(None, (pattern.findall(complaint) for pattern in POSITIONS)), [])
        names = {*NAMED.findall(complaint), *(sent[int(at)].name for at in positions if int(at) < len(sent))}
        # A server that takes no tool at all names the first one too, so that proves nothing.
        if sent and sent[0].name in names:
            return False
        return self._demote([tool for tool in tools if tool.name in names])

    async def search(self, complaint: str, tools: list[ToolSpec], refuses: Refuses) -> bool:
        """Like `adapt`, for a refusal that doesn't say which: finds them by halving."""

        async def culprits(suspects: list[ToolSpec]) -> list[ToolSpec]:
            if not suspects or not await refuses([self._as_sent(tool) for tool in suspects]):
                return []
            if len(suspects) == 1:
                return suspects
            half = len(suspects) // 2
            return await culprits(suspects[:half]) + await culprits(suspects[half:])

        kept = self._kept(tools)
        if not kept or not ABOUT_TOOLS.search(complaint) or NO_TOOLS.search(complaint) or await refuses([SIMPLEST]):
            return False
        found = await culprits(kept)
        has_found = bool(found)
        while found:
            self._demote(found)
            found = [tool for tool in found if fingerprint(tool) not in self._refused]
            found = await culprits(found)
        return has_found

    def _kept(self, tools: list[ToolSpec]) -> list[ToolSpec]:
        """Tabwright's own tools come first, and so outlast a limit on their number."""
        return [tool for tool in tools if not self._refused or fingerprint(tool) not in self._refused][: self._most]

    def _as_sent(self, tool: ToolSpec) -> ToolSpec:
        is_plain = self._plain and fingerprint(tool) in self._plain
        return replace(tool, parameters=plainest(tool.parameters) if is_plain else as_one_object(tool.parameters))

    def _demote(self, tools: list[ToolSpec]) -> bool:
        fresh = [tool for tool in tools if fingerprint(tool) not in self._refused]
        for tool in fresh:
            is_plain = self._as_sent(tool).parameters == plainest(tool.parameters)
            (self._refused if is_plain else self._plain).add(fingerprint(tool))
        return bool(fresh)
