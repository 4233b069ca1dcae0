"""A job on a page. The host writes its report, from the steps that ran and from what the page said to them."""

import dataclasses
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from tabwright.agent.guided.forms.card import Card
from tabwright.agent.guided.forms.choosing import Chosen, choose, wants_it_sent
from tabwright.agent.guided.forms.clicking import choose_click
from tabwright.agent.guided.forms.form import Field, Form, Value, best_form, forms_in, most_fitting, place_of
from tabwright.agent.guided.forms.remembered import recalled
from tabwright.agent.guided.request import Request
from tabwright.agent.guided.session import OutOfSteps, Session, Steered, shorten
from tabwright.agent.guided.talk import decline
from tabwright.agent.steps import own_requests
from tabwright.bridge.protocol.pages import Control
from tabwright.errors import TabwrightError
from tabwright.events import Done, Ending, Review
from tabwright.phrases import Phrase, phrase
from tabwright.tools.guard import Draft, Reviewed
from tabwright.tools.plan import Plan
from tabwright.tools.result import ToolResult
from tabwright.tools.typing import MAX_FIELDS

MAX_ROUNDS = 4
MAX_REQUEST_CHARS = 4000
MAX_EARLIER_CHARS = 300
MAX_QUOTED_CHARS = 300
QUOTED_LINES = 3


class Stopped(Exception):
    def __init__(self, cause: Phrase) -> None:
        self.cause = cause


