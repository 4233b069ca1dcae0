"""Records that were edited from a table are put back, as the application's own data shows."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.apps import django_shop, gitea
from tests.support.chat import Chat
from tests.support.pages import annotation, form, sample
from tests.support.scripted_model import call

pytestmark = pytest.mark.timeout(1200)


async def edit_from_table(browser, app, model, tab_id, rows, steps):
    """`steps` is a script's work for one `[id, value]` of the table."""
    browser.call("write_table", path="new.csv", columns=["id", "value"], rows=rows)
    code = f"for (const [id, value] of (await tools.read_table({{path: 'new.csv'}})).rows) {{ {steps} }}"
    model.will(call("run_tools", code=code), "Done")
    chat = Chat(app, "auto")
    chat.otherwise = "conversation"
    await chat.say("Enter the table", tab_id)
    assert "error" not in chat.results[-1], chat.results[-1]
    edits = [item for item in chat.receipt if item.kind != "tab"]
    assert [(item.kind, item.can_undo) for item in edits] == [("edited", True)] * len(rows), edits
    return chat


def left_by(undone):
    return [item.summary for item in undone if item.outcome != "succeeded"]


@pytest.mark.sampled_in_chromium
@pytest.mark.parametrize("count", sample(3, rest=[20]))
async def test_products_in_django(browser, show, app, model, tmp_path, count):
    def write(statement, rows):
        with closing(sqlite3.connect(tmp_path / "shop.sqlite3")) as database, database:
            database.executemany(statement, rows)

    with django_shop(tmp_path) as shop:
        products = [(n, f"Лампа {n}", f"L{n}", n + 0.5, "A1" * (n % 2)) for n in range(1, count + 1)]
        write("insert into shop_product (id, name, code, price, shelf) values (?, ?, ?, ?, ?)", products)
        before = shop.rows("select * from shop_product")
        page = show(url=f"{shop.url}/product/")
        page.do(
            "fill_form", fields=form({"label=Username": "admin", "label=Password": "open-sesame"}), submit="text=Log in"
        )
        steps = f"""await tools.open_tab({{url: `{shop.url}/product/${{id}}/change/`, tab_id: {page.id}}});
            await tools.fill_form({{submit: '[name=_save]', fields: [{{selector: 'label=Price', value: String(value)}},
                {{selector: 'label=Shelf', value: 'B2'}}, {{selector: 'label=Name', value: 'Свет ' + id}}]}})"""
        chat = await edit_from_table(browser, app, model, page.id, [[n, 100 + n] for n in range(1, count + 1)], steps)
        assert shop.rows("select count(*) from shop_product where price > 100") == [(count,)]
        assert all("was changed successfully" in item.summary for item in chat.receipt if item.kind == "edited")

        write("update shop_product set price = 7 where id = ?", [(2,)])
        meanwhile = shop.rows("select * from shop_product where id = 2")
        [left] = left_by(await chat.undo())
        assert "Лампа 2" in left and "7.00" in left
        assert shop.rows("select * from shop_product") == [before[0], *meanwhile, *before[2:]]


@pytest.mark.full
async def test_boxes_in_a_list_and_a_widget_in_django(browser, show, app, model, tmp_path):
    with django_shop(tmp_path) as shop:
        with closing(sqlite3.connect(tmp_path / "shop.sqlite3")) as database, database:
            database.execute("insert into shop_order (id, name, customer_id, invoice) values (1, 'Spring', 3, '')")
        state = lambda: (shop.rows("select * from shop_customer"), shop.rows("select * from shop_order"))  # noqa: E731
        before, page = state(), show(url=f"{shop.url}/customer/")
        page.do(
            "fill_form", fields=form({"label=Username": "admin", "label=Password": "open-sesame"}), submit="text=Log in"
        )
        model.will(
            call("fill_form", fields=form({f"#id_form-{n}-active": "false" for n in range(20)}), submit="[name=_save]"),
            call("open_tab", url=f"{shop.url}/order/1/change/", tab_id=page.id),
            call("fill", selector="#id_customer", value="Customer 07"),
            call("click", selector="[name=_save]"),
            call("open_tab", url=f"{shop.url}/order/add/", tab_id=page.id),
            call("fill", selector="#id_name", value="", submit=True),
            "Done",
        )
        chat = Chat(app, "auto")
        await chat.say("Go", page.id)
        assert [old != new for old, new in zip(before, state(), strict=True)] == [True, True]
        assert [(item.kind, item.outcome, item.can_undo) for item in chat.receipt if item.kind != "tab"] == [
            ("edited", "succeeded", True),
            ("edited", "succeeded", True),
            ("sent", "failed", False),
        ]
        assert left_by(await chat.undo()) == []
        assert state() == before


# For each kind of record: the field that is changed, and the steps that change it.
GITEA_JOBS = {
    "issues": (
        "title",
        """await tools.open_tab({url: `${repo}/issues/${id}`, tab_id}); await tools.click({selector: '#issue-title-edit-show'});
        await tools.fill({selector: '#issue-title-editor input', value}); await tools.click({selector: '#issue-title-editor .primary'})""",
    ),
    "milestones": (
        "title",
        """await tools.open_tab({url: `${repo}/milestones/${id}/edit`, tab_id});
        await tools.fill({selector: '[name=title]', value, submit: true})""",
    ),
    "labels": (
        "name",
        """await tools.open_tab({url: `${repo}/labels`, tab_id}); await tools.click({selector: `.edit-label-button[data-label-id="${id}"]`});
        await tools.fill({selector: '.modal.active [name=title]', value}); await tools.click({selector: '.modal.active button.primary'})""",
    ),
}


@pytest.mark.full
@pytest.mark.parametrize(("kind", "count"), [("issues", 20), ("milestones", 3), ("labels", 3)])
async def test_records_in_gitea(browser, show, app, model, kind, count):
    field, steps = GITEA_JOBS[kind]
    with gitea() as api:
        api.post("/user/repos", json={"name": "lamps"}).raise_for_status()
        path = f"/repos/ada/lamps/{kind}"
        for number in range(1, count + 1):
            api.post(
                path, json={field: f"灯 {number:02}", "color": "#ee0701", "description": "Alt", "body": "Alt"}
            ).raise_for_status()

        def state():
            records = api.get(path, params={"limit": 50}).json()
            return {
                record["id"]: {name: record.get(name) for name in (field, "color", "description", "body", "state")}
                for record in records
            }

        before = state()
        page = show(url=f"{api.origin}/user/login")
        login = form({"label=Username": "ada", "label=Password": "open-sesame"})
        page.do("fill_form", fields=login, submit=annotation(page.read(), 'button "Sign In'))
        steps = f"const [repo, tab_id] = ['{api.origin}/ada/lamps', {page.id}]; {steps}"
        chat = await edit_from_table(browser, app, model, page.id, [[n, f"Licht {n:02}"] for n in before], steps)
        assert all(record[field].startswith("Licht") for record in state().values())

        api.patch(f"{path}/2", json={field: "Meins"}).raise_for_status()
        [left] = left_by(await chat.undo())
        assert "灯 02" in left or "milestones/2/" in left
        assert state() == before | {2: before[2] | {field: "Meins"}}
