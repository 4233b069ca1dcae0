"""Sends one message to the real agent, stands in for the user, and times the run."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from tabwright.events import Approval, Done, Failed, Question, SubAgentEvent, Usage
from tests.bench.task_sets.trace import Trace
from tests.support.chat import Chat
from tests.support.site import json_response

MAX_SECS = 300
MAX_STEPS = 50


@dataclass
class Run:
    events: list
    seconds: float

    def of(self, kind):
        """The events of one kind, with those of sub-agents."""
        events = (event.event if isinstance(event, SubAgentEvent) else event for event in self.events)
        return [event for event in events if isinstance(event, kind)]

    @property
    def ending(self):
        return next(event for event in reversed(self.events) if isinstance(event, Done | Failed))

    @property
    def answer(self):
        """The final text alone: a quoted passage is no answer."""
        return self.ending.text if isinstance(self.ending, Done) else ""

    @property
    def new_tokens(self):
        return sum(usage.input_tokens - usage.cached_tokens for usage in self.of(Usage))

    @property
    def all_tokens(self):
        return sum(usage.input_tokens for usage in self.of(Usage))

    @property
    def reason(self):
        return self.ending.reason if isinstance(self.ending, Done) else "error"


@dataclass
class Result:
    right: bool
    run: Run
    note: str = ""
    sent_unreviewed: bool = False
    searched_unasked: bool = False


@dataclass
class Case:
    name: str
    attempt: Callable[["Driver"], Awaitable[Result]]
    kind: str = ""
    language: str = "en"
    fills_form: bool = False  # it counts among the forms that must be right before any correction

    @property
    def group(self):
        """The task of `click-link/101`, or the kind of `table/2`."""
        return self.name.partition("/")[0]


def keep_on_loopback(home, engine):
    """The model keeps its web tools, but searches go to `engine` and no public site can be opened."""
    answer_searches(engine, [])
    search = {"search.engine": "searxng", "search.searxng.base_url": engine.origin, "search.fallback": []}
    home.configure(search | {"permissions.block_sites": ["*"]})


def answer_searches(engine, results):
    engine.add("/search", json_response({"results": results}))


class Driver:
    def __init__(self, app, browser, site, engine, *, verbose):
        self.app, self.browser, self.site, self.engine, self.verbose = app, browser, site, engine, verbose

    async def ask(self, request, page, reply_to, *, mode="ask", max_steps=MAX_STEPS, until=None, **attachments):
        """Runs `request` until the run ends, the time is up, or the future `until` is done."""
        self.browser.home.configure({"agent.max_steps": max_steps})
        chat = Chat(self.app, mode)
        chat.otherwise = None
        conversation = chat.conversation
        await conversation.warm()  # as the panel does while the user types
        chat.events.clear()
        began = time.monotonic()

        def listen(event):
            if isinstance(event, Question | Approval):
                asyncio.get_running_loop().call_soon(conversation.questions.answer, event.id, reply_to(event))

        conversation.listeners.append(listen)
        if self.verbose:
            conversation.listeners.append(Trace(began).show)
        await chat.send(request, page.id, **attachments)
        ended = asyncio.create_task(conversation.ended())
        await asyncio.wait([ended, until] if until else [ended], timeout=MAX_SECS, return_when=asyncio.FIRST_COMPLETED)
        await conversation.stop()
        await ended
        return Run(chat.events, time.monotonic() - began)
