import base64
import itertools
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import httpx
import pytest

from tests.support.apps import APPS, free_port, serving
from tests.support.pages import annotation, document_in, form
from tests.support.waiting import wait

pytestmark = pytest.mark.full

PROGRAM = "".join(f"def f{number}(x):\n    return x + {number}\n\n" for number in range(100))
SETTINGS = """[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"""
numbers = itertools.count()


@pytest.fixture(scope="module")
def api(shared_browser):
    """Gitea refuses to run as root, and another user can't enter pytest's folders."""
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        program = shutil.copy(APPS / "gitea/bin/gitea", folder)
        (folder / "app.ini").write_text(SETTINGS.format(port=port))
        for path in (folder, folder / "app.ini"):
            shutil.chown(path, "nobody")
        gitea = ["setpriv", "--reuid=nobody", program, "--work-path", name, "--config", f"{name}/app.ini"]
        environment = {"HOME": name, "USER": "nobody", "PATH": "/usr/bin:/bin"}
        user = ["--username", "ada", "--password", "open-sesame", "--email", "ada@example.org"]
        for command in (["migrate"], ["admin", "user", "create", *user, "--must-change-password=false"]):
            subprocess.run([*gitea, *command], env=environment, cwd=folder, check=True, capture_output=True)
        origin = f"http://127.0.0.1:{port}"
        with (
            serving([*gitea, "web"], origin, folder, environment),
            httpx.Client(base_url=f"{origin}/api/v1", auth=("ada", "open-sesame"), trust_env=False, timeout=30) as api,
        ):
            api.origin = origin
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
    ticking = page.do("click", annotation(page.do("click", "text=Labels"), "urgent"))
    assert ticking != "Nothing changed."
    page.do("press_key", key="Escape")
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
