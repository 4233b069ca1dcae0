"""Whether a replayed step did what it did when it was recorded."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from tabwright.events import Outcome
from tabwright.routines import lines
from tabwright.routines.calls import Call
from tabwright.routines.expectations import (
    complaints,
    has_failed,
    is_write,
    own_requests,
    own_words,
    remarks,
    request_name,
)
from tabwright.routines.placeholders import holds, is_distinctive
from tabwright.store.routines import Expect
from tabwright.store.signs import BROKEN_OFF, LED_TO_LOGIN, PENDING, SentRequest, Signs

MAX_SAID_CHARS = 300
SHORT_PAGE_LINES = 3
# A call that ends with one of these has done nothing.
NOT_DONE = ("not_found", "ambiguous", "stale", "hidden", "covered", "disabled", "mismatch", "invalid_arguments")
RETRIED = (401, 403, 419, 429, LED_TO_LOGIN)  # after these, a page may renew its token or wait, and send again
OTHER_WORDS = "The page doesn't say what it said in the recording."
GATEWAY_ERRORS = (502, 504)  # the server behind it may have done the work


class Misfit(Exception):
    """The step was not done, and the agent may find another way."""


@dataclass
class Verdict(Exception):
    """Raised, it ends the run."""

    outcome: Outcome
    reason: str
    said: str = ""  # by the page or the command
    may_change: bool = False  # the page may only be slow


@dataclass(frozen=True)
class Standard:
    """What a step is held to."""

    expect: Expect | None  # None in a routine of version 1
    activates: bool
    values: Mapping[str, str]
    recorded: Mapping[str, str]
    logs_in_next: bool = False
    is_last: bool = False  # no later step takes effect

    def is_said(self, expected: str, said: list[str]) -> bool:
        return lines.is_said(expected, said, self.values, self.recorded)


def is_busy(signs: Signs, standard: Standard) -> bool:
    """Whether an answer that bears on the verdict is still on its way."""
    awaited = standard.expect.sends if standard.expect else None
    for request in own_requests(signs):
        is_awaited = is_write(request) and (standard.activates if awaited is None else request_name(request) in awaited)
        if request.status == PENDING and (request.is_page or is_awaited):
            return True
    return signs.is_loading


def judge_page(signs: Signs, standard: Standard) -> Verdict | None:
    """None if the step worked."""
    if verdict := _judge_requests(signs, standard):
        return verdict
    if is_busy(signs, standard):
        return Verdict("unknown", "The site did not answer in time.", said_by(signs), may_change=True)
    expect = standard.expect
    if not standard.activates and not (expect and expect.sends):
        return None
    if signs.is_unreadable:
        is_odd = expect is not None and bool(expect.says)
        return Verdict("unknown", "The page can't be read afterwards.", may_change=True) if is_odd else None
    return _judge_login(signs, standard) or _judge_words(signs, standard)


def judge_result(call: Call, expect: Expect | None) -> Verdict | None:
    """By the result's own fields."""
    if causes := call.invalid_fields:
        return Verdict("failed", "The form was not sent.", _short(" ".join(causes)))
    if call.field("timed_out"):
        return Verdict("unknown", "The command ran out of time.", _output(call))
    if (code := call.field("exit_code", 0)) not in (0, expect.exit_code if expect else 0):
        return Verdict("failed", f"The command exited with {code}.", _output(call))
    if expect and not expect.partial and is_partial(call):
        return Verdict("failed", "Only a part of the data could be read.", _short(str(call.field("warning", ""))))
    columns = {lines.shape(str(one)) for one in call.field("columns", [])}
    if expect and (missing := [one for one in expect.columns if lines.shape(one) not in columns]):
        return Verdict("failed", f"The table has no column {missing[0]!r}, so it may be another one.")
    if "holds a web page" in str(call.field("warning", "")):
        return Verdict("failed", "A web page came in place of the file. The login may have expired.")
    return None