class Job:
    def __init__(self, request: Request, tab_id: int, session: Session, instructions: str) -> None:
        self._tab_id, self._session = tab_id, session
        self._request = shorten(request.text, MAX_REQUEST_CHARS)
        earlier = [shorten(exchange.said, MAX_EARLIER_CHARS) for exchange in request.earlier[-2:]]
        self._background = "\n".join(filter(None, [instructions, *(f"Said earlier: {text}" for text in earlier)]))
        self._may_have_clicked = request.may_have_clicked
        self._controls: Sequence[Control] = ()
        self._done: list[Phrase] = []
        self._page_says: Phrase | str = ""

    async def run(self, kind: str) -> Done:
        ending: Ending = "unfinished"
        cause: Phrase | str = ""
        try:
            await self._work(kind)
            if not self._done:
                return decline(self._session, phrase("guided_no_way"))
            ending = "finished"
        except OutOfSteps as limit:
            ending = limit.reason
        except Stopped as stop:
            cause = stop.cause
        except Steered:
            if not self._done:
                raise
        except TabwrightError as error:  # whatever went wrong, the user must learn what was done
            if not self._done and error.code.startswith("model_"):  # the run can be resumed
                raise
            cause = error.phrase
        return self._session.say(cause, *self._done, self._page_says, reason=ending)

    async def _work(self, kind: str) -> None:
        session = self._session
        if self._may_have_clicked:
            yes, no = session.words(phrase("guided_yes")), session.words(phrase("guided_no"))
            if await session.ask(phrase("may_repeat"), [yes, no]) != yes:
                raise Stopped(phrase("guided_not_repeated"))
        await self._read()
        clicked: list[str] = []
        for _ in range(MAX_ROUNDS):
            forms = forms_in(self._controls)
            form = best_form(forms, self._request, is_search=kind == "lookup") if kind != "click" else None
            if form and (kind == "lookup" or not (form.is_search and form.is_in_menu)):
                return await self._fill_pages(form)
            if not (chosen := await choose_click(self._controls, self._request, clicked, session)):
                if clicked:
                    raise Stopped(phrase("guided_no_further"))
                return None
            name, control = chosen.name, chosen.control
            if own := next((one for one in forms if one.key == place_of(control) and _sends(one, control)), None):
                await self._send(own, Chosen({}, next(n for n, one in own.buttons.items() if one is control)))
                return None
            self._note_press(name, await session.call("click", selector=control.selector, tab_id=self._tab_id))
            if kind == "click" and not chosen.has_more:
                return None
            clicked.append(name)
            await self._read()
        raise OutOfSteps("step_limit")

    async def _fill_pages(self, form: Form) -> None:
        """A form may go on over several pages. One that comes back, or takes nothing new, is not sent again."""
        seen: set[str] = set()
        used: set[Value] = set()
        for _ in range(MAX_ROUNDS):
            chosen = await self._choose(form, form.fields)
            if seen and not any(one.kind != "text" or value not in used for one, value in chosen.values.items()):
                return
            if not chosen.values and not any(one.is_required for one in form.fields):
                raise Stopped(phrase("guided_no_values"))
            others = [one for one in forms_in(self._controls) if one.key != form.key]
            seen |= {one.name for page_form in (form, *others) for one in page_form.fields}
            used |= set(chosen.values.values())
            if not await self._send(form, chosen):
                return
            await self._read()
            fresh = [one for one in forms_in(self._controls) if seen.isdisjoint(field.name for field in one.fields)]
            following = best_form(fresh, self._request, is_search=False)
            if not following or following.is_search or following.is_in_menu or form.is_search:
                return
            form = following

    async def _choose(self, form: Form, fields: Sequence[Field]) -> Chosen:
        offered = most_fitting(fields, self._request)
        chosen = await choose(offered, list(form.buttons), self._request, self._background, self._session)
        # A request such as "fill this in" gives no text of its own, and so means all remembered details.
        gives_text = any(one.kind == "text" for one in chosen.values)
        empty = [one for one in offered if one.is_empty and one not in chosen.values]
        chosen.values |= await recalled(
            [one for one in empty if one.is_required or not gives_text], self._request, self._session
        )
        lacking = [one for one in empty if one.is_required and one.kind == "text" and one not in chosen.values]
        if gives_text and lacking and not any(one.control.secret for one in lacking):
            # Among many fields it skips one whose value the user gave without a label.
            again = await choose(lacking, [], self._request, self._background, self._session)
            chosen.values |= {one: value for one, value in again.values.items() if value not in chosen.values.values()}
        return chosen

    async def _send(self, form: Form, chosen: Chosen) -> bool:
        """After its review. False if it was only filled in. Fields that a value brings up get a review of their own."""
        for _ in range(MAX_ROUNDS):
            card = Card(form, chosen.values)
            async with self._session.agent.guard.for_call().review(await self._draft(form, chosen, card)) as reviewed:
                values = card.corrected(reviewed.corrections if reviewed else {})
                is_kept = _can_send(form) and not await self._may_send(reviewed)
                await self._fill(values, is_kept=is_kept)
                await self._read()
                now = next((one for one in forms_in(self._controls) if one.key == form.key), None)
                if is_kept or not _can_send(form):
                    self._done.append(phrase("guided_not_sent"))
                    return False
                if now is None:
                    raise Stopped(phrase("guided_form_gone"))
                if not (changed := _changed(now, values)):
                    await self._press(now, chosen.button)
                    return True
            form, chosen.values = now, await self._values_anew(now, changed, values)
        raise Stopped(phrase("guided_form_restless"))

    async def _values_anew(
        self, form: Form, changed: Sequence[Field], approved: Mapping[Field, Value]
    ) -> dict[Field, Value]:
        """What the page has undone is proposed again. A new field, or one with other options now, is chosen for."""
        before = {one.name: one for one in approved}
        same = {one: old for one in changed if (old := before.get(one.name)) and old.options == one.options}
        # One that was to be left alone keeps what it holds now, which the user may have typed meanwhile.
        undone = {one: approved[old] for one, old in same.items() if approved[old] != old.value}
        more = [one for one in changed if one not in same]
        return undone | ((await self._choose(form, more)).values if more else {})

    async def _may_send(self, reviewed: Reviewed | None) -> bool:
        return reviewed.choice == "once" if reviewed else await wants_it_sent(self._request, self._session)

    async def _draft(self, form: Form, chosen: Chosen, card: Card) -> Draft:
        """Each field is planned as typed, since the user may correct any."""
        typed = [
            {"selector": one.control.selector, "value": value if isinstance(value, str) else ", ".join(value)}
            for one in form.fields
            if not one.members and (value := chosen.values.get(one, one.value)) is not None
        ][:MAX_FIELDS] or [{"selector": form.fields[0].control.selector, "value": "false"}]
        plan = self._session.plan
        plans = [await plan("fill_form", fields=typed, tab_id=self._tab_id)]
        if button := form.buttons.get(chosen.button or ""):
            plans = [await plan("fill_form", fields=typed, submit=button.selector, tab_id=self._tab_id)]
        elif _can_send(form):
            entry = next(one for one in typed if one["selector"] == _last_line(form).control.selector)
            plans.append(_after(plans[0], await plan("fill", **entry, submit=True, tab_id=self._tab_id)))
        trigger, tab = plans[-1].trigger, plans[-1].tab
        of_press = trigger.review if trigger else Review("", tab.title if tab else "")
        site = self._session.agent.guard.site_of(plans[0].sends_to[0])
        return Draft("form", site, ["fill_form", "click", "press_key"], plans, card.review(of_press))

    async def _fill(self, values: Mapping[Field, Value], *, is_kept: bool) -> None:
        caller = self._session.agent.caller
        entries = [entry for one, value in values.items() for entry in one.entries(value)]
        for start in range(0, len(entries), MAX_FIELDS):
            part = entries[start : start + MAX_FIELDS]
            caller.keeps_forms = is_kept
            try:
                result = await self._session.call("fill_form", fields=part, tab_id=self._tab_id)
            finally:
                caller.keeps_forms = False
            if (page := result.outcome.page) and any(sent.is_page for sent in own_requests(page)):
                raise Stopped(phrase("guided_sent_itself"))
            result.require()
        if names := [one.name for one, value in values.items() if one.entries(value)]:
            self._done.append(phrase("guided_filled", fields=", ".join(f"“{name}”" for name in names)))

    async def _press(self, form: Form, name: str | None) -> None:
        call = self._session.call
        if lacking := [one.name for one in form.fields if one.is_required and one.is_empty]:
            raise Stopped(phrase("guided_needs_values", fields=", ".join(f"“{one}”" for one in lacking)))
        if name is None:
            result = await call(
                "press_key", selector=_last_line(form).control.selector, key="Enter", tab_id=self._tab_id
            )
        elif name in form.buttons:
            result = await call("click", selector=form.buttons[name].selector, tab_id=self._tab_id)
        else:
            raise Stopped(phrase("guided_form_gone"))
        self._note_press(name or "Enter", result)

    def _note_press(self, name: str, result: ToolResult) -> None:
        """Raises if the browser, the server or the page's own markup says that it failed."""
        result.require()
        outcome, page = result.outcome, result.outcome.page
        if outcome.invalid_fields:
            raise Stopped(outcome.invalid_fields[0].phrase)
        self._done.append(phrase("guided_pressed", name=name))
        url, tab = result.value["url"], result.plan.tab if result.plan else None
        has_moved = tab is not None and tab.url != url
        self._page_says = phrase("guided_moved", url=url) if has_moved else phrase("guided_page_silent")
        if page is None:
            return
        prose = [line.text for line in page.fresh if line.kind in ("text", "heading")][:QUOTED_LINES]
        if said := page.marked("error") or page.marked("message") or prose:
            self._page_says = phrase("guided_page_says", text=shorten(" / ".join(said), MAX_QUOTED_CHARS))
        has_failed = any(sent.has_failed and (sent.is_write or sent.is_page) for sent in own_requests(page))
        if page.marked("error") or (has_failed and not outcome.downloads):
            raise Stopped(phrase("guided_refused"))

    async def _read(self) -> None:
        for _ in range(2):  # a click's navigation may end during the first
            result = await self._session.call("get_tab_content", tab_id=self._tab_id)
            if not result.error or result.error.code != "stale":
                break
        result.require()
        self._controls = result.controls


