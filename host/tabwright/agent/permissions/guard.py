"""The one place where permissions are enforced."""

import asyncio
import copy
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field

from msgspec.structs import replace

from tabwright.agent.permissions import rules
from tabwright.agent.permissions.consequential import Latest, Press, Presses, loading, pressing
from tabwright.agent.permissions.reviewing import Reviewing
from tabwright.agent.permissions.scope import DETAILS, OPENED_TABS, WORKSPACE, Scope
from tabwright.agent.permissions.sites import Pattern, Place, is_local_address, pattern, place
from tabwright.agent.permissions.wording import describe, remedy
from tabwright.bridge.protocol.tabs import Tab
from tabwright.bridge.protocol.triggers import Clearance, HeldDeletion, HeldPress, Hold
from tabwright.errors import TabwrightError
from tabwright.events import Approval, Choice, Concern, TablePreview
from tabwright.phrases import Phrase, joined, phrase
from tabwright.store.config import Config
from tabwright.store.entries import Fact
from tabwright.store.grant import Grant
from tabwright.store.grants import ALWAYS, Verdict
from tabwright.store.masking import is_strong
from tabwright.tools.guard import Draft, Guard, Reviewed, Script
from tabwright.tools.plan import Effect, Plan

STEP_REFUSED = phrase("step_refused")
ABOUT_A_PRESS = ("consequential", "form")

Approve = Callable[[Approval], Awaitable[Choice | None]]  # None if nobody answered


class UserGuard(Guard):
    """For the user's own calls, which only `block_sites` limits."""

    def __init__(self, config: Config) -> None:
        self._config = config

    async def admit(self, tool: str, plan: Plan) -> None:
        for url in (*_shown(plan), *(load.url for load in plan.loads), *plan.sends_to):
            self._refuse_blocked(place(url))

    async def admit_hop(self, url: str, addresses: Sequence[str]) -> None:
        self._refuse_blocked(target := place(url))
        for address in addresses:
            host = f"[{address}]" if ":" in address else address
            self._refuse_blocked(place(f"http://{host}:{target.port}"))

    async def admit_arrival(self, tab: Tab) -> None:
        self._refuse_blocked(place(tab.url))

    def site_of(self, url: str) -> str:
        return place(url).site

    def blocked_sites(self) -> list[str]:
        return [one.blocked_host for one in self._blocked()]

    def is_blocked(self, url: str) -> bool:
        return self._is_blocked(place(url))

    def may_see_frame(self, url: str) -> bool:
        return not self.is_blocked(url)

    def redact(self, tab: Tab) -> dict[str, object] | None:
        return _outline(tab) if self._is_blocked(place(tab.url)) else None

    def _is_blocked(self, target: Place) -> bool:
        return any(one.blocks(target) for one in self._blocked())

    def _blocked(self) -> list[Pattern]:
        return [pattern(text, "block_sites") for text in self._config.settings.permissions.block_sites]

    def _refuse_blocked(self, target: Place) -> None:
        if self._is_blocked(target):
            raise TabwrightError("denied", phrase("site_blocked", site=target.host))


@dataclass
class _Step:
    """What the calls that a model made together share."""

    is_refused: bool = False


@dataclass
class _Script:
    """What the calls of one script share."""

    given: Script
    approved: list[Concern] = field(default_factory=list)
    table: TablePreview | None = None


