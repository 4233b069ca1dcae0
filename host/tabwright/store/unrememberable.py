"""Passwords and cards, which are never remembered: the browser's own manager is their place."""

import re
import unicodedata
from collections.abc import Iterator

from tabwright.store.saved_texts import SavedText
from tabwright.store.secrets import Secrets

# By a card's length: the digits that it may begin with, and the groups that it is written in.
CARDS = {14: ("3", [4, 6, 4]), 15: ("3", [4, 6, 5]), 16: ("23456", [4] * 4), 19: ("46", [4, 4, 4, 4, 3])}
_FIGURE = re.compile(r"(?<![\d+])\d+(?:[\s.\u2010-\u2015-]+\d+)*")
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b", re.ASCII)
# Nothing in a password's letters tells that it is one, so these words are a guess. They can only refuse.
_CALLED_SECRET = (
    r"pass ?(?:word|wd|phrase|code)s?|\bpwd?\b|\bpin\b(?!.?code)|\bc[vs][vc]2?\b|security code|api.?key"
    r"|passwort|kennwort|mot de passe|contrase[nñ]a|\bsenha|palavra.passe|wachtwoord|hasło|\bheslo|lösenord|salasana"
    r"|şifre|\bparola\b|парол[ья]|kata sandi|mật khẩu|รหัสผ่าน|पासवर्ड|סיסמה|رمز عبور|كلم[ةه] (?:ال)?(?:مرور|سر)"
    r"|الرقم السري|密[码碼]|口令|パスワード|暗証番号|비밀번호"
)


def is_secret(detail: SavedText, secrets: Secrets) -> bool:
    name, value = (unicodedata.normalize("NFKC", text).replace("_", " ") for text in (detail.name, detail.value))
    return (
        is_called_secret(name)
        or re.search(rf"(?:{_CALLED_SECRET})\s*[:=]", value, re.IGNORECASE) is not None
        or any(map(has_card_number, (name, value)))
        or secrets.redact(detail.value) != detail.value
    )


def is_called_secret(name: str) -> bool:
    """Of a detail, a field or a page's question."""
    return re.search(_CALLED_SECRET, unicodedata.normalize("NFKC", name), re.IGNORECASE) is not None


def has_card_number(text: str) -> bool:
    without_accounts = _IBAN.sub(lambda found: "" if _is_iban(found[0]) else found[0], text)
    return any(_is_card(digits) for figure in _FIGURE.findall(without_accounts) for digits in _numbers_in(figure))


def _numbers_in(figure: str) -> Iterator[str]:
    """The whole, and each part that is grouped as a card is, since its date of expiry may stand beside it."""
    groups = re.findall(r"\d+", figure)
    yield from ("".join(groups), *groups)
    for start in range(len(groups)):
        for _, shape in CARDS.values():
            if list(map(len, part := groups[start : start + len(shape)])) == shape:
                yield "".join(part)


def _is_card(number: str) -> bool:
    digits = list(map(int, number))
    if len(digits) not in CARDS or str(digits[0]) not in CARDS[len(digits)][0]:
        return False
    return sum(sum(divmod(digit * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits))) % 10 == 0


def _is_iban(text: str) -> bool:
    bare = text.replace(" ", "")
    return int("".join(str(int(letter, 36)) for letter in bare[4:] + bare[:4])) % 97 == 1
