"""Slash commands and the sharing of routines, for the panel."""

from contextlib import suppress

from tabwright.bridge.protocol import reuse
from tabwright.errors import TabwrightError
from tabwright.routines import sharing
from tabwright.routines.remembered import with_details
from tabwright.service.handler import App, handler
from tabwright.store.routines import RoutineFiles
from tabwright.store.saved_texts import SavedTexts


@handler
async def list_commands(call: reuse.ListCommands, app: App) -> list[reuse.SlashCommand]:
    """Without those whose files are broken. Their own pages say why."""
    paths, commands = app.services.paths, []
    for name in (files := RoutineFiles(paths)).names():
        with suppress(TabwrightError):
            routine = with_details(files.read(name), paths)
            commands.append(reuse.SlashCommand("routine", name, routine.goal, routine.parameters))
    commands += [reuse.SlashCommand("skill", skill.name, skill.description) for skill in app.plugins.skills.read()[0]]
    with suppress(TabwrightError):
        commands += [
            reuse.SlashCommand("prompt", saved.name, saved.value) for saved in SavedTexts(paths, "prompts").all()
        ]
    return commands


@handler
async def export_routine(call: reuse.ExportRoutine, app: App) -> str:
    return sharing.exported(call.name, app.services.paths)


@handler
async def preview_routine(call: reuse.PreviewRoutine, app: App) -> reuse.RoutineOutline:
    return sharing.outline_of(sharing.read_shared(call.content, call.file_name))


@handler
async def import_routine(call: reuse.ImportRoutine, app: App) -> None:
    await sharing.add_shared(call.name, sharing.read_shared(call.content, call.name), app.services, app.conversations)
