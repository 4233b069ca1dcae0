"""What a routine may do. Its grants are stored once, under its name, where Settings can revoke them."""

from collections.abc import Sequence
from contextlib import suppress

from tabwright.agent.conversation import Conversation
from tabwright.agent.permissions.rules import grants_for
from tabwright.agent.permissions.scope import Scope
from tabwright.agent.permissions.sites import place
from tabwright.errors import TabwrightError
from tabwright.events import Answered, Approval
from tabwright.routines.calls import calls_in
from tabwright.routines.progress import Progress
from tabwright.routines.selecting import innermost
from tabwright.store.entries import Entry, Fact, Shown
from tabwright.store.grants import ROUTINE, Grant, GrantStore
from tabwright.store.routines import Permissions, Routine, RoutineFiles


def owner(name: str) -> str:
    return ROUTINE + name


def recorded(conversation: Conversation, entries: Sequence[Entry], progress: Progress | None) -> Permissions:
    """What the recorded steps were allowed, be it only once."""
    events = [entry.event for entry in entries if isinstance(entry, Shown)]
    allowed = {one.id for one in events if isinstance(one, Answered) and one.answer not in (None, "deny")}
    concerns = [
        concern for one in events if isinstance(one, Approval) and one.id in allowed for concern in one.concerns
    ]
    calls = calls_in(entries)
    steps = [call.step for call in [*calls, *innermost(calls)] if not call.step.outcome.error]
    sites = [entry.value for entry in entries if isinstance(entry, Fact) and entry.kind == "scope"]
    sites += [place(step.url).site for step in steps if step.url]
    grants = [one for concern in concerns for one in grants_for(concern)]
    if progress:
        grants += held(progress.name, progress.routine, conversation.scope.grants).grants
    return Permissions(conversation.scope.mode, list(dict.fromkeys(sites)), list(dict.fromkeys(grants)))


def grant(name: str, routine: Routine, store: GrantStore) -> None:
    for one in routine.permissions.grants:
        store.add_once(one, owner(name))


def grant_all(files: RoutineFiles, store: GrantStore) -> None:
    """Before a grant is revoked, so that a routine which has not run since it was written loses it too."""
    for name in files.names():
        with suppress(TabwrightError):  # a broken file can't run
            grant(name, files.read(name), store)


def held(name: str, routine: Routine, store: GrantStore) -> Permissions:
    """Those of the file that have not been revoked."""
    revoked = store.revoked_from(owner(name))
    closed = {one.subject for one in revoked if one.kind in ("scope", "local")}
    saved = routine.permissions
    grants = [one for one in saved.grants if one not in revoked]
    return Permissions(saved.mode, [site for site in saved.sites if site not in closed], grants)


def apply(name: str, routine: Routine, scope: Scope, earlier_runs: Sequence[str]) -> None:
    """What the user allowed in `earlier_runs` holds too."""
    store = scope.grants
    grant(name, routine, store)
    wanted: set[Grant] = set(routine.permissions.grants)
    for stored in store.all():
        if stored.conversation == owner(name) and stored.grant not in wanted:  # taken out of the file
            store.revoke(stored.id)
    for site in held(name, routine, store).sites:
        scope.learn(Fact("scope", site))
    scope.shares_grants_of = [owner(name), *earlier_runs]
