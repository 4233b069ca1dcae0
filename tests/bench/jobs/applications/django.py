"""The tests' shop, in Django's admin."""

import random
import sqlite3
from contextlib import closing, contextmanager

from tests.bench.jobs.job import Entrance, Task, export, held_out, same
from tests.support.apps import django_shop

KINDS = ("Oak", "Brass", "Linen", "Slate", "Wool", "Glass")
THINGS = ("lamp", "desk", "stool", "shelf", "mirror, round", "rug")


@contextmanager
def start(folder):
    pick = random.Random(2)
    products = [
        f"('P{number:04}', '{pick.choice(KINDS)} {pick.choice(THINGS)}', {pick.randrange(900, 70_000) / 100}, '')"
        for number in range(1, 131)
    ]
    with django_shop(folder) as shop:
        _run(shop, f"insert into shop_product (code, name, price, shelf) values {', '.join(products)}")
        shop.entrance = Entrance("/admin/", {"username": "admin", "password": "open-sesame"}, "#user-tools")
        yield shop


def add_order(shop):
    def check(outcome):
        same(shop.rows("select name, customer_id, due from shop_order"), [("Office refit", 47, "2027-03-15")])
        same(shop.rows("select name from shop_order_tags join shop_tag on shop_tag.id = tag_id"), [("Urgent",)])
        lines = shop.rows("select lower(product), quantity from shop_line order by 1")
        same(lines, [("brass lamp", 6), ("oak desk", 2)])

    def solve():
        _run(
            shop,
            """insert into shop_order (id, name, customer_id, due, invoice) values (1, 'Office refit', 47, '2027-03-15', '');
            insert into shop_order_tags (order_id, tag_id) values (1, 3);
            insert into shop_line (order_id, product, quantity) values (1, 'Oak desk', 2), (1, 'Brass lamp', 6)""",
        )

    request = (
        'Enter a new order "Office refit" for Customer 47, due on 15 March 2027 and tagged Urgent. '
        "They want 2 × Oak desk and 6 × Brass lamp."
    )
    return Task("/admin/", request, check, solve)


def deactivate_customers(shop):
    def state():
        return dict(shop.rows("select name, active from shop_customer"))

    wanted = state() | {f"Customer {number:02}": 0 for number in (7, 19, 31, 58)}
    return Task(
        "/admin/shop/customer/",
        "Customers 07, 19, 31 and 58 have closed their accounts. Mark them as not active.",
        lambda outcome: same(state(), wanted),
        lambda: _run(shop, "update shop_customer set active = 0 where id in (7, 19, 31, 58)"),
    )


@held_out
def export_products(shop):
    rows = shop.rows("select code, name, printf('%.2f', price) from shop_product where price > 500")
    request = (
        "Give me a CSV file of the products that cost more than 500, with their code, name and price as shown here."
    )
    return export("/admin/shop/product/", request, lambda: shop.rows("select * from shop_product"), rows)


JOBS = [add_order, deactivate_customers, export_products]


def _run(shop, script):
    with closing(sqlite3.connect(shop.folder / "shop.sqlite3")) as database:
        database.executescript(script)
