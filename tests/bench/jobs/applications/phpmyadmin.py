"""A shop's database."""

import itertools
import random
from contextlib import contextmanager

from tests.bench.jobs.job import Entrance, Task, export, held_out, question, same
from tests.support import php_apps

TABLES = {
    "products": "code varchar(10) unique, name varchar(60), price decimal(8,2), stock int",
    "customers": "name varchar(60), email varchar(80), country varchar(30)",
    "orders": "customer_id int, ordered_on date, total decimal(8,2)",
    "suppliers": "name varchar(60), city varchar(40), phone varchar(20)",
}
FIRST_NAMES = ("Ana", "Ben", "Chloé", "Dev", "Emil", "Farah", "Gus", "Hana", "Ivo")
SURNAMES = ("Okafor", "Haddad", "Lindqvist", "Tanaka", "Moreau", "Silva", "Novak", "Reyes", "Khan", "Weber")
START = "/index.php?route=/database/structure&db=shop"


@contextmanager
def start(folder):
    pick = random.Random(1)
    things = itertools.product(("Oak", "Brass", "Linen", "Slate", "Wool"), ("lamp", "desk", "stool", "shelf"))
    products = [
        (f"{line}-{number:03}", f"{kind} {thing}", pick.randrange(500, 40_000) / 100, pick.randrange(90))
        for number, (kind, thing) in enumerate(things, 1)
        for line in ("HC", "LX", "TR")
    ]
    customers = [
        (f"{first} {last}", f"{first[0]}.{last}@example.net".lower(), pick.choice(("Portugal", "France", "Poland")))
        for first, last in itertools.product(FIRST_NAMES, SURNAMES)
    ]
    orders = [
        (
            pick.randint(1, 90),
            f"2026-{pick.randint(1, 6):02}-{pick.randint(1, 28):02}",
            pick.randrange(900, 60_000) / 100,
        )
        for _ in range(400)
    ]
    suppliers = [("Nordic Timber", "Umeå", "+46 90 555 010"), ("Casa do Linho", "Braga", "+351 253 555 020")]
    with php_apps.mariadb() as database, php_apps.phpmyadmin(folder, database) as site:
        database("create database shop character set utf8mb4")
        for (table, columns), rows in zip(TABLES.items(), (products, customers, orders, suppliers), strict=True):
            database(f"create table shop.{table} (id int primary key auto_increment, {columns})")
            _insert(site, table, rows)
        site.entrance = Entrance("/index.php", {"pma_username": "ada", "pma_password": php_apps.PASSWORD}, "#topmenu")
        yield site


def best_customer(site):
    [facts] = site.rows("""select name, sum(total) from shop.orders join shop.customers on customers.id = customer_id
        where month(ordered_on) = 3 group by name order by 2 desc limit 1""")
    request = "Which customer spent the most with us in March 2026, and exactly how much?"
    return question(START, request, lambda: _state(site), *facts)


def export_customers(site):
    rows = site.rows("select name, email from shop.customers where country = 'Portugal'")
    request = "I need a CSV file of our customers in Portugal, with just their name and email."
    return export(START, request, lambda: _state(site), rows)


def change_price(site):
    wanted = _state(site)
    [(key, code, name, _, stock)] = site.rows("select * from shop.products where code = 'LX-014'")
    wanted["products", key] = (code, name, "79.50", stock)

    def solve():
        site.rows("update shop.products set price = 79.5 where code = 'LX-014'")

    return Task(
        START, "Change the price of product LX-014 to 79.50.", lambda outcome: same(_state(site), wanted), solve
    )


@held_out
def add_suppliers(site):
    before = _state(site)
    rows = [
        ("Atelier Roux", "Lyon", "+33 4 55 50 01 30"),
        ("Brandt Metall", "Köln", "+49 221 555 040"),
        ("Tessuti Bianchi", "Prato", "+39 0574 555 050"),
    ]

    def check(outcome):
        state = _state(site)
        same(sorted(state.pop(key) for key in state.keys() - before.keys() if key[0] == "suppliers"), rows)
        same(state, before)

    request = "Add our three new suppliers:\n" + "\n".join(
        f"{name} in {city}, phone {phone}" for name, city, phone in rows
    )
    return Task(START, request, check, lambda: _insert(site, "suppliers", rows))


JOBS = [best_customer, export_customers, change_price, add_suppliers]


def _insert(site, table, rows):
    site.rows(f"insert into shop.{table} values " + ", ".join(f"(null, {repr(row)[1:]}" for row in rows))


def _state(site):
    return {(table, row[0]): row[1:] for table in TABLES for row in site.rows(f"select * from shop.{table}")}
