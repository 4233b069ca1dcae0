"""A check in words, for the terminal and for the routine's page."""

from collections.abc import Iterator

from tabwright.phrases import Phrase, phrase
from tabwright.store.routines import Check, Expect, RoutineStep


def step_checks(step: RoutineStep) -> list[Phrase]:
    expects = [step.expect, *(call.expect for call in step.calls)]
    return [said for expect in expects if expect for said in _expect_in_words(expect)]


def _expect_in_words(expect: Expect) -> Iterator[Phrase]:
    for number, check in enumerate(expect.checks):
        if number:
            yield phrase("check_or")
        yield from check_in_words(check)
    yield from (phrase("check_asks", text=text) for text in expect.asks)
    yield from (phrase("check_downloads", path=path) for path in expect.downloads)
    if expect.amounts:
        yield phrase("check_amounts", amounts=", ".join(expect.amounts))
    if expect.ceiling is not None:
        yield phrase("check_ceiling", ceiling=expect.ceiling)


def check_in_words(check: Check) -> Iterator[Phrase]:
    yield from (phrase("check_says", text=text) for text in check.says)
    yield from (phrase("check_row", text=text) for text in check.rows)
    yield from (phrase("check_removes", text=text) for text in check.removes)
    yield from (phrase("check_sends", request=request) for request in check.sends)
    if check.reaches:
        yield phrase("check_reaches", path=check.reaches)
    if not check.allows_other_words:
        yield phrase("check_no_other_words")