def is_partial(call: Call) -> bool:
    is_cut = call.field("truncated") and call.field("content") is not None and "save_to" not in call.step.arguments
    return call.field("complete") is False or bool(is_cut)


def said_by(signs: Signs) -> str:
    return _short(" ".join(signs.errors or signs.messages or lines.prose(signs.fresh)[:SHORT_PAGE_LINES]))


def _judge_requests(signs: Signs, standard: Standard) -> Verdict | None:
    expect = standard.expect
    own = own_requests(signs)
    worked = [one for one in own if one.status != PENDING and not has_failed(one)]
    names = {request_name(one) for one in worked}
    has_sent_all = expect is not None and bool(expect.sends) and names.issuperset(expect.sends)
    for request in filter(has_failed, signs.requests):
        name = request_name(request)
        if expect and (name in expect.despite or request.status == expect.status):
            continue  # it has always failed
        # Of two writes to one address, each may have had its own record.
        if name in names and (not is_write(request) or request.status in RETRIED):
            continue  # it worked at another try
        if request.is_page and request.status == BROKEN_OFF and not signs.is_unreadable:
            continue  # it turned into a download, or another page took its place
        is_recorded = expect is not None and name in expect.sends
        may_send = standard.activates or (expect is not None and expect.commits)  # a field may save itself
        is_own_doing = may_send and not has_sent_all and (is_write(request) or not names)
        if request.is_page or is_recorded or (is_own_doing and request in own):
            has_taken = any(is_write(one) or one.is_page for one in worked) and standard.activates
            return _refusal(request, has_taken, said_by(signs))
        if is_own_doing and is_write(request) and request.status != BROKEN_OFF:
            return _refusal(request, True, said_by(signs))
    is_usual = expect is not None and signs.status == expect.status
    if signs.status >= 400 and not (is_usual or signs.has_begun or standard.activates):
        return Verdict("failed", f"The server answered {signs.status}.", said_by(signs))
    return None


def _refusal(request: SentRequest, has_taken: bool, said: str) -> Verdict:
    """`has_taken` is whether the site took another request of the same step."""
    if request.status == BROKEN_OFF:
        return Verdict("unknown", "The connection broke off.", said)
    if request.status == LED_TO_LOGIN:
        return Verdict("unknown" if has_taken else "failed", "The site asks for a login.")
    is_open = has_taken or request.status in GATEWAY_ERRORS
    return Verdict("unknown" if is_open else "failed", f"The server answered {request.status}.", said)


def _judge_login(signs: Signs, standard: Standard) -> Verdict | None:
    pages = [one for one in signs.requests if one.is_page]
    is_usual = standard.expect.shows_login if standard.expect else standard.logs_in_next or not pages
    if not signs.wants_login or is_usual or (standard.expect and _has_confirmed(signs, standard)):
        return None
    # Led there by way of a third page, the site may have taken the step first.
    is_certain = len(pages) <= 2 and standard.expect is not None and not any(map(lines.confirms, _new_words(signs)))
    return Verdict("failed" if is_certain else "unknown", "The site asks for a login.", said_by(signs))


def _judge_words(signs: Signs, standard: Standard) -> Verdict | None:
    expect, prose = standard.expect, lines.prose(signs.fresh)
    complained = complaints(signs, standard.values)
    if expect:
        complained = [line for line in complained if not any(standard.is_said(one, [line]) for one in expect.despite)]
    # Where nothing is known to appear, a long page is data, and may have any word in it.
    if not (expect and expect.says) and len(prose) > SHORT_PAGE_LINES:
        complained = [line for line in complained if line in signs.errors or line in signs.messages]
    if complained:
        if _has_confirmed(signs, standard) or any(map(lines.confirms, _new_words(signs))):
            return Verdict("unknown", "The page tells of a success and of a failure.", _short(" ".join(complained)))
        return Verdict("failed", "The page refused it.", _short(" ".join(complained)))
    return _judge_effect(signs, standard, expect) if expect else _judge_unrecorded(signs, standard)


