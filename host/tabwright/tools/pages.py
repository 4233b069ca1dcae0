"""What the tools that use a page share: planning a call on it, and reporting what an action changed."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Unpack

from msgspec import Meta, Struct

from tabwright.bridge.link import BrowserLink
from tabwright.bridge.protocol.pages import Act, Acted, Action, Checked, ListFrames, Survey, SurveyPage, Target, Wait
from tabwright.bridge.protocol.tabs import Tab
from tabwright.bridge.protocol.triggers import Gesture
from tabwright.bridge.protocol.workspace import WrittenFile
from tabwright.errors import TabwrightError
from tabwright.store.outcome import StepOutcome
from tabwright.tools.context import Context
from tabwright.tools.cutting import FirstChanges
from tabwright.tools.definition import A, Card, Options, Tool, Touches, Users, its_tab, tool
from tabwright.tools.downloads import Saved, save_downloads
from tabwright.tools.excerpt import WHOLE, part_of
from tabwright.tools.guard import Guard
from tabwright.tools.holding import foresee, run_action
from tabwright.tools.notes import changed_text, lines_of, troubles_of
from tabwright.tools.plan import Effect, PageUse, Plan
from tabwright.tools.result import ToolResult

MAX_CHANGES = 6000
PAGE_SECS = 120  # for a huge page on a busy machine. The extension gives up sooner on one that makes no progress.
Selector = Annotated[str, Meta(min_length=1, max_length=2000)]


class Changed(Struct, omit_defaults=True):
    tab_id: int
    url: str
    changes: str
    value: str | None = None
    downloads: list[WrittenFile] = []
    downloads_missing: int = 0


@dataclass(frozen=True, kw_only=True)
class PagePlan(Plan):
    tab: Tab
    checked: Checked
    targets: Sequence[Target] = ()
    holds_secret: bool = True
    # Why a target was not found. That describes the page, so it is told only after the permission check.
    failure: TabwrightError | None = None

    @property
    def target(self) -> Target | None:
        return self.targets[0] if self.targets else None

    @property
    def may_submit(self) -> bool:
        return self.target is not None and self.target.is_button

    def require_targets(self) -> None:
        if self.failure:
            raise self.failure

    def described(self, doing: str) -> "PagePlan":
        """`doing` has `{}` where the target's description goes."""
        target = f'{self.elements[0].role} "{self.elements[0].name}"' if self.elements else "the page"
        return self.detailed(doing.replace("{}", target, 1))

    def detailed(self, what: str) -> "PagePlan":
        where = dict.fromkeys([self.tab.url, *(one.frame_url for one in self.targets if one.frame_id)])
        return replace(self, detail=f"{what}\non " + "\nin its frame ".join(where))

    def acting(self, *, sends: bool = False, submits: bool = False) -> "PagePlan":
        """With an action on the page of each target. `sends` is for one that puts the model's own text there."""
        urls = [self._page_of(target) for target in self.targets] or [self.tab.url]
        forms = [url for target in self.targets for url in target.form_urls]
        with_secret = [self._page_of(one) for one in self.targets if one.near_secret or one.descriptor.secret]
        return replace(
            self,
            effect=Effect.ACTS,
            pages=[*self.pages, *(PageUse(self.tab.id, url, "acts") for url in urls)],
            sends_to=urls + forms if sends else (),
            submits_secret_to=with_secret if submits else (),
        )

    def acting_anywhere(self, *, sends: bool = False) -> "PagePlan":
        """For input that may land beside its target, and so submit any form. The plan must be made `for_secrets`."""
        plan = self.acting(sends=sends, submits=True)
        if not self.holds_secret:
            return plan
        return replace(plan, submits_secret_to=[page.url for page in plan.pages if page.use == "acts"])

    def leaving(self) -> "PagePlan":
        return replace(self, pages=[*self.pages, PageUse(self.tab.id, self.tab.url, "leaves")])

    def _page_of(self, target: Target) -> str:
        return target.frame_url if target.frame_id and not target.frame_url.startswith("about:") else self.tab.url


@dataclass(frozen=True)
class CheckedPage:
    tab: Tab
    urls: list[str]  # of the page, and of its frames that are in scope
    has_hidden_frames: bool
    checked: Checked


async def checked_page(browser: BrowserLink, guard: Guard, tab_id: int | None) -> CheckedPage:
    frames = await browser.request(ListFrames(tab_id))
    tab = frames.tab
    urls = [tab.url, *filter(guard.may_see_frame, frames.urls)]
    checked = Checked(tab.id, tab.url, guard.blocked_sites(), guard.sites_of(urls))
    return CheckedPage(tab, urls, not set(frames.urls) <= set(urls), checked)


