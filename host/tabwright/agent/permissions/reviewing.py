"""What a small model may do only after the user has seen it on a card, and what that card then stands for."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from tabwright.agent.permissions.consequential import Press
from tabwright.events import Concern

TICKS = ("☑", "☐")


@dataclass
class Reviewing:
    """Shared by all calls of a conversation."""

    is_on: bool = False
    tools: Sequence[str] = ()  # with `concerns` and `press`, what the present card stands for
    concerns: Sequence[Concern] = ()
    press: Press | None = None

    def wants(self, press: Press) -> bool:
        trigger = press.trigger
        if trigger.kind == "choice" and self.tools:  # it is a value on the present card
            return False
        has_fields = any(not field.is_hidden for field in trigger.review.fields)
        return self.is_on and trigger.kind != "link" and (has_fields or trigger.method == "POST")

    def approved(self, tool: str) -> Sequence[Concern]:
        return self.concerns if tool in self.tools else ()

    def covers(self, press: Press) -> bool:
        if self.press is None:
            return False
        hidden = (field for field in self.press.trigger.review.fields if field.is_hidden)
        is_hidden_same = all(field in press.trigger.review.fields for field in hidden)
        return is_hidden_same and _without_boxes(press).is_as_shown(_without_boxes(self.press))

    def begin(self, tools: Sequence[str], concerns: Sequence[Concern], press: Press | None) -> None:
        self.tools, self.concerns, self.press = tools, concerns, press

    def end(self) -> None:
        self.begin((), (), None)


def _without_boxes(press: Press) -> Press:
    """A review lists only the chosen one of several, so a correction changes its labels. The job checks these."""
    review = press.trigger.review
    fields = [field for field in review.fields if field.value not in TICKS]
    return Press(replace(press.trigger, review=replace(review, fields=fields)), press.site, press.consequence)
