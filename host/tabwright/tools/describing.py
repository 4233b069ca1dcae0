"""The definitions of tools that a model was offered only by name."""

import re
from typing import Annotated

from msgspec import Meta, Struct

from tabwright.models.base import ToolSpec
from tabwright.tools.context import Context
from tabwright.tools.definition import Card, Users, tool
from tabwright.tools.plan import Effect

MAX_DESCRIBED = 6


class DescribeTools(Struct):
    query: Annotated[str, Meta(min_length=1, max_length=1000, description="Their names, or words")]


@tool(
    Effect.NONE,
    users=Users.MAIN_AGENT | Users.GENERAL | Users.PAGE_OPERATOR | Users.RESEARCHER,
    replayed=False,
    card=Card("puzzle", ["query"]),
    summary="Whole definitions, by names or words",
)
async def describe_tools(arguments: DescribeTools, context: Context) -> list[ToolSpec]:
    """Get the whole definitions of some of your tools."""
    assert context.definitions
    specs = await context.definitions()
    words = set(re.findall(r"[\w-]+", arguments.query.casefold()))
    if named := [spec for spec in specs if spec.name.casefold() in words]:
        return named

    def fit(spec: ToolSpec) -> int:
        return sum(2 * (word in spec.name.casefold()) + (word in spec.description.casefold()) for word in words)

    return sorted(filter(fit, specs), key=fit, reverse=True)[:MAX_DESCRIBED]
