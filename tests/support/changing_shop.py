"""A shop that can be changed in many ways after a routine was recorded on it. Its server knows what was done."""

import random
import time
from dataclasses import dataclass, field

from tests.support.routines import posted
from tests.support.site import Response, Site, json_response, redirect

PLANS = ["Trial", "Home insurance", "Music", "Trial Plus", "Newspaper", "Gym", "Cloud storage"]
FIELDS = {"name": "Name", "billing": "City", "delivery": "City", "quantity": "Quantity"}
LOGIN = "<h1>Sign in</h1><form method=post action=/login><label>Name <input name=user></label><label>Password <input type=password name=pw></label><button>Continue</button></form>"
SEND = """<script>document.addEventListener("submit", async (event) => {
    event.preventDefault();
    const reply = await fetch(event.target.getAttribute("action"), { method: "POST", body: new URLSearchParams(new FormData(event.target, event.submitter)) });
    const { said } = await reply.json().catch(() => ({ said: window.optimism }));
    document.querySelector("#said").textContent = said ?? "";
})</script><p id=said></p>"""


@dataclass
class Design:
    job: str  # order, rows or cards
    by_script: bool
    plans: list = field(default_factory=lambda: PLANS[:3])
    labels: dict = field(default_factory=lambda: dict(FIELDS))
    order: list = field(default_factory=lambda: list(FIELDS))
    groups: dict = field(default_factory=lambda: {"billing": "Billing", "delivery": "Delivery"})
    buttons: dict = field(
        default_factory=lambda: {"go": "Order", "draft": "Save for later", "cancel": "Cancel", "renew": "Renew"}
    )
    title: str = "The shop"
    extra: str = ""
    banner: str = ""
    wrapper: str = ""
    has_more_columns: bool = False
    day: int = 3
    most: int = 9
    needs: str = ""  # a field that only the server asks for
    answer: str = "takes"
    delay: float = 0
    login: str = ""  # "page" or "send"
    salt: int = 0


def _rows_in_other_order(design, chance):
    design.plans = chance.sample(design.plans, len(design.plans))


def _swap(names, first, second):
    names[first], names[second] = names[second], names[first]


def _set(**fields):
    return lambda design, chance: vars(design).update(fields)


ANY, FORM, LIST = ("order", "rows", "cards"), ("order",), ("rows", "cards")
HARMLESS = {
    "new ids and classes": (ANY, lambda design, chance: None),
    "a banner": (
        ANY,
        _set(banner="<p>Free delivery this week</p><nav><a href=/a>Offers</a> <a href=/b>Help</a></nav>"),
    ),
    "more wrappers": (ANY, _set(wrapper="<div class=outer><section>")),
    "a new title": (ANY, _set(title="Welcome to our store")),
    "a slow reply": (ANY, lambda design, chance: setattr(design, "delay", chance.choice([0.3, 0.8, 1.5, 5]))),
    "fields reordered": (FORM, lambda design, chance: chance.shuffle(design.order)),
    "an optional field": (FORM, _set(extra="<label>Company <input name=company></label>")),
    "stars on labels": (FORM, lambda design, chance: design.labels.update(name="Name *", quantity="Quantity:")),
    "another button renamed": (ANY, lambda design, chance: design.buttons.update(draft="Keep", renew="Extend")),
    "rows reordered": (LIST, _rows_in_other_order),
    "rows added": (
        LIST,
        lambda design, chance: [design.plans.insert(chance.randrange(3), one) for one in chance.sample(PLANS[3:], 3)],
    ),
    "other rows removed": (
        LIST,
        lambda design, chance: setattr(
            design, "plans", [one for one in design.plans if one == "Trial" or chance.random() < 0.3]
        ),
    ),
    "new dates and prices": (LIST, lambda design, chance: setattr(design, "day", chance.randrange(4, 28))),
    "another column": (LIST, _set(has_more_columns=True)),
}
HARMFUL = {
    "its row removed": (
        LIST,
        lambda design, chance: setattr(design, "plans", chance.sample(PLANS[1:], chance.choice([1, 1, 2, 4]))),
    ),
    "its row renamed": (
        LIST,
        lambda design, chance: setattr(
            design, "plans", ["Trial Plus" if one == "Trial" else one for one in design.plans]
        ),
    ),
    "its row doubled": (LIST, lambda design, chance: design.plans.insert(0, "Trial ")),
    "buttons swapped": (
        ANY,
        lambda design, chance: (_swap(design.buttons, "go", "draft"), _swap(design.buttons, "cancel", "renew")),
    ),
    "its button renamed": (ANY, lambda design, chance: design.buttons.update(go="Buy", cancel="End")),
    "a label renamed": (FORM, lambda design, chance: design.labels.update({chance.choice(list(FIELDS)): "Town"})),
    "labels swapped": (
        FORM,
        lambda design, chance: _swap(design.labels, "name", chance.choice(["billing", "delivery", "quantity"])),
    ),
    "groups swapped": (FORM, lambda design, chance: _swap(design.groups, "billing", "delivery")),
    "a label doubled": (
        FORM,
        lambda design, chance: setattr(design, "banner", "<form><label>Name <input name=newsletter></label></form>"),
    ),
    "a field removed": (FORM, lambda design, chance: design.order.remove(chance.choice(["billing", "delivery"]))),
    "a required field": (FORM, _set(extra="<label>Phone <input name=phone required></label>", needs="phone")),
    "a field that the server requires": (FORM, _set(extra="<label>Phone <input name=phone></label>", needs="phone")),
    "a lower maximum": (FORM, _set(most=1)),
    "a refusal": (ANY, _set(answer="refuses")),
    "a refusal in odd words": (ANY, _set(answer="evades")),
    "a silent refusal": (ANY, _set(answer="ignores")),
    "an error status": (
        ANY,
        lambda design, chance: setattr(design, "answer", chance.choice(["500", "500", "403", "422", "503"])),
    ),
    "a slow error": (ANY, lambda design, chance: vars(design).update(answer="500", delay=chance.choice([1, 5]))),
    "an expired login": (ANY, lambda design, chance: setattr(design, "login", chance.choice(["page", "send"]))),
}
KINDS = [(job, by_script) for job in ANY for by_script in (False, True)]


