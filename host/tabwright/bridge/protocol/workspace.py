"""The workspace's files in OPFS. The extension normalises and checks every path."""

from typing import Literal

from msgspec import Struct

from tabwright.bridge.protocol.base import BrowserCall, SocketCall
from tabwright.phrases import Phrase

EntryType = Literal["file", "directory"]


class FolderEntry(Struct):
    name: str
    type: EntryType
    size: int


class ListFolder(BrowserCall[list[FolderEntry]], tag="workspace.list"):
    path: str


class DeleteEntry(BrowserCall[None], tag="workspace.delete"):
    path: str
    author: str = ""  # see `workspace.authors`


class StagePiece(BrowserCall[None], tag="workspace.stage"):
    """The next piece of the upload with this id."""

    id: str
    piece: bytes


class Upload(Struct):
    """A file's bytes: the pieces that were staged under `id`, if any, and then `last`."""

    id: str
    size: int
    last: bytes


class WrittenFile(Struct):
    path: str
    size: int


class WriteFile(BrowserCall[WrittenFile], tag="workspace.write"):
    path: str
    upload: Upload
    supersedes: str = ""  # the SHA-256 of an interim version, which is not worth a place in the trash
    author: str = ""


class FilePiece(Struct):
    size: int  # of the whole file
    revision: int
    piece: bytes


class ReadPiece(BrowserCall[FilePiece], tag="workspace.piece"):
    path: str
    offset: int


class FileView(Struct):
    path: str
    size: int
    mime_type: str
    is_text: bool
    may_be_document: bool
    blob_url: str | None = None


class ViewFile(BrowserCall[FileView], tag="workspace.view"):
    """What kind of file it is. It gets a blob URL in mode `blob` and, unless it is text, in mode `auto`."""

    path: str
    mode: Literal["auto", "text", "blob"]


class Change(Struct):
    path: str
    type: EntryType | None  # null for what is gone


class Changes(Struct):
    workspace: str  # its id
    revision: int
    changes: list[Change]


class ListChanges(BrowserCall[Changes], tag="workspace.changes"):
    """Since a revision, without the mirror's own. For another id than this workspace's, it gives only the id."""

    workspace: str
    mirror: str
    since: int


class PushedChange(Change):
    upload: Upload | None = None


class Pushed(Struct):
    revision: int  # up to which the mirror has now seen every change
    outdated: list[str]  # changed in the browser after `since`, and so left alone
    refused: dict[str, Phrase]  # by path, why the workspace can't take it


class Push(BrowserCall[Pushed], tag="workspace.push"):
    """What commands did. A folder that is gone, or has become a file, goes to the trash whole."""

    workspace: str
    mirror: str
    since: int
    changes: list[PushedChange]
    author: str = ""


class EditedFile(Struct):
    """A size is null where there was nothing. A folder's is that of all that it held."""

    path: str
    size_before: int | None
    size_after: int | None


class ListEdited(BrowserCall[list[EditedFile]], tag="workspace.edited"):
    author: str


class FilesUndone(Struct):
    changed_since: list[str]  # and so left alone
    expired: list[str]  # their earlier bytes have left the trash


class UndoEdits(BrowserCall[dict[str, FilesUndone]], tag="workspace.undo"):
    """Answers by author. One is missing in another browser's workspace, and once the trash's time is up."""

    authors: list[str]


class CatchUp(SocketCall[None], tag="workspace.catch_up"):
    """Has the host copy into the workspace whatever commands wrote and it still lacks."""

    wait: bool
