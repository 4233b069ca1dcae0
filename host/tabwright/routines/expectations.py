"""From what a page showed after a recorded step, to what it must show after that step in a replay."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from tabwright.agent.permissions.sites import place
from tabwright.routines import lines
from tabwright.routines.calls import Call
from tabwright.routines.placeholders import escaped, holds, is_distinctive, with_placeholders
from tabwright.store.routines import Expect
from tabwright.store.signs import BROKEN_OFF, LED_TO_LOGIN, PENDING, SentRequest, Signs

MAX_MESSAGES = 2
MAX_PLAIN_LINES = 3
MAX_DESPITE = 12
MAX_FRESH_LINES = 60  # the browser tells of no more


@dataclass(frozen=True)
class Position:
    """What a step is to its routine."""

    activates: bool
    is_last: bool  # no later step changes anything
    is_read_afterwards: bool  # so what it brings up is data, which may differ


def request_name(request: SentRequest) -> str:
    """Without the ids in its path."""
    return f"{request.method} {re.sub(r'[^/]*[0-9][^/]*', '*', urlsplit(request.url).path)}"


def is_write(request: SentRequest) -> bool:
    return request.method not in ("GET", "HEAD", "OPTIONS")


def has_failed(request: SentRequest) -> bool:
    return request.status >= 400 or request.status in (BROKEN_OFF, LED_TO_LOGIN)


def own_requests(signs: Signs) -> list[SentRequest]:
    """Without the scripts' requests to other sites, most of which count visitors."""
    return [one for one in signs.requests if one.is_page or place(one.url).site == place(signs.url).site]


def complaints(signs: Signs, values: Mapping[str, str]) -> list[str]:
    """The new lines that read as a failure, other than by quoting an input."""
    said = [*signs.messages, *lines.prose(signs.fresh)]
    refusing = [line for line in said if lines.refuses(re.sub(r"\{\{\w+\}\}", "", with_placeholders(line, values)))]
    typed = [value for value in values.values() if "\n" in value]
    return list(dict.fromkeys([*signs.errors, *(line for line in refusing if not any(line in one for one in typed))]))


def has_written(call: Call) -> bool:
    return call.step.signs is not None and any(map(is_write, own_requests(call.step.signs)))


def was_refused(call: Call) -> bool:
    """For certain, so that the step did nothing."""
    requests = own_requests(call.step.signs) if call.step.signs else []
    decisive = [one for one in requests if is_write(one)] or [one for one in requests if one.is_page][:1]
    return bool(call.invalid_fields) or (bool(decisive) and all(one.status >= 400 for one in decisive))


def reads_as_refusal(signs: Signs) -> bool:
    """A form that comes back with an error, or a few words of regret, and nothing that tells of a success."""
    prose = lines.prose(signs.fresh)
    if any(map(lines.confirms, [*signs.messages, *prose])):
        return False
    has_moved_on = any(300 <= one.status < 400 for one in signs.requests)
    return bool(signs.errors and not has_moved_on) or (len(prose) <= MAX_PLAIN_LINES and bool(complaints(signs, {})))


def expect_of(signs: Signs, position: Position, values: Mapping[str, str]) -> Expect:
    def general(line: str) -> str:
        return with_placeholders(escaped(line), values, in_any_case=True)

    writes = [one for one in own_requests(signs) if is_write(one) and not has_failed(one)]
    # Typing sets off searches and drafts, whose number depends on its pace.
    sends = [request_name(one) for one in writes] if position.activates or position.is_last else []
    if sends and all(one.status == PENDING for one in writes):
        return Expect(commits=True, sends=list(dict.fromkeys(sends)))  # what it shows meanwhile is not its answer
    complained = complaints(signs, values)
    says = _telling_lines(signs, position, values, writes=bool(sends)) if position.activates or sends else []
    says = [line for line in says if line not in complained] or says
    removes = []
    is_unconfirmed = bool(sends and says) and not _has_confirmation(signs, says)
    others = [line for line in remarks(signs) if line not in says] if is_unconfirmed else []
    if is_unconfirmed:
        says += [line for line in _echo(signs, values) if line not in says]
    says_no_more = is_unconfirmed and len(others) <= MAX_PLAIN_LINES  # more of them are data
    harmless = [*complained, *others] if says_no_more else complained
    if position.activates and not signs.fresh and (sends or position.is_last):
        removes = [line for line in map(lines.plain, signs.gone) if line][:1]
    failures = [request_name(one) for one in signs.requests if has_failed(one) and not one.is_page]
    commits = bool(writes or says) or (position.activates and position.is_last and not position.is_read_afterwards)
    return Expect(
        commits=commits,
        changes_page=commits and not (says or removes) and bool(signs.fresh or signs.gone),
        says=[general(line) for line in says],
        says_no_more=says_no_more,
        removes=[general(line) for line in removes],
        sends=list(dict.fromkeys(sends)),
        despite=list(dict.fromkeys([*failures, *map(general, harmless)]))[:MAX_DESPITE],
        shows_login=signs.wants_login,
    )


def remarks(signs: Signs) -> list[str]:
    """The new lines in which a page may be saying something, and not listing it."""
    return list(dict.fromkeys([*signs.messages, *filter(lines.is_sentence, lines.prose(signs.fresh))]))


def _has_confirmation(signs: Signs, says: list[str]) -> bool:
    """A title such as "Saved items" is none, since a refusal may lead to the same page."""
    titles = [lines.plain(line) for line in signs.fresh if line.startswith("#")]
    return any(lines.confirms(line) and (lines.thanks(line) or line not in titles) for line in says)


def _echo(signs: Signs, values: Mapping[str, str]) -> list[str]:
    """The line in which a list shows the record that was entered."""
    if len(signs.fresh) >= MAX_FRESH_LINES:
        return []
    typed = [value for value in values.values() if is_distinctive(value) and "\n" not in value]
    shown = [line for line in own_words(list(map(lines.plain, signs.fresh)), values) if line]
    return [line for line in shown if any(holds(line, value) for value in typed)][-1:]


def _telling_lines(signs: Signs, position: Position, values: Mapping[str, str], *, writes: bool) -> list[str]:
    """A message if there is one, or else the first new words, or else the row that changed."""
    prose, messages = own_words(lines.prose(signs.fresh), values), own_words(signs.messages, values)
    if confirming := [line for line in messages if lines.confirms(line)] or list(filter(lines.confirms, prose)):
        return confirming[:MAX_MESSAGES]
    if position.is_read_afterwards and not writes:
        return []
    if not writes and not position.is_last:
        return []
    rows = [line for line in signs.fresh if lines.is_row(line) or not lines.prose([line])]
    changed = [lines.plain(line) for line in rows] if len(signs.fresh) == 1 else []
    return (messages or prose or list(filter(None, changed)))[:MAX_PLAIN_LINES]


def own_words(said: list[str], values: Mapping[str, str]) -> list[str]:
    """Without the echo of a value of several lines, which a page may break anywhere, or join."""
    parts = [part.strip() for value in values.values() if "\n" in value for part in value.splitlines() if part.strip()]
    return [line for line in said if lines.confirms(line) or not any(part in line for part in parts)]
