import asyncio
import sys

import click

from tabwright.agent.conversation import Conversation
from tabwright.agent.user_input import from_terminal
from tabwright.app import command_line_app
from tabwright.cli._download_offer import offer_download
from tabwright.cli._shared import browser_option, print_json, warn_about
from tabwright.cli._terminal import Display, Keyboard, attend, controlled_by_keys
from tabwright.errors import TabwrightError
from tabwright.events import Done, Failed
from tabwright.phrases import phrase
from tabwright.service.handler import App
from tabwright.store.settings import Mode


@click.command("ask")
@click.argument("prompt", nargs=-1)
@click.option("--mode", type=click.Choice(["read", "ask", "auto"], case_sensitive=False), help="The permission mode.")
@click.option("--json", "as_json", is_flag=True, help="Print one event per line.")
@click.option("--continue", "go_on", is_flag=True, help="Go on with the latest conversation.")
@browser_option
def command(prompt: tuple[str, ...], mode: Mode | None, as_json: bool, go_on: bool, browser: str | None) -> None:
    """Ask the agent in the terminal: one answer, or a chat without PROMPT."""
    text = " ".join(prompt) if prompt else None
    sys.exit(asyncio.run(chat_in_terminal(browser, text, mode=mode, as_json=as_json, go_on=go_on)))


async def chat_in_terminal(
    browser_name: str | None,
    prompt: str | None = None,
    *,
    mode: Mode | None = None,
    as_json: bool = False,
    go_on: bool = False,
) -> int:
    """Gives the exit code: 1 if the last run ended in an error."""
    display = Display()
    show = print_json if as_json else display.show
    keyboard = Keyboard(display)

    async def run(text: str) -> int:
        await offer_download(app, display, keyboard)
        return await _run(app, conversation, text)

    async with command_line_app(browser_name) as app:
        warn_about(app.services.config)
        try:
            conversation = _latest(app, mode) if go_on else app.conversations.new(mode)
            conversation.listeners.append(show)
            attend(conversation, keyboard)
            if prompt is not None:
                return await run(prompt)
            if sys.stdin.isatty():
                display.line("Ask Tabwright. Ctrl+C stops a run, Ctrl+\\ pauses it, and Ctrl+D leaves.", dim=True)
            code = 0
            while (line := await keyboard.read("You: ")) is not None:
                code = await run(line) if line else code
            return code
        except TabwrightError as error:
            show(Failed.of(error))
            return 1


def _latest(app: App, mode: Mode | None) -> Conversation:
    if not (conversation := app.conversations.latest_chat()):
        raise TabwrightError("not_found", phrase("nothing_to_continue"))
    if mode:
        conversation.set_mode(mode)
    return conversation


async def _run(app: App, conversation: Conversation, text: str) -> int:
    conversation.send(await from_terminal(app.services.browser, text))
    with controlled_by_keys(conversation):
        return 0 if isinstance(await conversation.ended(), Done) else 1
