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
from tabwright.store.grant import Grant
from tabwright.store.grants import ROUTINE, GrantStore
from tabwright.store.routines import Permissions, Routine, RoutineFiles

# An agent that takes over may have these. It gets a command, a page script or a consequential press only as a step.
SITE_WIDE = ("scope", "local", "act", "send")


def owner(name: str) -> str:
    return ROUTINE + name


def recorded(conversation: Conversation, entries: Sequence[Entry], progress: Progress | None) -> Permissions:
    """What the recorded steps were allowed, be it only once. Each step holds its own consequential presses."""
    events = [entry.event for entry in entries if isinstance(entry, Shown)]
    answers = {event.id: event.answer for event in events if isinstance(event, Answered)}
    once: list[Grant] = []
    lasting: list[Grant] = []
    for approval in events:
        if isinstance(approval, Approval) and (answer := answers.get(approval.id)) not in (None, "deny"):
            concerns = [concern for concern in approval.concerns if not concern.consequence and not concern.control]
            given = once if answer in ("once", "script") else lasting
            given += [granted for concern in concerns for granted in grants_for(concern)]
    if progress:
        before = held(progress.name, progress.routine, conversation.scope.grants)
        for kept in before.grants:
            if kept in progress.routine.permissions.grants:
                (once if kept in before.steps_only else lasting).append(kept)
    calls = calls_in(entries)
    steps = [call.step for call in [*calls, *innermost(calls)] if not call.step.outcome.error]
    sites = [entry.value for entry in entries if isinstance(entry, Fact) and entry.kind == "scope"]
    sites += [place(step.url).site for step in steps if step.url]
    grants = list(dict.fromkeys([*once, *lasting]))
    steps_only = [granted for granted in grants if granted not in lasting and granted.kind in SITE_WIDE]
    return Permissions(conversation.scope.mode, list(dict.fromkeys(sites)), grants, steps_only)


def grants_of(routine: Routine) -> list[Grant]:
    presses = [press for step in routine.steps for press in step.consequential or []]
    return list(dict.fromkeys([*routine.permissions.grants, *presses]))


def grant(name: str, routine: Routine, store: GrantStore) -> None:
    for one in grants_of(routine):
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
    grants = [one for one in grants_of(routine) if one not in revoked]
    return Permissions(saved.mode, [site for site in saved.sites if site not in closed], grants, saved.steps_only)


def apply(name: str, routine: Routine, scope: Scope, earlier_runs: Sequence[str]) -> None:
    """What the user allowed in `earlier_runs` holds too. The routine's own grants are lent by `RunGrants`."""
    store = scope.grants
    grant(name, routine, store)
    wanted = set(grants_of(routine))
    for stored in store.all():
        if stored.conversation == owner(name) and stored.grant not in wanted:  # taken out of the file
            store.revoke(stored.id)
    for site in held(name, routine, store).sites:
        scope.learn(Fact("scope", site))
    scope.shares_grants_of = list(earlier_runs)
