"""A conversation in the test's own process, with a user who answers as told."""

import asyncio
from collections import deque

from tabwright.agent.receipts.undo import start_undo
from tabwright.agent.user_input import from_panel
from tabwright.events import Approval, Question, Receipt, SubAgentEvent, ToolFinished


class Chat:
    def __init__(self, app, mode=None, conversation=None):
        self.app = app
        self.conversation = conversation or app.conversations.new(mode)
        self.events = []
        self.answers = deque()  # to questions and approvals, in order
        self.otherwise = "deny"  # to an approval after those; None leaves it open
        self.reply = None  # the same, to a question
        self.at_login = None  # the same, to a hand-over
        self.conversation.listeners.append(self._listen)

    async def send(self, text, tab=None, **attachments):
        self.conversation.send(await from_panel(self.app.services.browser, text, tab, **attachments))

    async def say(self, text, tab=None, **attachments):
        """Gives the event that ends the run."""
        await self.send(text, tab, **attachments)
        return await self.conversation.ended()

    async def undo(self, *items, receipt=None):
        """Of the latest run's receipt. Gives the items of its own receipt."""
        receipt = receipt or [one for one in self.of(Receipt) if not one.undoes][-1]
        start_undo(self.conversation, receipt.id, [item.id for item in items] or None)
        await self.conversation.ended()
        return self.of(Receipt)[-1].items

    @property
    def receipt(self):
        """The items of the receipt that came right before the last run's end."""
        return self.events[-2].items if isinstance(self.events[-2], Receipt) else []

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def of_sub_agents(self, kind):
        return [event.event for event in self.of(SubAgentEvent) if isinstance(event.event, kind)]

    @property
    def results(self):
        return [event.result for event in self.of(ToolFinished)]

    @property
    def concerns(self):
        """For each approval, what it was about."""
        return [[(one.kind, one.subject) for one in approval.concerns] for approval in self.of(Approval)]

    async def until(self, condition):
        async with asyncio.timeout(60):
            while not (found := condition()):
                await asyncio.sleep(0.005)
        return found

    def soon(self, function, *arguments):
        asyncio.get_running_loop().call_soon(function, *arguments)

    def _listen(self, event):
        self.events.append(event)
        if isinstance(event, Question | Approval):
            fallback = self.otherwise if isinstance(event, Approval) else self.reply
            if isinstance(event, Question) and event.tab_id is not None:
                fallback = self.at_login
            if answer := self.answers.popleft() if self.answers else fallback:
                self.soon(self.conversation.questions.answer, event.id, answer)


def assert_well_paired(messages):
    """As providers demand: each call has one result, in order, before anything else is said."""
    owed = []
    for message in messages:
        if message["role"] == "tool":
            assert owed and owed.pop(0) == message["tool_call_id"]
        else:
            assert not owed
            owed = [call["id"] for call in message.get("tool_calls") or []]
            assert len(set(owed)) == len(owed)
    assert not owed
