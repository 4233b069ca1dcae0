"""Following what a run types into each tab, up to the step that saves or sends it."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from tabwright.agent.permissions.sites import place
from tabwright.agent.receipts.answers import answer_to, is_led_to_login
from tabwright.agent.receipts.items import Change, changed_field, new_id
from tabwright.agent.steps import own_requests, traits_of, writes_of
from tabwright.bridge.protocol.tabs import Tab
from tabwright.consequences.judging import GRAVE, consequence_of, consequence_of_name
from tabwright.events import ChangedField, Outcome
from tabwright.phrases import Phrase, joined, phrase
from tabwright.store.descriptor import ElementDescriptor
from tabwright.store.entries import Step
from tabwright.store.outcome import FieldEdit, PageOutcome
from tabwright.store.reversals import Fields, Press
from tabwright.tools.plan import Plan
from tabwright.tools.summaries import short, target_words

FIELD_ROLES = {"textbox", "combobox", "listbox", "option", "checkbox", "radio", "switch", "slider", "spinbutton"}
MAX_OPENERS = 8
MAX_ADDRESS_CHARS = 200
CREATED = 201


@dataclass
class _Form:
    tab: Tab  # as it was when the form first showed
    shown_at: str  # a form that is refused may come back at another address
    id: str = field(default_factory=new_id)
    edits: dict[tuple[str, ...], FieldEdit] = field(default_factory=dict)
    openers: list[Press] = field(default_factory=list)
    has_secret: bool = False
    has_sent: bool = False  # its item stays on the receipt when the page is left
    is_listed: bool = False
    awaits_confirmation: bool = False  # its last press was consequential, and only brought up a question


class Forms:
    def __init__(self) -> None:
        self._open: dict[int, _Form] = {}

    def begin_receipt(self) -> None:
        """One run may fill in a form, and the next send it."""
        for form in self._open.values():
            form.id, form.is_listed, form.has_sent = new_id(), False, False

    def follow(self, step: Step, plan: Plan, url_after: str | None) -> list[Change]:
        """For a step that has run in a tab that was there before. `url_after` is None if the tab has closed."""
        tab, page = plan.tab, step.outcome.page
        assert tab
        changes = self._leave(tab.id) if tab.id in self._open and self._open[tab.id].shown_at != tab.url else []
        form = self._open.setdefault(tab.id, _Form(tab, tab.url))
        form.has_secret |= any(target.secret for target in step.target or ())
        has_loaded = page is not None and any(sent.is_page for sent in page.requests)
        presses = traits_of(step.tool).presses(step.arguments)
        is_consequential = _is_consequential(step, plan) or (form.awaits_confirmation and bool(writes_of(step)))
        if presses:
            form.awaits_confirmation = is_consequential and not writes_of(step) and not step.outcome.error
        is_unseen = page is None and presses and step.outcome.took_effect != "no"  # as when its page didn't answer
        if writes_of(step) or is_unseen or (is_consequential and _may_have_acted(step)):
            if page:
                self._add_edits(form, step, page, only_typed=True)
            if not presses and not form.edits:  # a page's own traffic, or the suggestions for a search
                return changes + (self._leave(tab.id) if has_loaded else [])
            change = self._sent(form, step, plan, is_consequential=is_consequential)
            form.has_sent = form.is_listed = True
            if change.outcome == "failed" and url_after:
                form.shown_at = url_after
            elif presses or has_loaded:
                del self._open[tab.id]
            return [*changes, change]
        if has_loaded or url_after != tab.url:
            return changes + self._leave(tab.id)
        if page is None:
            return changes
        before = dict(form.edits)
        if not self._add_edits(form, step, page, only_typed=False) and presses and not is_consequential:
            if page.edits:  # the form shows another record now
                changes += self._unlist(form)
            if (page.edits or any(line.kind == "control" for line in page.fresh)) and (press := _press_of(step, plan)):
                form.openers = [*form.openers[1 - MAX_OPENERS :], press]
        elif form.edits != before:
            changes += [self._unsent(form)] if form.edits else self._unlist(form)
        return changes

    def _leave(self, tab_id: int) -> list[Change]:
        """What was typed and never sent has gone with its page."""
        return self._unlist(self._open.pop(tab_id))

    def _unlist(self, form: _Form) -> list[Change]:
        withdrawn = [Change(form.id)] if form.is_listed and not form.has_sent else []
        form.id, form.edits, form.is_listed, form.has_sent = new_id(), {}, False, False
        return withdrawn

    def _add_edits(self, form: _Form, step: Step, page: PageOutcome, *, only_typed: bool) -> bool:
        """False if it was no work on the form's values. A button that fills or empties a whole form is none."""
        traits, targets = traits_of(step.tool), step.target or []
        is_on_field = bool(traits.typed or traits.sets_value or (targets and targets[0].role in FIELD_ROLES))
        edits = page.edits
        if only_typed and not (traits.typed or traits.sets_value):
            edits = [edit for edit in edits if edit.is_target and edit.is_choice]
        elif not is_on_field and not any(edit.is_target for edit in edits):
            adds_to_work = form.edits and not own_requests(page) and not any(_key(edit) in form.edits for edit in edits)
            if not edits or not (adds_to_work or traits.code):
                return False
        for edit in edits:
            first = form.edits.get(key := _key(edit))
            form.edits[key] = whole = replace(first, after=edit.after) if first else edit
            if whole.before == whole.after and whole.before is not None:
                del form.edits[key]
        return True

    def _unsent(self, form: _Form) -> Change:
        if form.has_sent:
            form.id, form.has_sent = new_id(), False
        form.is_listed = True
        reversal = _reversal(form)
        said = joined(
            phrase("receipt_filled", record=_record(form)), None if reversal else phrase("receipt_values_lost")
        )
        return Change(form.id, "edited", place(form.tab.url).site, said, _fields(form), "succeeded", reversal)

    def _sent(self, form: _Form, step: Step, plan: Plan, *, is_consequential: bool) -> Change:
        outcome, answer = answer_to(step)
        site, presses = place(form.tab.url).site, traits_of(step.tool).presses(step.arguments)
        save = _press_of(step, plan) if presses else None
        if is_consequential or not _edits_record(form, step) or (presses and not save):
            if form.has_sent and presses and outcome == "failed":
                form.id = new_id()  # each refused try is listed
            return Change(form.id, "sent", site, _sending(step, form, outcome, answer), _fields(form), outcome)
        if outcome == "failed" or is_led_to_login(step):
            said = joined(phrase("receipt_not_saved", record=_record(form)), answer)
            return Change(form.id, "edited", site, said, _fields(form), "failed")
        if reversal := _reversal(form):
            reversal.is_saved, reversal.save = True, save
            reversal.questions = [dialog.text for dialog in step.outcome.dialogs if dialog.is_question]
        said = joined(
            phrase("receipt_saved", record=_record(form))
            if outcome == "succeeded"
            else phrase("receipt_maybe_saved", record=_record(form)),
            answer,
            None if reversal else phrase("receipt_values_lost"),
        )
        return Change(form.id, "edited", site, said, _fields(form), outcome, reversal)


