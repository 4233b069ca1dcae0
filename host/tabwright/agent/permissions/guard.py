"""The one place where permissions are enforced."""

import asyncio
import copy
import uuid
from collections.abc import Awaitable, Callable, Iterable, Sequence

import msgspec

from tabwright.agent.permissions import rules
from tabwright.agent.permissions.scope import OPENED_TABS, WORKSPACE, Scope
from tabwright.agent.permissions.sites import Pattern, Place, is_local_address, pattern, place
from tabwright.agent.permissions.wording import describe, remedy
from tabwright.bridge.protocol.tabs import Tab
from tabwright.errors import TabwrightError
from tabwright.events import Approval, Choice, Concern
from tabwright.store.config import Config
from tabwright.store.entries import Fact
from tabwright.store.grants import ALWAYS, Verdict
from tabwright.tools.access import Access, Effect, Guard

Approve = Callable[[Approval], Awaitable[Choice]]


class UserGuard(Guard):
    """For the user's own calls, which only `block_sites` limits."""

    def __init__(self, config: Config) -> None:
        self._config = config

    async def admit(self, access: Access) -> None:
        touched = rules.pages_of(access) if rules.shows_page(access) else []
        for target in touched + [place(url) for url in (access.opens, access.fetches, *access.form_urls) if url]:
            self._refuse_blocked(target)

    async def admit_hop(self, url: str, addresses: Sequence[str]) -> None:
        self._refuse_blocked(target := place(url))
        for address in addresses:
            host = f"[{address}]" if ":" in address else address
            self._refuse_blocked(place(f"http://{host}:{target.port}"))

    async def admit_arrival(self, tab: Tab) -> None:
        self._refuse_blocked(place(tab.url))

    def blocked_sites(self) -> list[str]:
        return [one.blocked_host for one in self._blocked()]

    def redact(self, tab: Tab) -> dict[str, object] | None:
        return _outline(tab) if any(one.blocks(place(tab.url)) for one in self._blocked()) else None

    def _blocked(self) -> list[Pattern]:
        return [pattern(text, "block_sites") for text in self._config.settings.permissions.block_sites]

    def _refuse_blocked(self, target: Place) -> None:
        if any(one.blocks(target) for one in self._blocked()):
            raise TabwrightError("denied", f"{target.host} is in `[permissions] block_sites`, so it is never used.")


