"""What has happened in a tab, in words for a model."""

import json

from tabwright.bridge.protocol.pages import Acted, Notes
from tabwright.store.outcome import PageDialog


def lines_of(notes: Notes) -> list[str]:
    return [*map(_dialog_line, notes.dialogs), *troubles_of(notes), *(said.for_model() for said in notes.remarks)]


def troubles_of(notes: Notes) -> list[str]:
    invalid = [f"Invalid field {_quoted(str(field.phrase))}" for field in notes.invalid_fields]
    return [*invalid, *(said.for_model() for said in notes.troubles)]


def changed_text(acted: Acted) -> str:
    if not acted.gone_count:
        return acted.text
    more = acted.gone_count - len(acted.gone)
    gone = f"Gone: {' / '.join(acted.gone)}" + (f" (and {more} more lines)" if more else "")
    return f"{gone}\n{acted.text}"


def _dialog_line(dialog: PageDialog) -> str:
    if dialog.kind == "alert":
        return f"Dialog (alert): {_quoted(dialog.text)}"
    line = f"Dialog ({dialog.kind}, {dialog.outcome}): {_quoted(dialog.text)}"
    is_unanswered = dialog.kind == "prompt" and dialog.outcome != "answered"
    return f"{line}. It had no answer: click takes one." if is_unanswered else line


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