def stopped_press(tab: Tab, targets: list[ElementDescriptor]) -> Change:
    did = phrase("receipt_pressed", target=target_words(targets[-1])) if targets else phrase("receipt_script")
    return Change(new_id(), "sent", place(tab.url).site, joined(did, phrase("receipt_stopped")), outcome="unknown")


def acting_address(url: str) -> Change:
    """One that pays, deletes or sends when it is loaded."""
    said = joined(phrase("receipt_opened", url=short(url, MAX_ADDRESS_CHARS)), phrase("receipt_final"))
    return Change(new_id(), "sent", place(url).site, said, outcome="unknown")


def label_of(edit: FieldEdit) -> str:
    label = edit.field.name.rstrip(":：* ") or edit.field.markup or edit.field.role
    row = next((cell for cell in edit.field.row if cell != edit.field.name), "")
    return short(f"{label} ({row})" if row else label)


def _key(edit: FieldEdit) -> tuple[str, ...]:
    """Not a text field's label if it has a name, since a form that comes back may put an error there."""
    described = edit.field
    label = () if described.markup and not edit.is_choice else (described.name, described.context)
    return (described.role, described.markup, *label, *described.row)


def _is_consequential(step: Step, plan: Plan) -> bool:
    """The guard tells what it judged at the press. Where it judges none, the plan has foreseen that."""
    accepted = (dialog.text for dialog in step.outcome.dialogs if dialog.is_question and dialog.outcome != "dismissed")
    kinds = [*(grant.kind for grant in step.outcome.consequential), *map(consequence_of_name, accepted)]
    return any(kind in GRAVE for kind in [*kinds, plan.trigger and consequence_of(plan.trigger)])


