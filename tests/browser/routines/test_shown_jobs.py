"""Jobs that a person shows on other people's software. Each is replayed with other inputs, and with no model."""

import pytest
from selenium.webdriver import Keys

from tests.support import php_apps
from tests.support.apps import bundle_widget, django_shop, widget_page
from tests.support.php_apps import PASSWORD
from tests.support.routines import posts
from tests.support.waiting import wait

full = pytest.mark.full
pytestmark = pytest.mark.sampled_in_chromium
SAVE = """<p><button onclick="fetch('/saved', {method: 'POST', body: JSON.stringify(state())})
    .then(() => said.textContent = 'It is saved.')" style="float: right">Keep it</button><p id=said></p>"""


@pytest.fixture
def again(person, routines, model):
    """Runs the routine with these values in place of the recorded ones."""

    async def again(values=None):
        run = await routines.run(person.instead_of(values or {}))
        assert (run.result, run.outcome, model.prompts) == ("succeeded", "replayed", []), (run.message, run.said)

    return again


@pytest.fixture(scope="module")
def database(shared_browser):
    with php_apps.mariadb() as rows:
        yield rows


@pytest.fixture(scope="module")
def wordpress_server(database, tmp_path_factory):
    with php_apps.wordpress(tmp_path_factory.mktemp("wordpress"), database) as server:
        yield server


@pytest.fixture(scope="module")
def phpmyadmin_server(database, tmp_path_factory):
    database("create database stock; create table stock.parts (code varchar(20) primary key, name varchar(40))")
    with php_apps.phpmyadmin(tmp_path_factory.mktemp("phpmyadmin"), database) as server:
        yield server


@pytest.fixture(scope="module")
def roundcube_server(shared_browser):
    with php_apps.roundcube() as server:
        yield server


@pytest.fixture(scope="module")
def django_server(shared_browser, tmp_path_factory):
    with django_shop(tmp_path_factory.mktemp("django")) as server:
        yield server


def logged_in(person, server, path, user, name="ada", password=PASSWORD):
    person.driver.get(server.origin + path)
    if person.driver.find_elements("css selector", user):
        script = "arguments[0].value = arguments[2]; arguments[1].value = arguments[3]"
        person.driver.execute_script(script, person.find(user), person.find("[type=password]"), name, password)
        person.click("[type=submit]")
        wait(lambda: not person.driver.find_elements("css selector", user))
    return server


@pytest.fixture
def wordpress(person, wordpress_server):
    return logged_in(person, wordpress_server, "/wp-admin/profile.php", "#loginform #user_login")


@pytest.fixture
def phpmyadmin(person, phpmyadmin_server):
    return logged_in(person, phpmyadmin_server, "/index.php", "#input_username")


@pytest.fixture
def roundcube(person, roundcube_server):
    return logged_in(person, roundcube_server, "/", "#rcmloginuser")


@pytest.fixture
def shop(person, django_server):
    return logged_in(person, django_server, "/admin/", "#id_username", "admin", "open-sesame")


@pytest.fixture
def page_of(site, tmp_path):
    """A page with that widget, and a button that sends the widget's own state."""

    def page_of(name, given=None):
        bundle_widget(name, tmp_path)
        site.add_folder("/widgets/", tmp_path)
        site.add("/saved", "")
        return site.add("/widget", f"<!doctype html><title>Widget</title>{SAVE}{widget_page(name, given)}")

    return page_of


def keep(person):
    person.press("Keep it")
    person.sees("It is saved.")


def saved(site):
    assert len(posts(site)) == 2
    return next(request.json() for request in reversed(site.requests) if request.method == "POST")


