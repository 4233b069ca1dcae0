"""What Tabwright says, as data. A phrase becomes words last: in English here, or in the user's language on a page.

The texts are in `locales/LANGUAGE/AREA.json`, by code. An English entry named `CODE_advice` tells a model what to try
next. It is never translated, since the user doesn't see it. One named `CODE_terminal` names the command or the key in
config.toml. A page leaves it out, since it has a field for that.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

LOCALES = Path(__file__).with_name("locales")


class Phrase(Struct, frozen=True, omit_defaults=True):
    code: str
    parameters: dict[str, "str | int | float | Phrase | list[Phrase]"] = {}

    def __str__(self) -> str:
        """In English, for a person."""
        return self.in_language("en")

    def in_language(self, language: str) -> str:
        return self._rendered(catalogue(language), with_advice=False)

    def for_model(self) -> str:
        return self._rendered(catalogue("en"), with_advice=True)

    def with_texts(self, change: Callable[[str], str]) -> "Phrase":
        """With `change` applied to every text among its parameters, as when keys are taken out."""

        def changed(value: "Parameter") -> "Parameter":
            if isinstance(value, list):
                return [part.with_texts(change) for part in value]
            if isinstance(value, Phrase):
                return value.with_texts(change)
            return change(value) if isinstance(value, str) else value

        return Phrase(self.code, {name: changed(value) for name, value in self.parameters.items()})

    def shortened(self, length: int) -> "Phrase":
        return self.with_texts(lambda text: text if len(text) <= length else f"{text[:length]}…")

    def _rendered(self, texts: dict[str, str], *, with_advice: bool) -> str:
        def shown(value: "Parameter") -> object:
            if isinstance(value, list):
                return " ".join(filter(None, (part._rendered(texts, with_advice=with_advice) for part in value)))
            return value._rendered(texts, with_advice=with_advice) if isinstance(value, Phrase) else value

        values = {name: shown(value) for name, value in self.parameters.items()}
        template = texts.get(self.code)
        if template is None:  # stored by another release
            return " ".join([self.code, *map(str, values.values())])
        if hint := texts.get(f"{self.code}_terminal"):
            template = f"{template} {hint}"
        if with_advice and (advice := texts.get(f"{self.code}_advice")):
            template = f"{template} {advice}"
        return template.format_map(values).strip()


Parameter = str | int | float | Phrase | list[Phrase]


def phrase(code: str, /, **parameters: Parameter) -> Phrase:
    """`code` is always written out at the call, so that a test can check it against the catalogues."""
    return Phrase(code, parameters)


def verbatim(text: str) -> Phrase:
    """Words that are not ours: a server's, a page's or a program's."""
    return phrase("verbatim", text=text)


def joined(*parts: Phrase | None) -> Phrase:
    """One sentence after another. A part that is None is left out."""
    given = [part for part in parts if part is not None]
    return given[0] if len(given) == 1 else phrase("joined", parts=given)


@cache
def catalogue(language: str) -> dict[str, str]:
    files = (LOCALES / language).glob("*.json")
    areas = [msgspec.json.decode(file.read_bytes(), type=dict[str, str]) for file in files]
    return {code: text for area in areas for code, text in area.items()}
