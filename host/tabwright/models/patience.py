"""Waiting for one reply: through a server's silence and between tries, with a word to the user all along."""

import asyncio
import math
import random
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager

from tabwright.errors import TabwrightError
from tabwright.events import Emit, Event, Status
from tabwright.models.endpoint import Endpoint
from tabwright.models.failures import Failure
from tabwright.phrases import phrase

RETRIES = 4
CONNECT_RETRIES = 2  # a wrong address should be told soon
FIRST_WAIT_SECS = 0.5
# Most rate limits are counted by the minute, which these waits add up to.
BUSY_RETRIES = 6
FIRST_BUSY_WAIT_SECS = 1.0
MAX_WAIT_SECS = 120
STATUS_SECS = 5.0
MAX_STATUS_CHARS = 120  # of the server's own words


class Patience:
    """Silence counts across tries, so a gateway that hangs up on a silent model doesn't start the clock anew."""

    def __init__(self, endpoint: Endpoint, retries: int, emit: Emit) -> None:
        self._who, self._stall_secs, self._retries, self._emit = endpoint.who, endpoint.stall_secs, retries, emit
        self._tries = 0
        self._silent_before = 0.0  # in earlier tries
        self._heard_at = time.monotonic()
        self._deadline: asyncio.Timeout | None = None
        self._says_waiting = self._shows_progress = False

    def emit(self, event: Event) -> None:
        """For the turn's own events, so that a progress bar isn't replaced."""
        self._shows_progress = isinstance(event, Status) and event.fraction is not None
        self._emit(event)

    @asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        """Ends a request of which nothing is `heard` for too long."""
        self._heard_at = time.monotonic()
        try:
            async with asyncio.timeout(self._stall_secs - self._silent_before) as self._deadline:
                with self.saying_so():
                    yield
        except TimeoutError:
            said = phrase("model_stalled", who=self._who, seconds=self._stall_secs)
            raise Failure("model_stalled", said) from None
        finally:
            self._silent_before = self._silent_secs

    def saying_so(self) -> AbstractContextManager[None]:
        """Says that it waits, for as long as nothing is heard."""
        return _every(STATUS_SECS, self._say_waiting)

    def heard(self) -> None:
        """The reply has grown. A keep-alive doesn't count."""
        self._silent_before, self._heard_at = 0, time.monotonic()
        if self._deadline and not self._deadline.expired():
            self._deadline.reschedule(asyncio.get_running_loop().time() + self._stall_secs)
        if self._says_waiting:  # a call's arguments come with no event that would replace it
            self._says_waiting = False
            self._emit(Status.of(phrase("model_answering", who=self._who)))

    async def wait_or_raise(self, failure: Failure) -> None:
        if not failure.passing or self._tries >= self._allowed(failure):
            raise failure
        wait = self._wait(failure)
        if wait > MAX_WAIT_SECS:
            raise TabwrightError(
                failure.code, phrase("model_asks_to_wait", cause=failure.phrase, minutes=math.ceil(wait / 60))
            )
        self._tries += 1
        end = time.monotonic() + wait
        cause = failure.phrase.shortened(MAX_STATUS_CHARS)

        def count_down() -> None:
            self._emit(
                Status.of(phrase("model_retrying", cause=cause, seconds=max(math.ceil(end - time.monotonic()), 1)))
            )

        count_down()
        with _every(STATUS_SECS, count_down):
            await asyncio.sleep(wait)
        self._says_waiting = True
        self._emit(Status.of(phrase("model_asked_again", who=self._who)))

    def _allowed(self, failure: Failure) -> int:
        if failure.code == "model_unreachable":
            return min(self._retries, CONNECT_RETRIES)
        return BUSY_RETRIES if failure.is_busy and self._retries else self._retries

    def _wait(self, failure: Failure) -> float:
        first = FIRST_BUSY_WAIT_SECS if failure.is_busy else FIRST_WAIT_SECS
        backoff: float = first * 2**self._tries * random.uniform(1, 1.2)
        if failure.wait is None:
            return backoff
        # A named wait that didn't help may be taken up by other requests each time.
        return max(failure.wait, backoff) if self._tries else failure.wait

    @property
    def _silent_secs(self) -> float:
        return self._silent_before + time.monotonic() - self._heard_at

    def _say_waiting(self) -> None:
        if time.monotonic() - self._heard_at >= STATUS_SECS * 0.9 and not self._shows_progress:
            self._says_waiting = True
            self._emit(Status.of(phrase("model_silent", who=self._who, seconds=round(self._silent_secs))))


@contextmanager
def _every(seconds: float, action: Callable[[], None]) -> Iterator[None]:
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle

    def tick() -> None:
        nonlocal timer
        timer = loop.call_later(seconds, tick)
        action()

    timer = loop.call_later(seconds, tick)
    try:
        yield
    finally:
        timer.cancel()
