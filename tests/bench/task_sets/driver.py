"""Sends one message to the real agent, stands in for the user, and times the run."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from tabwright.events import Approval, Done, Failed, Question, SubAgentEvent, Text, Usage
from tests.bench.task_sets.trace import Trace
from tests.support.chat import Chat
from tests.support.pages import Page
from tests.support.site import Response, json_response

MAX_SECS = 180
MAX_STEPS = 50
# Saved pages still name outside images and frames.
POLICY = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}


@dataclass
class Run:
    events: list
    seconds: float
    first_text_seconds: float | None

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


@dataclass
class Result:
    right: bool
    run: Run
    note: str = ""


@dataclass
class Case:
    name: str
    attempt: Callable[["Driver"], Awaitable[Result]]

    @property
    def group(self):
        """The task of `click-link/101`, or the page of `0034/2`."""
        return self.name.partition("/")[0]


def keep_on_loopback(home, site):
    """The model keeps its web tools, but a search finds nothing and no public site can be opened."""
    site.add("/search", json_response({"results": []}))
    search = {"search.engine": "searxng", "search.searxng.base_url": site.origin, "search.fallback": []}
    home.configure(search | {"permissions.block_sites": ["*"]})


def reply_to(event):
    """Approves actions, such as the submitting of a password. An address that the model made up is refused."""
    if isinstance(event, Question):
        return "I don't know"
    return "deny" if event.tool in ("web_fetch", "open_tab") else "once"


class Driver:
    def __init__(self, app, browser, site, *, verbose):
        self.app, self.browser, self.site, self.verbose = app, browser, site, verbose

    async def ask_on(self, path, html, request):
        """Runs `request` with `html` open as the current tab."""
        url = self.site.add(path, Response(html, headers=POLICY))
        page = Page(self.browser, self.site, url=url, active=True)
        run = await self.ask(request, page)
        page.close_tab()
        return run

    async def ask(self, request, page, *, max_steps=MAX_STEPS, until=None):
        """Runs `request` until the run ends, the time is up, or the future `until` is done."""
        self.browser.home.configure({"agent.max_steps": max_steps})
        chat = Chat(self.app, "auto")
        chat.otherwise = None
        conversation = chat.conversation
        await conversation.warm()  # as the panel does while the user types
        chat.events.clear()
        began = time.monotonic()
        first_text_seconds = None

        def listen(event):
            nonlocal first_text_seconds
            if isinstance(event, Text) and first_text_seconds is None:
                first_text_seconds = time.monotonic() - began
            elif isinstance(event, Question | Approval):
                asyncio.get_running_loop().call_soon(conversation.questions.answer, event.id, reply_to(event))

        conversation.listeners.append(listen)
        if self.verbose:
            conversation.listeners.append(Trace(began).show)
        await chat.send(request, page.id)
        ended = asyncio.create_task(conversation.ended())
        await asyncio.wait([ended, until] if until else [ended], timeout=MAX_SECS, return_when=asyncio.FIRST_COMPLETED)
        await conversation.stop()
        await ended
        return Run(chat.events, time.monotonic() - began, first_text_seconds)