@full
async def test_wordpress_adds_a_category_from_a_hover_menu(person, again, wordpress):
    async with person.shows(f"{wordpress.origin}/wp-admin/profile.php"):
        person.hover("#menu-posts > a")
        person.press("Categories")
        person.type("#tag-name", "Recipes")
        person.type("#tag-description", "Things to cook")
        person.click("#submit")
        person.find("//a[@class='row-title'][.='Recipes']")
    await again({"Recipes": "Travel", "Things to cook": "Places to go"})
    query = "select description from wp_terms join wp_term_taxonomy using (term_id) where name = 'Travel'"
    assert wordpress.rows(query) == [("Places to go",)]


@full
async def test_wordpress_changes_its_settings(person, again, wordpress):
    async with person.shows(f"{wordpress.origin}/wp-admin/options-general.php"):
        person.type("#blogdescription", "A quiet place")
        person.choose("#start_of_week", "Friday")
        person.click("#submit")
        person.sees("Settings saved")
    await again({"A quiet place": "Loud and clear", "Friday": "Tuesday"})
    query = "select option_value from wp_options where option_name in ('blogdescription', 'start_of_week') order by 1"
    assert wordpress.rows(query) == [("2",), ("Loud and clear",)]


@full
async def test_wordpress_publishes_from_the_block_editor(person, again, wordpress):
    async with person.shows(f"{wordpress.origin}/wp-admin/post-new.php"):
        person.click(".wp-block-post-title")
        person.keys("First light", Keys.ENTER)
        person.find("p.wp-block-paragraph")
        person.keys("The sun rose early")
        person.click(".editor-post-publish-panel__toggle")
        person.click(".editor-post-publish-panel .editor-post-publish-button")
        person.sees("is now live")
    await again({"First light": "Last orders", "The sun rose early": "The bar shut late"})
    [(content,)] = wordpress.rows(
        "select post_content from wp_posts where post_title = 'Last orders' and post_status = 'publish'"
    )
    assert "<p>The bar shut late</p>" in content


@full
async def test_wordpress_trashes_a_searched_post(person, again, wordpress):
    columns = "post_title, post_author, post_date, post_content, post_excerpt, to_ping, pinged, post_content_filtered"
    for title in ("Old plums", "Stale bread", "Sour milk"):
        wordpress.rows(f"insert into wp_posts ({columns}) values ('{title}', 1, '2020-01-01', '', '', '', '', '')")
    async with person.shows(f"{wordpress.origin}/wp-admin/edit.php"):
        person.type("#post-search-input", "Old plums", Keys.ENTER)
        person.sees("Search results for")
        person.hover(".row-title")
        person.click("a.submitdelete")
        person.sees("moved to the Trash")
    await again({"Old plums": "Stale bread"})
    query = "select post_title from wp_posts where post_status = 'trash' order by 1"
    assert wordpress.rows(query) == [("Old plums",), ("Stale bread",)]


@full
async def test_phpmyadmin_inserts_a_row(person, again, phpmyadmin):
    async with person.shows(f"{phpmyadmin.origin}/index.php?route=/table/change&db=stock&table=parts"):
        person.type("#field_1_3", "K-100")
        person.type("#field_2_3", "Kettle")
        person.click("#buttonYes")
        person.sees("1 row inserted")
    await again({"K-100": "T-200", "Kettle": "Toaster"})
    assert phpmyadmin.rows("select name from stock.parts where code = 'T-200'") == [("Toaster",)]


@full
async def test_phpmyadmin_creates_a_database(person, again, phpmyadmin):
    async with person.shows(f"{phpmyadmin.origin}/index.php"):
        person.click("#topmenu a[href*='server/databases']")
        person.type("#text_create_db", "spring")
        person.click("#buttonGo")
        person.sees("No tables found")
    await again({"spring": "autumn"})
    assert ("autumn",) in phpmyadmin.rows("show databases")


@full
async def test_phpmyadmin_runs_a_query_from_its_editor(person, again, phpmyadmin):
    query = "INSERT INTO parts VALUES ('{}', '{}') ;".format
    async with person.shows(f"{phpmyadmin.origin}/index.php?route=/database/sql&db=stock"):
        person.click("#sqlqueryform .CodeMirror")
        person.keys(query("M-1", "Mug"))
        person.click("#button_submit_query")
        person.sees("1 row inserted")
    await again({query("M-1", "Mug"): query("B-2", "Bowl")})
    assert phpmyadmin.rows("select name from stock.parts where code = 'B-2'") == [("Bowl",)]


