"""What a tool may ask of the permission check. `agent.permissions` alone decides the answers."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Literal

from tabwright.bridge.protocol.tabs import Tab
from tabwright.bridge.protocol.triggers import Clearance, Hold
from tabwright.events import Choice, Review, ReviewField, TablePreview
from tabwright.store.grant import Grant
from tabwright.tools.plan import Plan


@dataclass(frozen=True)
class Script:
    """A call that makes calls. Only `run_tools` has code."""

    code: str = ""
    acts: bool = False  # some of its calls will act on a page
    first_commit: Callable[[], Awaitable[Review | list[ReviewField]]] | None = None


@dataclass(frozen=True)
class Draft:
    """Calls that the user sees on one card, and may correct, before any of them is made."""

    kind: Literal["form", "tabs", "inputs"]
    subject: str  # the site, or the routine
    tools: Sequence[str]  # those that the card stands for
    plans: Sequence[Plan]
    review: Review


@dataclass(frozen=True)
class Reviewed:
    choice: Choice
    corrections: dict[int, str]


class Guard:
    """This one allows everything."""

    def for_calls(self, count: int) -> Sequence["Guard"]:
        """A guard for each call of one step. Each remembers what its own call was granted."""
        return [self] * count

    def for_call(self) -> "Guard":
        return self.for_calls(1)[0]

    def for_script(self, script: Script) -> "Guard":
        """For the calls that one call makes."""
        return self

    def for_inner_call(self) -> "Guard":
        """From `for_script`'s guard. It judges by all that has been read by now."""
        return self

    def site_of(self, url: str) -> str:
        return "/".join(url.split("/", 3)[:3])

    async def admit(self, tool: str, plan: Plan) -> None:
        """Returns if the call may go ahead, perhaps after asking the user. Raises `denied` if not."""

    async def admit_hop(self, url: str, addresses: Sequence[str]) -> None:
        """Before each connection of a fetch, redirects too. `addresses` is empty behind the user's proxy.

        It may ask the user, as may `admit_arrival`, so call both off the clock.
        """

    async def admit_arrival(self, tab: Tab) -> None:
        """Before a result shows a page that a redirect or an action led to. Raises `denied` if it may not."""

    @property
    def judges_presses(self) -> bool:
        """Whether an action must wait for `admit_hold` at each press, question and request to delete."""
        return False

    def would_ask(self, plan: Plan) -> bool:
        """Whether `admit` would ask the user, or refuse for the mode, whatever the plan presses."""
        return False

    async def admit_hold(self, hold: Hold) -> Clearance:
        """Raises `denied` if the action may not go on. It may ask the user, so call it off the clock."""
        return "approved"

    @contextmanager
    def reviewing_forms(self) -> Iterator[None]:
        """Meanwhile no grant lets a form be sent without a card of its fields."""
        yield

    @asynccontextmanager
    async def review(self, draft: Draft) -> AsyncIterator[Reviewed | None]:
        """The calls in its block are approved. None if the user needn't be asked. Raises `denied` after a no."""
        yield None

    def consequential_presses(self) -> list[Grant]:
        """Those that this call has made, each as the grant that would cover it."""
        return []

    def blocked_sites(self) -> list[str]:
        """Hosts whose frames are never read or acted on. Each stands for its subdomains too."""
        return []

    def is_blocked(self, url: str) -> bool:
        return False

    def sites_of(self, urls: Iterable[str]) -> list[str] | None:
        """What the extension is told, to keep it to the frames of these pages' sites. None allows every frame."""
        return None

    def may_see_frame(self, url: str) -> bool:
        """Whether it can be read without a question."""
        return True

    @property
    def reads_only(self) -> bool:
        """Whether the user has chosen read mode."""
        return False

    def may_only_read(self, tab: Tab) -> bool:
        """Whether its page can be read without a question, but not acted on."""
        return False

    def redact(self, tab: Tab) -> dict[str, object] | None:
        """All that a model may know of a tab outside its scope. None if it may know everything."""
        return None

    def typed_secret(self, secret: str) -> None:
        """The call has given this to a page, which only then turned out to ask for a secret."""

    def has_typed_secret(self, text: str) -> bool:
        """Whether it holds what an earlier call put into a password or card field."""
        return False

    def opened(self, tab_id: int) -> None:
        """The conversation opened this tab, so it is its own."""

    def sources(self) -> frozenset[str]:
        """The private sources that had been read when the call was written."""
        return frozenset()

    def saw_sources(self, sources: Iterable[str]) -> None:
        """Those that a routine has read for the call."""

    def saw_result(self, value: object) -> None:
        """What the admitted call gave its caller."""

    def saw_table(self, table: TablePreview) -> None:
        """A script's approvals show the table that it has read."""

    def saw_links(self, urls: Iterable[str], tab: Tab | None = None) -> None:
        """URLs that the model did not write: from a search or a public page, or else from this tab."""
