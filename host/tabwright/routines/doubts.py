"""Keeping what an unknown step's page answered, so that the user can accept it later."""

from collections.abc import Callable

import msgspec

from tabwright.routines.checks import Particulars, harmless_in, proposed
from tabwright.routines.judging import Verdict
from tabwright.routines.placeholders import each_text
from tabwright.routines.progress import Doubt, Progress
from tabwright.store.routines import Check, Expect, ExpectedCall


def note_doubt(
    progress: Progress,
    verdict: Verdict,
    particulars: Particulars,
    hidden: Callable[[str], str],
    call: ExpectedCall | None = None,
) -> None:
    """Of a script's calls, one of each kind is kept."""
    if verdict.outcome != "unknown":
        return
    doubt = Doubt(progress.done, verdict.reason, verdict.said, call=call, is_unchecked=verdict.is_unchecked)
    if page := verdict.page:
        # An empty check accepts a page that says nothing.
        checks = [proposed(page, particulars) or Check()]
        harmless = harmless_in(page, particulars.values)
        doubt.page, doubt.expect = page, Expect(True, checks, known_harmless=harmless, shows_login=page.wants_login)
    doubt = msgspec.convert(each_text(msgspec.to_builtins(doubt), hidden), Doubt)
    others = [known for known in progress.doubts if (known.step, known.call) != (doubt.step, call)]
    progress.doubts = [*others, doubt]