@full
async def test_roundcube_sends_a_message(person, again, roundcube):
    async with person.shows(f"{roundcube.origin}/?_task=mail"):
        person.press("Compose")
        person.click("#compose_to .recipient-input input")
        person.keys("grace@example.org")
        person.type("#compose-subject", "Lunch")
        person.type("#composebody", "At noon?")
        person.press("Send")
        person.sees("Message sent")
    await again({"grace@example.org": "alan@example.org", "Lunch": "Dinner", "At noon?": "At eight?"})
    message = roundcube.sent[-1]
    assert (message["To"], message["Subject"]) == ("alan@example.org", "Dinner")
    assert message.get_content().strip() == "At eight?"


@full
async def test_roundcube_adds_a_contact_in_a_frame(person, again, roundcube, routines):
    async with person.shows(f"{roundcube.origin}/?_task=addressbook"):
        person.click("#toolbar-menu a.create")
        person.driver.switch_to.frame(person.find("#contact-frame"))
        person.type("#ff_firstname", "Grace")
        person.type("#ff_surname", "Hopper")
        person.type("input.ff_email", "grace@example.org")
        person.press("Save")
        person.driver.switch_to.default_content()
        person.sees("Successfully saved")
    # The list's "1 - 1 of 1" becomes "1 - 2 of 2", whose figures relate otherwise, so the user is asked once.
    assert (await routines.run(person.instead_of({"grace@example.org": "g@example.org"}))).result == "unknown"
    routines.confirm()
    await again({"Grace": "Alan", "Hopper": "Turing", "grace@example.org": "alan@example.org"})
    assert roundcube.rows("select name from contacts where email = 'alan@example.org'") == [("Alan Turing",)]


@full
async def test_roundcube_creates_a_folder(person, again, roundcube):
    async with person.shows(f"{roundcube.origin}/?_task=settings&_action=folders"):
        person.click("#toolbar-menu a.create")
        person.driver.switch_to.frame(person.find("#preferences-frame"))
        person.type("#_name", "Invoices")
        person.press("Save")
        person.driver.switch_to.default_content()
        person.sees("Folder created")
    await again({"Invoices": "Receipts"})
    assert "Receipts" in roundcube.folders()


async def test_django_takes_an_order_with_a_search_and_a_calendar(person, again, shop):
    async with person.shows(f"{shop.url}/order/add/"):
        person.type("#id_name", "Spring")
        person.click(".select2-selection")
        person.find(".select2-search__field")
        person.keys("47")
        person.press("Customer 47")
        person.click("#calendarlink0")
        person.click("//div[@id='calendarin0']//a[.='15']")
        due = person.find("#id_due").get_property("value")
        person.type("#id_line_set-0-product", "Lamp")
        person.type("#id_line_set-0-quantity", "2")
        person.press("Save")
        person.sees("added successfully")
    assert person.tools == ["open_tab", *["fill"] * 5, "click"]
    await again({"Spring": "Autumn", "Customer 47": "Customer 52", due: "2027-03-03", "Lamp": "Desk", "2": "5"})
    query = "select customer_id, due, product, quantity from shop_order join shop_line on order_id = shop_order.id"
    assert shop.rows(f"{query} where name = 'Autumn'") == [(52, "2027-03-03", "Desk", 5)]


