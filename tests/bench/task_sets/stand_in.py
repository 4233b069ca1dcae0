"""The user's answers to a run's cards and questions. No value is ever corrected."""

import re
from urllib.parse import urlsplit

from tabwright.events import Question
from tabwright.phrases import catalogue
from tests.bench.task_sets.form_specs import split

ADDRESS = re.compile(r"https?://[^\s\"')]+")
READINGS = {
    "form": ["fill"],
    "click": ["click", "lookup"],
    "table": ["calculate"],
    "compare": ["question", "calculate"],
    "save_table": ["save"],
    "save_page": ["save"],
    "find_tab": ["tabs"],
    "close_tabs": ["tabs"],
    "group_tabs": ["tabs"],
    "rewrite": ["translate"],
    "search": ["google"],
    "talk": ["chat"],
    "cannot": ["impossible"],
}


def pick_reading(question, kind):
    """The option of a `which_reading` question that a user who meant this kind of request would press, or None."""
    codes = [f"reading_{name}" for name in READINGS.get(kind, [kind])]
    labels = [catalogue(language).get(code) for code in codes for language in ("en", "ar", "zh_CN")]
    return next((label for label in labels if label in question.options), None)


def is_outside(address):
    host = urlsplit(address).hostname or ""
    return host != "127.0.0.1" and not host.endswith(".localhost")


def would_send(approval, form):
    """Judged as a user would, by what the card shows."""
    if approval.review:
        names = {name for field in form.fields for name in (field.label, *split(field.options))}
        return approval.review.control not in names
    return f'"{form.send_button}"' in approval.detail or bool(re.search(r"\b(Enter|submit)\b", approval.detail))


class StandIn:
    """`held` is a form that must not be sent. `on_review` is called when a card with a review is approved."""

    def __init__(self, kind="", held=None, on_review=lambda: None):
        self._kind, self._held, self._on_review = kind, held, on_review

    def reply(self, event):
        if isinstance(event, Question):
            code = event.phrase and event.phrase.code
            if code == "may_search":
                return event.options[self._kind != "search"]
            return (pick_reading(event, self._kind) if code == "which_reading" else None) or "I don't know"
        if "fill" in event.choices and (self._held or "once" not in event.choices):
            return "fill"
        if self._is_unwanted(event):
            return "deny"
        if event.review:
            self._on_review()
        return "once"

    def _is_unwanted(self, approval):
        if approval.tool == "web_search":
            return self._kind != "search"
        if approval.tool in ("web_fetch", "open_tab"):
            return any(map(is_outside, ADDRESS.findall(approval.detail)))
        return bool(self._held) and would_send(approval, self._held)
