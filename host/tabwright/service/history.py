"""The list of past conversations."""

import asyncio
from contextlib import suppress

import msgspec

from tabwright.bridge.protocol import chat
from tabwright.errors import TabwrightError
from tabwright.events import Event
from tabwright.phrases import phrase
from tabwright.service.chat import summary
from tabwright.service.handler import App, Job, handler

MAX_PAGE = 500
MAX_TITLE_CHARS = 200
EXPIRY_INTERVAL_SECS = 3600
FOLLOW_INTERVAL_SECS = 1


@Job
async def delete_expired(app: App) -> None:
    while True:
        with suppress(TabwrightError):  # nothing is deleted while the settings can't be read
            await app.conversations.delete_expired()
        await asyncio.sleep(EXPIRY_INTERVAL_SECS)


@Job
async def follow_others(app: App) -> None:
    """A terminal, or another browser, shares the history but can't notify this browser's panels."""
    while True:
        await asyncio.sleep(FOLLOW_INTERVAL_SECS)
        with suppress(TabwrightError):  # the user's next step will say what is wrong
            if app.conversations.follow_others():
                app.services.browser.notify(chat.HistoryChanged())


@handler
async def list_history(call: chat.ListHistory, app: App) -> list[chat.ConversationSummary]:
    headings = app.conversations.history.newest(call.query, call.before, max(1, min(call.limit, MAX_PAGE)))
    return [summary(heading, app) for heading in headings]


@handler
async def rename(call: chat.Rename, app: App) -> None:
    if not (title := " ".join(call.title.split())[:MAX_TITLE_CHARS]):
        raise TabwrightError("invalid_arguments", phrase("title_empty"))
    app.conversations.get(call.conversation).rename(title)


@handler
async def delete(call: chat.Delete, app: App) -> None:
    conversation = app.conversations.get(app.conversations.history.heading(call.conversation).id)
    conversation.require_not_elsewhere()
    await app.conversations.delete([conversation.id])


@handler
async def export(call: chat.Export, app: App) -> str:
    from tabwright.agent.export import as_json, as_markdown

    conversation = app.conversations.get(call.conversation)
    secrets, render = app.services.secrets, as_json if call.format == "json" else as_markdown
    # Before rendering, which would escape a key's characters and so hide it from the search.
    data = secrets.redact_data(msgspec.to_builtins(conversation.events()))
    return render(secrets.redact(conversation.journal.heading.title), msgspec.convert(data, list[Event]))
