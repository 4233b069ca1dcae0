"""The panel's side of conversations."""

from contextlib import suppress

from tabwright.agent.conversation import Change, Conversation
from tabwright.agent.receipts.undo import start_undo
from tabwright.agent.user_input import from_panel
from tabwright.bridge.protocol import chat
from tabwright.errors import TabwrightError
from tabwright.events import Answered, Approval, Event, Question
from tabwright.service.handler import App, Job, handler
from tabwright.service.routines import resume_routine
from tabwright.store.history import MICROSECONDS, Heading


def summary(heading: Heading, app: App) -> chat.ConversationSummary:
    live = app.conversations.loaded.get(heading.id)
    running, waiting = (live.running or live.runs_elsewhere, bool(live.questions.open)) if live else (False, False)
    updated, is_table_run = heading.updated / MICROSECONDS, app.conversations.table_runs.has(heading.id)
    question = live.questions.first_question if live else None
    tab_id = question.tab_id if question else None
    return chat.ConversationSummary(heading.id, heading.title, updated, running, waiting, is_table_run, tab_id)


def view(conversation: Conversation, app: App) -> chat.ConversationView:
    events, versions = conversation.view()
    about = summary(conversation.journal.heading, app)
    return chat.ConversationView(about, conversation.scope.mode, events, versions, app.conversations.sequence)


def waiting(app: App) -> list[chat.ConversationSummary]:
    asking = (one for one in app.conversations.loaded.values() if one.questions.open and not one.questions.are_relayed)
    return [summary(one.journal.heading, app) for one in asking]


@Job
async def relay_events(app: App) -> None:
    def relay(conversation: Conversation, event: Event) -> None:
        app.services.browser.notify(chat.ChatEvent(conversation.id, app.conversations.sequence, event))
        if isinstance(event, Question | Approval | Answered):
            app.services.browser.notify(chat.Waiting(waiting(app)))

    def relay_change(conversation: Conversation, change: Change) -> None:
        about, mode = summary(conversation.journal.heading, app), conversation.scope.mode
        app.services.browser.notify(chat.ChatChanged(conversation.id, app.conversations.sequence, change, about, mode))

    app.conversations.listeners.append(relay)
    app.conversations.watchers.append(relay_change)


@handler
async def new_chat(call: chat.NewChat, app: App) -> chat.ConversationView:
    return view(app.conversations.new(), app)


@handler
async def open_chat(call: chat.OpenChat, app: App) -> chat.ConversationView:
    return view(app.conversations.get(call.conversation), app)


@handler
async def follow(call: chat.Follow, app: App) -> None:
    app.conversations.get(call.conversation)  # loading it tells the panels to open it again


@handler
async def send(call: chat.Send, app: App) -> None:
    message = await from_panel(
        app.services.browser, call.text, call.tab_id, call.attached_tabs, call.files, call.images, call.chips
    )
    conversation = app.conversations.get(call.conversation)
    if call.replaces is None:
        conversation.send(message, steers=call.steers)
    else:
        conversation.send_instead(call.replaces, message)


@handler
async def switch_version(call: chat.SwitchVersion, app: App) -> None:
    app.conversations.get(call.conversation).switch_to(call.message)


@handler
async def resume(call: chat.Resume, app: App) -> None:
    if not await resume_routine(call.conversation, app):
        app.conversations.get(call.conversation).resume()


@handler
async def stop(call: chat.Stop, app: App) -> None:
    conversation = app.conversations.get(call.conversation)
    conversation.require_not_elsewhere()
    if call.agent_id is None:
        await conversation.stop()
    else:
        conversation.sub_agents.stop(call.agent_id)


@handler
async def set_paused(call: chat.SetPaused, app: App) -> None:
    conversation = app.conversations.get(call.conversation)
    conversation.require_not_elsewhere()
    conversation.set_paused(paused=call.paused)


@handler
async def undo(call: chat.Undo, app: App) -> None:
    start_undo(app.conversations.get(call.conversation), call.receipt, call.items)


@handler
async def answer(call: chat.Answer, app: App) -> None:
    conversation = app.conversations.get(call.conversation)
    conversation.require_not_elsewhere()
    conversation.questions.answer(call.id, call.answer, {one.place: one.value for one in call.corrections})


@handler
async def set_mode(call: chat.SetMode, app: App) -> None:
    app.conversations.get(call.conversation).set_mode(call.mode)


@handler
async def warm(call: chat.Warm, app: App) -> None:
    with suppress(TabwrightError):  # sending it will say what is wrong
        draft = await from_panel(app.services.browser, call.text, call.tab_id) if call.text.strip() else None
        await app.conversations.get(call.conversation).warm(draft)


@handler
async def list_waiting(call: chat.ListWaiting, app: App) -> list[chat.ConversationSummary]:
    return waiting(app)


@handler
async def ask_in_browser(call: chat.AskInBrowser, app: App) -> str:
    return await app.conversations.outside(call.client).questions.ask(call.question)