class ModelGuard(UserGuard):
    """For a model's calls. `approve` is None where nobody can be asked."""

    def __init__(self, scope: Scope, approve: Approve | None) -> None:
        super().__init__(scope.config)
        self._scope, self._approve = scope, approve
        self._one_question = asyncio.Lock()
        self._script: _Script | None = None
        self._latest = Latest()
        self._reviewing = Reviewing()
        self._begin_call(_Step())

    def for_calls(self, count: int) -> list["ModelGuard"]:
        step = _Step()
        guards = [copy.copy(self) for _ in range(count)]
        for guard in guards:
            guard._begin_call(step)
        return guards

    def for_script(self, script: Script) -> "ModelGuard":
        guard = copy.copy(self)
        guard._script = self._script or _Script(script)
        return guard

    def for_inner_call(self) -> "ModelGuard":
        """It stays in its step, so that one Deny ends all asking."""
        guard = copy.copy(self)
        guard._begin_call(self._step)
        return guard

    async def admit(self, tool: str, plan: Plan) -> None:
        self._take_up(tool, plan)
        try:
            await self._judge(tool, plan)
        except TabwrightError:
            self._note("denied")
            raise
        if plan.effect is not Effect.NONE:
            self._note("approved" if self._approved else "allowed")
        if plan.query and self._sources:
            queries = self._scope.queries
            queries.searched_chars = 0 if self._approved else queries.searched_chars + len(plan.query)
        for url in _shown(plan):
            self._scope.learn(Fact("source", place(url).site))
        if plan.reads_workspace or plan.effect is Effect.RUNS_COMMAND:
            self._scope.learn(Fact("source", WORKSPACE))
        if plan.reads_details:
            self._scope.learn(Fact("source", DETAILS))

    def _take_up(self, tool: str, plan: Plan) -> None:
        self._tool, self._plan = tool, plan
        for secret in plan.typed_secrets:
            self.typed_secret(secret)

    @contextmanager
    def reviewing_forms(self) -> Iterator[None]:
        self._reviewing.is_on = True
        try:
            yield
        finally:
            self._reviewing.is_on = False

    @asynccontextmanager
    async def review(self, draft: Draft) -> AsyncIterator[Reviewed | None]:
        tool, concerns = draft.tools[0], list[Concern]()
        for plan in draft.plans:
            self._take_up(tool, plan)
            await super().admit(tool, plan)
            concerns += rules.concerns_of(tool, plan, self._scope, self._sources)
        if not (concerns := self._open(concerns)) and self._scope.mode == "auto":
            yield None
            return
        press = self._foreseen()
        own = Concern(draft.kind, draft.subject)
        concerns = [own, *concerns, *([press.concern] if press and press.consequence else [])]
        choices: list[Choice] = ["once"] if draft.kind != "form" else ["once", "fill"] if press else ["fill"]
        detail = "\n".join(plan.detail for plan in draft.plans)
        approval = Approval(uuid.uuid4().hex, tool, detail, concerns, [*choices, "deny"], choices[0])
        approval.review = draft.review
        if (choice := await self._approve(approval) if self._approve else None) is None:
            raise self._without_answer(phrase("permission_needed", needs=describe([own])), [own])
        if choice == "deny":
            raise TabwrightError("denied", phrase("guided_cancelled"))
        self._reviewing.begin(draft.tools, concerns, press if choice == "once" else None)
        try:
            yield Reviewed(choice, approval.corrections)
        finally:
            self._reviewing.end()

    async def _judge(self, tool: str, plan: Plan) -> None:
        if self._step.is_refused:
            raise TabwrightError("denied", STEP_REFUSED)
        for url in _shown(plan)[:1]:
            self._refuse_blocked(place(url))
        rules.check_mode(tool, plan, self._scope)
        try:
            await super().admit(tool, plan)
            press = self._foreseen()
            await self._settle(lambda: self._concerns_of_plan(press), plan.detail, press=press)
            await super().admit(tool, plan)  # a site may have been blocked while the user was asked
            if press and not (plan.trigger and self.judges_presses):  # nothing holds it later
                self._make(press)
        except TabwrightError:
            if unseen := self._open(rules.unseen_pages(plan, self._scope))[:1]:
                raise self._refusal_to_show(unseen) from None
            raise

    def _foreseen(self) -> Press | None:
        if self._plan.trigger:
            return pressing(self._plan.trigger, self._plan)
        return next(map(loading, rules.acting_loads(self._plan, self._scope)), None)

    def _concerns_of_plan(self, press: Press | None) -> list[Concern]:
        concerns = list(rules.concerns_of(self._tool, self._plan, self._scope, self._sources))
        if press and self._is_routines_own_password(press):
            named = (replace(found, control=press.control) if found.kind == "secret" else found for found in concerns)
            concerns = [concern for concern in named if not (concern.control and self._holds(concern))]
        concerns = self._open(concerns)
        # If it may type without a question, it does so first, and the card shows what the fields then hold.
        # A routine asks before its step begins, since a step that is cut off is in doubt.
        types_first = bool(self._plan.sends_to) and not concerns and not self._scope.routine
        return [*concerns, *self._concerns_of_press(press)] if press and not types_first else concerns

    def _concerns_of_press(self, press: Press) -> list[Concern]:
        is_unseen = not self._presses.was_shown(press) and not self._reviewing.covers(press)
        if self._scope.mode == "auto" or not is_unseen or not (press.consequence or self._reviewing.wants(press)):
            return []
        if self._scope.mode == "read":
            raise rules.refusal_in_read_mode(self._tool)
        concern = press.concern
        if self._reviewing.wants(press):
            return [Concern("form", press.site), *([concern] if press.consequence else [])]
        is_granted = self._holds(concern) or _is_among(concern, self._lasting) or self._is_step(concern, press)
        return [] if is_granted and not self._presses.has_changed(press) else [concern]

    def _is_routines_own_password(self, press: Press) -> bool:
        """One that the site has made up is nobody's secret yet, so its form may be approved for good."""
        is_own_step = self._scope.routine is not None and self._scope.routine.is_at_own_step
        return is_own_step and press.trigger.has_generated_password and not self._plan.typed_secrets

    def _holds(self, concern: Concern) -> bool:
        return any(map(self._scope.holds, rules.grants_for(concern)))

    def _is_step(self, concern: Concern, press: Press | None = None) -> bool:
        """Whether an agent that has taken over from a routine only does one of its steps."""
        routine, review = self._scope.routine, press.trigger.review if press else None
        if routine is None or not (grants := rules.grants_for(concern)):
            return False
        return all(routine.covers(grant, self._tool, self._plan, review) for grant in grants)

    def _make(self, press: Press) -> None:
        self._presses.make(press)
        if press.trigger.kind != "choice":  # a card stands for its choices, and for one press
            self._reviewing.press = None
        self._note_press(press)

    def _note_press(self, press: Press) -> None:
        for grant in rules.grants_for(press.concern) if press.consequence else ():
            self._pressed.append(grant)
            if self._scope.routine:
                self._scope.routine.note_press(grant, press.trigger.review)

    def consequential_presses(self) -> list[Grant]:
        return list(dict.fromkeys(self._pressed))

    @property
    def judges_presses(self) -> bool:
        return self._scope.mode != "auto"

    def would_ask(self, plan: Plan) -> bool:
        if self._scope.mode == "read" or self._reviewing.is_on:
            return True
        lasting = self._script.approved if self._script else []
        return not all(
            _is_among(concern, lasting) for concern in rules.concerns_of("", plan, self._scope, self._sources)
        )

    async def admit_hold(self, hold: Hold) -> Clearance:
        preface = None
        if isinstance(hold, HeldPress):
            press = pressing(hold.trigger, self._plan)
        elif self._presses.is_approved:
            if isinstance(hold, HeldDeletion):  # a replay accepts its recorded question itself, and meets this alone
                self._note_press(self._presses.behind(hold, self._plan))
            return "approved"
        else:
            press = self._presses.behind(hold, self._plan)
            if isinstance(hold, HeldDeletion):
                preface = phrase("deletion_stopped")
            elif press.site in self.sites_of(_shown(self._plan)):
                preface = phrase("page_question_declined", question=hold.text)
        if self._concerns_of_press(press):
            try:
                await self._settle(lambda: self._concerns_of_press(press), self._plan.detail, preface, press)
                await super().admit(self._tool, self._plan)
            except TabwrightError:
                self._note("denied")
                raise
            self._note("approved")
            if isinstance(hold, HeldPress):
                return "asked"
        self._make(press)
        return "approved" if self._presses.is_approved else "harmless"

    def _refusal_to_show(self, unseen: list[Concern]) -> TabwrightError:
        """It names nothing but the site, since a plan's other needs tell what a selector has matched there."""
        needs = phrase("permission_needed", needs=describe(unseen))
        if self._approve and not self._went_unanswered:
            self._step.is_refused = True
            return TabwrightError("denied", phrase("permission_call_refused", needs=needs))
        if self._plan.effect is Effect.ACTS and self._scope.mode == "ask":
            unseen = [*unseen, Concern("act", unseen[0].subject)]
        return self._without_answer(needs, unseen)

    def _without_answer(self, needs: Phrase, concerns: list[Concern]) -> TabwrightError:
        cause = phrase("nobody_answered") if self._approve else phrase("nobody_to_ask")
        return TabwrightError(
            "denied", phrase("permission_unanswered", needs=needs, cause=cause, remedy=remedy(concerns))
        )

    async def admit_hop(self, url: str, addresses: Sequence[str]) -> None:
        await super().admit_hop(url, addresses)
        target, scope = place(url), self._scope
        if any(map(is_local_address, addresses)):
            scope.resolved_locally.add(target.origin)
        # A redirect can carry on whatever the model wrote into the first URL.
        is_given = all(scope.is_given(place(load.url), self._sources) for load in self._plan.loads)
        carries = frozenset() if is_given else self._sources
        await self._settle(
            lambda: (*rules.reaching(target, scope), *rules.sending(target.site, scope, carries)),
            url,
            phrase("request_led_to", origin=target.origin),
        )
        await super().admit_hop(url, addresses)

    async def admit_arrival(self, tab: Tab) -> None:
        await super().admit_arrival(tab)
        target = place(tab.url)
        await self._settle(
            lambda: rules.seeing(target, self._scope, own_tab=tab.id in self._scope.own_tabs),
            tab.url,
            phrase("action_led_to", tab=tab.id, site=target.site),
        )
        await super().admit_arrival(tab)
        if _shown(self._plan):
            self._scope.learn(Fact("source", target.site))

    def sites_of(self, urls: Iterable[str]) -> list[str]:
        return sorted({place(url).site for url in urls})

    def may_see_frame(self, url: str) -> bool:
        # Neither `*` nor "any tab that you open" is a wish to read adverts, which would then be sources.
        target, scope = place(url), self._scope
        is_wanted = scope.names(target) or (target.site in scope.sources and scope.covers(target))
        return is_wanted and super().may_see_frame(url)

    @property
    def reads_only(self) -> bool:
        return self._scope.mode == "read"

    def may_only_read(self, tab: Tab) -> bool:
        lasting = self._script.approved if self._script else []
        needs = [one for one in self._open(rules.acting(place(tab.url), self._scope)) if one not in lasting]
        may_act = self._scope.mode != "read" and not needs
        return not may_act and not self.redact(tab)

    def redact(self, tab: Tab) -> dict[str, object] | None:
        unseen = self._open(rules.seeing(place(tab.url), self._scope, own_tab=tab.id in self._scope.own_tabs))
        return _outline(tab) if unseen else super().redact(tab)

    def typed_secret(self, secret: str) -> None:
        self._scope.hide(secret)
        self._scope.typed_secrets.add(secret)

    def has_typed_secret(self, text: str) -> bool:
        return any(secret == text or (is_strong(secret) and secret in text) for secret in self._scope.typed_secrets)

    def opened(self, tab_id: int) -> None:
        self._scope.own_tabs.add(tab_id)

    def sources(self) -> frozenset[str]:
        return self._sources

    def saw_sources(self, sources: Iterable[str]) -> None:
        for source in sources:
            self._scope.learn(Fact("source", source))

    def saw_result(self, value: object) -> None:
        plan = self._plan
        is_private = plan.reads_workspace or plan.reads_details or plan.routine or plan.effect is Effect.RUNS_COMMAND
        if is_private or _uses_tab(plan):
            self._scope.queries.remember(value)

    def saw_table(self, table: TablePreview) -> None:
        if self._script:
            self._script.table = table

    def saw_links(self, urls: Iterable[str], tab: Tab | None = None) -> None:
        if tab:
            self._scope.saw_links(urls, place(tab.url).site)
        elif self._plan.query:
            for url in urls:
                self._scope.learn(Fact("url", place(url).url))

    def _begin_call(self, step: _Step) -> None:
        self._step = step
        self._went_unanswered = False
        self._tool, self._plan = "", Plan(effect=Effect.NONE)
        self._sources = frozenset(self._scope.sources)
        self._approved: list[Concern] = []
        self._presses = Presses(self._latest)
        self._pressed: list[Grant] = []

    async def _settle(
        self,
        find: Callable[[], Iterable[Concern]],
        detail: str,
        preface: Phrase | None = None,
        press: Press | None = None,
    ) -> None:
        """Returns once nothing that `find` gives is open. A call asks a second time only about a press."""
        if not self._open(find()):
            return
        async with self._one_question:  # the answer to another call's question may settle this one too
            if self._step.is_refused:
                raise TabwrightError(
                    "denied", phrase("other_call_refused", preface=preface) if preface else STEP_REFUSED
                )
            if not (concerns := self._open(find())):
                return
            needs = joined(preface, phrase("permission_needed", needs=describe(concerns)))
            if self._approve is None:
                raise self._without_answer(needs, concerns)
            if self._approved and not press:
                raise TabwrightError("denied", phrase("permission_needs_new_call", needs=needs))
            approval = self._approval(concerns, detail, press)
            await self._add_first_commit(approval)
            choice = await self._approve(approval)
            if choice is None:
                self._went_unanswered = True
                raise self._without_answer(needs, concerns)
            if choice == "deny" or choice not in approval.choices:
                self._step.is_refused = True
                raise TabwrightError("denied", phrase("permission_refused", needs=needs))
            self._grant(approval, choice)
            if press and any(concern.kind in ABOUT_A_PRESS for concern in concerns):
                self._presses.show(press)
            self._open(find())  # raises if the user switched to read mode meanwhile

    def _approval(self, concerns: list[Concern], detail: str, press: Press | None) -> Approval:
        """Work in a tab is asked about once for a whole script. A secret, a fetch or a command is asked each time."""
        script, plan = self._script, self._plan
        kinds = {concern.kind for concern in concerns}
        may_last = script is not None and _uses_tab(plan) and "secret" not in kinds
        if script and may_last and script.given.acts and self._scope.mode == "ask":
            opened = [place(load.url) for load in plan.loads if load.into != "host"]
            concerns = self._open([*concerns, *(one for page in opened for one in rules.acting(page, self._scope))])
        in_code = bool(script and script.given.code)
        choices = _choices(concerns, in_script=in_code)
        approval = Approval(uuid.uuid4().hex, self._tool, detail, concerns, choices, proposal=plan.proposal)
        approval.lasts_for_script = may_last and "consequential" not in kinds
        approval.suggested = "once" if approval.lasts_for_script else _suggested(concerns, choices, plan)
        sends_form = press and press.trigger.review.fields and (in_code or "secret" in kinds)
        if press and (kinds.intersection(ABOUT_A_PRESS) or sends_form):
            approval.review = press.trigger.review
        if script and in_code:
            approval.detail = f"{detail}\n\nas a part of this script:\n{script.given.code}"
            approval.summary, approval.table = detail, script.table
        return approval

    async def _add_first_commit(self, approval: Approval) -> None:
        """A script is often asked about before it has reached its first form."""
        script = self._script.given if self._script else Script()
        if script.first_commit and script.acts and approval.lasts_for_script and not approval.review:
            commit = await script.first_commit()
            approval.review, approval.upcoming = (None, commit) if isinstance(commit, list) else (commit, [])

    @property
    def _lasting(self) -> list[Concern]:
        """What was approved for the whole script, or on a review card."""
        of_script = self._script.approved if self._script and _uses_tab(self._plan) else []
        return [*of_script, *self._reviewing.approved(self._tool)]

    def _open(self, concerns: Iterable[Concern]) -> list[Concern]:
        found: list[Concern] = []
        for concern in concerns:
            is_approved = concern in self._approved or _is_among(concern, self._lasting) or self._is_step(concern)
            # A press is approved with its values, which `_concerns_of_press` has compared.
            if concern not in found and (concern.kind in ABOUT_A_PRESS or not is_approved):
                found.append(concern)
        return found

    def _grant(self, approval: Approval, choice: Choice) -> None:
        concerns = approval.concerns
        self._approved += concerns
        if self._script and (approval.lasts_for_script or choice == "script"):
            self._script.approved += [concern for concern in concerns if concern.kind != "secret"]
        if choice in ("once", "script"):
            return
        grants = [grant for concern in concerns for grant in rules.grants_for(concern)]
        for grant in [*grants, OPENED_TABS] if choice == "opened_tabs" else grants:
            self._scope.grants.add(grant, ALWAYS if choice == "always" else self._scope.conversation)

    def _note(self, verdict: Verdict) -> None:
        plan = self._plan
        acted_on = [page.url for page in plan.pages if page.use == "acts"]
        urls = [*acted_on, *(load.url for load in plan.loads), *(page.url for page in plan.pages)]
        site = place(urls[0]).site if urls else ""
        self._scope.grants.note(self._scope.conversation, self._tool, site, verdict)


