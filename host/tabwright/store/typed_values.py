"""What a user types for a setting, as the value that they meant, or else in plain words what it must be."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from decimal import Decimal
from functools import reduce
from typing import Any
from urllib.parse import urlsplit

from msgspec import inspect

from tabwright.phrases import Phrase, phrase
from tabwright.store.site_lists import SEPARATORS, not_a_site, read_site, split_sites

# JavaScript, which shows the value, is exact only up to here.
MAX_NUMBER = 2**53
KB, MB, GB = 2**10, 2**20, 2**30
BYTES = {"b": 1, "byte": 1, "bytes": 1} | {
    letter + ending: size for letter, size in (("k", KB), ("m", MB), ("g", GB)) for ending in ("", "b", "ib")
}
SECONDS = (
    dict.fromkeys(("s", "sec", "secs", "second", "seconds", "ث", "ثانية", "ثوان", "秒"), 1)
    | dict.fromkeys(("m", "min", "mins", "minute", "minutes", "دقيقة", "دقائق", "分", "分钟"), 60)
    | dict.fromkeys(("h", "hour", "hours", "ساعة", "ساعات", "小时"), 3600)
)
# By the ending of a key: its own unit, and the others that may be typed.
UNITS: dict[str, tuple[int, dict[str, int]]] = {
    "_secs": (1, SECONDS),
    "_bytes": (1, BYTES),
    "_mb": (MB, BYTES),
    "_tokens": (1, {"k": 1000, "m": 10**6, "万": 10**4, "tokens": 1}),
    "_days": (1, dict.fromkeys(("d", "day", "days", "يوم", "أيام", "天"), 1)),
}
LEAST_CONTAINER_BYTES = 6 * MB  # Docker refuses less
LEAST_CPUS = Decimal("0.01")
OWN_HEADERS = ("authorization", "host", "content-type", "content-length", "transfer-encoding", "accept-encoding")


class WrongValue(ValueError):
    """Its phrase is for the user, to stand at the field."""

    def __init__(self, said: Phrase) -> None:
        super().__init__(said)
        self.phrase = said


def as_meant(path: tuple[str, ...], value: Any, expected: inspect.Type, stored_sites: Collection[str] = ()) -> Any:
    """The value to store for what was entered at a setting's field."""
    key, kind = path[-1], _without_none(expected)
    if isinstance(kind, inspect.ListType):
        if path[0] == "permissions" and _is_texts(value):
            # The file takes more than a field, such as a host of one word, and that must not lock its list.
            return [
                entry if entry in stored_sites and read_site(entry) else _site(entry) for entry in split_sites(value)
            ]
        if key == "secrets" and _is_texts(value):
            return _key_names(value)
    elif key == "headers" and path[0] == "model" and _is_texts(value):
        return read_headers([line.partition(":")[::2] for line in value]) or None
    elif isinstance(kind, inspect.IntType | inspect.FloatType):
        return _number(key, value, kind) if isinstance(value, str) else value
    elif isinstance(value, str) and key in TEXT_READERS:
        return TEXT_READERS[key](value)
    return value


def must_be(key: str, expected: inspect.Type) -> Phrase:
    """What a value has to be, to follow the words "must be"."""
    if key == "memory_limit":
        return phrase("container_size")
    if key == "cpu_limit":
        return phrase("number_above", least=0)
    match _without_none(expected):
        case inspect.IntType(gt=above, ge=least) if above is not None or least is not None:
            return phrase("whole_number_from", least=least or 0 if above is None else above + 1)
        case inspect.IntType():
            return phrase("whole_number")
        case inspect.FloatType(gt=above):
            return phrase("any_number") if above is None else phrase("number_above", least=above)
        case inspect.BoolType():
            return phrase("true_or_false")
        case inspect.LiteralType(values=values):
            return phrase("one_of", values=", ".join(map(str, values)))
        case inspect.ListType():
            return phrase("list_of_texts")
        case inspect.DictType(value_type=inspect.StrType()):
            return phrase("table_of_texts")
        case inspect.DictType() | inspect.StructType():
            return phrase("table_of_keys")
        case inspect.UnionType(types=members):
            kinds = [must_be(key, member) for member in members if member != inspect.NoneType()]
            return reduce(lambda first, second: phrase("either_value", first=first, second=second), kinds)
    return phrase("quoted_text")


def memory_limit(text: str) -> str:
    """As Docker writes it: `512 MB` is `512m`."""
    amount, unit = _amount(text)
    if amount is None or unit not in (*BYTES, "") or amount * BYTES.get(unit, 1) < LEAST_CONTAINER_BYTES:
        raise _wrong("memory_limit", inspect.StrType())
    return f"{amount.normalize():f}{unit[:1]}"