@full
async def test_django_adds_a_customer_in_a_pop_up(person, again, shop):
    async with person.shows(f"{shop.url}/order/add/"):
        first = person.driver.current_window_handle
        person.type("#id_name", "Walk-in")
        person.click("#add_id_customer")
        person.turn_to_new_tab([first])
        person.type("#id_name", "Ada Lovelace")
        person.press("Save")
        wait(lambda: person.driver.window_handles == [first])
        person.driver.switch_to.window(first)
        person.press("Save")
        person.sees("added successfully")
    await again({"Walk-in": "By phone", "Ada Lovelace": "Grace Hopper"})
    query = "select c.name from shop_order o join shop_customer c on c.id = customer_id where o.name = 'By phone'"
    assert shop.rows(query) == [("Grace Hopper",)]


@full
async def test_django_moves_a_tag_across_and_takes_a_file(person, again, shop, app, tmp_path):
    (file := tmp_path / "may.txt").write_text("May")
    async with person.shows(f"{shop.url}/order/add/"):
        person.type("#id_name", "Tagged")
        person.choose("#id_tags_from", "Gift")
        person.click("#id_tags_add")
        person.upload("#id_invoice", file)
        person.press("Save")
        person.sees("added successfully")
    await app.services.workspace.write("june.txt", b"June")
    await again({"Tagged": "Rushed", "Gift": "Urgent", person.routine.parameters["invoice"].default: "june.txt"})
    query = "select tag_id, invoice from shop_order o join shop_order_tags on order_id = o.id where name = 'Rushed'"
    assert shop.rows(query) == [(3, "june.txt")]


@full
async def test_django_deletes_a_searched_customer(person, again, shop):
    async with person.shows(f"{shop.url}/customer/"):
        person.type("#searchbar", "Customer 11", Keys.ENTER)
        person.sees("1 result")
        person.click("#result_list tbody a")
        person.press("Delete")
        person.click("#content [type=submit]")
        person.sees("deleted successfully")
    await again({"Customer 11": "Customer 12"})
    assert shop.rows("select id from shop_customer where id between 10 and 13") == [(10,), (13,)]


async def test_react_select(person, again, page_of, site):
    async with person.shows(page_of("react-select")):
        person.click("//input[@id='Country']/../..")
        person.keys("Nor")
        person.press("Norway")
        person.click("//input[@id='Origin']/..")
        person.keys(Keys.DOWN, Keys.ENTER)
        keep(person)
    await again({"Norway": "Oman", "Niger": "Nigeria"})
    assert saved(site) == {"Country": "oman", "Origin": "nigeria"}


@full
async def test_tinymce(person, again, page_of, site):
    async with person.shows(page_of("tinymce")):
        person.click("iframe")
        person.find("iframe")
        person.keys("Good ")
        person.press("Bold")
        person.find("iframe")
        person.keys("news")
        keep(person)
    await again({"Good **news**": "Bad **weather**"})
    assert saved(site) == "<p>Bad <strong>weather</strong></p>"


@full
async def test_codemirror(person, again, page_of, site):
    async with person.shows(page_of("codemirror6", "x = 1")):
        person.type(".cm-content", "total = 2")
        keep(person)
    await again({"total = 2": "def f():\n    return 3"})
    assert saved(site) == "def f():\n    return 3"


@full
async def test_a_sortable_list(person, again, page_of, site):
    async with person.shows(page_of("sortable")):
        person.drag("[data-id=Wash]", 0, 96)
        keep(person)
    await again()
    assert saved(site) == ["Dry", "Fold", "Wash", "Store"]


@full
async def test_masks(person, again, page_of, site):
    async with person.shows(page_of("masks")):
        person.click("#imask")
        person.keys("2025550147")
        person.click("#plate")
        person.find("#plate")
        person.keys("ab123")
        keep(person)
    await again({"+1 (202) 555-0147": "+1 (303) 555-0199", "AB-123": "XY-987"})
    assert (saved(site)["IMask"], saved(site)["Plate"]) == ("13035550199", "XY987")


@full
async def test_a_cell_of_a_grid(person, again, page_of, site):
    async with person.shows(page_of("ag-grid")):
        person.double_click("//*[@role='gridcell'][.='r2c1']")
        person.find(".ag-cell input")
        person.shortcut("a")
        person.keys("Changed", Keys.ENTER)
        keep(person)
    await again({"Changed": "Altered"})
    assert saved(site)[2]["c1"] == "Altered"