def _choices(concerns: list[Concern], *, in_script: bool) -> list[Choice]:
    kinds = {concern.kind for concern in concerns}
    if "form" in kinds or (kinds <= rules.ASKED_EACH_TIME and not all(concern.control for concern in concerns)):
        return ["once", "deny"]
    if "routine" in kinds:  # a lasting grant would outlive the routine, and cover any later one of its name
        return ["once", "conversation", "deny"]
    if "consequential" in kinds:
        script: list[Choice] = ["script"] if in_script else []
        # A grant for a control without a name would cover every such control.
        is_named = all(concern.control for concern in concerns if concern.consequence)
        return ["once", *script, "conversation", "always", "deny"] if is_named else ["once", *script, "deny"]
    if "scope" in kinds:
        return ["once", "conversation", "opened_tabs", "always", "deny"]
    return ["once", "conversation", "always", "deny"]


def _suggested(concerns: list[Concern], choices: list[Choice], plan: Plan) -> Choice:
    """Work on a page takes many calls, each of which would ask again. Anything else is judged by itself."""
    if any(concern.kind in ("consequential", "script") for concern in concerns):
        return "script" if "script" in choices else "once"
    return "conversation" if _uses_tab(plan) and "conversation" in choices else "once"


def _uses_tab(plan: Plan) -> bool:
    return bool(plan.pages) or any(load.into != "host" for load in plan.loads)


def _is_among(concern: Concern, approved: list[Concern]) -> bool:
    def key(known: Concern) -> tuple[object, ...]:
        return known.kind, known.subject, known.control, known.consequence

    alike = [one for one in approved if key(one) == key(concern)]
    return bool(alike) and set(concern.sources) <= {source for one in alike for source in one.sources}


def _shown(plan: Plan) -> list[str]:
    """The pages whose content may reach the caller, the tab's own first."""
    return [page.url for page in plan.pages if page.use != "leaves"]


def _outline(tab: Tab) -> dict[str, object]:
    where = place(tab.url)
    return {"id": tab.id, "site": where.site if where.host else where.url.partition(":")[0] + ":"}
