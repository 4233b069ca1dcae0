"""What a call gives, whoever made it."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

from tabwright.bridge.protocol.pages import Control
from tabwright.errors import TabwrightError
from tabwright.phrases import Phrase
from tabwright.store.messages import Image
from tabwright.store.outcome import StepOutcome
from tabwright.tools.cutting import Cut
from tabwright.tools.plan import Plan

if TYPE_CHECKING:
    from tabwright.documents.tables import Table


@dataclass(frozen=True)
class ToolResult:
    """A handler returns one if it has more to give than a value. The runner fills in the rest."""

    value: Any  # JSON values only, once the runner has it
    _: KW_ONLY
    error: TabwrightError | None = None
    tab_id: int | None = None  # the tab that the call worked on or opened; by default that of its plan
    images: Sequence[Image] = ()  # for a model that sees
    image_fields: Mapping[str, Any] | None = None  # those of `value` that differ for whoever gets the images
    controls: Sequence[Control] = ()  # of the page that was read, if the caller wants data
    table: "Table | None" = None  # the whole of the one that was read, if the caller wants data
    troubles: Sequence[str] = ()  # what went wrong though the call did not, which a script might pass over
    warnings: Sequence[Phrase] = ()  # those that `value` gives in English, for a page to word
    outcome: StepOutcome = field(default_factory=StepOutcome)  # as much of it as the handler knows
    cut: Cut | None = None  # how it is made to fit a model's window
    plan: Plan | None = None  # None if the call failed before it had one
    has_run: bool = False  # False if it failed before it could do anything, as when it was refused

    @classmethod
    def failure(cls, error: TabwrightError, plan: Plan | None = None) -> "ToolResult":
        return cls(error.as_result(), error=error, plan=plan)

    @property
    def value_beside_images(self) -> Any:
        return self.value | self.image_fields if self.image_fields else self.value

    def require(self) -> Any:
        """The value of a call that nothing can go on without. Raises its failure."""
        if self.error:
            raise self.error
        return self.value
