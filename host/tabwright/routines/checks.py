"""From what a page answered to a step, the check that a later answer must pass."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from tabwright.agent.steps import own_requests
from tabwright.routines.placeholders import ANY, PLACEHOLDER, is_distinctive, names_in
from tabwright.routines.volatile import base_language
from tabwright.routines.words import generalised, is_same, is_sentence, lasting_words, place_of, tokens_of, without_ids
from tabwright.store.outcome import PENDING, Line, PageOutcome, SentRequest
from tabwright.store.routines import Check

FEW_LINES = 3


@dataclass(frozen=True)
class Particulars:
    """What belongs to one run, and so must not stand in a check as it is."""

    values: Mapping[str, str]
    fields: Collection[str] = field(default_factory=set)  # what the server knows the filled ones by
    row: str = ""  # the first cell of the row that the step is aimed at


def general_path(url: str, values: Mapping[str, str], row: str = "") -> str:
    """With `*` for each id and input, and for what names the record of this row."""

    def general(segment: str) -> str:
        is_input = any(is_same(segment, value) for value in values.values() if tokens_of(value))
        is_record = place_of(tokens_of(segment), tokens_of(row)) is not None
        return "*" if is_input or is_record or any(map(str.isdigit, segment)) else segment

    return "/".join(general(unquote(segment)) for segment in urlsplit(url).path.split("/"))


def request_name(request: SentRequest, values: Mapping[str, str], row: str = "") -> str:
    return f"{request.method} {general_path(request.url, values, row)}"


def is_at(pattern: str, path: str) -> bool:
    wanted, given = pattern.rstrip("/").split("/"), path.rstrip("/").split("/")
    return len(wanted) == len(given) and all(
        want in ("*", unquote(got)) for want, got in zip(wanted, given, strict=True)
    )


def is_named(request: SentRequest, names: Sequence[str]) -> bool:
    return any(is_at(name, f"{request.method} {urlsplit(request.url).path}") for name in names)


def fresh_lines(page: PageOutcome, values: Mapping[str, str]) -> list[Line]:
    """A value of several lines is one line again, however the page has broken it."""
    lines = list(page.fresh)
    for value in values.values():
        parts = [tokens for part in value.splitlines() if (tokens := tokens_of(part))]
        for at in reversed(range(len(lines) - len(parts) + 1) if len(parts) > 1 else ()):
            echo = lines[at : at + len(parts)]
            places = (place_of(part, tokens_of(line.text)) for part, line in zip(parts, echo, strict=False))
            if len(echo) == len(parts) and None not in places:
                lines[at : at + len(parts)] = [Line(" ".join(line.text for line in echo), echo[0].kind, echo[0].mark)]
    return lines


def is_remark(line: Line, language: str) -> bool:
    """Whether the page may be saying something in it, and not listing its data or its controls."""
    return (line.mark is not None or line.kind not in ("record", "control")) and bool(
        lasting_words(line.text, language)
    )


def keywords_of(page: PageOutcome, particulars: Particulars) -> dict[str, str]:
    typed = {value.casefold() for value in particulars.values.values()}
    pairs = (pair for sent in own_requests(page) if sent.is_write for pair in sent.keywords.items())
    return {name: word for name, word in pairs if name not in particulars.fields and word.casefold() not in typed}


def proposed(page: PageOutcome, particulars: Particulars) -> Check | None:
    """None if the page has not answered yet, or has shown and sent nothing."""
    values, requests = particulars.values, own_requests(page)
    writes = [sent for sent in requests if sent.is_write and not sent.has_failed]
    if page.is_unreadable or page.is_arriving or (writes and all(sent.status == PENDING for sent in writes)):
        return None
    check = _of_words(page, particulars)
    # Only a row that an input names is another one in the next run.
    row = particulars.row if names_in(generalised(particulars.row, values, "en")) else ""
    check.sends = _distinct([request_name(sent, values, row) for sent in writes if sent.status != PENDING])
    check.keywords = keywords_of(page, particulars)
    if any(sent.is_page for sent in requests):
        check.reaches = general_path(page.url, values, row)
    return check if check.says or check.rows or check.removes or check.sends else None


def harmless_in(page: PageOutcome, values: Mapping[str, str]) -> list[str]:
    """What looks like a failure on a page that the user has taken for a success."""
    failures = [request_name(sent, values) for sent in page.requests if sent.has_failed and not sent.is_page]
    language = base_language(page.language)
    return _distinct([*failures, *(without_ids(generalised(text, values, language)) for text in page.marked("error"))])


def _of_words(page: PageOutcome, particulars: Particulars) -> Check:
    """Which of a page's sentences tells of the success can't be known, so all must be there, unless it marks one."""
    values, language = particulars.values, base_language(page.language)
    lines = [line for line in fresh_lines(page, values) if line.mark != "error"]
    distinctive = {name for name, value in values.items() if is_distinctive(value)}

    def general(some: Sequence[Line]) -> list[str]:
        return _distinct([without_ids(generalised(line.text, values, language)) for line in some])

    def is_about_record(line: Line) -> bool:
        is_own_row = place_of(tokens_of(particulars.row), tokens_of(line.text)) is not None
        return is_own_row or bool(names_in(general([line])) & distinctive)

    remarks = [line for line in lines if is_remark(line, language)]
    messages = [line for line in remarks if line.mark]
    listed = [line for line in lines if line.kind in ("item", "record") and not line.mark]
    # A list may be paged, so a message that names the record is the better evidence.
    is_named = any(map(is_about_record, messages))
    echoes = [] if is_named else list(filter(is_about_record, listed))[:1]
    texts = [line for line in lines if line.kind in ("text", "heading") and not line.mark]
    # A short table or a lone link may be the answer itself. Many are the site's data and its menus.
    records = [] if is_named or echoes else _if_few([line for line in listed if line.kind == "record"], 2)
    if messages:  # one that names no record may be a banner, with the confirmation below it
        said = messages if is_named else [*messages, *_if_few([line for line in texts if is_sentence(line.text)])]
    elif echoes:
        said = texts
    else:
        controls = _if_few([line for line in lines if line.kind == "control"])
        said = [*texts, *(line for line in remarks if line.kind == "item"), *controls]
    check = Check(says=general(said), rows=general(echoes or ([] if messages else records)))
    others = [line for line in [*remarks, *(records if messages else ())] if line not in said]
    # Other entries of a list are other records'.
    entries = [PLACEHOLDER.sub(ANY, text) for text in general([line for line in others if line.kind == "item"])]
    check.may_say = _distinct([*general([line for line in others if line.kind != "item"]), *entries])
    if not check.says and not check.rows:
        gone = [line for line in page.gone if line.kind != "control"]
        check.removes = general(list(filter(is_about_record, gone))[:1] or ([] if lines else gone[:1]))
    return check


def _if_few(lines: list[Line], times: int = 1) -> list[Line]:
    return lines if len(lines) <= times * FEW_LINES else []


def _distinct(texts: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(texts))
