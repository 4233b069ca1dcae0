"""Concerns in words, for a refusal and for the terminal."""

from functools import reduce

from tabwright.events import Concern, WhyUnsandboxed
from tabwright.phrases import Phrase, joined, phrase
from tabwright.store.grant import Grant

UNSANDBOXED: dict[WhyUnsandboxed, Phrase] = {
    "system": phrase("unsandboxed_system"),
    "missing": phrase("unsandboxed_missing"),
    "apparmor": phrase("unsandboxed_apparmor"),
    "broken": phrase("unsandboxed_broken"),
}
CONSEQUENCES: dict[str, Phrase] = {
    "pays": phrase("deed_pays"),
    "deletes": phrase("deed_deletes"),
    "sends": phrase("deed_sends"),
    "shares": phrase("deed_shares"),
    "confirms": phrase("deed_confirms"),
}


def describe(concerns: list[Concern]) -> Phrase:
    """To follow the word "to"."""
    return reduce(lambda first, second: phrase("both_needs", first=first, second=second), map(_need, concerns))


def describe_press(press: Grant) -> Phrase:
    deed = CONSEQUENCES.get(press.kind, CONSEQUENCES["confirms"])
    if press.source:
        return phrase("need_control", deed=deed, site=press.subject, control=press.source)
    return phrase("need_consequential", deed=deed, site=press.subject)


def remedy(concerns: list[Concern]) -> Phrase:
    return joined(*{str(setting): setting for setting in map(_setting_for, concerns)}.values())


def _need(concern: Concern) -> Phrase:
    subject = concern.subject
    match concern.kind:
        case "scope":
            return phrase("need_scope", site=subject)
        case "act":
            return phrase("need_act", site=subject)
        case "script":
            return phrase("need_script", site=subject)
        case "consequential":
            return describe_press(Grant(concern.consequence or "confirms", subject, concern.control))
        case "send":
            return phrase("need_send", site=subject, sources=", ".join(concern.sources))
        case "local":
            return phrase("need_local", address=subject)
        case "secret":
            return phrase("need_secret", site=subject)
        case "remember":
            return phrase("need_remember", name=subject)
        case "keep_routine":
            return phrase("need_keep_routine", name=subject)
        case "schedule":
            return phrase("need_schedule", name=subject)
        case "routine" | "inputs":
            return phrase("need_routine", name=subject)
        case "amount":
            return phrase("need_amount", site=subject)
        case "question":
            return phrase("need_question", site=subject)
        case "form":
            return phrase("need_form", site=subject)
        case "tabs":
            return phrase("need_tabs")
        case "command":
            need = phrase("need_command", tool=subject)
            if concern.unsandboxed:
                return phrase("need_unsandboxed", need=need, cause=UNSANDBOXED[concern.unsandboxed])
            return need


def _setting_for(concern: Concern) -> Phrase:
    match concern.kind:
        case "scope":
            return phrase("allow_scope", site=concern.subject)
        case "act":
            return phrase("allow_act")
        case "script" | "consequential":
            return phrase("allow_consequential")
        case "send":
            return phrase("allow_send")
        case "local":
            return phrase("allow_local", address=concern.subject)
        case "secret":
            return phrase("allow_generated_password") if concern.control else phrase("allow_secret")
        case "amount" | "question":
            return phrase("routine_unattended")
        case "form" | "tabs" | "inputs":
            return phrase("allow_review")
        case "command":
            return phrase("allow_command")
        case "remember" | "keep_routine" | "schedule":
            return phrase("allow_proposal")
        case "routine":
            return phrase("allow_routine")
