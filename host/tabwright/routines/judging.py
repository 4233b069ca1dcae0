"""Whether a replayed step did what it did when it was recorded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from tabwright.agent.steps import own_requests
from tabwright.events import Outcome
from tabwright.phrases import Phrase, phrase
from tabwright.routines.calls import Call
from tabwright.routines.checks import FEW_LINES, fresh_lines, is_at, is_named, is_remark, request_name
from tabwright.routines.figures import Pair, relate_alike
from tabwright.routines.placeholders import ANY, is_distinctive, names_in, with_values
from tabwright.routines.volatile import base_language
from tabwright.routines.words import Reader, lasting_words
from tabwright.store.outcome import BROKEN_OFF, LED_TO_LOGIN, PENDING, Line, PageOutcome, SentRequest
from tabwright.store.routines import Check, Expect

MAX_SAID_CHARS = 300
RETRIED = (401, 403, 419, 429, LED_TO_LOGIN)  # after these, a page may renew its token or wait, and send again


@dataclass
class StepNoLongerMatches(Exception):
    """The step was not done, and the agent may find another way."""

    reason: Phrase


@dataclass
class Verdict(Exception):
    """Raised, it ends the run."""

    outcome: Outcome
    reason: Phrase
    said: str = ""  # by the page or the command
    may_change: bool = False  # the page may only be slow
    page: PageOutcome | None = None  # an answer that the user can accept
    is_unchecked: bool = False  # nothing speaks against the step, and nothing is known to confirm it
    may_have_stored: bool = False  # the server failed, perhaps only after it had done the work


@dataclass(frozen=True)
class StepExpectation:
    """What a step is held to."""

    expect: Expect | None  # None if nothing is known of its effect
    activates: bool
    values: Mapping[str, str]
    recorded: Mapping[str, str]
    logs_in_next: bool = False
    is_last: bool = False  # no later step takes effect

    @property
    def checks(self) -> list[Check]:
        return self.expect.checks if self.expect else []

    @property
    def sends(self) -> list[str]:
        return [name for check in self.checks for name in check.sends]

    @property
    def is_wordless(self) -> bool:
        return not any(check.says or check.rows for check in self.checks)


def is_busy(page: PageOutcome, expectation: StepExpectation) -> bool:
    """Whether an answer that bears on the verdict is still on its way."""
    for request in own_requests(page):
        is_awaited = (
            is_named(request, expectation.sends) if expectation.checks else request.is_write and expectation.activates
        )
        if request.status == PENDING and (request.is_page or is_awaited):
            return True
    return page.is_loading


def judge_page(page: PageOutcome, expectation: StepExpectation) -> Verdict | None:
    """None if the step worked."""
    if verdict := _judge_requests(page, expectation):
        return verdict
    if is_busy(page, expectation):
        return Verdict("unknown", phrase("site_too_slow"), said_by(page), may_change=True)
    if not expectation.activates and not expectation.checks:
        return None
    if page.is_unreadable and not expectation.is_wordless:
        return Verdict("unknown", phrase("page_unreadable_afterwards"), may_change=True)
    answer = _Answer(page, expectation)
    verdict = answer.judge_login() or answer.judge_errors() or answer.judge_checks()
    return replace(verdict, page=page) if verdict and verdict.outcome == "unknown" else verdict


def judge_result(call: Call, expect: Expect | None) -> Verdict | None:
    """By what its tool reported."""
    outcome = call.step.outcome
    output = " ".join(str(call.field("stderr") or call.field("stdout") or "").split())[-MAX_SAID_CHARS:]
    if outcome.invalid_fields:
        return Verdict(
            "failed", phrase("form_not_sent"), _short([str(field.phrase) for field in outcome.invalid_fields])
        )
    if outcome.timed_out:
        return Verdict("unknown", phrase("command_out_of_time"), output)
    if outcome.exit_code not in (0, expect.exit_code if expect else 0):
        return Verdict("failed", phrase("command_exited", code=outcome.exit_code), output)
    if expect and not expect.partial and is_partial(call):
        return Verdict("failed", phrase("data_partly_read"), _short([str(call.field("warning", ""))]))
    columns = [lasting_words(str(column)) for column in call.field("columns", [])]
    if expect and (missing := [column for column in expect.columns if lasting_words(column) not in columns]):
        return Verdict("failed", phrase("table_lacks_column", column=missing[0]))
    return Verdict("failed", phrase("page_came_for_file")) if outcome.is_page_for_file else None


def is_partial(call: Call) -> bool:
    is_cut = call.field("truncated") and call.field("content") is not None and "save_to" not in call.step.arguments
    return call.field("complete") is False or bool(is_cut)


def said_by(page: PageOutcome) -> str:
    sentences = [line.text for line in page.fresh if line.kind in ("text", "heading")]
    return _short(page.marked("error") or page.marked("message") or sentences[:FEW_LINES])


def _judge_requests(page: PageOutcome, expectation: StepExpectation) -> Verdict | None:
    expect, own = expectation.expect or Expect(), own_requests(page)
    worked = [sent for sent in own if sent.status != PENDING and not sent.has_failed]
    names = [request_name(sent, expectation.values) for sent in worked]
    has_sent_all = any(check.sends and _has_sent(check, worked) for check in expectation.checks)
    for request in (sent for sent in page.requests if sent.has_failed):
        if is_named(request, expect.known_harmless) or request.status == expect.status:
            continue  # it has always failed
        # Of two writes to one address, each may have had its own record.
        if is_named(request, names) and (not request.is_write or request.status in RETRIED):
            continue  # it worked at another try
        if request.is_page and request.status == BROKEN_OFF and not page.is_unreadable:
            continue  # it turned into a download, or another page took its place
        may_send = expectation.activates or expect.commits  # a field may save itself
        is_own_doing = may_send and not has_sent_all and (request.is_write or not worked)
        if request.is_page or is_named(request, expectation.sends) or (is_own_doing and request in own):
            has_taken = any(sent.is_write or sent.is_page for sent in worked) and expectation.activates
            return _refusal(request, has_taken, said_by(page))
        if is_own_doing and request.is_write and request.status != BROKEN_OFF:
            return _refusal(request, True, said_by(page))
    if page.status >= 400 and not (page.status == expect.status or page.has_begun or expectation.activates):
        return Verdict("failed", phrase("server_answered", status=page.status), said_by(page))
    return None


def _refusal(request: SentRequest, has_taken: bool, said: str) -> Verdict:
    """`has_taken` is whether the site took another request of the same step."""
    outcome: Outcome = "failed" if request.was_refused and not has_taken else "unknown"
    if request.status == BROKEN_OFF:
        return Verdict(outcome, phrase("connection_broke_off"), said)
    if request.status == LED_TO_LOGIN:
        return Verdict(outcome, phrase("site_wants_login"))
    reason = phrase("server_answered", status=request.status)
    return Verdict(outcome, reason, said, may_have_stored=request.is_server_error)


def _has_sent(check: Check, requests: Sequence[SentRequest]) -> bool:
    return all(any(is_named(sent, [name]) for sent in requests) for name in check.sends)


class _Answer:
    """What a page showed after a step."""

    def __init__(self, page: PageOutcome, expectation: StepExpectation) -> None:
        self._page, self._expectation, self._expect = page, expectation, expectation.expect or Expect()
        self._language = base_language(page.language)
        self._lines = fresh_lines(page, expectation.values)
        self._reader = Reader(expectation.values, expectation.recorded, self._language)
        self._has_written = any(sent.is_write for sent in own_requests(page))

    def judge_login(self) -> Verdict | None:
        expectation, pages = self._expectation, [sent for sent in self._page.requests if sent.is_page]
        is_usual = expectation.expect.shows_login if expectation.expect else expectation.logs_in_next or not pages
        if not self._page.wants_login or is_usual or self._shows_success():
            return None
        # Led there by way of a third page, or with a message, the site may have taken the step first.
        is_certain = len(pages) <= 2 and bool(expectation.checks or not self._has_written)
        outcome: Outcome = "failed" if is_certain and not self._page.marked("message") else "unknown"
        return Verdict(outcome, phrase("site_wants_login"), said_by(self._page))

    def judge_errors(self) -> Verdict | None:
        known = [*self._expect.known_harmless, *(text for check in self._expectation.checks for text in check.says)]
        errors = [line.text for line in self._lines if line.mark == "error" and not self._is_among(line, known)]
        if not errors:
            return None
        # A site that sends the browser on has most often stored something first.
        is_taken = any(sent.is_write and sent.was_redirected for sent in self._page.requests)
        if is_taken or self._shows_success():
            return Verdict(
                "unknown", phrase("page_refused_late") if is_taken else phrase("page_says_both"), _short(errors)
            )
        return Verdict("failed", phrase("page_refused"), _short(errors))

    def judge_checks(self) -> Verdict | None:
        expectation, expect = self._expectation, self._expectation.expect
        if not expectation.checks:
            needs_check = (
                expect.commits and not expect.downloads if expect else self._has_written or expectation.is_last
            )
            return self._unchecked(said_by(self._page)) if needs_check else None
        verdicts = [self._judge(check) for check in expectation.checks]
        return None if None in verdicts else next((one for one in verdicts if one and one.is_unchecked), verdicts[-1])

    def _judge(self, check: Check) -> Verdict | None:
        def doubt(reason: Phrase, said: str = "") -> Verdict:
            return Verdict("unknown", reason, said or said_by(self._page), may_change=True)

        figures, known = [], [*check.may_say, *self._expect.known_harmless]
        others = [line for line in self._lines if is_remark(line, self._language)]
        required = [*check.says, *check.rows]
        for number, expected in enumerate(required):
            if (found := self._find(expected, self._lines)) is None:
                new = [line.text for line in others if not self._is_among(line, [*required, *known])]
                return doubt(phrase("page_says_otherwise"), _short(new[:FEW_LINES]))
            if expected not in check.rows or not names_in(expected):  # an entered row's figures are its own
                figures += [replace(pair, line=number) for pair in found]
        # A list's only entry was read line by line. Among several it is a record, and its lines are cells.
        cells = [Line(cell) for line in self._lines if line.kind == "record" for cell in line.text.split(" | ")]
        for number, expected in enumerate(check.may_say, len(required) + 1):
            if ANY not in expected and not check.allows_other_words and self._find(expected, self._lines) is not None:
                is_remarked = self._find(expected, others) is not None
                found = self._find(expected, self._lines if is_remarked else [*self._lines, *cells])
                figures += [replace(pair, line=number) for pair in found or ()]
        if not relate_alike(figures):
            return doubt(phrase("figures_relate_otherwise"))
        if any(self._find(expected, self._page.gone) is None for expected in check.removes):
            return doubt(phrase("page_changed_otherwise"))
        if not _has_sent(check, [sent for sent in own_requests(self._page) if not sent.has_failed]):
            return doubt(phrase("page_sent_otherwise"))
        if check.reaches and not is_at(check.reaches, urlsplit(self._page.url).path):
            return doubt(phrase("page_is_elsewhere", path=urlsplit(self._page.url).path))
        new = [line.text for line in others if not self._is_among(line, [*required, *known])]
        if not new or check.allows_other_words:
            return None
        return self._unchecked(_short(new)) if check.is_partial else doubt(phrase("page_says_more"), _short(new))

    def _unchecked(self, said: str) -> Verdict:
        return Verdict("unknown", phrase("step_unchecked"), said, is_unchecked=True)

    def _shows_success(self) -> bool:
        """Whether all the words of some check are there. A page's title alone is on its refusals too."""
        sentences = [line for line in self._lines if line.kind != "heading"]
        for check in self._expectation.checks:
            required = [*check.says, *check.rows]
            is_all_there = all(self._find(expected, self._lines) is not None for expected in required)
            if is_all_there and any(self._find(expected, sentences) is not None for expected in required):
                return True
        return False

    def _find(self, expected: str, lines: Sequence[Line]) -> tuple[Pair, ...] | None:
        found = [pairs for line in lines if (pairs := self._reader.figures_of(expected, line.text)) is not None]
        return next(filter(relate_alike, found), found[0] if found else None)

    def _is_among(self, line: Line, known: Sequence[str]) -> bool:
        """A line that is not required may have quoted an input by chance, so it may also keep the recorded value."""
        recorded = self._expectation.recorded
        readers = (self._reader, replace(self._reader, values=recorded))
        # A small number may have been a count of the page's own, as in "0 of 12 selected", which changes by itself.
        counts = {name: value for name, value in recorded.items() if value.isdigit() and not is_distinctive(value)}
        texts = dict.fromkeys([*known, *(with_values(text, counts) for text in known)])
        found = (reader.figures_of(expected, line.text) for expected in texts for reader in readers)
        return any(pairs is not None and (line.kind == "item" or relate_alike(pairs)) for pairs in found)


def _short(texts: Sequence[str]) -> str:
    text = " ".join(texts)
    return text if len(text) <= MAX_SAID_CHARS else text[:MAX_SAID_CHARS] + "…"
