"""How a site took what a step sent it."""

from urllib.parse import urlsplit

from tabwright.agent.steps import writes_of
from tabwright.events import Outcome
from tabwright.phrases import Phrase, phrase
from tabwright.store.entries import Step
from tabwright.store.outcome import PageOutcome
from tabwright.tools.summaries import short

MAX_ANSWER_CHARS = 200
FEW_LINES = 3  # more new lines than this are a page, and no answer


def answer_to(step: Step) -> tuple[Outcome, Phrase | None]:
    page, writes = step.outcome.page, writes_of(step)
    if page is None:
        return "unknown", phrase("receipt_no_answer")
    errors, words = page.marked("error"), _words_of(page)
    said = phrase("receipt_page_said", words=short(" ".join(words), MAX_ANSWER_CHARS)) if words else None
    if failed := [sent for sent in writes if sent.has_failed]:
        is_refused = all(sent.was_refused for sent in writes)
        status = phrase("receipt_status", status=failed[0].status) if failed[0].status > 0 else None
        return "failed" if is_refused else "unknown", (said if errors else status) or phrase("receipt_no_answer")
    if writes and step.outcome.took_effect != "yes":
        return "unknown", phrase("receipt_no_answer")
    if is_led_to_login(step):
        return "unknown", phrase("site_wants_login")
    has_moved_on = any(sent.was_redirected for sent in writes)
    if errors:
        # A new page may mark anything as a danger, and one that reports success may too.
        return "unknown" if has_moved_on or page.marked("message") else "failed", said
    # A form that comes back whole, with nothing marked, may have been saved or refused.
    is_form_again = any(sent.is_page for sent in writes) and not any(line.kind == "control" for line in page.gone)
    if not writes or (is_form_again and not has_moved_on and not page.marked("message")):
        return "unknown", said
    return "succeeded", said


def is_led_to_login(step: Step) -> bool:
    page = step.outcome.page
    if page is None or not page.wants_login or page.marked("message"):
        return False
    return urlsplit(page.url).path != urlsplit(step.url or "").path


def _words_of(page: PageOutcome) -> list[str]:
    texts = [line.text for line in page.fresh if line.kind in ("text", "heading")]
    headings = [line.text for line in page.fresh if line.kind == "heading"]
    marked = [*page.marked("error"), *page.marked("message")]
    return marked[:FEW_LINES] or (texts if len(texts) <= FEW_LINES else headings[:1])
