"""What the user agreed to by recording a step: the sums beside its control, and the questions of its page."""

import uuid
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Literal

from msgspec.structs import replace

from tabwright.agent.conversation import Conversation
from tabwright.agent.permissions.sites import place
from tabwright.agent.steps import traits_of, writes_of
from tabwright.agent.witness import Observed
from tabwright.errors import TabwrightError
from tabwright.events import Approval, Concern
from tabwright.phrases import Phrase, joined, phrase
from tabwright.routines import editing
from tabwright.routines.figures import readings
from tabwright.routines.judging import Verdict
from tabwright.routines.placeholders import filled
from tabwright.routines.progress import Progress
from tabwright.routines.volatile import base_language, volatile
from tabwright.routines.words import Reader, generalised
from tabwright.store.entries import Step
from tabwright.store.routines import Expect, RoutineFiles
from tabwright.tools.plan import Plan

MAX_QUESTIONS = 10


def higher_amount(
    amounts: Sequence[str], expect: Expect, values: Mapping[str, str], recorded_values: Mapping[str, str]
) -> str | None:
    """Each sum is held to the recorded one of its rank, since a balance may stand beside a price."""
    if expect.amounts is None:
        return None
    recorded = sorted(map(_worth, expect.amounts), reverse=True)
    currencies = set(map(_currency, expect.amounts))
    # An input is a sum if it was one in the recording. A postcode is none.
    sums = {worth for amount in expect.amounts for worth in _readings(amount)}
    inputs = {
        worth
        for name, value in values.items()
        if _readings(recorded_values.get(name, "")) & sums
        for worth in _readings(value)
    }
    for rank, amount in enumerate(sorted(amounts, key=_worth, reverse=True)):
        if not recorded and not _currency(amount):
            continue  # on a page that had no price, it may be any figure
        if currencies - {""} and _currency(amount) not in {"", *currencies}:
            return amount
        limit = recorded[rank] if rank < len(recorded) else max(recorded, default=Decimal(0))
        if _worth(amount) > max(limit, Decimal(str(expect.ceiling or 0))) and not _readings(amount) & inputs:
            return amount
    return None


class Consent:
    """Asks for what differs. "Always" goes into the routine's file."""

    def __init__(self, conversation: Conversation, progress: Progress, save: Callable[[], None]) -> None:
        self._conversation, self._progress, self._save = conversation, progress, save
        self._files = RoutineFiles(conversation.agent.services.paths)
        self._approved: list[list[str]] = []  # sums, in this run

    async def require_amounts(self, tool: str, plan: Plan, expect: Expect | None) -> None:
        amounts = plan.elements[-1].amounts if plan.elements else []
        if expect is None or amounts in self._approved:
            return
        if (amount := higher_amount(amounts, expect, self._progress.values, self._progress.recorded)) is None:
            return
        refusal = phrase("amount_higher", amount=amount, recorded=", ".join(expect.amounts or ["0"]))
        detail = f"{plan.elements[-1].name}: {amount}"
        if await self._ask("amount", tool, plan.tab.url if plan.tab else "", detail, refusal, self._can_keep(expect)):
            self._keep(lambda known: replace(known, ceiling=float(_worth(amount))))
        self._approved.append(amounts)

    def questions(self, expects: Sequence[Expect | None]) -> list[str]:
        return [filled(text, self._progress.values) for expect in expects if expect for text in expect.asks]

    async def answering(
        self, run: Callable[[], Awaitable[Observed]], expect: Expect | None, values: Callable[[Step], Mapping[str, str]]
    ) -> Observed:
        """Makes a call. A dialog can't be held open, so a new one is dismissed, judged, and then brought up again."""
        caller = self._conversation.agent.caller
        accepted = caller.accepted_questions = self.questions([expect])
        while True:
            result, made = await run()
            asked = [
                dialog.text for dialog in made.outcome.dialogs if dialog.is_question and dialog.outcome == "dismissed"
            ]
            if not asked or made.arguments.get("dismiss") or made.inner:
                return result, made
            traits = traits_of(made.tool)
            if writes_of(made):
                raise Verdict("unknown", phrase("question_after_sending", question=asked[0]))
            if asked[0] in accepted or len(accepted) >= MAX_QUESTIONS or (traits.typed and not traits.sets_value):
                raise Verdict("failed", phrase("question_new", question=asked[0]))
            await self._require_question(made, asked[0], expect, {**self._progress.values, **values(made)})
            accepted.append(asked[0])

    async def _require_question(
        self, made: Step, question: str, expect: Expect | None, values: Mapping[str, str]
    ) -> None:
        progress, language = self._progress, base_language(made.outcome.page.language if made.outcome.page else "")
        reader = Reader(values, progress.recorded, language, has_exact_figures=True)
        if expect and any(reader.says(recorded, question) for recorded in expect.asks):
            return
        progress.acting_since = 0  # it was dismissed, so nothing has been done
        self._save()
        refusal = phrase("question_new", question=question)
        if await self._ask("question", made.tool, made.url or "", question, refusal, self._can_keep(expect)):
            asks = generalised(question, values, language)
            self._keep(lambda known: replace(known, asks=[*known.asks, asks]))

    async def _ask(
        self, kind: Literal["amount", "question"], tool: str, url: str, detail: str, refusal: Phrase, can_keep: bool
    ) -> bool:
        """Whether it holds for later runs too."""
        if self._conversation.agent.caller.ask is None:
            raise TabwrightError("denied", joined(refusal, phrase("routine_unattended")))
        approval = Approval(uuid.uuid4().hex, tool, detail, [Concern(kind, place(url).site)], ["once", "deny"])
        if can_keep:
            approval.choices.insert(1, "always")
        if (choice := await self._conversation.questions.approve(approval)) == "deny":
            raise TabwrightError("denied", joined(refusal, phrase("routine_told_no")))
        return choice == "always"

    def _can_keep(self, expect: Expect | None) -> bool:
        """Not for a script's or the agent's calls, which are no steps of the file."""
        step = self._progress.routine.steps[self._progress.done]
        return expect is step.expect and not traits_of(step.tool).calls_tools and not self._progress.mismatch

    def _keep(self, change: Callable[[Expect], Expect]) -> None:
        progress = self._progress
        with suppress(TabwrightError):  # its step has been removed meanwhile
            editing.change_expect(progress.name, progress.routine, progress.done, change, self._files)


def highest(amounts: Sequence[str]) -> Decimal:
    return max(map(_worth, amounts), default=Decimal(0))


def _readings(amount: str) -> frozenset[Decimal]:
    figure = volatile("number").search(amount)
    return readings(figure[0]) if figure else frozenset()


def _worth(amount: str) -> Decimal:
    return max(_readings(amount), default=Decimal(0))


def _currency(amount: str) -> str:
    return volatile("number").sub("", amount).strip(" .")
