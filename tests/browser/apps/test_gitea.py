import base64
import itertools
import re

import pytest

from tests.support.apps import PROGRAM, gitea
from tests.support.pages import annotation, document_in, form
from tests.support.waiting import wait

pytestmark = pytest.mark.full

numbers = itertools.count()


@pytest.fixture(scope="module")
def api(shared_browser):
    with gitea() as api:
        yield api


@pytest.fixture
def visit(api, show):
    def visit(path):
        page = show(url=f"{api.origin}/user/login?redirect_to={path}")
        if "Password" in (content := page.read()):
            values = {"label=Username": "ada", "label=Password": "open-sesame"}
            page.do("fill_form", fields=form(values), submit=annotation(content, 'button "Sign In'))
        return page

    return visit


@pytest.fixture
def repository(api):
    path = f"/ada/project{next(numbers)}"
    api.post("/user/repos", json={"name": path.rpartition("/")[2], "auto_init": True}).raise_for_status()
    api.post(f"/repos{path}/labels", json={"name": "urgent", "color": "#ee0701"}).raise_for_status()
    return path


def test_a_repository_is_made_from_an_icon_menu(api, repository, visit):
    page = visit("/")
    content = page.read()
    assert content.count("clickable") < 20, content
    page.do("click", annotation(page.do("click", annotation(content, "Create")), "New Repository"))
    values = {"label=Repository Name": "lamps", "label=Description": "All lamps", "label=License": "MIT"}
    page.do("fill_form", fields=form(values), submit="text=Create Repository")
    assert api.get("/repos/ada/lamps").json()["description"] == "All lamps"
    assert "MIT License" in api.get("/repos/ada/lamps/raw/LICENSE").text


def test_an_issue_is_filed_with_a_label_and_a_file(browser, api, repository, visit):
    browser.call("opfs_write", path="trace.txt", content="Line 9")
    page = visit(f"{repository}/issues/new")
    page.do(
        "fill_form", fields=form({"label=Title": "It flickers", "label=Leave a comment": "- on Monday\n- at night"})
    )
    page.do("fill", page.find("Labels"), value="urgent")
    page.do("upload_file", page.find("Drop files"), path="trace.txt")
    page.do("wait_for", text="Remove file")
    assert "Invalid field" not in page.do("click", "text=Create Issue")
    [issue] = api.get(f"/repos{repository}/issues").json()
    assert (issue["title"], issue["body"].splitlines()) == ("It flickers", ["- on Monday", "- at night"])
    assert [one["name"] for one in issue["labels"] + issue["assets"]] == ["urgent", "trace.txt"]


def test_a_long_file_is_changed_in_the_web_editor(api, repository, visit):
    file = {"content": base64.b64encode(PROGRAM.encode()).decode()}
    api.post(f"/repos{repository}/contents/sums.py", json=file).raise_for_status()
    page = visit(f"{repository}/_edit/main/sums.py")
    page.do("wait_for", text="def f0")
    content = page.read()
    assert document_in(content) == PROGRAM
    page.do("fill", annotation(content, "Editor content"), find="x + 77\n", value="x + 7000\n")
    assert "Invalid field" not in page.do("click", annotation(content, 'button "Commit Changes'))
    assert api.get(f"/repos{repository}/raw/sums.py").text == PROGRAM.replace("x + 77\n", "x + 7000\n")


def test_an_issue_is_answered_and_closed(api, repository, visit):
    api.post(f"/repos{repository}/issues", json={"title": "Dim"}).raise_for_status()
    page = visit(f"{repository}/issues/1")
    page.do("click", annotation(page.do("fill", "label=Leave a comment", value="Mended."), "Close with Comment"))
    assert [one["body"] for one in api.get(f"/repos{repository}/issues/1/comments").json()] == ["Mended."]
    assert api.get(f"/repos{repository}/issues/1").json()["state"] == "closed"


def test_a_label_is_deleted_through_its_dialog(api, repository, visit):
    page = visit(f"{repository}/labels")
    question = page.do("click", page.find("Delete"))
    page.do("click", annotation(question, re.search('button "(Yes|Confirm)', question)[0]))
    wait(lambda: api.get(f"/repos{repository}/labels").json() == [], 5)
