"""`save_to`: a result that goes into the workspace, and not to its caller."""

from dataclasses import replace
from typing import Annotated, Any, TypeVar

from msgspec import Meta

from tabwright.tools.context import Context
from tabwright.tools.plan import Effect, Plan

P = TypeVar("P", bound=Plan)
SaveTo = Annotated[str, Meta(min_length=1, description="Workspace path for all of it")]


def saving(plan: P, path: str | None) -> P:
    if not path:
        return plan
    effect = Effect.WRITES_FILES if plan.effect in (Effect.NONE, Effect.READS) else plan.effect
    return replace(plan, effect=effect, writes_workspace=True, detail=f"{plan.detail}\n→ {path}".strip())


def saves(arguments: Any) -> bool:
    return bool(arguments.save_to)


async def save(path: str, content: bytes, context: Context) -> dict[str, Any]:
    """Gives the result's fields."""
    with context.off_the_clock():
        await context.services.workspace.flush_mirror()
        return {"path": await context.services.workspace.write(path, content), "size": len(content)}
