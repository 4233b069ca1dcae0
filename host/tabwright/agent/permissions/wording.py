"""Concerns in words, for a model and for the terminal."""

from tabwright.events import Concern

NEEDS = {
    "scope": "use a tab of {subject}, where the user may be logged in",
    "act": "act on {subject}",
    "send": "send to {subject} after reading {sources}",
    "local": "reach the local address {subject}",
    "secret": "submit a password or a card to {subject}",
    "command": "run {subject}, which is not isolated and offline",
}
SETTINGS = {
    "scope": 'Adding "{subject}" to `[permissions] allow_sites` would allow its tabs.',
    "act": '`[permissions] mode = "auto"` (or `--mode auto`) would allow acting.',
    "send": 'Nothing in `[permissions]` allows sending: answer "always" once, in the panel or a terminal.',
    "local": 'Adding "{subject}" to `[permissions] allow_sites` would allow that address.',
    "secret": "Nothing in `[permissions]` allows that: a password or a card needs the user each time.",
    "command": "A command needs no permission under `[security.sandbox]` or `[runtime] backend`, with no network.",
}
UNSANDBOXED = {
    "system": "macOS and Windows have no sandbox without Docker",
    "missing": "bubblewrap is not installed",
    "apparmor": "AppArmor stops bubblewrap",
    "broken": "bubblewrap doesn't work here",
}


def describe(concerns: list[Concern]) -> str:
    return ", and to ".join(map(_describe_one, concerns))


def _describe_one(concern: Concern) -> str:
    need = NEEDS[concern.kind].format(subject=concern.subject, sources=", ".join(concern.sources))
    if concern.unsandboxed:
        return f"{need} ({UNSANDBOXED[concern.unsandboxed]}, so it has all the user's rights: see `tabwright doctor`)"
    return need


def remedy(concerns: list[Concern]) -> str:
    return " ".join(dict.fromkeys(SETTINGS[one.kind].format(subject=one.subject) for one in concerns))
