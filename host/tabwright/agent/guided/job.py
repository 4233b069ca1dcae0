"""A job on a page: read it, have the model choose steps, run them, and look at what they did."""

import datetime
import re
from collections.abc import Sequence

from tabwright.agent.guided.dates import dates_in
from tabwright.agent.guided.focus import focus
from tabwright.agent.guided.grounding import is_grounded
from tabwright.agent.guided.naming import dictated_clicks, is_named, sought_controls, without_strays
from tabwright.agent.guided.overlaps import is_borrowed, without_overlaps
from tabwright.agent.guided.page import ANNOTATION, Line, Page, Widget, page_of
from tabwright.agent.guided.planning import Plan, Planner
from tabwright.agent.guided.progress import Progress
from tabwright.agent.guided.remembered import has_own_detail, recalled
from tabwright.agent.guided.request import Request
from tabwright.agent.guided.session import OutOfSteps, Session, Steered, shorten
from tabwright.agent.guided.showing import show
from tabwright.agent.guided.sources import MAX_SOURCE_CHARS
from tabwright.errors import TabwrightError
from tabwright.events import Done, Ending

MAX_ROUNDS = 6
MAX_REQUEST_CHARS = 4000
MAX_EARLIER_CHARS = 300
MAX_REMINDER_CHARS = 200
MAX_ERROR_CHARS = 160
MAX_ASKED_OPTIONS = 12
# The model could do no better after these.
FINAL_ERRORS = ("denied", "no_browser", "timeout", "unavailable", "internal")
REFUSED = "Invalid field"
TURNED_LINES = 2  # with this many gone, it is another page; one may be a counter
CLICK_VERB = re.compile(r"\b(?:click|press|tap)\b", re.I)
DONT_SEND = re.compile(
    r"\b(?:don['’]?t|do not|never|without|not to) (?:\w+ )?"
    r"(?:submit|send(?:ing)? (?:it|this|the form|yet|anything)|send\W*$)"
    r"|(?:لا|دون|بدون) (?:ترسل|إرسال)|(?:不要|别|不用|勿)(?:提交|发送)",
    re.I,
)


class Stopped(Exception):
    """The job can't go on. `Progress` holds why."""


