"""Reading a provider's errors: what went wrong, and whether waiting can help."""

import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from tabwright.errors import ErrorCode, TabwrightError
from tabwright.models.base import CONTEXT_OVERFLOW

MAX_DETAIL_CHARS = 400
OVERFLOW = re.compile(
    r"context_length_exceeded|prompt is too long|maximum context length|exceed_context_size|request_too_large"
    r"|exceeds? (the )?(\w+'?s? ){0,3}context|context (size|length|window) (has been |was |is )?exceeded"
    r"|input token count.*exceeds|input is too long|greater than the context length",
    re.I,
)
STATED_WINDOW = re.compile(r"(?:maximum context length is|available context size \(|tokens >)\s*(\d{4,8})\b")
NO_CREDIT = re.compile(r"insufficient_quota|enforced_spend_limit_reached|credit balance is too low", re.I)
BAD_KEY = re.compile(
    r"(invalid|incorrect|valid|missing)[ _](x-)?api[ _-]key|api[ _]key[ _](not valid|invalid|expired)", re.I
)
NO_SUCH_MODEL = re.compile(
    r"model_not_found|not a valid model|(invalid|unknown|no such) model|no endpoints found for|^model: "
    r"|\bmodels?\b.{0,200}(not[ _]found|not exist)",
    re.I,
)
BAD_SCHEMA = re.compile(
    r"invalid (json )?schema|schema conversion|schema (is too|contains too)|\.schema\b|\bgrammar\b", re.I
)
# An error inside a stream has no status of its own, only a type.
STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
}


class Failure(TabwrightError):
    """A failed request. `detail` is the server's own account, for deciding what to change."""

    def __init__(
        self, code: ErrorCode, message: str, detail: str = "", *, passing: bool = False, wait: float | None = None
    ) -> None:
        super().__init__(code, message)
        self.detail = detail
        self.passing = passing
        self.wait = wait


class Reported(Exception):
    """An error as a server sent it, in a reply's body or inside a stream."""

    def __init__(self, body: Any, status: int | None = None, headers: Mapping[str, str] | None = None) -> None:
        body = body[0] if isinstance(body, list) and body else body
        error = (body.get("error") or body) if isinstance(body, dict) else body
        fields = error if isinstance(error, dict) else {"message": error}
        self.text = str(fields.get("message") or fields.get("detail") or "")
        # OpenRouter puts the words of the provider behind it here.
        if isinstance(metadata := fields.get("metadata"), dict) and metadata.get("raw"):
            self.text += f": {metadata['raw']}"
        self.tags = [str(fields[key]) for key in ("code", "type", "param", "details") if fields.get(key)]
        own = (int(tag) if re.fullmatch(r"[45]\d\d", tag) else STATUS_OF_TYPE.get(tag) for tag in self.tags)
        self.status = status or next(filter(None, own), 500)
        self.headers = headers or {}


def explain(error: Reported, who: str, address: str, model: str, secret: str | None, keyed: bool) -> Failure:
    status, text = error.status, " ".join(error.text.split())
    detail = " ".join([text[: 5 * MAX_DETAIL_CHARS], *error.tags])
    said = f": {text[:MAX_DETAIL_CHARS].rstrip('.')}." if text else "."
    if status == 402 or NO_CREDIT.search(detail):
        return Failure("model_quota", f"The account at {address} is out of credit or over its spending limit.")
    if status == 413 or (status != 429 and OVERFLOW.search(detail)):
        return Failure(CONTEXT_OVERFLOW, f"The conversation is too long for {model}.", detail)
    if status == 401 or (status in (400, 403) and BAD_KEY.search(detail)):
        return key_failure(who, secret, keyed)
    if status in (400, 404, 422) and NO_SUCH_MODEL.search(detail):
        return Failure("model_name", f"{who} has no model named {model}: choose another in Settings (model.name).")
    if status in (404, 405, 501) or 300 <= status < 400:
        return wrong_address(address, f"HTTP {status}", detail)
    advice = error.headers.get("x-should-retry")
    if status == 500 and BAD_SCHEMA.search(detail):
        advice = "false"  # Ollama and llama.cpp report a schema that they can't compile as their own failure
    if advice == "true" or (advice != "false" and (status in (408, 409, 429) or status >= 500)):
        trouble = "is limiting requests" if status == 429 else f"failed (HTTP {status})"
        return Failure("model_unavailable", f"{who} {trouble}{said}", detail, passing=True, wait=_wait(error.headers))
    return Failure("model_refused", f"{who} refused the request (HTTP {status}){said}", detail)


def key_failure(who: str, secret: str | None, keyed: bool) -> Failure:
    trouble = "rejected the API key" if keyed else "needs an API key"
    return Failure("model_key", f"{who} {trouble}: enter one in Settings, or run `tabwright secret set {secret}`.")


def wrong_address(address: str, sign: str, detail: str = "") -> Failure:
    message = f"No model API answers at {address} ({sign}): check the address in Settings (model.base_url)."
    return Failure("model_address", message, detail)


def _wait(headers: Mapping[str, str]) -> float | None:
    milliseconds, after = headers.get("retry-after-ms"), headers.get("retry-after", "")
    try:
        seconds = float(milliseconds) / 1000 if milliseconds else float(after)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(after).timestamp() - time.time()
        except ValueError:
            return None
    return max(seconds, 0) if math.isfinite(seconds) else None
