"""The task list: one for each caller."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Literal

from msgspec import Meta, Struct, ValidationError, convert
from msgspec.structs import replace

from tabwright.errors import TabwrightError
from tabwright.events import Event, Task, TasksChanged, ToolFinished
from tabwright.phrases import phrase
from tabwright.tools.context import Context
from tabwright.tools.definition import Card, Users, tool
from tabwright.tools.plan import Effect

MAX_TASKS = 1000
AGENTS = Users.MAIN_AGENT | Users.GENERAL | Users.PAGE_OPERATOR | Users.RESEARCHER
CARD = Card("tasks", ["description", "subject"])
Subject = Annotated[str, Meta(min_length=1, max_length=1000)]
Description = Annotated[str, Meta(max_length=20_000)]


class CreateTask(Struct):
    subject: Subject
    description: Description = ""


class UpdateTask(Struct):
    task_id: str
    status: Literal["pending", "in_progress", "completed"] | None = None
    subject: Subject | None = None
    description: Description | None = None


class ListTasks(Struct):
    pass


@tool(Effect.NONE, users=AGENTS, replayed=False, card=CARD, summary="For work of many steps")
async def create_task(arguments: CreateTask, context: Context) -> Task:
    """Add a task to the checklist that the user sees."""
    tasks = context.caller.tasks
    if len(tasks) >= MAX_TASKS:
        raise TabwrightError("too_large", phrase("too_many_tasks", limit=MAX_TASKS))
    tasks.append(Task(str(len(tasks) + 1), arguments.subject, arguments.description))
    context.caller.emit(TasksChanged(list(tasks)))
    return tasks[-1]


@tool(Effect.NONE, users=AGENTS, replayed=False, card=CARD)
async def update_task(arguments: UpdateTask, context: Context) -> Task:
    """Change a task. Fields left out stay."""
    tasks = context.caller.tasks
    wanted = arguments.task_id.strip().removesuffix(".0")
    index = next((index for index, task in enumerate(tasks) if task.id == wanted), None)
    if index is None:
        known = phrase("task_ids", last=len(tasks)) if tasks else phrase("task_list_empty")
        raise TabwrightError("not_found", phrase("task_missing", id=arguments.task_id[:40], known=known))
    changes = {name: getattr(arguments, name) for name in ("status", "subject", "description")}
    tasks[index] = replace(tasks[index], **{name: value for name, value in changes.items() if value is not None})
    context.caller.emit(TasksChanged(list(tasks)))
    return tasks[index]


@tool(Effect.NONE, users=AGENTS, replayed=False, card=CARD)
async def list_tasks(arguments: ListTasks, context: Context) -> list[dict[str, str]]:
    """List the tasks."""
    return [{"id": task.id, "subject": task.subject, "status": task.status} for task in context.caller.tasks]


def tasks_in(events: Iterable[Event]) -> list[Task]:
    """The list as these events left it. The calls' results tell it even for a run that was cut off."""
    tasks: dict[str, Task] = {}
    for event in events:
        if isinstance(event, TasksChanged):
            tasks = {task.id: task for task in event.tasks}
        elif isinstance(event, ToolFinished) and event.name in ("create_task", "update_task"):
            with suppress(ValidationError):  # the call failed
                task = convert(event.result, Task, from_attributes=True)
                tasks[task.id] = task
    return list(tasks.values())
