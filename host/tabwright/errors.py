"""The one exception that crosses layers. A dependency's errors are translated to it where they arise."""

import errno
import logging
import traceback
from collections.abc import Callable
from typing import Literal

from tabwright.phrases import Phrase, phrase

# Programs and stored conversations rely on these, so they are only ever added to.
ErrorCode = Literal[
    "aborted",
    "ambiguous",
    "blocked",
    "browser_error",
    "busy",
    "context_overflow",
    "covered",
    "denied",
    "disabled",
    "disk_full",
    "hidden",
    "history_failed",
    "http_error",
    "internal",
    "interrupted",
    "invalid_arguments",
    "invalid_config",
    "invalid_module",
    "invalid_skill",
    "keyring_locked",
    "mismatch",
    "model_absent",
    "model_address",
    "model_broken_call",
    "model_cut",
    "model_download",
    "model_empty",
    "model_format",
    "model_key",
    "model_load",
    "model_looping",
    "model_name",
    "model_quota",
    "model_refused",
    "model_stalled",
    "model_thinking_cut",
    "model_thinking_unclosed",
    "model_unavailable",
    "model_unknown_tool",
    "model_unreachable",
    "needs_key",
    "needs_permission",
    "no_browser",
    "no_handshake",
    "no_host",
    "not_built",
    "not_found",
    "quota",
    "script_error",
    "skipped",
    "stale",
    "timeout",
    "too_large",
    "too_many_redirects",
    "tool_error",
    "unavailable",
    "unknown_method",
    "unreadable",
    "unsupported_type",
]


class TabwrightError(Exception):
    """`code` is its kind, and `phrase` says what happened. `message` is that in English, with a model's advice."""

    def __init__(self, code: ErrorCode, said: Phrase) -> None:
        self.code: ErrorCode = code
        self.phrase = said
        self.message = self.phrase.for_model()
        super().__init__(self.message)

    def with_texts(self, change: Callable[[str], str]) -> "TabwrightError":
        """With `change` applied to all that it quotes, as when keys are taken out."""
        return TabwrightError(self.code, self.phrase.with_texts(change))

    def as_result(self) -> dict[str, str]:
        return {"error": self.message, "code": self.code}


def as_known(error: Exception) -> TabwrightError:
    """Any exception as one that a user can read, for the few places that must outlive every failure."""
    if isinstance(error, TabwrightError):
        return error
    if isinstance(error, ExceptionGroup):
        return as_known(error.exceptions[0])
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return disk_full()
    # An exception's text may quote a page or a key, so only its type and its place are logged.
    logging.getLogger(__name__).error("%s at\n%s", type(error), "".join(traceback.format_tb(error.__traceback__)))
    return TabwrightError("internal", phrase("internal_error", kind=type(error).__name__))


def disk_full() -> TabwrightError:
    return TabwrightError("disk_full", phrase("disk_full"))
