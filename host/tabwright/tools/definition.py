"""One definition per tool. Its schema, validation, permission check and documentation all derive from it."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar, get_type_hints

from msgspec import Struct

from tabwright.store.messages import Image
from tabwright.tools.access import Access, Effect
from tabwright.tools.context import Context

A = TypeVar("A", bound=Struct)


class Illustrated(Struct):
    """What a handler returns when a model that sees should get images beside the result."""

    result: Any
    images: list[Image]


@dataclass(frozen=True, kw_only=True)
class Tool:
    name: str
    description: str
    effect: Effect
    handler: Callable[[Any, Context], Awaitable[Any]]
    # A Struct, or a JSON Schema for a tool that comes from outside. The handler then gets a dict.
    arguments: type[Struct] | dict[str, Any]
    # What this one call touches, where that is more than `effect` says.
    access: Callable[[Any, Context], Awaitable[Access]] | None = None
    # None for a tool that keeps its own time, by `Context.timeout`.
    timeout_secs: float | None = 30
    # For a description that depends on the machine, such as where commands run.
    describe: Callable[[Context], Awaitable[str]] | None = None
    # The result after Stop, where that is no error.
    when_stopped: Any = None


def tool(
    effect: Effect,
    *,
    access: Callable[[A, Context], Awaitable[Access]] | None = None,
    timeout_secs: float | None = 30,
    describe: Callable[[Context], Awaitable[str]] | None = None,
    when_stopped: Any = None,
) -> Callable[[Callable[[A, Context], Awaitable[Any]]], Tool]:
    """Makes a tool of a handler: its name, its docstring and the type of its first parameter are the tool's."""

    def define(handler: Callable[[A, Context], Awaitable[Any]]) -> Tool:
        return Tool(
            name=handler.__name__,
            description=" ".join(inspect.cleandoc(handler.__doc__ or "").split()),
            effect=effect,
            handler=handler,
            arguments=next(iter(get_type_hints(handler).values())),
            access=access,
            timeout_secs=timeout_secs,
            describe=describe,
            when_stopped=when_stopped,
        )

    return define
