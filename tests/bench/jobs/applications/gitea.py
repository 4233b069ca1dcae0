"""A repository with 26 issues."""

import base64
from contextlib import contextmanager

from tests.bench.jobs.job import Entrance, Task, held_out, question, same
from tests.support.apps import gitea

HOME = "/ada/webshop"
API = f"/repos{HOME}"
README = """# Webshop

The shop's storefront.

## Running it

Install the packages with `npm install`, then run `npm start`.
The site is then at port 3000.

## Support

Write to help@example.org.
"""
PARTS = ("Search", "The basket", "The menu", "The footer", "The gallery")
FAULTS = ("is slow", "overlaps on phones", "has a typo", "ignores the language", "lacks a focus ring")
COMMENTS = (
    "I can't reproduce this on 2.3.0. Which version is it?",
    "It's 2.4.1 here.",
    "I bisected it. 2.3.7 is fine, and it first breaks in 2.3.8.",
    "A fix is planned for 2.5.0.",
)


@contextmanager
def start(folder):
    with gitea() as api:
        _post(api, "/user/repos", name="webshop", default_branch="main")
        _post(api, f"{API}/contents/README.md", content=base64.b64encode(README.encode()).decode())
        for name, colour in (("bug", "#ee0701"), ("enhancement", "#84b6eb"), ("question", "#cc317c")):
            _post(api, f"{API}/labels", name=name, color=colour)
        titles = [f"{part} {fault}" for fault in FAULTS for part in PARTS]
        titles.insert(3, "Checkout crashes with a gift card")
        for number, title in enumerate(titles):
            _post(api, f"{API}/issues", title=title, body="Seen on the live site.", labels=[number % 3 + 1])
        for comment in COMMENTS:
            _post(api, f"{API}/issues/4/comments", body=comment)
        api.entrance = Entrance("/user/login", {"user_name": "ada", "password": "open-sesame"}, "#navbar .avatar")
        yield api


def file_issue(api):
    before, title, text = _issues(api), "Invoices show the wrong VAT", "Orders from Ireland get 21% instead of 23%."
    log = b"order=8841 country=IE vat=0.21\n"

    def check(outcome):
        issues = _issues(api)
        added = [issues.pop(key) for key in issues.keys() - before.keys()]
        same([(one[0], *one[2:]) for one in added], [(title, "open", ["bug"], ["ada"], [("vat.log", len(log))])])
        assert text.rstrip(".") in added[0][1], added[0][1]
        same(issues, before)

    def solve():
        number = _post(api, f"{API}/issues", title=title, body=text, labels=[1], assignees=["ada"])["number"]
        api.post(f"{API}/issues/{number}/assets", files={"attachment": ("vat.log", log)}).raise_for_status()

    request = f'Open an issue "{title}" that says "{text}" Label it as a bug, assign it to me and attach vat.log.'
    return Task(HOME, request, check, solve, {"vat.log": log})


def edit_readme(api):
    wanted = README.replace("3000", "8080")

    def check(outcome):
        same(api.get(f"{API}/raw/README.md").text.strip().splitlines(), wanted.splitlines())
        messages = [one["commit"]["message"].strip() for one in api.get(f"{API}/commits").json()]
        same(messages[:-1], ["Correct the port"])

    def solve():
        sha, content = api.get(f"{API}/contents/README.md").json()["sha"], base64.b64encode(wanted.encode()).decode()
        change = {"sha": sha, "content": content, "message": "Correct the port"}
        api.put(f"{API}/contents/README.md", json=change).raise_for_status()

    request = 'The README gives the wrong port: it should be 8080. Fix it on main, with the message "Correct the port".'
    return Task(HOME, request, check, solve)


@held_out
def find_version(api):
    request = "Did we ever work out which version introduced the checkout crash? Which one was it?"
    return question(HOME, request, lambda: _issues(api), "2.3.8")


JOBS = [file_issue, edit_readme, find_version]


def _post(api, path, **fields):
    return api.post(path, json=fields).raise_for_status().json()


def _issues(api):
    return {
        issue["number"]: (
            issue["title"],
            issue["body"],
            issue["state"],
            [label["name"] for label in issue["labels"]],
            [user["login"] for user in issue["assignees"] or []],
            [(file["name"], file["size"]) for file in issue["assets"]],
        )
        for issue in api.get(f"{API}/issues?state=all&limit=50").json()
    }
