import asyncio
import sys

import click

from tabwright.agent.receipts.items import changes_in
from tabwright.agent.receipts.undo import start_undo
from tabwright.app import command_line_app
from tabwright.cli._shared import browser_option, print_json
from tabwright.cli._terminal import Display, Keyboard, attend, controlled_by_keys
from tabwright.errors import TabwrightError
from tabwright.events import Done, Event, Failed, Notice, Receipt
from tabwright.phrases import phrase


@click.command("undo")
@click.option("--json", "as_json", is_flag=True, help="Print one event per line.")
@browser_option
def command(as_json: bool, browser: str | None) -> None:
    """Put back what the latest run changed. Exits 1 if something that can be undone was not."""
    sys.exit(asyncio.run(_undo(browser, as_json=as_json)))


async def _undo(browser_name: str | None, *, as_json: bool) -> int:
    display = Display(receipts_on_stdout=True)
    show = print_json if as_json else display.show
    events: list[Event] = []
    async with command_line_app(browser_name) as app:
        try:
            if not (latest := app.conversations.history.latest_receipt()):
                raise TabwrightError("not_found", phrase("undo_nothing_changed"))
            conversation, receipt = app.conversations.get(latest[0]), latest[1]
            for change in changes_in(conversation.journal.all_entries(), receipt):
                if change.item and not change.item.can_undo and change.item.outcome != "failed":
                    show(Notice.of(phrase("undo_stays", subject=change.item.subject, summary=change.item.phrase)))
            conversation.listeners += [show, events.append]
            attend(conversation, Keyboard(display))
            start_undo(conversation, receipt)
        except TabwrightError as error:
            show(Failed.of(error))
            return 1
        with controlled_by_keys(conversation):
            ending = await conversation.ended()
    outcomes = {item.outcome for event in events if isinstance(event, Receipt) for item in event.items}
    return 0 if isinstance(ending, Done) and outcomes == {"succeeded"} else 1
