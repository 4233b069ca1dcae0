"""The permission rules: from what a call touches to what the user must be asked."""

from collections.abc import Iterator

from tabwright.agent.permissions.scope import WORKSPACE, Scope
from tabwright.agent.permissions.sites import Place, embedded_in, place
from tabwright.errors import TabwrightError
from tabwright.events import Concern
from tabwright.store.grants import Grant
from tabwright.tools.access import Access, Effect

REFUSED_IN_READ_MODE = (Effect.WRITES_FILES, Effect.ACTS, Effect.RUNS_COMMAND)


def concerns_of(access: Access, scope: Scope, sources: frozenset[str]) -> Iterator[Concern]:
    """`sources` is what the model had read when it wrote the call. Raises `denied` for what the mode forbids."""
    effect = effect_of(access, scope)
    if scope.mode == "read" and effect in REFUSED_IN_READ_MODE:
        raise TabwrightError(
            "denied",
            f"{access.tool} would change something, and this conversation is in read mode. The user can switch "
            'the mode, or set `[permissions] mode = "ask"`.',
        )
    if access.tab and effect is not Effect.NONE:
        yield from _on_page(access, effect, scope, sources)
    if url := access.opens or access.fetches:
        target = place(url)
        if access.opens and url != "about:blank":
            yield from seeing(target, scope, own_tab=access.tab is None or access.tab.id in scope.own_tabs)
        yield from reaching(target, scope)
        if target.host and not scope.is_given(target, sources):
            for receiver in (target, *(embedded_in(target) if access.opens else ())):
                yield from sending(receiver.site, scope, sources)
    if effect is Effect.RUNS_COMMAND and not access.confined:
        # A grant for a container must not cover the bare machine, once `auto` finds no daemon.
        subject = f"{access.tool} (isolated)" if access.isolated else access.tool
        if not scope.holds(Grant("command", subject)):
            yield Concern("command", subject)
        yield from sending(access.tool, scope, sources - {WORKSPACE})


def effect_of(access: Access, scope: Scope) -> Effect:
    if access.tab and access.leaves_tab:
        return Effect.READS if access.tab.id in scope.own_tabs else Effect.ACTS
    return access.effect


def pages_of(access: Access) -> list[Place]:
    """The tab's page and then, if the target is in a frame of another site, that frame."""
    top = [place(access.tab.url)] if access.tab else []
    in_frame = access.frame_url and not access.frame_url.startswith("about:")
    return top + ([place(access.frame_url)] if access.frame_url and in_frame else [])


def shows_page(access: Access) -> bool:
    """False for a call that only replaces or closes the tab's page."""
    return access.effect is not Effect.NONE and not access.opens and access.tool != "close_tab"


def seeing(target: Place, scope: Scope, *, own_tab: bool) -> Iterator[Concern]:
    if not scope.covers(target, own_tab=own_tab):
        yield Concern("local" if target.is_local else "scope", target.site)


def reaching(target: Place, scope: Scope) -> Iterator[Concern]:
    if (target.is_local or target.origin in scope.resolved_locally) and not scope.covers_local(target):
        yield Concern("local", target.origin)


def sending(receiver: str, scope: Scope, sources: frozenset[str]) -> Iterator[Concern]:
    if others := sorted(one for one in sources - {receiver} if not scope.holds(Grant("send", receiver, one))):
        yield Concern("send", receiver, others)


def grants_for(concern: Concern) -> list[Grant]:
    if concern.kind == "secret":
        return []
    return [Grant(concern.kind, concern.subject, source) for source in concern.sources or [""]]


def _on_page(access: Access, effect: Effect, scope: Scope, sources: frozenset[str]) -> Iterator[Concern]:
    pages = pages_of(access)
    own_tab = access.tab is not None and access.tab.id in scope.own_tabs
    site = pages[-1].site
    if shows_page(access) or not own_tab:
        for page in pages if effect is Effect.ACTS else pages[:1]:
            yield from seeing(page, scope, own_tab=own_tab)
    if effect is Effect.ACTS and scope.mode == "ask" and not scope.holds(Grant("act", site)):
        yield Concern("act", site)
    if access.sends:
        for receiver in (site, *(place(url).site for url in access.form_urls)):
            yield from sending(receiver, scope, sources | {WORKSPACE} if access.reads_workspace else sources)
    if access.submits_secret:
        yield Concern("secret", site)
