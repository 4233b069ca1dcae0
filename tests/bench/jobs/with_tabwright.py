"""A job through Tabwright's own loop, as from the panel, with a user who takes the highlighted choice."""

import asyncio
from contextlib import closing
from unittest import mock

from selenium.webdriver import Keys

from tabwright.app import command_line_app
from tabwright.events import Approval, Done, Question
from tests.bench.jobs.ending import Ending, files_in
from tests.bench.jobs.job import Outcome
from tests.bench.task_sets.driver import keep_on_loopback
from tests.support.browser import Browser
from tests.support.chat import Chat
from tests.support.waiting import wait

NO_HURRY_SECS = 86_400


def play(home, app, task, request, meter):
    model = {"model.provider": "openai-compatible", "model.name": meter.model.name, "model.base_url": meter.base_url}
    home.configure(model | {"tools.agent.timeout_secs": NO_HURRY_SECS})
    keep_on_loopback(home, meter)
    with (
        closing(Browser("chromium", home)) as browser,
        mock.patch("tabwright.models.endpoint.STALL_SECS", NO_HURRY_SECS),
    ):
        _enter(browser.driver, app, task.path)
        [tab] = [tab["id"] for tab in browser.call("list_tabs") if tab["url"].startswith(app.origin)]
        return asyncio.run(_converse(browser, tab, request, task.files))


def _enter(driver, app, path):
    def is_ready():
        return driver.find_elements("css selector", app.entrance.ready)

    driver.get(app.origin + app.entrance.path)
    for number, (name, value) in enumerate(app.entrance.fields.items(), 1):
        field = driver.find_element("name", name)
        driver.execute_script("arguments[0].value = arguments[1]", field, value)
        if number == len(app.entrance.fields):
            field.send_keys(Keys.ENTER)
    wait(is_ready, 180)
    if path != app.entrance.path.partition("?")[0] or app.entrance.fields:
        driver.get(app.origin + path)
        wait(is_ready, 180)


async def _converse(browser, tab, request, attached):
    async with command_line_app(browser.name) as app:
        workspace, chat = app.services.workspace, Chat(app)
        chat.otherwise = None

        def stand_in(event):
            if isinstance(event, Approval | Question):
                chat.soon(chat.conversation.questions.answer, event.id, _answer(event))

        chat.conversation.listeners.append(stand_in)
        for path, content in attached.items():
            await workspace.write(path, content)
        end = await chat.say(request, tab, files=list(attached))
        files = {path: await workspace.read(path) for path in _paths(browser)} | files_in(browser.downloads)
    return Ending(
        end.reason if isinstance(end, Done) else f"error: {end.message}",
        Outcome(end.text if isinstance(end, Done) else "", files),
        [f"{one.tool}: {', '.join(concern.kind for concern in one.concerns)}" for one in chat.of(Approval)],
        [one.question for one in chat.of(Question)],
    )


def _answer(event):
    if isinstance(event, Question):
        return "Do what I asked, as you think best." if event.tab_id is None else "skip"
    leaves_loopback = any(one.kind == "local" and "127.0.0.1" not in one.subject for one in event.concerns)
    return "deny" if leaves_loopback else event.suggested


def _paths(browser, folder=""):
    for entry in browser.call("opfs_list", path=folder):
        path = folder + entry["name"]
        yield from _paths(browser, f"{path}/") if entry["type"] == "directory" else [path]
