"""Reading a provider's errors: what went wrong, and whether waiting can help."""

import re
from collections.abc import Mapping
from typing import Any

from tabwright.errors import ErrorCode, TabwrightError
from tabwright.models.base import CONTEXT_OVERFLOW
from tabwright.models.waits import named_wait
from tabwright.phrases import Phrase, joined, phrase, verbatim

MAX_SHOWN_CHARS = 1000
MAX_DETAIL_CHARS = 8000
OVERFLOW = re.compile(
    r"context_length_exceeded|prompt is too long|maximum context length|exceed_context_size|request_too_large"
    r"|exceeds? (the )?(\w+'?s? ){0,3}context|context (size|length|window) (has been |was |is )?exceeded"
    r"|input token count.*exceeds|input is too long|(greater|longer) than the (\w+'s )?context length"
    r"|maximum prompt length|exceeded model token limit|range of input length|`inputs` tokens \+ `max_new_tokens`"
    r"|prompt too long|prompt exceeds max length|input token length too long",
    re.I,
)
OVERFLOW_CODES = {"1261"}  # z.ai's, whose words follow the account's language
# One request holds more tokens than the account may send in a minute, so no wait lets it pass.
OVER_RATE = re.compile(r"request too large.{0,200}tokens per min", re.I)
STATED_WINDOW = re.compile(
    r"(?:maximum (?:context|prompt) length is|context (?:size|length) \(|tokens >|\(TPM\): Limit|token limit:"
    r"|input length should be \[1,|`max_new_tokens` must be <=|n_ctx:)\s*(\d{4,8})\b"
)
NO_CREDIT = re.compile(r"insufficient_quota|enforced_spend_limit_reached|credit balance is too low", re.I)
DAILY_QUOTA = re.compile(r"PerDay|models-per-day|\blimit: 0\b")  # Gemini names a short wait even for these
OVERLOADED = re.compile(r"overloaded|high demand", re.I)
BAD_KEY = re.compile(
    r"(invalid|incorrect|valid|missing)[ _](x-)?api[ _-]key|api[ _]key[ _](not valid|invalid|expired)", re.I
)
NO_SUCH_MODEL = re.compile(
    r"model_not_found|not a valid model|(invalid|unknown|no such) model|no endpoints found for|^model: "
    r"|\bmodels?\b.{0,200}(not[ _]found|not exist)",
    re.I,
)
NO_TOOLS = re.compile(
    r"(not|n't|that) support (tools|tool (use|calling)|function calling)|tool choice requires"
    r"|(tool use|tool calling|function calling) is not (supported|enabled)",
    re.I,
)
# With these words, a 404 comes from a model API that has understood the request.
ABOUT_MODEL = re.compile(r"no endpoints|(?<!/)\b(models?|providers?|policy)\b", re.I)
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

    def __init__(self, code: ErrorCode, said: Phrase, detail: str = "", *, passing: bool = False) -> None:
        super().__init__(code, said)
        self.detail = detail
        self.passing = passing
        self.status: int | None = None
        self.is_busy = False  # a rate limit or an overload, which lasts longer than a fault
        self.wait: float | None = None  # as the server names it


class Reported(Exception):
    """An error as a server sent it, in a reply's body or inside a stream."""

    def __init__(self, body: Any, status: int | None = None, headers: Mapping[str, str] | None = None) -> None:
        body = body[0] if isinstance(body, list) and body else body
        error = (body.get("error") or body) if isinstance(body, dict) else body
        fields = error if isinstance(error, dict) else {"message": error}
        self.text = str(fields.get("message") or fields.get("detail") or "")
        if isinstance(body, dict) and isinstance(error, str) and body.get("message"):  # beside a bare "Bad Request"
            self.text += f": {body['message']}"
        # OpenRouter puts the words of the provider behind it here.
        if isinstance(metadata := fields.get("metadata"), dict) and metadata.get("raw"):
            self.text += f": {metadata['raw']}"
        self.tags = [str(fields[key]) for key in ("code", "type", "param", "details") if fields.get(key)]
        own = (int(tag) if re.fullmatch(r"[45]\d\d", tag) else STATUS_OF_TYPE.get(tag) for tag in self.tags)
        self.status = status or next(filter(None, own), 500)
        self.headers = headers or {}