def _may_have_acted(step: Step) -> bool:
    """Of a press that sent no write, as a link's or a WebSocket's. One that only brings up a question has not."""
    outcome, page = step.outcome, step.outcome.page
    is_declined = any(dialog.is_question and dialog.outcome == "dismissed" for dialog in outcome.dialogs)
    if outcome.error or outcome.invalid_fields or is_declined:
        return False
    if page is None or any(sent.was_redirected for sent in own_requests(page)):
        return True
    return not any(line.kind == "control" for line in page.fresh)


def _edits_record(form: _Form, step: Step) -> bool:
    """As far as can be told without opening it again. Undo does that, before it changes anything."""
    writes, edits = writes_of(step), list(form.edits.values())
    if not edits or form.has_secret or any(sent.status == CREATED or sent.method == "DELETE" for sent in writes):
        return False
    if any(sent.method in ("PUT", "PATCH") for sent in writes) or all(edit.is_choice for edit in edits):
        return True
    return edits[0].shows_record


def _sending(step: Step, form: _Form, outcome: Outcome, answer: Phrase | None) -> Phrase:
    if not step.target:
        did = phrase("receipt_script")
    elif (traits := traits_of(step.tool)).parts or not (traits.typed or traits.key):
        did = phrase("receipt_pressed", target=target_words(step.target[-1]))
    else:
        did = phrase("receipt_sent_form", record=_record(form))
    return joined(did, answer, None if outcome == "failed" else phrase("receipt_final"))


def _press_of(step: Step, plan: Plan) -> Press | None:
    """None for one that can't be made again by its target alone."""
    traits = traits_of(step.tool)
    if not step.target or plan.reads_workspace or step.arguments.get("x") is not None:
        return None
    if traits.typed:
        return Press("press_key", {"key": "Enter"}, step.target[0])
    if not traits.parts and len(step.target) > 1:
        return None
    tool, arguments = traits.parts(step.arguments)[-1] if traits.parts else (step.tool, step.arguments)
    return Press(
        tool, {name: value for name, value in arguments.items() if name not in ("selector", "tab_id")}, step.target[-1]
    )


def _reversal(form: _Form) -> Fields | None:
    edits = list(form.edits.values())
    if any(edit.before is None or edit.after is None or edit.is_lossy for edit in edits):
        return None
    return Fields(form.tab.id, form.tab.url, _record(form), edits, list(form.openers))


def _record(form: _Form) -> str:
    """A page's title names its record. On a page of many, the row that was opened or typed into does."""
    rows = [opener.target.row for opener in form.openers[-1:]] + [edit.field.row for edit in form.edits.values()]
    keys = {row[0] for row in rows if row}
    title = short(form.tab.title or form.tab.url)
    return f"{short(keys.pop(), 40)} – {title}" if len(keys) == 1 else title


def _fields(form: _Form) -> list[ChangedField]:
    return [changed_field(label_of(edit), edit.before, edit.after) for edit in form.edits.values()]