async def plan_reading(
    context: Context,
    tab_id: int | None,
    targets: Sequence[str | None] = (),
    *,
    region: str | None = None,
    for_secrets: bool = False,
    for_typing: bool = False,
) -> PagePlan:
    """A plan to read a page, with those of its frames that are in scope or that a selector names.

    Each of `targets` must match one element; None is the one that has the focus. `region` may match any number.
    """
    browser, guard = context.services.browser, context.guard
    page = await checked_page(browser, guard, context.tab_id_or_default(tab_id))
    survey = Survey()
    if targets or for_secrets or (region and page.has_hidden_frames):
        survey = await browser.request(SurveyPage(page.checked, list(targets), region, for_secrets, for_typing))
    tab, urls = page.tab, page.urls + survey.named_frames
    return PagePlan(
        effect=Effect.READS,
        detail="\nand its frame ".join([tab.url, *survey.named_frames]),
        pages=[PageUse(tab.id, url, "reads") for url in dict.fromkeys(urls)],
        tab=tab,
        elements=[target.descriptor for target in survey.targets],
        checked=Checked(tab.id, tab.url, page.checked.blocked, guard.sites_of(urls)),
        targets=survey.targets,
        holds_secret=survey.holds_secret,
        failure=TabwrightError(survey.fault.code, survey.fault.phrase) if survey.fault else None,
    )


async def pressing(
    plan: PagePlan, context: Context, gesture: Gesture, typed: Sequence[str] = (), *, adds: bool = False
) -> PagePlan:
    """With what the gesture on its last target would press, after `typed` went into its first ones."""
    guard, caller = context.guard, context.caller
    # A press that is held is judged then. Only a question that comes before, or a record, needs it now.
    is_wanted = guard.would_ask(plan) or (caller.before_execute if guard.judges_presses else caller.is_recorded)
    if plan.failure or not plan.targets or not is_wanted:
        return plan
    values = list(zip(plan.targets, typed, strict=False))
    return replace(plan, trigger=await foresee(context, plan.checked, plan.targets[-1], gesture, values, adds=adds))


def page_action(
    effect: Effect, prepare: Callable[[A, Context], Awaitable[PagePlan]], **options: Unpack[Options]
) -> Callable[[Callable[[A, PagePlan, Context], Awaitable[ToolResult]]], Tool]:
    usual: Options = {
        "users": Users.USUAL | Users.PAGE_OPERATOR,
        "touches": its_tab,
        "is_step": True,
        "timeout_secs": PAGE_SECS,
        "card": Card("pointer", ["to", "text", "selector"]),
    }
    return tool(effect, prepare, **(usual | options))


def its_tab_and_files(arguments: Any) -> Touches:
    return replace(its_tab(arguments), workspace=True)


async def admit_arrival(tab: Tab, context: Context) -> None:
    with context.off_the_clock():
        await context.guard.admit_arrival(tab)


async def perform(
    action: Action, plan: PagePlan, context: Context, *, accept_dialogs: bool = True, answer: str | None = None
) -> ToolResult:
    plan.require_targets()
    caller = context.caller
    act = Act(plan.checked, plan.target, action, accept_dialogs, answer, caller.accepted_questions, caller.is_recorded)
    act.is_for_model = caller.is_model and not context.wants_whole
    act.keeps_forms = caller.keeps_forms
    acted = await run_action(act, context)
    if acted.has_closed:
        caller.forget_tab(plan.tab.id)
    for tab in acted.new_tabs:
        context.guard.opened(tab.id)
    has_moved = acted.tab.url != plan.tab.url
    if has_moved:
        await admit_arrival(acted.tab, context)
    saved = Saved()
    if acted.has_downloads:
        saved = await save_downloads(plan.tab.id, context, waits_for_all=isinstance(action, Wait))
    outcome = saved.outcome()
    outcome.dialogs, outcome.invalid_fields = acted.notes.dialogs, acted.notes.invalid_fields
    outcome.earlier_values = acted.earlier_values
    for tab in acted.new_tabs:
        hidden = context.guard.redact(tab)
        outcome.new_tabs[tab.id] = str(hidden["site"]) if hidden else tab.url
    changes = _in_words(acted, outcome, saved, context, has_moved=has_moved)
    changed = Changed(plan.tab.id, acted.tab.url, changes, acted.value, saved.files, saved.missing)
    troubles = [*saved.warnings, *troubles_of(acted.notes)]
    return ToolResult(changed, cut=FirstChanges(), troubles=troubles, outcome=outcome)


def _in_words(acted: Acted, outcome: StepOutcome, saved: Saved, context: Context, *, has_moved: bool) -> str:
    lines = [f"Navigated to {acted.tab.url}"] if acted.navigated or has_moved else []
    lines += [f"Opened new tab {tab_id}: {url}" for tab_id, url in outcome.new_tabs.items()]
    lines += [f"Downloaded {path}" for path in outcome.downloads]
    part = part_of(changed_text(acted), 0, WHOLE if context.wants_whole else MAX_CHANGES)
    lines += [*saved.warnings, *lines_of(acted.notes), part.content.rstrip()]
    if part.truncated:
        # An offset fits a read only where nothing was left out.
        where = f" from offset {part.next_offset}" if acted.navigated and not acted.is_shortened else ""
        lines.append(f"(Cut. get_tab_content has the rest{where}.)")
    return "\n".join(filter(None, lines)) or "Nothing changed."
