"""Saving the page, or its table, in the workspace."""

import itertools
import re
from contextlib import suppress
from pathlib import PurePosixPath

from tabwright.agent.guided.glance import View
from tabwright.agent.guided.request import Request
from tabwright.agent.guided.session import Primer, Session, one_of, record, shorten
from tabwright.agent.guided.text import words_in
from tabwright.bridge.protocol.workspace import ViewFile
from tabwright.errors import TabwrightError
from tabwright.events import Done
from tabwright.phrases import phrase
from tabwright.store.messages import UserMessage

MAX_REQUEST_CHARS = 400
MAX_REPLY_TOKENS = 20
MAX_NAME_WORDS = 6
ENDINGS = {"csv": "csv", "excel": "xlsx", "json": "json", "page": "md"}
FILE_NAME = re.compile(r"(?<![\w/.-])\w[\w/-]*\.(csv|xlsx|json|md|txt)\b", re.IGNORECASE)

PRIMER = Primer(
    "Say how to save what the user has open. A table or a list is csv, excel or json. Anything else is page.",
    [
        ("export the table", {"as": "csv"}),
        ("Guarda este artículo para luego", {"as": "page"}),
        ("I need this list as a spreadsheet", {"as": "excel"}),
    ],
)


async def save(request: Request, view: View, session: Session) -> Done:
    """An attached table is saved in place of the page's, and its own name in the message is not where to."""
    source = request.table_file
    attached = {PurePosixPath(path).name for path in request.surroundings.files}
    named = (found[0] for found in FILE_NAME.finditer(request.text) if PurePosixPath(found[0]).name not in attached)
    if not (path := next(named, "")):
        kinds = list(ENDINGS) if source or view.may_have_table else ["page"]
        asked = UserMessage(shorten(request.text, MAX_REQUEST_CHARS))
        reply = await session.choose(PRIMER, [asked], record({"as": one_of(kinds)}), MAX_REPLY_TOKENS)
        title = PurePosixPath(source).stem if source and reply["as"] != "page" else view.title
        path = await _unused("-".join(words_in(title)[:MAX_NAME_WORDS]) or "page", ENDINGS[reply["as"]], session)
    if path.lower().endswith((".md", ".txt")):
        saved = (await session.call("get_tab_content", save_to=path)).require()
        return session.say(phrase("saved_page", path=saved["path"]))
    saved = (await session.call("read_table", path=source, save_to=path)).require()
    partial = "" if saved["complete"] else phrase("table_rows_partial")
    return session.say(phrase("saved_table", path=saved["path"], count=saved["row_count"]), partial)


async def _unused(stem: str, ending: str, session: Session) -> str:
    """A name that the user didn't choose must not take another file's place."""
    for number in itertools.count(1):
        path = f"{stem}{f'-{number}' if number > 1 else ''}.{ending}"
        with suppress(TabwrightError):
            await session.agent.services.browser.request(ViewFile(path, "text"))
            continue
        break
    return path