class Job:
    def __init__(self, request: Request, tab_id: int, session: Session, instructions: str) -> None:
        self._tab_id, self._session = tab_id, session
        self._request = shorten(request.text, MAX_REQUEST_CHARS)
        earlier = [shorten(exchange.said, MAX_EARLIER_CHARS) for exchange in request.earlier[-2:]]
        self._background = "\n".join(filter(None, [instructions, *(f"Said earlier: {text}" for text in earlier)]))
        self._said = f"{self._background}\n{self._request}".strip()
        self._progress = Progress(session.wording)
        self._may_have_clicked = request.may_have_clicked
        self._may_send = not DONT_SEND.search(request.text)
        self._planner = Planner(session, self._request)
        self._page = Page("", [], set())
        self._shown: set[str] = set()  # the selectors that the model has seen
        self._shown_text = ""
        self._news: list[str] = []  # for the model, since its last plan
        self._asked: set[str] = set()

    async def run(self) -> Done:
        progress = self._progress
        ending: Ending = "unfinished"
        try:
            ending = await self._work()
        except OutOfSteps as limit:
            ending = limit.reason
        except (Stopped, Steered, TabwrightError) as cause:
            if not progress.has_steps and not isinstance(cause, Stopped):
                raise
            if isinstance(cause, TabwrightError):  # whatever went wrong, the user must learn what was done
                progress.stop(cause.phrase.in_language(self._session.wording.language))
        report = progress.report(is_complete=ending == "finished")
        return self._session.say(report, "unfinished" if ending == "finished" and progress.fell_short else ending)

    async def _work(self) -> Ending:
        wording = self._session.wording
        if self._may_have_clicked and await self._ask_user(wording.ask_again, [wording.yes, wording.no]) != wording.yes:
            raise Stopped
        fresh = await self._read()
        if clicks := dictated_clicks(self._request, self._page.widgets):
            await self._follow(Plan(clicks=clicks), [])
            self._progress.saw(await self._read())
            return "finished" if self._progress.clicks == len(clicks) else "unfinished"
        for number in range(MAX_ROUNDS):
            shown, offered = await self._offer(fresh)
            is_open_ended = self._progress.clicks >= len(CLICK_VERB.findall(self._request))
            may_be_done = self._progress.may_be_done and is_open_ended
            plan = await self._planner.plan(
                self._tell(shown, is_first=not number), offered, self._said, may_be_done=may_be_done
            )
            if plan.is_done:
                return "finished"
            plan.values = without_overlaps(plan.values, self._said)
            if self._progress.repeats(plan):
                return "finished" if self._progress.may_be_done else "repeating"
            plan.clicks = without_strays(self._request, plan.clicks)
            is_whole = await self._follow(plan, offered)
            if not self._progress.has_steps and not self._news:
                return "finished"
            fresh = await self._read()
            self._progress.saw(fresh)
            # After values alone, new text is no reason to go on: a counter may have changed.
            has_news = bool(fresh) if plan.clicks else any(line.widgets for line in fresh)
            if is_whole and not has_news and not self._news:
                return "finished"
        return "step_limit"

    async def _offer(self, fresh: Sequence[Line]) -> tuple[str, list[Widget]]:
        """What the model is shown of these lines, and all that it may choose from."""
        # What the request says already needn't be read twice.
        lines = [one for one in fresh if one.widgets or len(one.words.split()) < 3 or one.words not in self._request]
        lines = await focus(lines, self._request, self._session) if lines else []
        self._shown |= {widget.selector for line in lines for widget in line.widgets}
        self._shown_text += "\n".join(["", *(text for line in lines for text in line.texts)])
        usable = [
            one
            for one in self._page.widgets
            if one.selector in self._shown and self._progress.is_open(one) and (self._may_send or not one.submits)
        ]
        if sought := sought_controls(self._request, usable):
            return show([Line([one]) for one in sought], self._request), sought
        unwanted = {one for one in usable if one.is_showing or one.control.type == "reset"}
        offered = [one for one in usable if one not in unwanted or is_named(one, self._request)]
        return show(lines, self._request), offered

    def _tell(self, shown: str, *, is_first: bool) -> str:
        told, self._news = self._news, []
        if is_first:
            told += [f"Page:\n{shown}", self._today(), self._background]
        elif shown:
            told.append(f"Now: {shown}")
        if is_first or len(self._request) <= MAX_REMINDER_CHARS:
            told.append(f"Request: {self._request}")
        return "\n".join(filter(None, told))

    def _today(self) -> str:
        has_date = any(one.control.type == "date" and one.selector in self._shown for one in self._page.widgets)
        return f"Today: {datetime.date.today():%A %Y-%m-%d}" if has_date and not dates_in(self._request) else ""

    async def _read(self) -> list[Line]:
        """Gives the lines that the page didn't have before."""
        for _ in range(2):  # a click's navigation may end during the first
            result = await self._session.call("get_tab_content", tab_id=self._tab_id, max_length=MAX_SOURCE_CHARS)
            if not result.error or result.error.code != "stale":
                break
        read = result.require()
        before, self._page = self._page, page_of(read["url"], read["content"], result.controls)
        if len({line.labels for line in before.lines} - {line.labels for line in self._page.lines}) >= TURNED_LINES:
            self._progress.turned_page()
        selectors = {widget.selector for widget in before.widgets}
        # A site's menus and boxes come again on its next page. A form that the model has seen is news there.
        unseen = {line.labels for line in before.lines if self._shown.isdisjoint(one.selector for one in line.widgets)}
        known = {line.labels for line in before.lines if line.widgets}
        has_navigated = bool(before.lines) and before.url != self._page.url
        return [
            line
            for line in self._page.lines
            if line.labels not in unseen
            and not (has_navigated and self._is_unnamed_menu(line))
            and not (line.labels in known and selectors.issuperset(one.selector for one in line.widgets))
        ]

    def _is_unnamed_menu(self, line: Line) -> bool:
        widgets = line.widgets
        return bool(widgets) and all(one.control.in_menu and not is_named(one, self._request) for one in widgets)

    async def _follow(self, plan: Plan, offered: Sequence[Widget]) -> bool:
        """False if it broke off, so that the model must look again."""
        made_up = {}
        has_grown = False
        for widget, value in plan.values.items():
            if value == widget.value:
                continue
            if is_borrowed(widget, plan.values, self._said) or not await is_grounded(
                widget, value, self._said, self._shown_text, self._session
            ):
                made_up[widget] = value
                continue
            if (changes := await self._fill(widget, value)) is None:
                return False
            if widget.kind == "text" and self._suggests(changes, value):
                return False
            has_grown |= widget.kind != "text" and bool(self._new_lines(changes))
        if has_grown or not await self._has_all_values(plan, offered, made_up):
            return False
        for position, widget in enumerate(plan.clicks):
            if self._progress.blocks(widget, self._page.widgets) or self._would_send_nothing(widget):
                raise Stopped
            changes = await self._click(widget)
            rest = plan.clicks[position + 1 :]
            if changes is None or (rest and self._new_lines(changes)):
                self._news += [f"Not clicked yet: {one.name}" for one in rest if is_named(one, self._request)]
                return False
        return True

    def _would_send_nothing(self, button: Widget) -> bool:
        fields = [one for one in self._page.widgets if one.is_field and one.control.form == button.control.form]
        is_blank = bool(fields) and all(one.is_empty and not self._progress.has_filled(one) for one in fields)
        return button.submits and is_blank and not is_named(button, self._request)

    async def _has_all_values(self, plan: Plan, offered: Sequence[Widget], made_up: dict[Widget, str]) -> bool:
        """Asks the user for those that are lacking."""
        sent_forms = {one.control.form for one in plan.clicks if one.submits}
        # A request such as "fill this in" gives no value of its own, and so means the remembered ones.
        gives_nothing = not self._progress.has_steps and not self._asked and all(one.submits for one in plan.clicks)
        lacking = []
        for widget in (one for one in offered if one.is_field and not self._progress.has_filled(one)):
            is_needed = widget.is_required and widget.is_empty and widget.control.form in sent_forms
            is_needed |= gives_nothing and widget.is_empty and has_own_detail(widget, self._session)
            # Left alone, such a field would be sent with a value that the user may have asked to change.
            may_be_wrong = widget.kind == "text" and (not widget.is_empty or widget.control.type == "date")
            if is_needed or (
                widget in made_up
                and (may_be_wrong or not plan.values.keys() - made_up or self._progress.has_left(widget))
            ):
                lacking.append(widget)
            elif widget in made_up:
                self._progress.leave(widget)
        for widget in lacking:
            await self._ask(widget, made_up.get(widget))
        return not lacking

    async def _ask(self, widget: Widget, guess: str | None) -> None:
        wording = self._session.wording
        answer = None
        if not widget.control.secret and widget.name not in self._asked:
            self._asked.add(widget.name)
            question = wording.ask_value.format(field=widget.name)
            options = [wording.yes, wording.no] if widget.kind == "box" else widget.options[:MAX_ASKED_OPTIONS]
            if guess and widget.control.type == "date":  # such as for "next Friday"
                options = [guess]
            answer, remembered = await recalled(widget, self._session)
            answer = answer or await self._ask_user(question, options or remembered[:MAX_ASKED_OPTIONS])
        if not answer:
            self._progress.lacks(widget)
            raise Stopped
        self._said += f"\n{widget.name}: {answer}"
        self._news.append(f"The user adds: {widget.name}: {answer}")

    async def _ask_user(self, question: str, options: list[str]) -> str | None:
        answer: str | None = (await self._session.call("ask_user", question=question, options=options)).value.get(
            "answer"
        )
        return answer

    async def _fill(self, widget: Widget, value: str) -> str | None:
        selector, typed = (widget.radios[value].selector, "true") if widget.radios else (widget.selector, value)
        changes = await self._act(widget, "fill", selector=selector, value=typed)
        if changes is not None:
            self._progress.filled(widget, value)
        return changes

    async def _click(self, widget: Widget) -> str | None:
        if widget.is_enter_key:
            changes = await self._act(widget, "press_key", selector=widget.selector, key="Enter")
        else:
            changes = await self._act(widget, "click", selector=widget.selector)
        if changes is None:
            return None
        if refusals := [line for line in changes.splitlines() if line.startswith(REFUSED)]:
            self._failed(widget, " ".join(refusals))
            self._progress.reopen_fields()
            return None
        self._progress.clicked(widget)
        if widget.is_showing:
            self._news.append(f"{widget.name} was open already.")
        return changes

    async def _act(self, widget: Widget, tool: str, **arguments: object) -> str | None:
        """What changed, or None after a failure."""
        result = await self._session.call(tool, **arguments, tab_id=self._tab_id)
        if not result.error:
            return str(result.value["changes"])
        for_user = result.error.phrase.in_language(self._session.wording.language)
        self._failed(widget, ANNOTATION.sub("", result.error.message), ANNOTATION.sub("", for_user))
        if result.error.code in FINAL_ERRORS:
            raise Stopped
        return None

    def _failed(self, widget: Widget, cause: str, for_user: str = "") -> None:
        self._progress.failed(widget, for_user or cause)
        self._news.append(f"{widget.name} failed: {shorten(cause, MAX_ERROR_CHARS)}")

    def _new_lines(self, changes: str) -> list[str]:
        """Those with a control that the plan didn't know of."""
        return [line for line in changes.splitlines() if set(ANNOTATION.findall(line)) - self._page.selectors]

    def _suggests(self, changes: str, typed: str) -> bool:
        if not any(typed.casefold() in line.casefold() for line in self._new_lines(changes)):
            return False
        self._news.append("Nothing was clicked yet. The field offers suggestions.")
        return True
