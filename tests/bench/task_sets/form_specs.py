"""How a form is described: its fields, and the value that the request gives each."""

from dataclasses import dataclass
from hashlib import sha256

COUNTRIES = """Argentina, Australia, Austria, Bangladesh, Belgium, Brazil, Bulgaria, Canada, Chile, China, Colombia,
    Croatia, Czechia, Denmark, Egypt, Estonia, Ethiopia, Finland, France, Germany, Ghana, Greece, Hungary, Iceland,
    India, Indonesia, Ireland, Israel, Italy, Japan, Jordan, Kenya, Latvia, Lithuania, Malaysia, Mexico, Morocco,
    Netherlands, New Zealand, Nigeria, Norway, Pakistan, Peru, Philippines, Poland, Portugal, Romania, Saudi Arabia,
    Singapore, Slovakia, Slovenia, South Africa, South Korea, Spain, Sweden, Switzerland, Thailand, Tunisia, Turkey,
    Ukraine, United Arab Emirates, United Kingdom, United States, Uruguay, Vietnam"""
RESETTING = ("Reset", "Clear")
LEAVING = ("Cancel", "Back")


def split(listed):
    return [one.strip() for one in listed.split(",") if one.strip()]


def slug(text):
    return "_".join("".join(letter if letter.isalnum() else " " for letter in text.lower()).split())


@dataclass
class Field:
    """`kind` is an input's type, or select, textarea or checkboxes. A field that wants nothing must stay empty."""

    kind: str
    label: str  # ends with " *" if the field is required
    want: str | bool = ""  # True for a checkbox; for checkboxes, options between commas
    options: str = ""  # between commas
    has: str | bool = ""  # what it holds when the page opens, written like `want`
    like: str = ""  # for free text: an expression for every right wording, of which `want` is one

    @property
    def name(self):
        return slug(self.label)

    @property
    def is_required(self):
        return self.label.endswith("*")

    @property
    def expected(self):
        """The values that the server should receive."""
        if not self.want:
            return []
        if self.kind == "checkbox":
            return ["on"]
        return [slug(option) for option in split(self.want)] if self.options else [self.want]


@dataclass
class Form:
    site: str
    title: str
    layout: str  # of its labels: for, wrapping, placeholder or table
    buttons: str  # between commas; Reset and Clear reset it, Cancel and Back leave it, and the other one submits
    fields: list[Field]
    language: str = "en"

    @property
    def path(self):
        return f"/forms/{sha256(self.title.encode()).hexdigest()[:6]}"

    @property
    def send_button(self):
        return next(one for one in split(self.buttons) if one not in RESETTING + LEAVING)