def _judge_unrecorded(signs: Signs, standard: Standard) -> Verdict | None:
    """Version 1 has no words to expect, so only a few that read as a remark on the form raise a doubt."""
    words = own_words(list(dict.fromkeys(_new_words(signs))), standard.values)
    if not standard.is_last or len(words) > SHORT_PAGE_LINES or any(map(_plainly_confirms, words)):
        return None
    has_written = any(map(is_write, signs.requests))
    if signs.requests and not has_written:
        return None  # it searched, and this is what it found
    typed = list(filter(is_distinctive, standard.values.values()))
    for line in words:
        is_beside_form = has_written and not signs.gone and lines.is_sentence(line)
        is_about_record = re.search(r"\d", line) or any(holds(line, value) for value in typed)
        if lines.hedges(line) or (is_beside_form and not is_about_record):
            return Verdict("unknown", "The page's answer may be a refusal.", _short(line))
    return None


def _judge_effect(signs: Signs, standard: Standard, expect: Expect) -> Verdict | None:
    said = said_by(signs)
    if expect.says and not _has_confirmed(signs, standard):
        return Verdict("unknown", OTHER_WORDS, said, may_change=True)
    gone = [lines.plain(line) for line in signs.gone]
    if expect.removes and not all(standard.is_said(line, gone) for line in expect.removes):
        return Verdict("unknown", "The page didn't change as it did in the recording.", said, may_change=True)
    if expect.sends and not _has_sent(signs, standard, expect):
        return Verdict("unknown", "The page didn't send what it sent in the recording.", said, may_change=True)
    if expect.changes_page and not (signs.fresh or signs.gone):
        return Verdict("unknown", "The page didn't change as it did in the recording.", said, may_change=True)
    words = own_words(_new_words(signs), standard.values)
    if expect.commits and not expect.says and words and not any(map(_plainly_confirms, words)):
        return Verdict("unknown", OTHER_WORDS, said)
    for line in own_words(remarks(signs), standard.values) if expect.says_no_more else ():
        is_known = any(standard.is_said(one, [line]) for one in [*expect.says, *expect.despite])
        if not is_known and not _plainly_confirms(line):
            return Verdict("unknown", OTHER_WORDS, _short(line))
    return None


def _has_sent(signs: Signs, standard: Standard, expect: Expect) -> bool:
    """Where words confirm it, the address may have changed. Without them, it must be the recorded one."""
    sent = [request_name(one) for one in own_requests(signs) if is_write(one)]
    if expect.says:
        return bool(sent)
    known = {_without_inputs(name, standard.values) for name in sent} | set(sent)
    return all(name in known or _without_inputs(name, standard.recorded) in known for name in expect.sends)


def _without_inputs(name: str, values: Mapping[str, str]) -> str:
    shapes = set(map(lines.shape, values.values()))
    return "/".join("*" if lines.shape(part) in shapes else part for part in name.split("/"))


def _plainly_confirms(line: str) -> bool:
    return lines.confirms(line) and not lines.hedges(line)


def _has_confirmed(signs: Signs, standard: Standard) -> bool:
    says = standard.expect.says if standard.expect else []
    versions = (signs.messages, lines.prose(signs.fresh), [lines.plain(line) for line in signs.fresh])
    return bool(says) and all(any(standard.is_said(line, said) for said in versions) for line in says)


def _new_words(signs: Signs) -> list[str]:
    return [*signs.messages, *lines.prose(signs.fresh)]


def _output(call: Call) -> str:
    return " ".join(str(call.field("stderr") or call.field("stdout") or "").split())[-MAX_SAID_CHARS:]


def _short(text: str) -> str:
    return text if len(text) <= MAX_SAID_CHARS else text[:MAX_SAID_CHARS] + "…"
