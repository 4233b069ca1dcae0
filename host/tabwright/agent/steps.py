"""What kind of thing a call is, by its tool's traits, and whether it took effect."""

from collections.abc import Sequence

from tabwright.agent.permissions.sites import place
from tabwright.agent.toolbox import declared_tools
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.entries import Step
from tabwright.store.outcome import PENDING, PageOutcome, SentRequest, TookEffect
from tabwright.tools.definition import NO_TRAITS
from tabwright.tools.plan import Effect, Plan
from tabwright.tools.traits import Arguments, Traits

# After these, a field holds no more than what the next try replaces.
FIELD_ERRORS = ("not_found", "ambiguous", "stale", "hidden", "covered", "disabled", "mismatch", "invalid_arguments")
LEAST_FIRST: list[TookEffect] = ["no", "maybe", "yes"]


def traits_of(tool: str) -> Traits:
    declared = declared_tools().get(tool)
    return declared.traits if declared else NO_TRAITS


def effect_of(tool: str) -> Effect:
    """A custom or MCP tool may do anything."""
    declared = declared_tools().get(tool)
    return declared.effect if declared else Effect.RUNS_COMMAND


def activates(tool: str, arguments: Arguments, targets: Sequence[ElementDescriptor] | None) -> bool:
    """Whether it presses something other than a link that leads to another address."""
    is_plain_link = bool(targets and targets[-1].role == "link" and targets[-1].markup)
    return traits_of(tool).presses(arguments) and not is_plain_link


def own_requests(page: PageOutcome) -> list[SentRequest]:
    """Without the scripts' requests to other sites, most of which count visitors."""
    return [sent for sent in page.requests if sent.is_page or place(sent.url).site == place(page.url).site]


def writes_of(step: Step) -> list[SentRequest]:
    return [sent for sent in own_requests(step.outcome.page) if sent.is_write] if step.outcome.page else []


def took_effect(step: Step, plan: Plan) -> TookEffect:
    """Of a call that has run. This is the one place that decides it."""
    outcome = step.outcome
    if traits_of(step.tool).calls_tools:
        effects = [inner.outcome.took_effect for inner in step.inner]
        return max([*effects, "maybe" if outcome.error == "timeout" else "no"], key=LEAST_FIRST.index)
    if plan.effect is Effect.RUNS_COMMAND:
        return "maybe" if outcome.error or outcome.exit_code or outcome.timed_out else "yes"
    if plan.effect is Effect.ACTS:
        return _on_page(step)
    return "yes" if plan.writes_workspace and not outcome.error else "no"


def _on_page(step: Step) -> TookEffect:
    outcome, traits, writes = step.outcome, traits_of(step.tool), writes_of(step)
    if any(sent.status != PENDING and not sent.has_failed for sent in writes):
        return "yes"
    if writes:
        return "no" if all(sent.was_refused for sent in writes) else "maybe"
    if not traits.shows_outcome:
        return "no"
    if outcome.error:
        is_untouched = outcome.page and (
            not outcome.page.has_begun or (traits.sets_value and outcome.error in FIELD_ERRORS)
        )
        return "no" if is_untouched else "maybe"
    is_declined = any(dialog.is_question and dialog.outcome == "dismissed" for dialog in outcome.dialogs)
    if outcome.invalid_fields or is_declined:
        return "no"
    return "maybe" if activates(step.tool, step.arguments, step.target) else "no"
