"""Seeded tables, saved by LibreOffice in a locale, go into Django's admin in that language. Its database judges them."""

import datetime
import json
import random
from decimal import Decimal

import pytest
import xlsxwriter

from tests.support.apps import django_shop
from tests.support.office import convert, use_locale
from tests.support.pages import form
from tests.support.routines import Routines
from tests.support.scripted_model import call

ROWS = 3
# LibreOffice's locale: Django's language, the separator of a CSV file, and an amount and a day as a user there types them.
LOCALES = {
    "de-DE": ("de", ";", "12,50", "05.01.2027"),
    "en-US": ("en", ",", "12.50", "01/05/2027"),
    "en-GB": ("en-gb", ",", "750", "05/01/2027"),
    "fr-FR": ("fr", ";", "750", "05/01/2027"),
    "es-ES": ("es", ",", "12,50", "05/01/2027"),
    "pt-BR": ("pt-br", ";", "12,50", "25/01/2027"),
    "pl-PL": ("pl", ",", "750", "05.01.2027"),
    "ru-RU": ("ru", ";", "12,50", "05.01.2027"),
    "ja-JP": ("ja", ",", "750", "2027-01-05"),
    "ar-EG": ("ar", ",", "12,50", "2027-01-05"),
}
FIELDS = ["name", "amount", "units", "due", "paid", "postcode", "speed"]
SPEEDS = {"Slow": "s", "Fast": "f", "Same day": "d"}


def records(seed):
    chance = random.Random(seed)
    for number in range(ROWS):
        yield [
            f"{chance.choice(['Jörg', 'Łucja', '小伟', 'محمد', 'King, Ada'])} {seed} {number}",
            Decimal(chance.randrange(10 ** chance.randint(3, 7))) / 100,
            chance.choice([chance.randrange(1, 99), chance.randrange(1000, 99_999)]),
            datetime.date(2027, chance.randint(1, 12), chance.randint(1, 28)),
            chance.random() < 0.5,
            f"{chance.randrange(20_000):05}",
            chance.choice(list(SPEEDS)),
        ]


def saved_by_libreoffice(rows, locale, ending, folder):
    with xlsxwriter.Workbook(source := folder / f"{locale}-{ending}-table.xlsx") as book:
        sheet = book.add_worksheet()
        # Built-in formats, which each locale shows in its own way.
        formats = {at: book.add_format({"num_format": number}) for at, number in {1: 4, 2: 3, 3: 14}.items()}
        sheet.write_row(0, 0, FIELDS)
        for line, row in enumerate(rows, 1):
            for at, value in enumerate(row):
                sheet.write(line, at, value, formats.get(at))
    use_locale(folder, locale)
    target = f"csv:Text - txt - csv (StarCalc):{ord(LOCALES[locale][1])},34,76" if ending == "csv" else "xlsx"
    return convert([source], target, folder)[0]


@pytest.mark.full
@pytest.mark.timeout(2400)
async def test_the_database_holds_the_same_values_or_nothing_was_sent(browser, show, app, model, home, tmp_path):
    refused = []
    locales = list(LOCALES) if browser.name != "firefox" else ["de-DE", "ar-EG"]
    with django_shop(tmp_path) as shop:
        page = show(url=f"{shop.url}/payment/add/")
        login = form({"label=Username": "admin", "label=Password": "open-sesame"})
        page.do("fill_form", fields=login, submit="text=Log in")
        for locale in locales:
            language, _, amount, day = LOCALES[locale]
            (tmp_path / "changes.json").write_text(json.dumps({"language": language}))
            page = show(url=f"{shop.url}/payment/add/")
            typed = ["Ada", amount, "2", day, "true", "10115"]
            fields = form({f"#id_{name}": value for name, value in zip(FIELDS, typed, strict=False)})
            steps = (
                call("fill_form", fields=fields),
                call("click", selector="[value=f]"),
                call("click", selector="[name=_save]"),
            )
            await Routines(app, model).record(f"Enter {typed}", page.id, *steps, name=locale)
            for ending in ("csv", "xlsx"):
                rows = list(records(seed := f"{locale} {ending}"))
                file = saved_by_libreoffice(rows, locale, ending, tmp_path)
                done = home.run("routine", "run", locale, "--rows", file, timeout=300)
                query = f"select {', '.join(FIELDS)} from shop_payment where name like '% {seed} %' order by id"
                stored = [[name, Decimal(str(amount)), *rest] for name, amount, *rest in shop.rows(query)]
                print(seed, len(stored), file.read_text().splitlines()[1] if ending == "csv" else "")
                if stored or "Nothing was sent" not in done.stderr:
                    wanted = [[*row[:3], str(row[3]), row[4], row[5], SPEEDS[row[6]]] for row in rows]
                    assert (stored, done.returncode) == (wanted, 0), done.stdout + done.stderr
                else:
                    refused.append(done.stderr)
    print("Refused:", *refused, sep="\n")
    assert len(refused) <= len(locales) // 2 and not model.prompts