def _after(filling: Plan, pressing: Plan) -> Plan:
    """Enter is planned with one field, but all of them are typed before it."""
    if not (trigger := pressing.trigger):
        return pressing
    typed = {element.name for element in filling.elements}
    fields = [replace(field, is_typed=field.is_typed or field.label in typed) for field in trigger.review.fields]
    return dataclasses.replace(pressing, trigger=replace(trigger, review=replace(trigger.review, fields=fields)))


def _sends(form: Form, control: Control) -> bool:
    return bool(control.form) and any(one is control for one in form.buttons.values())


def _lines_of(form: Form) -> list[Field]:
    return [one for one in form.fields if one.kind == "text" and one.control.tag == "input"]


def _last_line(form: Form) -> Field:
    return _lines_of(form)[-1]


def _can_send(form: Form) -> bool:
    """Without a button, Enter sends a form or a search of one line."""
    return bool(form.buttons) or (len(_lines_of(form)) == 1 and (bool(form.key[0]) or form.is_search))


def _changed(form: Form, approved: Mapping[Field, Value]) -> list[Field]:
    """Those that are new, or hold another choice than was approved. `fill` has checked the texts that it typed."""
    by_name = {one.name: (one, value) for one, value in approved.items()}

    def is_as_approved(field: Field) -> bool:
        before, value = by_name[field.name]
        return field.value == value or (field.kind == "text" and value != before.value)

    return [one for one in form.fields if one.name not in by_name or not is_as_approved(one)]
