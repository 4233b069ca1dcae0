"""A table of inputs on Django's admin, judged by its database."""

import csv
import io
import json
import random
import time
from collections import Counter

import pytest

from tests.support.apps import django_shop
from tests.support.pages import form
from tests.support.routines import Routines
from tests.support.scripted_model import call


@pytest.mark.full
@pytest.mark.timeout(1200)
async def test_rows_that_are_killed_and_run_again_are_stored_once(browser, show, app, model, home, tmp_path):
    count, kills = (100, 10) if browser.name != "firefox" else (12, 2)
    chance = random.Random(15)
    rows = {f"Batch {number:03}": f"2027-03-{number % 28 + 1:02}" for number in range(count)}
    bad = chance.sample(sorted(rows), 3)
    rows |= dict(zip(bad, ["soon", "2027-02-31", "31st"], strict=True))
    (file := tmp_path / "orders.csv").write_text(
        "NAME,due\n" + "".join(f"{name},{due}\n" for name, due in rows.items())
    )
    command = ("routine", "run", "orders", "--rows", file, "--json", "--as-written", "due")  # the server refuses three

    with django_shop(tmp_path) as shop:
        page = show(url=f"{shop.url}/order/add/")
        page.do(
            "fill_form", fields=form({"label=Username": "admin", "label=Password": "open-sesame"}), submit="text=Log in"
        )
        entering = call(
            "fill_form", fields=form({"label=Name": "Spring", "label=Due": "2027-01-05"}), submit="[name=_save]"
        )
        await Routines(app, model).record("Enter Spring, due 2027-01-05", page.id, entering, name="orders")

        for after_row in sorted(chance.sample(range(1, count - 1), kills)):
            with home.spawn(*command) as process:
                times = [time.monotonic()]
                while json.loads(process.stdout.readline())["row"] < after_row:
                    times.append(time.monotonic())
                # Somewhere in the next row, however fast this machine is.
                time.sleep(chance.random() * min(time.monotonic() - times[-1], 3))
                process.kill()
        done = home.run(*command, timeout=900)
        stored = Counter(name for (name,) in shop.rows("select name from shop_order where name like 'Batch %'"))
        assert dict(shop.rows("select name, due from shop_order where name like 'Batch %'")).items() <= rows.items()

    saved = (await app.services.workspace.read("routines/orders-orders-results.csv")).decode("utf-8-sig")
    reported = {row["NAME"]: row for row in csv.DictReader(io.StringIO(saved))}
    outcomes = Counter(row["outcome"] for row in reported.values())
    print(dict(outcomes), "of which stored:", len(stored))
    assert (done.returncode, max(stored.values()), model.prompts) == (1, 1, [])
    assert outcomes["unknown"] <= kills
    for name, row in reported.items():
        if row["outcome"] != "unknown":
            assert (row["outcome"], stored[name]) == (("failed", 0) if name in bad else ("succeeded", 1)), row
        assert row["outcome"] != "failed" or "Enter a valid date" in row["message"]
