"""What a recorded step did, as what later runs expect of it."""

from dataclasses import dataclass

from tabwright.agent.steps import effect_of, traits_of, writes_of
from tabwright.routines.calls import Call, downloads_of, presses, target_of
from tabwright.routines.checks import FEW_LINES, Particulars, harmless_in, is_remark, proposed
from tabwright.routines.judging import is_partial
from tabwright.routines.placeholders import escaped, is_distinctive
from tabwright.routines.selecting import innermost, sets_off
from tabwright.routines.volatile import base_language
from tabwright.routines.words import generalised, is_sentence, place_of, tokens_of
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.entries import Step
from tabwright.store.outcome import PageOutcome
from tabwright.store.routines import Check, Expect
from tabwright.tools.plan import Effect


@dataclass(frozen=True)
class Position:
    """What a step is to its routine."""

    is_last: bool = True  # no later step changes anything
    is_read_afterwards: bool = False  # so what it brings up is data, which may differ
    next_target: ElementDescriptor | None = None
    writes_later: bool = False
    logs_in: bool = False


def expect_of(call: Call, position: Position, particulars: Particulars) -> Expect | None:
    """None if nothing is known of its effect."""
    step, page = call.step, call.step.outcome.page
    if page is None and traits_of(step.tool).shows_outcome and sets_off(step) and not step.outcome.downloads:
        return None if not step.outcome.new_tabs else Expect()
    expect = _of_page(step, page, position, particulars) if page else _of_result(call, position)
    expect.downloads = downloads_of(step)
    language = base_language(page.language if page else "")
    asked = [dialog.text for dialog in step.outcome.dialogs if dialog.is_question and dialog.outcome != "dismissed"]
    expect.asks = [generalised(text, particulars.values, language) for text in asked]
    if expect.commits and (target := target_of(step)):
        expect.amounts = escaped(target.amounts)
    return expect


def looks_refused(page: PageOutcome) -> bool:
    """As a form does that comes back with an error."""
    has_moved_on = any(sent.was_redirected for sent in page.requests)
    return bool(page.marked("error")) and not has_moved_on and not page.marked("message")


def _of_result(call: Call, position: Position) -> Expect:
    step = call.step
    has_acted = any(sets_off(inner.step) for inner in innermost([call]))
    return Expect(
        commits=has_acted or effect_of(step.tool) is Effect.RUNS_COMMAND,
        # A command that failed on the way, as a search without a match does, may fail in the same way again.
        exit_code=0 if position.is_last else step.outcome.exit_code,
        partial=is_partial(call),
        columns=call.field("columns", []) if traits_of(step.tool).is_watchable else [],
    )


def _of_page(step: Step, page: PageOutcome, position: Position, particulars: Particulars) -> Expect:
    if page.status >= 400 and not sets_off(step):
        # The agent may have tried an address in vain, and then found the right one.
        return Expect(status=page.status if not position.is_last or position.is_read_afterwards else 0)
    if position.is_last and sets_off(step) and looks_refused(page):
        return Expect(commits=True)  # a refusal is nothing to hold a later run to
    has_written = any(not sent.has_failed for sent in writes_of(step))
    expect = Expect(has_written, known_harmless=harmless_in(page, particulars.values), shows_login=page.wants_login)
    # Typing sets off searches and drafts, whose number depends on its pace.
    if presses(step):
        has_answer = _has_answer(step, page, position) or _lists_input(page, particulars)
    else:
        has_answer = has_written and position.is_last
    if not has_answer:
        return expect
    check = proposed(page, particulars)
    expect.commits = True
    if check and not position.is_last and position.logs_in:
        expect.commits, check = False, Check(sends=check.sends, keywords=check.keywords, allows_other_words=True)
    elif check and _only_turns_page(step, page, position):
        may_say = [*check.says, *check.rows, *check.may_say]
        expect.commits, check = False, Check(may_say=may_say, sends=check.sends, keywords=check.keywords)
    expect.checks = [check] if check else []
    return expect


def _has_answer(step: Step, page: PageOutcome, position: Position) -> bool:
    """Whether a press may have done a job, and not only have opened, searched or moved on."""
    if writes_of(step):
        return True
    if step.outcome.downloads or step.outcome.new_tabs or _leads_on(page, position):
        return False
    if step.outcome.consequential or (position.is_last and not position.is_read_afterwards and sets_off(step)):
        return True  # a plain link may delete too
    remarks = [line for line in page.fresh if is_remark(line, base_language(page.language))]
    is_short = len(remarks) <= FEW_LINES and not any(line.kind == "record" for line in page.fresh)
    return is_short and any(line.mark or is_sentence(line.text) for line in remarks)


def _lists_input(page: PageOutcome, particulars: Particulars) -> bool:
    """As a list does that is kept in the browser or over a WebSocket. A search fetches rows, or takes some away."""
    if page.requests or any(line.kind in ("item", "record") for line in page.gone):
        return False
    inputs = [tokens_of(value) for value in particulars.values.values() if is_distinctive(value)]
    entries = [tokens_of(line.text) for line in page.fresh if line.kind in ("item", "record")]
    return any(place_of(text, entry) is not None for text in inputs for entry in entries)


def _leads_on(page: PageOutcome, position: Position) -> bool:
    """Whether it brought up what the next step works on, which that step will then look for."""
    if (target := position.next_target) is None:
        return False
    names = [tokens_of(name) for name in (target.name, target.markup) if name]
    return any(place_of(name, tokens_of(line.text)) is not None for line in page.fresh for name in names)


def _only_turns_page(step: Step, page: PageOutcome, position: Position) -> bool:
    """As Next does in a long form. A price, a sentence or a new id may tell of something that was stored."""
    if not position.writes_later or any(target.amounts for target in step.target or []):
        return False
    has_told = any(line.mark or is_sentence(line.text) or line.kind == "record" for line in page.fresh)
    has_id = any(len(token.text) > 1 and not token.is_word for token in tokens_of("/".join(page.url.split("/")[3:])))
    return _leads_on(page, position) and not has_told and not has_id