def cpu_limit(text: str) -> str:
    amount, unit = _amount(text.replace(",", "."))  # nobody has thousands
    if amount is None or unit not in ("", "cpu", "cpus") or amount < LEAST_CPUS:
        raise _wrong("cpu_limit", inspect.StrType())
    return f"{amount:f}"


def _number(key: str, text: str, kind: inspect.IntType | inspect.FloatType) -> int | float:
    own, units = next((known for ending, known in UNITS.items() if key.endswith(ending)), (1, {}))
    if isinstance(kind, inspect.IntType) and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text.strip()):
        text = text.replace(".", "")  # a whole number has no decimals, so these are thousands
    amount, unit = _amount(text)
    if amount is None or (unit and unit not in units):
        raise _wrong(key, kind)
    if unit:
        amount = amount * units[unit] / own
    if unit and units is BYTES:
        amount = amount.to_integral_value()
    if amount > MAX_NUMBER:
        raise WrongValue(phrase("number_too_large"))
    return int(amount) if amount == int(amount) else float(amount)


def _amount(text: str) -> tuple[Decimal | None, str]:
    """A number in any script, and its unit. A comma before three digits sets thousands apart, and else decimals."""
    text = unicodedata.normalize("NFKC", text).strip().lower().replace("٫", ".")
    if not (found := re.fullmatch(r"([\d.,][\d.,٬_' ]{0,40}?)\s*([^\W\d_]*)", text)):
        return None, ""
    digits, unit = found.groups()
    if re.fullmatch(r"(?!0)\d{1,3}([,٬_' ]\d{3})+(\.\d+)?", digits):
        digits = re.sub(r"[,٬_' ]", "", digits)
    elif re.fullmatch(r"\d{1,3}(\.\d{3}){2,}", digits):
        digits = digits.replace(".", "")
    digits = digits.replace(",", ".")
    return (Decimal(digits) if re.fullmatch(r"\d*\.?\d+", digits) else None), unit


def _site(text: str) -> str:
    """Stricter than the file: a lone word is more likely a slip than a host. A path is dropped, as it binds nothing."""
    if text == "*":
        return text
    site = read_site(text)
    if not site or "@" in site.authority or re.search(f"[{SEPARATORS}]", site.path):
        raise WrongValue(not_a_site(text))
    if (
        not re.search(r"[.:]", site.host)
        and site.host != "localhost"
        and not (site.scheme or site.has_port or site.is_wild)
    ):
        raise WrongValue(not_a_site(text))
    return text.removesuffix(site.path)


def _key_names(lines: list[str]) -> list[str]:
    names = re.findall(rf"[^\s{SEPARATORS}]+", " ".join(lines))
    # The text is not quoted back, since it may be the key itself.
    if any(not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]*", name) for name in names):
        raise WrongValue(phrase("only_key_names"))
    return list(dict.fromkeys(names))


def read_headers(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """With names in lower case, so that one of these replaces ours of the same name."""
    headers = {name.strip().lower(): value.strip() for name, value in pairs}
    for name, value in headers.items():
        if not re.fullmatch(r"[a-z0-9_-]+", name) or not re.fullmatch(r"[ -~]+", value):
            raise WrongValue(phrase("must_be_header"))
        if name in OWN_HEADERS:
            raise WrongValue(phrase("header_is_ours", name=name))
    return headers


def _address(text: str) -> str:
    """One without a scheme is completed where it is used."""
    try:
        parts = urlsplit(text if "://" in text else f"http://{text}")
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or re.search(r"\s", text):
        raise WrongValue(phrase("must_be_address"))
    return text


def _server_url(text: str) -> str:
    if "://" in _address(text):
        return text
    host = urlsplit(f"//{text}").hostname
    return f"{'http' if host in ('localhost', '127.0.0.1', '::1') else 'https'}://{text}"


def _command(text: str) -> str:
    if re.match(r"https?://", text, re.IGNORECASE):
        raise WrongValue(phrase("command_is_address"))
    return text


def _image(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w./:@-]*", text, re.ASCII):
        raise WrongValue(phrase("must_be_image"))
    return text


TEXT_READERS: dict[str, Callable[[str], str]] = {
    "memory_limit": memory_limit,
    "cpu_limit": cpu_limit,
    "base_url": _address,
    "url": _server_url,
    "command": _command,
    "image": _image,
}


def _wrong(key: str, expected: inspect.Type) -> WrongValue:
    return WrongValue(phrase("value_must_be", requirement=must_be(key, expected)))


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _without_none(kind: inspect.Type) -> inspect.Type:
    if isinstance(kind, inspect.UnionType):
        members = [member for member in kind.types if member != inspect.NoneType()]
        return members[0] if len(members) == 1 else kind
    return kind
