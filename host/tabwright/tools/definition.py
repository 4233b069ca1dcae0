"""One definition per tool. All that the agent, routines, MCP, the panel and the docs know of a tool is here."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any, Literal, TypedDict, TypeVar, Unpack, get_type_hints, overload

from msgspec import Struct

from tabwright.tools.context import Context
from tabwright.tools.plan import Effect, Plan
from tabwright.tools.traits import Traits

A = TypeVar("A", bound=Struct)
P = TypeVar("P", bound=Plan)
NO_TRAITS = Traits()


class Users(Flag):
    """Who is offered a tool. `tabwright call` and routines have them all."""

    MAIN_AGENT = auto()
    MCP_CLIENT = auto()
    GENERAL = auto()  # this and the next two are the types of sub-agent
    PAGE_OPERATOR = auto()
    RESEARCHER = auto()
    USUAL = MAIN_AGENT | MCP_CLIENT | GENERAL


@dataclass(frozen=True)
class Touches:
    """What a call shares with others. Calls of one step that share something run in the order that was given."""

    tab: int | Literal["default", "new", "all"] | None = None
    sets_default_tab: bool = False
    workspace: bool = False
    user: bool = False
    web: bool = False  # it may load what an earlier action changes


def its_tab(arguments: Any) -> Touches:
    return Touches(tab="default" if arguments.tab_id is None else arguments.tab_id)


def the_workspace(arguments: Any) -> Touches:
    return Touches(workspace=True)


class Card(Struct, frozen=True):
    """How a call reads in the panel. Its title is the message `tool_NAME`."""

    icon: Literal[
        "agent",
        "code",
        "file",
        "globe",
        "memory",
        "pointer",
        "puzzle",
        "question",
        "routine",
        "search",
        "tab",
        "tasks",
        "terminal",
    ]
    subject: list[str] = []  # arguments, of which the first that is given stands beside the title
    typed: str | None = None  # the argument that may be a password, and is masked unless it is known not to be
    file: Literal["download", "image"] | None = None  # what is offered of the result's `path`
    urls: Literal["given", "sources"] | None = None  # the result names pages: to link to, or that the answer rests on
    has_steps: bool = False  # a sub-agent's


@dataclass(frozen=True, kw_only=True)
class Tool:
    name: str
    description: str
    effect: Effect  # its usual one; a call's plan has the real one
    # A Struct, or a JSON Schema for a tool that comes from outside. The handler then gets a dict.
    arguments: type[Struct] | dict[str, Any]
    prepare: Callable[[Any, Context], Awaitable[Plan]]
    # Gives a ToolResult, or only its value.
    execute: Callable[[Any, Any, Context], Awaitable[Any]]
    has_plan: bool = True  # without one, it can reach no page, file, address or command
    users: Users = Users.USUAL
    touches: Callable[[Any], Touches] = lambda arguments: Touches()
    # A step of the work on its tab: if it fails, the later such steps of its batch are skipped.
    is_step: bool = False
    # Whether a routine repeats it. It needn't, where the result is only for a model to read.
    replayed: bool | Callable[[Any], bool] = True
    traits: Traits = NO_TRAITS
    # The most that one of its calls does, for MCP's hints. By default it follows from `effect`.
    changes: Literal["nothing", "adds", "destroys"] | None = None
    card: Card | None = None
    is_common: bool = False  # a model gets its definition with every request, and of any other only a line
    summary: str = ""  # for that line, where its name and its arguments' names don't say enough
    may_only_read: bool = False  # some calls of it do, though `effect` says more, so it is offered in read mode
    advice: str = ""  # for the system prompt of an agent that has the tool
    # None for a tool that keeps its own time, by `Context.timeout`.
    timeout_secs: float | None = 30
    # For a description that depends on the machine, such as where commands run.
    describe: Callable[[Context], Awaitable[str]] | None = None
    # The result after Stop, where that is no error.
    when_stopped: Any = None

    @property
    def changes_something(self) -> bool:
        if self.changes:
            return self.changes != "nothing"
        return self.effect not in (Effect.NONE, Effect.READS)


class Options(TypedDict, total=False):
    users: Users
    touches: Callable[[Any], Touches]
    is_step: bool
    replayed: bool | Callable[[Any], bool]
    traits: Traits
    changes: Literal["nothing", "adds", "destroys"]
    card: Card
    is_common: bool
    summary: str
    may_only_read: bool
    advice: str
    timeout_secs: float | None
    describe: Callable[[Context], Awaitable[str]]
    when_stopped: Any


@overload
def tool(effect: Effect, /, **options: Unpack[Options]) -> Callable[[Callable[[A, Context], Awaitable[Any]]], Tool]: ...


@overload
def tool(
    effect: Effect, prepare: Callable[[A, Context], Awaitable[P]], /, **options: Unpack[Options]
) -> Callable[[Callable[[A, P, Context], Awaitable[Any]]], Tool]: ...


def tool(effect: Effect, prepare: Any = None, /, **options: Unpack[Options]) -> Callable[[Any], Tool]:
    """Makes a tool of a handler: its name, its docstring and the type of its first parameter are the tool's.

    With `prepare`, the handler gets the plan too. Without, it can reach no page, file, address or command.
    """

    def define(handler: Any) -> Tool:
        async def plan_nothing(arguments: Any, context: Context) -> Plan:
            return Plan(effect=effect)

        async def execute_without_plan(arguments: Any, plan: Plan, context: Context) -> Any:
            return await handler(arguments, context)

        return Tool(
            name=handler.__name__,
            description=" ".join(inspect.cleandoc(handler.__doc__ or "").split()),
            effect=effect,
            arguments=next(iter(get_type_hints(handler).values())),
            prepare=prepare or plan_nothing,
            execute=handler if prepare else execute_without_plan,
            has_plan=prepare is not None,
            **options,
        )

    return define
