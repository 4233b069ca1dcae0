"""A page of a test's own, open in a real tab."""

import itertools
import json
import re

import pytest

ANNOTATION = r"\{(\[w[a-z]*\d+\]|#[\w-]+)\}"
_numbers = itertools.count()


def annotation(content, name):
    """The first annotation that follows `name` on its line."""
    found = re.search(f"{re.escape(name)}[^\n]*?{ANNOTATION}", content)
    assert found, f"{name!r} has no annotation in:\n{content}"
    return found[1]


class Page:
    """Opens in the background. Any other attribute is a tool on this tab: `page.click(selector=...)`."""

    def __init__(self, browser, site, html=None, *, url=None, active=False):
        self.browser = browser
        self.url = url or site.add(f"/page{next(_numbers)}", f"<!doctype html><title>Test</title>{html}")
        opened = browser.call("open_tab", url=self.url, active=active)
        assert "id" in opened, opened
        self.id = opened["id"]

    def __getattr__(self, tool):
        return lambda **arguments: self.browser.call(tool, tab_id=self.id, **arguments)

    def read(self, **arguments):
        result = self.get_tab_content(**arguments)
        assert "content" in result, result
        return result["content"]

    def find(self, name):
        return annotation(self.read(), name)

    def run(self, code):
        result = self.execute_script(code=code, target="page")
        assert "result" in result, result
        return result["result"]

    def do(self, tool, selector=None, **arguments):
        """An action that must succeed. Gives its changes."""
        result = self.browser.call(tool, tab_id=self.id, selector=selector, **arguments)
        assert "changes" in result, result
        return result["changes"]

    def refused(self, tool, selector=None, **arguments):
        """An action that must fail. Gives its code."""
        result = self.browser.call(tool, tab_id=self.id, selector=selector, **arguments)
        assert "code" in result, result
        return result["code"]


def document_in(content):
    """The first editor's document in a read."""
    fenced = re.search(r"^textbox.*\n(`{3,})\n((?s:.*?))\n\1$", content, re.MULTILINE)
    if fenced:
        return fenced[2]
    quoted = re.search(r'textbox(?: "(?:[^"\\]|\\.)*")? = ("(?:[^"\\]|\\.)*")', content)
    return json.loads(quoted[1]) if quoted else ""


def sample(*names, rest=()):
    """Parameters, of which `rest` run only under --full."""
    return [*names, *(pytest.param(name, marks=pytest.mark.full) for name in rest)]


def form(values):
    return [{"selector": selector, "value": value} for selector, value in values.items()]
