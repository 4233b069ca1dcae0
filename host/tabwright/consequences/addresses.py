"""What an address or an identifier says. Programmers write these in English, whatever the page's language."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, urlsplit

from tabwright.events import Consequence

VERBS: dict[Consequence, re.Pattern[str]] = {
    "deletes": re.compile(r"\b(delete|destroy|trash|purge|truncate|erase)\b|^(drop|remove|del)$|🗑"),
    "pays": re.compile(r"\b(pay|(place|submit|confirm) ?order)\b|^(buy|charge|purchase|refund|transfer|donate)$"),
    "sends": re.compile(r"\b(send|sendmail|resend|paper ?plane)\b|^(publish|invite)$"),
    "shares": re.compile(r"\b(grant|revoke)\b|^(ban|authorize)$"),
}
# Parameters that name what a request does.
ACTION = re.compile(r"_?(action\d?|act|do|op|cmd|task|method)", re.IGNORECASE)
# A token against forged requests is needed only by a request that changes something.
TOKEN = re.compile(
    r".*(nonce|[cx]srf).*|_?token|(authenticity|form|security)_?(token|key)|sesskey|sectok|formhash", re.IGNORECASE
)
SHORTEST_TOKEN = 6


def named_by(identifiers: Iterable[str]) -> Consequence | None:
    for identifier in identifiers:
        words = " ".join(re.findall(r"[a-z]+|🗑", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", identifier).lower()))
        for consequence, verb in VERBS.items():
            if verb.search(words):
                return consequence
    return None


def actions_among(parameters: Iterable[tuple[str, str]]) -> list[str]:
    return [value for name, value in parameters if ACTION.fullmatch(name)]


def carries_token(url: str) -> bool:
    return any(TOKEN.fullmatch(name) and len(value) >= SHORTEST_TOKEN for name, value in _parts(url)[1])


def consequence_of_posting(url: str) -> Consequence | None:
    segments, parameters = _parts(url)
    return named_by([*_last_word(segments), *actions_among(parameters)])


def is_deletion(method: str, url: str) -> bool:
    return method == "DELETE" or (method == "POST" and consequence_of_posting(url) == "deletes")


def consequence_of_loading(url: str) -> Consequence | None:
    """A path's last word counts only beside a record or a token, since an article can be about deleting too."""
    segments, parameters = _parts(url)
    has_record = any(segment.isdigit() for segment in segments) or any(
        name.lower().endswith("id") for name, _ in parameters
    )
    single = [word for word in _last_word(segments) if word.isalpha() or carries_token(url)]
    found = named_by([*(single if has_record or carries_token(url) else []), *actions_among(parameters)])
    # Any other such address leads to a form, unless it has a token.
    return found if found == "deletes" or carries_token(url) else None


def acts_when_loaded(url: str) -> bool:
    return carries_token(url) or consequence_of_loading(url) is not None


def first_segment(url: str) -> str:
    """The part of a path that the rows of a table share."""
    return re.sub(r"\d+", "", "".join(_parts(url)[0][:1]))


def _last_word(segments: list[str]) -> list[str]:
    return [segment.partition(".")[0] for segment in segments if not segment.isdigit()][-1:]


def _parts(url: str) -> tuple[list[str], list[tuple[str, str]]]:
    try:
        parts = urlsplit(url)
    except ValueError:
        return [], []
    return [segment for segment in parts.path.split("/") if segment], parse_qsl(parts.query)
