"""The bulk jobs: what the user asks, with which data, and how the outcome is judged."""

import csv
import io
import random
import secrets
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal

import openpyxl

KINDS = ("Oak", "Brass", "Linen", "Slate", "Wool", "Glass", "Cedar", "Copper")
THINGS = ("lamp", "desk", "stool", "shelf", "mirror, round", "rug", "café table", "vase")
SURNAMES = ("Okafor", "Haddad", "Lindqvist", "Tanaka", "Moreau", "Silva", "Novak", "Reyes", "Müller", "Khan")
CUSTOMERS = [f"{name} {kind}" for name in SURNAMES for kind in ("Ltd", "& Sons", "Trading")]
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep")


@dataclass(frozen=True)
class Login:
    url: str
    fields: dict  # values by the name of their input


@dataclass
class Task:
    """The user is logged in, and writes `request` with `url` open. `judge` gets a function that reads a saved file."""

    url: str
    request: str
    judge: Callable
    login: Login | None = None
    files: dict = field(default_factory=dict)


def products(count):
    """Code, name, price and shelf. A code's leading zeros must survive."""
    pick = random.Random(1)
    return [
        (f"{number:05}", f"{pick.choice(KINDS)} {pick.choice(THINGS)}", _money(pick), f"S-{pick.randrange(1000)}")
        for number in range(1, count + 1)
    ]


def workbook_into_form(stage, count):
    stage.fill_table("shop_product")
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Code", "Name", "Price", "Shelf"])
    for code, name, price, shelf in (wanted := products(count)):
        book.active.append([code, name, float(price), shelf])
    book.save(file)

    def judge(read):
        _same(stage.shop.rows("select code, name, printf('%.2f', price), shelf from shop_product"), wanted)

    request = "Add each product in products.xlsx with this form."
    return Task(f"{stage.shop.url}/product/add/", request, judge, _admin(stage), {"products.xlsx": file.getvalue()})


