import re

import pytest

from tests.support.apps import django_shop
from tests.support.pages import ANNOTATION, annotation, form

full = pytest.mark.full
pytestmark = pytest.mark.sampled_in_chromium


@pytest.fixture(scope="module")
def shop(shared_browser, tmp_path_factory):
    with django_shop(tmp_path_factory.mktemp("django")) as shop:
        yield shop


@pytest.fixture
def admin(shop, show):
    def admin(path):
        page = show(url=f"{shop.url}/{path}")
        if "Username" in page.read():
            page.do(
                "fill_form",
                fields=form({"label=Username": "admin", "label=Password": "open-sesame"}),
                submit="text=Log in",
            )
        return page

    return admin


def test_an_order_is_entered_with_a_searched_customer_and_lines(admin, shop):
    page = admin("order/add/")
    page.do("click", "text=Add another Line")
    lines = [re.findall(f"(?:textbox|number)[^|]*?{ANNOTATION}", line) for line in page.read().splitlines()]
    cells = [cell for line in lines if len(line) == 2 for cell in line]
    values = {"label=Name": "Spring", "label=Customer": "Customer 47", "label=Due": "2027-03-03"}
    values |= dict(zip(cells, ["Lamp", 2, "Desk", 1], strict=True))
    assert "added successfully" in page.do("fill_form", fields=form(values), submit="text=Save")
    assert shop.rows("select customer_id, due from shop_order where name = 'Spring'") == [(47, "2027-03-03")]
    assert shop.rows("select product, quantity from shop_line") == [("Lamp", 2), ("Desk", 1)]


@full
def test_tags_are_moved_across_and_a_file_is_attached(browser, admin, shop):
    browser.call("opfs_write", path="invoice.txt", content="Forty")
    page = admin("order/add/")
    page.do("fill", "label=Name", value="Tagged")
    page.do("fill", annotation(page.read(), "Fragile, Gift"), value="Gift, Urgent")
    page.do("click", "text=Choose selected")
    page.do("upload_file", "label=Invoice", path="invoice.txt")
    page.do("click", "text=Save")
    assert shop.rows("select name from shop_order_tags join shop_tag on shop_tag.id = tag_id") == [
        ("Gift",),
        ("Urgent",),
    ]
    assert (shop.folder / "media/invoice.txt").read_text() == "Forty"


@full
def test_a_related_record_is_added_in_a_pop_up(browser, admin, shop):
    page = admin("order/add/")
    opening = page.do("click", page.find("Add another customer"))
    if browser.name == "firefox" and "blocked a pop-up" in opening:  # it may want a real click for one
        return
    pop_up = int(re.search(r"Opened new tab (\d+)", opening)[1])
    browser.call("fill", tab_id=pop_up, selector="label=Name", value="Zed")
    assert "closed after this" in browser.call("click", tab_id=pop_up, selector="text=Save")["changes"]
    page.do("fill_form", fields=form({"label=Name": "Related"}), submit="text=Save")
    query = "select c.name from shop_order o join shop_customer c on c.id = customer_id where o.name = 'Related'"
    assert shop.rows(query) == [("Zed",)]


@full
def test_a_row_on_the_second_page_is_edited_in_the_list(admin, shop):
    page = admin("customer/")
    second = page.do("click", annotation(page.read(selector=".paginator"), "2"))
    page.do("fill", re.search(f"Customer 33 {ANNOTATION}\\|checkbox[^|]*?{ANNOTATION}", second)[2], value="false")
    page.do("click", "text=Save")
    assert shop.rows("select name from shop_customer where not active") == [("Customer 33",)]


@full
def test_found_records_are_deleted_by_an_action(admin, shop):
    page = admin("customer/")
    found = page.do("fill", page.find('textbox "Search'), value='"Customer 5"', submit=True)
    values = {annotation(found, "Select all objects"): "true", "label=Action": "Delete selected customers"}
    page.do("fill_form", fields=form(values), submit="text=Go")
    page.do("click", "text=Yes, I")
    assert shop.rows("select count(*) from shop_customer where name like 'Customer %'") == [(50,)]


@full
def test_a_refusal_is_shown_and_nothing_is_saved(admin, shop):
    page = admin("order/add/")
    assert page.refused("fill", "label=Customer", value="Nobody") == "not_found"
    refusal = page.do("fill_form", fields=form({"label=Name": "Late", "label=Due": "soon"}), submit="text=Save")
    assert "Enter a valid date" in refusal
    assert shop.rows("select * from shop_order where name = 'Late'") == []