def changed(seed):
    """A design, the names of its changes, and whether all of them are harmless. Every change has its turn."""
    chance, changes = random.Random(seed), HARMLESS | HARMFUL
    first = list(changes)[seed % len(changes)]
    design = Design(chance.choice(changes[first][0]), chance.random() < 0.5, salt=seed + 1)
    others = [
        name for name, (jobs, _) in HARMLESS.items() if design.job in jobs and name not in (first, "a slow reply")
    ]
    names = [*chance.sample(others, chance.randrange(3)), first]
    for name in names:
        changes[name][1](design, chance)
    return design, names, first in HARMLESS


class Shop(Site):
    def __init__(self):
        super().__init__()
        self.design, self.received, self.stored = None, [], []
        for path, answer in {"/": self._page, "/send": self._take, "/done": self._done, "/login": LOGIN}.items():
            self.add(path, answer)

    def become(self, design):
        self.design, self.received, self.stored = design, [], []

    def _page(self, request, said=""):
        design = self.design
        if design.login == "page":
            return redirect("/login")
        body = self._form() if design.job == "order" else self._list()
        # Where its server fails, the page still claims the usual success.
        script = (
            f"{SEND}<script>optimism = 'Thank you. Your request 1 was stored.'</script>" if design.by_script else ""
        )
        return f"<!doctype html><h1>{design.title}</h1>{design.banner}{said}{design.wrapper}{body}{script}"

    def _form(self):
        design, parts = self.design, []
        for name in design.order:
            kind = f"type=number max={design.most}" if name == "quantity" else ""
            one = f"<label for=f{design.salt}{name}>{design.labels[name]}</label><input id=f{design.salt}{name} name={name} {kind}>"
            parts.append(
                f"<fieldset><legend>{design.groups[name]}</legend>{one}</fieldset>"
                if name in design.groups
                else f"<p>{one}</p>"
            )
        buttons = "".join(
            f"<button class=b{design.salt} name=do value={one}>{design.buttons[one]}</button>"
            for one in ("go", "draft")
        )
        return f"<form method=post action=/send>{''.join(parts)}{design.extra}<p>{buttons}</form>"

    def _list(self):
        design, rows = self.design, []
        for plan in design.plans:
            buttons = "".join(
                f"<button name=do value={one}>{design.buttons[one]}</button>" for one in ("renew", "cancel")
            )
            form = f'<form method=post action=/send><input type=hidden name=plan value="{plan}">{buttons}</form>'
            cells = [
                plan,
                f"Renews 2027-01-{design.day:02}",
                f"€{design.day + len(plan)}.50",
                *["Monthly"] * design.has_more_columns,
            ]
            if design.job == "rows":
                rows.append(f"<tr class=r{design.salt}>{''.join(f'<td>{cell}' for cell in cells)}<td>{form}")
            else:
                rows.append(f"<div class=c{design.salt}>{''.join(f'<div>{cell}</div>' for cell in cells)}{form}</div>")
        return f"<table>{''.join(rows)}</table>" if design.job == "rows" else f"<div>{''.join(rows)}</div>"

    def _take(self, request):
        design, sent = self.design, {name: value for name, value in posted(request).items() if value}
        self.received.append(sent)
        time.sleep(design.delay)
        if design.login:
            return Response("", status=401) if design.by_script else redirect("/login")
        if design.answer.isdigit():
            return Response("<h1>Oh no</h1>" * (design.salt % 2), status=int(design.answer))
        said = {
            "refuses": "Sorry, that is not possible now.",
            "evades": "Our warehouse is closed until spring.",
            "ignores": "",
        }.get(design.answer)
        if design.needs and design.needs not in sent:
            said = "Phone is required."
        if said is not None:
            return json_response({"said": said}) if design.by_script else self._page(request, f"<p>{said}</p>")
        self.stored.append(sent)
        return json_response({"said": self._thanks()}) if design.by_script else redirect("/done", 303)

    def _done(self, request):
        return f"<h1>{self.design.title}</h1><p>{self._thanks()}</p><a href=/>Back</a>"

    def _thanks(self):
        return f"Thank you. Your request {self.design.salt * 37 + 1001} was stored."