def explain(error: Reported, who: Phrase, address: str, model: str, secret: str | None, keyed: bool) -> Failure:
    """Our reading of the error, and then the server's own words, since that reading may be wrong."""
    text = " ".join(error.text.split())
    detail = " ".join(part[:MAX_DETAIL_CHARS] for part in (text, *error.tags))
    reading = _reading(error, detail, who, address, model) or key_failure(who, secret, keyed)
    shown = text if len(text) <= MAX_SHOWN_CHARS else f"{text[:MAX_SHOWN_CHARS]}…"
    said = joined(reading.phrase, phrase("server_said", text=shown) if text else None)
    failure = Failure(reading.code, said, detail, passing=reading.passing)
    failure.status = error.status
    if failure.passing:
        failure.is_busy = error.status in (429, 529) or bool(OVERLOADED.search(detail))
        failure.wait = named_wait(error.headers, detail)
    return failure


def _reading(error: Reported, detail: str, who: Phrase, address: str, model: str) -> Failure | None:
    """None if it is about the key."""
    status = error.status
    if status == 402 or NO_CREDIT.search(detail):
        return Failure("model_quota", phrase("model_no_credit", address=address))
    if status == 429 and DAILY_QUOTA.search(detail):
        return Failure("model_quota", phrase("model_daily_quota", who=who, model=model))
    if "tool_use_failed" in error.tags:  # Groq checks the model's call itself
        return Failure("model_broken_call", phrase("model_request_refused", who=who, status=status))
    is_overflow = status != 429 and (OVERFLOW.search(detail) or OVERFLOW_CODES.intersection(error.tags))
    if status == 413 or OVER_RATE.search(detail) or is_overflow:
        return Failure(CONTEXT_OVERFLOW, phrase("conversation_too_long", model=model))
    if status in (400, 404) and "anthropic-workspace-id" in detail:
        return Failure("model_refused", phrase("model_needs_workspace", who=who))
    if status == 401 or (status in (400, 403) and BAD_KEY.search(detail)):
        return None
    if NO_TOOLS.search(detail):
        return Failure("model_refused", phrase("model_calls_no_tools", model=model))
    if status in (400, 404, 422) and NO_SUCH_MODEL.search(detail) and not BAD_SCHEMA.search(detail):
        return Failure("model_name", phrase("model_not_offered", who=who, model=model))
    if status in (405, 501) or 300 <= status < 400 or (status == 404 and not ABOUT_MODEL.search(detail)):
        return wrong_address(address, verbatim(f"HTTP {status}"))
    advice = error.headers.get("x-should-retry")
    if status == 500 and BAD_SCHEMA.search(detail):
        advice = "false"  # Ollama and llama.cpp report a schema that they can't compile as their own failure
    if advice == "true" or (advice != "false" and (status in (408, 409, 429) or status >= 500)):
        if status == 429:
            return Failure("model_unavailable", phrase("model_rate_limited", who=who), passing=True)
        return Failure("model_unavailable", phrase("model_server_failed", who=who, status=status), passing=True)
    return Failure("model_refused", phrase("model_request_refused", who=who, status=status))


def key_failure(who: Phrase, secret: str | None, keyed: bool) -> Failure:
    if keyed:
        return Failure("model_key", phrase("model_key_rejected", who=who, secret=str(secret)))
    return Failure("model_key", phrase("model_key_needed", who=who, secret=str(secret)))


def wrong_address(address: str, sign: Phrase) -> Failure:
    said = phrase("no_model_api", address=address, sign=sign)
    return Failure("model_address", said)
