"""The questions and approvals that wait for the user."""

import asyncio
from collections.abc import Awaitable, Mapping
from typing import cast

from tabwright.errors import TabwrightError
from tabwright.events import Answered, Approval, Choice, Emit, Question
from tabwright.phrases import phrase


async def first_answer(from_user: Awaitable[str], by_itself: "asyncio.Future[str] | None") -> str:
    if by_itself is None:
        return await from_user
    asking = asyncio.ensure_future(from_user)
    try:
        await asyncio.wait([asking, by_itself], return_when=asyncio.FIRST_COMPLETED)
        return (asking if asking.done() else by_itself).result()
    finally:
        asking.cancel()


class Questions:
    def __init__(self, emit: Emit) -> None:
        self._emit = emit
        self.open: dict[str, tuple[Question | Approval, asyncio.Future[str]]] = {}
        self.are_relayed = False  # they are put to the user in the conversation that started this one

    async def ask(self, question: Question | Approval, by_itself: "asyncio.Future[str] | None" = None) -> str:
        """`by_itself` answers in the user's place, if it ends first."""
        answer: str | None = None
        future: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.open[question.id] = question, future
        self._emit(question)
        try:
            return (answer := await first_answer(future, by_itself))
        finally:
            del self.open[question.id]
            self._emit(Answered(question.id, answer))

    @property
    def first_question(self) -> Question | None:
        """The one that typed words answer. An approval takes only its own choices."""
        waiting = (question for question, future in self.open.values() if not future.done())
        return next((question for question in waiting if isinstance(question, Question)), None)

    async def approve(self, approval: Approval) -> Choice:
        return cast(Choice, await self.ask(approval))

    def answer(self, question_id: str, answer: str, corrections: Mapping[int, str] | None = None) -> None:
        question, future = self.open.get(question_id, (None, None))
        if future is None or future.done():
            raise TabwrightError("not_found", phrase("question_closed"))
        if isinstance(question, Approval) and answer not in question.choices:
            raise TabwrightError("invalid_arguments", phrase("answer_not_offered", choices=", ".join(question.choices)))
        if corrections:
            if not isinstance(question, Approval) or not all(_may_be(question, *pair) for pair in corrections.items()):
                raise TabwrightError("invalid_arguments", phrase("correction_not_offered"))
            question.corrections = dict(corrections)
        future.set_result(answer)


def _may_be(approval: Approval, place: int, value: str) -> bool:
    fields = approval.review.fields if approval.review else []
    if not 0 <= place < len(fields):
        return False
    if fields[place].editor == "choice":
        return value in fields[place].options
    return value in ("true", "false") if fields[place].editor == "box" else fields[place].editor is not None
