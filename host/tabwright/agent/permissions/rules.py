"""The permission rules: from what a call touches to what the user must be asked."""

from collections.abc import Iterator
from typing import Literal

from tabwright.agent.permissions.scope import WORKSPACE, Scope
from tabwright.agent.permissions.sites import Place, embedded_in, place
from tabwright.consequences.addresses import acts_when_loaded
from tabwright.errors import TabwrightError
from tabwright.events import Concern
from tabwright.phrases import phrase
from tabwright.store.grant import Grant
from tabwright.tools.plan import Effect, Load, PageUse, Plan

REFUSED_IN_READ_MODE = (Effect.WRITES_FILES, Effect.ACTS, Effect.RUNS_COMMAND)
ASKED_EACH_TIME = {"secret", "remember", "keep_routine", "schedule"}


def concerns_of(tool: str, plan: Plan, scope: Scope, sources: frozenset[str]) -> Iterator[Concern]:
    """`sources` is what the model had read when it wrote the call. Raises `denied` for what the mode forbids."""
    check_mode(tool, plan, scope)
    yield from unseen_pages(plan, scope)
    for page in plan.pages:
        if _is_acting(page, scope):
            yield from acting(place(page.url), scope, "script" if plan.runs_page_script else "act")
    for url in acting_loads(plan, scope):
        yield from acting(place(url), scope)
    sent = sources | {WORKSPACE} if plan.reads_workspace else sources
    for url in plan.sends_to:
        yield from sending(place(url).site, scope, sent)
    if plan.query and sources and scope.queries.needs_approval(plan.query):
        yield from sending(tool, scope, sources)
    yield from _running_routine(plan, scope)
    if plan.proposal:
        yield Concern(plan.proposal.kind, plan.proposal.name)
    for url in plan.submits_secret_to:
        yield Concern("secret", place(url).site)
    for load in plan.loads:
        if load.is_link and plan.effect is Effect.ACTS:
            # A real click may end anywhere, so its scope is judged on arrival.
            yield from reaching(place(load.url), scope)
        else:
            yield from _loading(load, scope, sources)
    if plan.effect is Effect.RUNS_COMMAND and not plan.isolation.is_confined:
        # A grant for a container must not cover the bare machine, once `auto` finds no daemon.
        subject = f"{tool} (isolated)" if plan.isolation.from_files else tool
        if not scope.holds(Grant("command", subject)):
            yield Concern("command", subject, unsandboxed=plan.isolation.why_unsandboxed)
        yield from sending(tool, scope, sources - {WORKSPACE})


def check_mode(tool: str, plan: Plan, scope: Scope) -> None:
    changes = plan.effect in REFUSED_IN_READ_MODE or any(_is_acting(page, scope) for page in plan.pages)
    if scope.mode == "read" and (changes or acting_loads(plan, scope)):
        raise refusal_in_read_mode(tool)


def refusal_in_read_mode(tool: str) -> TabwrightError:
    return TabwrightError("denied", phrase("refused_in_read_mode", tool=tool))


def unseen_pages(plan: Plan, scope: Scope) -> Iterator[Concern]:
    for page in plan.pages:
        own_tab = page.tab_id in scope.own_tabs
        if page.use != "leaves" or not own_tab:
            yield from seeing(place(page.url), scope, own_tab=own_tab)


def seeing(target: Place, scope: Scope, *, own_tab: bool) -> Iterator[Concern]:
    if not scope.covers(target, own_tab=own_tab):
        yield Concern("local" if target.is_local else "scope", target.site)


def acting(target: Place, scope: Scope, kind: Literal["act", "script"] = "act") -> Iterator[Concern]:
    if scope.mode != "auto" and not scope.holds(Grant(kind, target.site)):
        yield Concern(kind, target.site)


def acting_loads(plan: Plan, scope: Scope) -> list[str]:
    """Addresses that do something when they are loaded with the user's login, unless the user gave them."""
    urls = [load.url for load in plan.loads if load.into != "host" and not load.is_link]
    return [url for url in urls if acts_when_loaded(url) and not scope.was_named(place(url))]


def reaching(target: Place, scope: Scope) -> Iterator[Concern]:
    if (target.is_local or target.origin in scope.resolved_locally) and not scope.covers_local(target):
        yield Concern("local", target.origin)


def sending(receiver: str, scope: Scope, sources: frozenset[str]) -> Iterator[Concern]:
    if others := sorted(one for one in sources - {receiver} if not scope.holds(Grant("send", receiver, one))):
        yield Concern("send", receiver, others)


def grants_for(concern: Concern) -> list[Grant]:
    if concern.consequence or concern.control:
        return [Grant(concern.consequence or concern.kind, concern.subject, concern.control)]
    if concern.kind in (*ASKED_EACH_TIME, "amount", "question", "form", "tabs", "inputs"):
        return []
    return [Grant(concern.kind, concern.subject, source) for source in concern.sources or [""]]


def _running_routine(plan: Plan, scope: Scope) -> Iterator[Concern]:
    """A routine may do more than the conversation may, so a page must not be able to have a model start one."""
    if (routine := plan.routine) and not scope.holds(Grant("routine", routine.name)):
        is_expected = routine.was_named or all(scope.covers(place(url)) for url in routine.addresses)
        if not is_expected or routine.runs_commands or (scope.mode != "auto" and plan.effect is Effect.ACTS):
            yield Concern("routine", routine.name)


def _is_acting(page: PageUse, scope: Scope) -> bool:
    return page.use == "acts" or (page.use == "leaves" and page.tab_id not in scope.own_tabs)


def _loading(load: Load, scope: Scope, sources: frozenset[str]) -> Iterator[Concern]:
    target, in_tab = place(load.url), load.into != "host"
    if in_tab and load.url != "about:blank":
        yield from seeing(target, scope, own_tab=load.into == "new_tab" or load.into in scope.own_tabs)
    yield from reaching(target, scope)
    if target.host and not load.is_link and not scope.is_given(target, sources):
        # A fetch's redirects are checked one by one, and a tab's can't be.
        for receiver in [target, *embedded_in(target)] if in_tab else [target]:
            yield from sending(receiver.site, scope, sources)
