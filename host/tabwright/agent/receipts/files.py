"""A receipt's items for the workspace's files, and for commands."""

from dataclasses import dataclass

from tabwright.agent.receipts.items import Change, new_id
from tabwright.bridge.protocol.workspace import EditedFile
from tabwright.events import ChangedField, Outcome
from tabwright.phrases import Phrase, joined, phrase
from tabwright.store.outcome import StepOutcome
from tabwright.store.reversals import Files
from tabwright.tools.plan import Plan

MAX_LISTED = 100


@dataclass
class _Written:
    id: str
    size_before: int | None
    authors: list[str]


class WrittenFiles:
    """One item for each path, however often a run's file tools come back to it."""

    def __init__(self) -> None:
        self._paths: dict[str, _Written] = {}

    def follow(self, author: str, edited: list[EditedFile]) -> list[Change]:
        return [self._change(author, file) for file in edited]

    def _change(self, author: str, file: EditedFile) -> Change:
        known = self._paths.setdefault(file.path, _Written(new_id(), file.size_before, []))
        known.authors.append(author)
        if known.size_before is None and file.size_after is None:
            return Change(known.id)
        if file.size_after is None:
            said = phrase("receipt_file_deleted")
        elif known.size_before is None:
            said = phrase("receipt_file_created", size=file.size_after)
        else:
            said = phrase("receipt_file_overwritten", size=file.size_after)
        return Change(known.id, "file", file.path, said, reversal=Files(list(known.authors)))


def command_change(
    author: str,
    command: str,
    plan: Plan,
    ended: StepOutcome | None,
    edited: list[EditedFile] | None,
    *,
    is_copying: bool,
) -> Change:
    """`ended` is None after Stop, and `edited` if that isn't known."""
    is_confined = plan.isolation.is_confined
    if is_confined and edited == [] and not is_copying:
        return Change(author)  # it can have changed nothing
    outcome, ending = _ending(ended)
    files: Phrase | None = None
    if is_copying:
        files = phrase("receipt_files_on_their_way")
    elif edited:
        created = sum(file.size_before is None for file in edited)
        deleted = sum(file.size_after is None and file.size_before is not None for file in edited)
        files = phrase("receipt_files", created=created, changed=len(edited) - created - deleted, deleted=deleted)
    if not files:
        return Change(author, "command", command, joined(ending, phrase("receipt_final")), outcome=outcome)
    said = joined(ending, files, None if is_confined else phrase("receipt_only_files"))
    fields = [ChangedField(file.path, _size(file.size_before), _size(file.size_after)) for file in edited or ()]
    return Change(author, "command", command, said, fields[:MAX_LISTED], outcome, Files([author]))


def _ending(ended: StepOutcome | None) -> tuple[Outcome, Phrase]:
    if ended is None or ended.timed_out or ended.error == "timeout":
        return "unknown", phrase("receipt_stopped")
    if ended.error:
        return "failed", phrase("receipt_command_failed")
    if ended.exit_code:
        return "failed", phrase("receipt_exit_code", code=ended.exit_code)
    return "succeeded", phrase("receipt_command_ran")


def _size(size: int | None) -> str | None:
    return None if size is None else f"{size:,} B"
