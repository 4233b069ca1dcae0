"""What one conversation may see, what it has read, and what the user has granted it."""

from collections.abc import Callable, Iterable
from typing import Protocol

from tabwright.agent.permissions.queries import QueryLimits
from tabwright.agent.permissions.sites import Place, named_in, pattern, place
from tabwright.events import Review
from tabwright.store.config import Config
from tabwright.store.entries import Fact
from tabwright.store.grant import Grant
from tabwright.store.grants import GrantStore
from tabwright.store.settings import Mode
from tabwright.tools.plan import Plan

WORKSPACE = "workspace"
DETAILS = "remembered details"
OPENED_TABS = Grant("scope", "any tab that the conversation opens")
MAX_LINKS = 50_000


class Lender(Protocol):
    """A routine, as the guard of its run sees it."""

    @property
    def is_at_own_step(self) -> bool:
        """No model chooses the calls now."""

    def holds(self, grant: Grant) -> bool:
        """For any call that is made now."""

    def covers(self, grant: Grant, tool: str, plan: Plan, review: Review | None) -> bool:
        """For this call of a model's, since it is one of the routine's steps."""

    def note_press(self, grant: Grant, review: Review) -> None: ...


class Scope:
    """Shared by a conversation and its sub-agents. `remember` stores each new fact, and `hide` masks a secret there."""

    def __init__(
        self,
        conversation: str,
        mode: Mode,
        config: Config,
        grants: GrantStore,
        remember: Callable[[Fact], None] = lambda fact: None,
        hide: Callable[[str], None] = lambda secret: None,
    ) -> None:
        self.conversation, self.mode, self.config, self.grants = conversation, mode, config, grants
        self._remember, self.hide = remember, hide
        self.queries = QueryLimits()
        self._facts: set[Fact] = set()
        self.sources: set[str] = set()
        # These are not stored: a tab's id means another tab after a restart, and the others are found again.
        self.own_tabs: set[int] = set()
        self.resolved_locally: set[str] = set()
        self.typed_secrets: set[str] = set()
        self._links: set[str] = set()
        self.shares_grants_of: list[str] = []  # the earlier rows of its table
        self.routine: Lender | None = None

    def clear(self) -> None:
        """Before the facts of another version of the conversation are restored."""
        for known in (self._facts, self.sources, self._links):
            known.clear()
        self.queries = QueryLimits()

    def restore(self, fact: Fact) -> None:
        self._facts.add(fact)
        if fact.kind == "source":
            self.sources.add(fact.value)

    def learn(self, fact: Fact) -> None:
        if fact not in self._facts:
            self.restore(fact)
            self._remember(fact)

    def user_wrote(self, text: str, tab_urls: Iterable[str]) -> None:
        for url in tab_urls:
            self.learn(Fact("scope", place(url).site))
        for named in named_in(text):
            for fact in (Fact("scope", named.site), Fact("origin", named.origin), Fact("url", named.url)):
                self.learn(fact)

    def saw_links(self, urls: Iterable[str], site: str) -> None:
        if self.sources == {site}:
            if len(self._links) > MAX_LINKS:
                self._links.clear()
            self._links.update(urls)

    def holds(self, grant: Grant) -> bool:
        is_own = any(self.grants.holds(grant, owner) for owner in (self.conversation, *self.shares_grants_of))
        return is_own or (self.routine is not None and self.routine.holds(grant))

    def covers(self, target: Place, *, own_tab: bool = False) -> bool:
        if self.names(target):
            return True
        if target.is_local:
            return False
        return (
            (own_tab and target.site == "about:blank")
            or any(pattern(text, "allow_sites").allows(target) for text in self._allowed)
            or (own_tab and bool(target.host) and self.holds(OPENED_TABS))
        )

    def names(self, target: Place) -> bool:
        """Whether it is in scope by its own name, and not as one of all sites."""
        if Fact("scope", target.site) in self._facts:
            return True
        if target.is_local:
            return self.covers_local(target)
        named = (pattern(text, "allow_sites") for text in self._allowed)
        return any(one.where and one.allows(target) for one in named) or self.holds(Grant("scope", target.site))

    def covers_local(self, target: Place) -> bool:
        """For a name that leads to a local address, its site is not enough: anyone can point a subdomain there."""
        named = (pattern(text, "allow_sites") for text in self._allowed)
        return (
            Fact("origin", target.origin) in self._facts
            or Fact("scope", target.origin) in self._facts
            or any(one.where and one.allows(target) for one in named)
            or self.holds(Grant("local", target.origin))
        )

    def was_named(self, target: Place) -> bool:
        """By the user, or by a search."""
        return Fact("url", target.url) in self._facts

    def is_given(self, target: Place, sources: frozenset[str]) -> bool:
        """Whether the model can have put nothing private into this URL."""
        return self.was_named(target) or (len(sources) == 1 and target.url in self._links)

    @property
    def _allowed(self) -> list[str]:
        return self.config.settings.permissions.allow_sites