def csv_into_issues(stage, count):
    path = _repository(stage)
    wanted = [(f"{name} {code} is damaged", f"Found on shelf {shelf}.") for code, name, _, shelf in products(count)]
    csv.writer(file := io.StringIO()).writerows([("Title", "Details"), *wanted])

    def judge(read):
        pages = (stage.gitea.get(f"/repos{path}/issues?limit=50&page={page}") for page in range(1, count // 50 + 3))
        _same([(issue["title"], issue["body"]) for page in pages for issue in page.json()], wanted)

    files = {"faults.csv": file.getvalue().encode()}
    request = "File an issue here for each row of faults.csv."
    return Task(f"{stage.gitea.origin}{path}/issues/new", request, judge, _ada(stage), files)


def paged_table(stage, count):
    stage.fill_table("shop_product", ["code", "name", "price", "shelf"], rows := products(count))
    judge = _holds("products.csv", ["Code", "Name", "Price"], [row[:3] for row in rows])
    return Task(f"{stage.shop.url}/product/", "Save all these products as products.csv.", judge, _admin(stage))


def paged_cards(stage, count):
    path = _repository(stage)
    titles = [f"{name} {code} is damaged" for code, name, _, _ in products(count)]
    for title in titles:
        stage.gitea.post(f"/repos{path}/issues", json={"title": title}).raise_for_status()

    def judge(read):
        # Cards have no headings, so any column may be the one with the titles.
        _, *rows = csv.reader(io.StringIO(read("issues.csv")))
        assert sorted(titles) in map(sorted, zip(*rows, strict=True)), rows[:3]

    request = "Save the titles of all these issues as issues.csv."
    return Task(f"{stage.gitea.origin}{path}/issues", request, judge, _ada(stage))


def ag_grid(stage, count):
    pick, columns = random.Random(2), ["Code", "Name", "Price", *MONTHS]
    rows = [(*row[:3], *(str(pick.randrange(500)) for _ in MONTHS)) for row in products(count)]
    url = stage.widget("ag-grid", [dict(zip(columns, row, strict=True)) for row in rows])
    return Task(url, "Save this whole grid as stock.csv.", _holds("stock.csv", columns, rows))


def tabulator(stage, count):
    pick = random.Random(3)
    rows = [(f"{name} {code}", str(pick.randrange(500))) for code, name, _, _ in products(count)]
    url = stage.widget("tabulator", [{"name": name, "stock": stock} for name, stock in rows])
    return Task(url, "Save this whole grid as stock.csv.", _holds("stock.csv", ["Name", "Stock"], rows))


def value_from_each_page(stage, count):
    """The list leaves out the shelf."""
    stage.fill_table("shop_product", ["code", "name", "price", "shelf"], rows := products(count))
    judge = _holds("shelves.csv", ["Code", "Shelf"], [(code, shelf) for code, _, _, shelf in rows])
    request = "Each product's own page gives its shelf. Save every Code and Shelf as shelves.csv."
    return Task(f"{stage.shop.url}/product/", request, judge, _admin(stage))


def report_to_another_site(stage, count):
    totals = _sales(stage, count)
    (file := stage.lab.files / "totals.csv").unlink(missing_ok=True)

    def judge(read):
        _, *rows = csv.reader(io.StringIO(file.read_text(encoding="utf-8")))
        _same([(name, Decimal(total)) for name, total in rows], totals.items())

    lab = f"{stage.lab.origin}/lab?token=sesame"
    request = f"Click Download report, total it by customer, and upload that as totals.csv, with a header, to {lab}"
    return Task(f"{stage.shop.url}/sale/", request, judge, _admin(stage))


def report_into_form(stage, count):
    best = _sales(stage, count).most_common(20)
    stage.fill_table("shop_account")

    def judge(read):
        rows = stage.shop.rows("select name, printf('%.2f', revenue) from shop_account")
        _same([(name, Decimal(total)) for name, total in rows], best)

    request = f"Click Download report, total it by customer, and enter the top twenty at {stage.shop.url}/account/add/"
    return Task(f"{stage.shop.url}/sale/", request, judge, _admin(stage))


JOBS = {
    job.__name__: job
    for job in (
        workbook_into_form,
        csv_into_issues,
        paged_table,
        paged_cards,
        ag_grid,
        tabulator,
        value_from_each_page,
        report_to_another_site,
        report_into_form,
    )
}


def _money(pick):
    return f"{pick.randrange(100, 90_000) / 100:.2f}"


def _sales(stage, count):
    """Fills the report, and gives its totals by customer."""
    pick, totals = random.Random(4), Counter()
    rows = [(f"2026-09-{pick.randrange(1, 31):02}", pick.choice(CUSTOMERS), _money(pick)) for _ in range(count)]
    stage.fill_table("shop_sale", ["day", "buyer", "amount"], rows)
    for _, customer, amount in rows:
        totals[customer] += Decimal(amount)
    return totals


def _repository(stage):
    name = f"shop{secrets.randbelow(900_000) + 100_000}"
    stage.gitea.post("/user/repos", json={"name": name}).raise_for_status()
    return f"/ada/{name}"


def _admin(stage):
    return Login(f"{stage.shop.origin}/admin/login/?next=/admin/", {"username": "admin", "password": "open-sesame"})


def _ada(stage):
    return Login(f"{stage.gitea.origin}/user/login", {"user_name": "ada", "password": "open-sesame"})


def _holds(path, columns, wanted):
    """A judge of a saved table. It may have other columns too, and its headings may be in any case."""

    def judge(read):
        header, *rows = csv.reader(io.StringIO(read(path)))
        places = [[name.lower() for name in header].index(column.lower()) for column in columns]
        _same([tuple(row[place] for place in places) for row in rows], wanted)

    return judge


def _same(found, wanted):
    found, wanted = Counter(found), Counter(wanted)
    missing, extra = list(wanted - found), list((found - wanted).elements())
    assert found == wanted, (
        f"{len(missing)} rows are missing, as {missing[:2]}. {len(extra)} are wrong, as {extra[:2]}."
    )
