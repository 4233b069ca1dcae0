"""Which tool call is changing the files. The extension keeps each change under that id, so that it can be undone."""

from contextvars import ContextVar

# Empty outside a call that gets a receipt.
current_author: ContextVar[str] = ContextVar("current_author", default="")