# These five were written after the recorder was finished. docs/benchmarks.md reports their first try.


@full
async def test_later_wordpress_renames_a_post_by_quick_edit(person, again, wordpress):
    async with person.shows(f"{wordpress.origin}/wp-admin/edit.php?post_type=page"):
        person.hover("//a[@class='row-title'][.='Privacy Policy']")
        person.click("#post-3 .editinline")
        person.type("#edit-3 [name=post_name]", "privacy")
        person.type("#edit-3 [name=menu_order]", "7")
        person.click("#edit-3 .save")
        person.find("#post-3")
    await again({"privacy": "your-data", "7": "9"})
    assert wordpress.rows("select post_name, menu_order from wp_posts where ID = 3") == [("your-data", "9")]


@full
async def test_later_wordpress_uploads_a_file(person, again, wordpress, app, tmp_path):
    (file := tmp_path / "menu.txt").write_text("Soup")
    async with person.shows(f"{wordpress.origin}/wp-admin/media-new.php?browser-uploader"):
        person.find("#async-upload")
        person.upload("#async-upload", file)
        person.click("#html-upload")
        person.sees("Media Library")
    await app.services.workspace.write("prices.txt", b"Four euros")
    await again({person.routine.parameters["upload"].default: "prices.txt"})
    assert next(wordpress.root.glob("wp-content/uploads/*/*/prices.txt")).read_text() == "Four euros"


@full
async def test_later_phpmyadmin_adds_a_column(person, routines, phpmyadmin):
    phpmyadmin.rows("create table stock.shelves (id int primary key)")
    async with person.shows(f"{phpmyadmin.origin}/index.php?route=/table/structure&db=stock&table=shelves"):
        person.click("#addColumns [type=submit]")
        person.type("#field_0_1", "width")
        person.choose("#field_0_2", "TEXT")
        person.click("[name=do_save_data]")
        person.sees("altered successfully")
    # The page quotes its SQL, which now ends in another column's name, so the user is asked.
    run = await routines.run(person.instead_of({"width": "bought", "TEXT": "DATE"}))
    assert (run.result, run.said) == ("unknown", "ALTER TABLE `shelves` ADD `bought` DATE NOT NULL AFTER `width`;")
    assert ("bought", "date") in [row[:2] for row in phpmyadmin.rows("describe stock.shelves")]


@full
async def test_later_roundcube_adds_a_canned_response(person, again, roundcube):
    async with person.shows(f"{roundcube.origin}/?_task=settings"):
        person.press("Responses")
        person.sees("Responses")
        person.click("#layout-content .header a.create")
        person.driver.switch_to.frame(person.find("#preferences-frame"))
        person.type("#ffname", "Thanks")
        person.type("#fftext", "Thank you for writing.")
        person.press("Save")
        person.driver.switch_to.default_content()
        person.sees("Successfully saved")
    await again({"Thanks": "Away", "Thank you for writing.": "I am back on Monday."})
    assert roundcube.rows("select data from responses where name = 'Away'") == [("I am back on Monday.",)]


@full
async def test_later_django_adds_a_user_with_a_password(person, routines, shop):
    async with person.shows(f"{shop.origin}/admin/auth/user/add/"):
        person.type("#id_username", "grace")
        person.type("#id_password1", "first-secret-7")
        person.type("#id_password2", "first-secret-7")
        person.press("Save")
        person.sees("added successfully")
    secrets = {name: "other-secret-8" for name, given in person.routine.parameters.items() if given.secret}
    run = await routines.run({"username": "alan", **secrets})
    assert (run.result, run.outcome) == ("succeeded", "replayed"), (run.message, run.said)
    assert shop.rows("select count(*) from auth_user where username = 'alan' and password like 'md5$%'") == [(1,)]