class ModelGuard(UserGuard):
    """For a model's calls. `approve` is None where nobody can be asked."""

    def __init__(self, scope: Scope, approve: Approve | None, redact: Callable[[str], str] = str) -> None:
        super().__init__(scope.config)
        self._redact = redact
        self._scope, self._approve = scope, approve
        self._one_question = asyncio.Lock()
        self._begin_call()

    def for_call(self) -> "ModelGuard":
        guard = copy.copy(self)
        guard._begin_call()
        return guard

    async def admit(self, access: Access) -> None:
        self._access = access
        pages = rules.pages_of(access)
        url = access.opens or access.fetches
        site = place(url).site if url else pages[-1].site if pages else ""
        try:
            await super().admit(access)
            await self._settle(lambda: rules.concerns_of(access, self._scope, self._sources), _detail(access))
        except TabwrightError:
            self._note(site, "denied")
            raise
        if access.effect is not Effect.NONE:
            self._note(site, "approved" if self._approved else "allowed")
        if rules.shows_page(access):
            for page in pages:
                self._scope.learn(Fact("source", page.site))
        if access.reads_workspace or access.effect is Effect.RUNS_COMMAND:
            self._scope.learn(Fact("source", WORKSPACE))

    async def admit_hop(self, url: str, addresses: Sequence[str]) -> None:
        await super().admit_hop(url, addresses)
        target, scope = place(url), self._scope
        if any(map(is_local_address, addresses)):
            scope.resolved_locally.add(target.origin)
        # A redirect can carry on whatever the model wrote into the first URL.
        carries = frozenset() if scope.is_given(place(self._access.fetches or url), self._sources) else self._sources
        await self._settle(
            lambda: (*rules.reaching(target, scope), *rules.sending(target.site, scope, carries)),
            url,
            f"The request led to {target.origin}.",
        )

    async def admit_arrival(self, tab: Tab) -> None:
        await super().admit_arrival(tab)
        target = place(tab.url)
        await self._settle(
            lambda: rules.seeing(target, self._scope, own_tab=tab.id in self._scope.own_tabs),
            tab.url,
            f"That was done, and led tab {tab.id} to {target.site}.",
        )
        if rules.shows_page(self._access):
            self._scope.learn(Fact("source", target.site))

    def redact(self, tab: Tab) -> dict[str, object] | None:
        unseen = self._open(rules.seeing(place(tab.url), self._scope, own_tab=tab.id in self._scope.own_tabs))
        return _outline(tab) if unseen else super().redact(tab)

    def opened(self, tab_id: int) -> None:
        self._scope.own_tabs.add(tab_id)

    def saw_links(self, urls: Iterable[str], tab: Tab | None = None) -> None:
        if tab:
            self._scope.saw_links(urls, place(tab.url).site)
        elif not self._access.fetches:
            for url in urls:
                self._scope.learn(Fact("url", place(url).url))

    def _begin_call(self) -> None:
        self._access = Access(effect=Effect.NONE)
        self._sources = frozenset(self._scope.sources)
        self._approved: list[Concern] = []

    async def _settle(self, find: Callable[[], Iterable[Concern]], detail: str, preface: str = "") -> None:
        """Returns once nothing that `find` gives is open, asking the user at most once in a call."""
        if not self._open(find()):
            return
        async with self._one_question:  # the answer to another call's question may settle this one too
            if not (concerns := self._open(find())):
                return
            needs = f"{preface} Permission is needed to {describe(concerns)}".strip()
            if self._approve is None:
                raise TabwrightError("denied", f"{needs}, and nobody can be asked. {remedy(concerns)}")
            if self._approved:
                raise TabwrightError("denied", f"{needs}. A new call for that address or tab will ask the user.")
            approval = Approval(uuid.uuid4().hex, self._access.tool, self._redact(detail), concerns, _choices(concerns))
            choice = await self._approve(approval)
            if choice == "deny" or choice not in approval.choices:
                raise TabwrightError("denied", f"{needs}, and the user refused. Don't try another way; tell them.")
            self._grant(concerns, choice)
            self._open(find())  # raises if the user switched to read mode meanwhile

    def _open(self, concerns: Iterable[Concern]) -> list[Concern]:
        found: list[Concern] = []
        for concern in concerns:
            if concern not in found and concern not in self._approved:
                found.append(concern)
        return found

    def _grant(self, concerns: list[Concern], choice: Choice) -> None:
        self._approved += concerns
        if choice == "once":
            return
        grants = [grant for concern in concerns for grant in rules.grants_for(concern)]
        for grant in [*grants, OPENED_TABS] if choice == "opened_tabs" else grants:
            self._scope.grants.add(grant, ALWAYS if choice == "always" else self._scope.conversation)

    def _note(self, site: str, verdict: Verdict) -> None:
        self._scope.grants.note(self._scope.conversation, self._access.tool, site, verdict)


def _choices(concerns: list[Concern]) -> list[Choice]:
    kinds = {concern.kind for concern in concerns}
    if kinds == {"secret"}:
        return ["once", "deny"]
    if "scope" in kinds:
        return ["once", "conversation", "opened_tabs", "always", "deny"]
    return ["once", "conversation", "always", "deny"]


def _detail(access: Access) -> str:
    return access.detail or access.opens or access.fetches or msgspec.json.encode(access.arguments).decode()


def _outline(tab: Tab) -> dict[str, object]:
    where = place(tab.url)
    return {"id": tab.id, "site": where.site if where.host else where.url.partition(":")[0] + ":"}
