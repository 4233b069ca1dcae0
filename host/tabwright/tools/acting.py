"""What the page actions share: finding the target before the permission check, and reporting what changed."""

from dataclasses import dataclass

from msgspec import Struct

from tabwright.bridge.protocol.pages import Act, Action, Target
from tabwright.bridge.protocol.tabs import Tab
from tabwright.errors import TabwrightError
from tabwright.tools.access import Access, Effect
from tabwright.tools.context import Context
from tabwright.tools.excerpt import cut
from tabwright.tools.tabs import admit_arrival, checked

MAX_CHANGES = 6000


class Changed(Struct):
    tab_id: int
    url: str
    changes: str


@dataclass
class ResolvedTarget:
    """The elements that a call means. A failure describes the page, so it waits for the permission check."""

    tab: Tab
    targets: list[Target]
    failure: TabwrightError | None = None

    @property
    def target(self) -> Target | None:
        return self.targets[0] if self.targets else None

    def require(self) -> None:
        if self.failure:
            raise self.failure

    def access(self, effect: Effect, doing: str, *, sends: bool = False, submits: bool = False) -> Access:
        """`doing` has `{}` where the target's description goes."""
        target = self.target
        described = f'{target.descriptor.role} "{target.descriptor.name}"' if target else "the page"
        return Access(
            effect=effect,
            detail=f"{doing.replace('{}', described, 1)}\non {self.tab.url}",
            tab=self.tab,
            frame_url=target.frame_url if target and target.frame_id else None,
            sends=sends,
            form_urls=target.form_urls if target and sends else [],
            submits_secret=submits and target is not None and target.near_secret,
        )


async def resolve_target(context: Context, tab_id: int | None, *selectors: str | None) -> ResolvedTarget:
    """A selector of None is the element that has the focus."""
    survey = await context.survey(tab_id, *selectors)
    failure = TabwrightError(survey.fault.code, survey.fault.message) if survey.fault else None
    aim = context.prepared = ResolvedTarget(survey.tab, survey.targets, failure)
    context.target = [target.descriptor for target in aim.targets]
    return aim


async def perform(action: Action, context: Context, *, accept_dialogs: bool = True) -> Changed:
    aim: ResolvedTarget = context.prepared
    aim.require()
    acted = await context.services.browser.request(Act(checked(aim.tab, context), aim.target, action, accept_dialogs))
    for tab in acted.new_tabs:
        context.guard.opened(tab.id)
    if acted.tab.url != aim.tab.url:
        await admit_arrival(acted.tab, context)
    lines = [f"Navigated to {acted.tab.url}"] if acted.navigated or acted.tab.url != aim.tab.url else []
    for tab in acted.new_tabs:
        hidden = context.guard.redact(tab)
        lines.append(f"Opened new tab {tab.id}: {hidden['site'] if hidden else tab.url}")
    part = cut(acted.text, 0, min(MAX_CHANGES, context.caller.max_length or MAX_CHANGES))
    lines += [*acted.notes, part.content.rstrip()]
    if part.truncated:
        lines.append(f"(Cut. get_tab_content has the rest{f' from offset {part.next_offset}' * acted.navigated}.)")
    return Changed(aim.tab.id, acted.tab.url, "\n".join(filter(None, lines)) or "Nothing changed.")
