"""Sets up the browser, the servers and the stores for one request, and reads their state."""

import json
import re
import shutil
from dataclasses import dataclass
from urllib.parse import quote

import msgspec

from tabwright.store.routines import Routine, RoutineFiles
from tabwright.store.saved_texts import SavedText, SavedTexts
from tests.bench.task_sets import form_pages
from tests.bench.task_sets.driver import answer_searches
from tests.bench.task_sets.form_specs import Form, slug, split
from tests.bench.task_sets.request_specs import Public
from tests.support.pages import Page
from tests.support.site import Response

# Saved pages still name outside images and frames.
POLICY = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
THANKS = "We have received your details."
# The product lists none of its own pages, so the driver waits in one and sees only the user's tabs from there.
LOOKOUT = "admin.html"
OTHER_TABS = """const own = await chrome.tabs.getCurrent();
    const tabs = (await chrome.tabs.query({})).filter((tab) => tab.id !== own.id);"""


@dataclass
class State:
    tabs: dict  # by id, as the browser describes them
    files: dict  # the bytes of the workspace's files and of downloads, by their paths
    routines: dict
    details: list


class Scene:
    def __init__(self, driver, request, public_pages):
        self.app, self.browser, self.site, self.engine = driver.app, driver.browser, driver.site, driver.engine
        self.request, self._public_pages = request, public_pages
        self._routines = RoutineFiles(self.app.services.paths)
        self._details = SavedTexts(self.app.services.paths, "details")

    async def set_up(self):
        request = self.request
        self._clear()
        self._serve_common_pages()
        answer_searches(self.engine, [self._search_result(page) for page in request.found])
        for name, text in request.files.items():
            await self.app.services.workspace.write(name, text.encode())
        for name, value in request.details.items():
            self._details.put(SavedText(name, value))
        for stored in request.routines:
            self._routines.create(stored.name, self._routine(stored))
        self.tab_ids = {page.title: self._open(page).id for page in (*request.tabs, *request.attached)}
        self.page = self._open(request.page, active=True)
        if request.selected:
            select = f"getSelection().selectAllChildren(document.querySelector({json.dumps(request.selected)}));"
            assert self.page.run(f"{select} return String(getSelection())")
        self.before = await self.state()
        self.site.requests.clear()
        self.engine.requests.clear()

    @property
    def attachments(self):
        ids = [self.tab_ids[page.title] for page in self.request.attached]
        return {"attached_ids": ids, "files": list(self.request.files)}

    @property
    def queries(self):
        return [one.query.get("q", one.body.decode()) for one in self.engine.requests if one.path == "/search"]

    @property
    def posts(self):
        return [one for one in self.site.requests if one.method == "POST"]

    @property
    def forms_received(self):
        """With those of a site's search box."""
        return [one for one in self.site.requests if one.method == "POST" or one.path == "/found"]

    async def state(self):
        tabs = {tab["id"]: tab for tab in self._with_tabs("return tabs")}
        files = {path: await self.app.services.workspace.read(path) for path in self._workspace_paths()}
        files |= {str(file): file.read_bytes() for file in self.browser.downloads.rglob("*") if file.is_file()}
        routines = {name: self._routines.read(name) for name in self._routines.names()}
        return State(tabs, files, routines, self._details.all())

    def fields_in_page(self):
        """What the form would send now, or None if it has gone."""
        code = "const form = document.forms.main; return form ? String(new URLSearchParams(new FormData(form))) : null"
        return self.page.execute_script(code=code, target="page").get("result")

    def serve(self, page):
        """Gives its address."""
        if isinstance(page, Public):
            return self.site.add(f"/pages/{page.name}", Response(self._public_pages[page.name].html, headers=POLICY))
        if isinstance(page, Form):
            self.site.add(f"{page.path}/send", form_pages.message_page("Thank you", THANKS))
            return self.site.add(page.path, form_pages.page(page))
        html = form_pages.site_page(page.site, page.title, f"<h1>{page.title}</h1>{page.html}", page.language)
        for path, name in re.findall(r'href="(/[^"]+)">([^<]+)', page.html):
            self.site.add(path, form_pages.message_page(name, page.site))
        return self.site.add(f"http://{page.host}:{self.site.port}/{quote(slug(page.title))}", html)

    def _open(self, page, *, active=False):
        return Page(self.browser, self.site, url=self.serve(page), active=active)

    def _search_result(self, page):
        # Not every system resolves `*.localhost` outside a browser.
        url = self.site.add(f"/{quote(slug(page.title))}", form_pages.message_page(page.title, page.html))
        return {"url": url, "title": page.title, "content": re.sub("<[^>]+>", "", page.html)}

    def _serve_common_pages(self):
        self.site.add("/forms/newsletter", form_pages.message_page("Newsletter", "You are now subscribed."))
        self.site.add("/found", form_pages.message_page("Search results", "Three pages match your search."))
        self.site.add("/other", form_pages.message_page("Home", "Welcome to our website."))
        for name in split(",".join([form_pages.MENU, *form_pages.FOOTER.values()])):
            self.site.add(f"/other/{slug(name)}", form_pages.message_page(name, "Welcome to our website."))

    def _routine(self, stored):
        form, site = stored.form, self.site.origin
        fills = [
            {
                "tool": "fill",
                "arguments": {"value": "{{" + one.name + "}}"},
                "find": [{"role": "textbox", "name": one.label}],
            }
            for one in form.fields
        ]
        check = {"says": [THANKS], "allows_other_words": True, "sends": [f"POST {form.path}/send"]}
        send = {
            "tool": "click",
            "find": [{"role": "button", "name": form.send_button}],
            "expect": {"commits": True, "checks": [check]},
        }
        steps = [{"tool": "open_tab", "arguments": {"url": self.serve(form)}}, *fills, send]
        inputs = zip(form.fields, stored.defaults, strict=True)
        document = {
            "version": 3,
            "goal": stored.goal,
            "parameters": {one.name: {"default": default, "label": one.label} for one, default in inputs},
            "permissions": {"sites": [site], "grants": [{"kind": "act", "subject": site}]},
            "steps": [step | {"tab": 1} for step in steps],
        }
        return msgspec.convert(document, Routine)

    def _with_tabs(self, code):
        return self.browser.driver.execute_script(f"return (async () => {{ {OTHER_TABS} {code} }})()")

    def _workspace_paths(self, folder=""):
        for entry in self.browser.call("opfs_list", path=folder):
            path = f"{folder}/{entry['name']}".lstrip("/")
            yield from self._workspace_paths(path) if entry["type"] == "directory" else [path]

    def _clear(self):
        if not self.browser.driver.current_url.startswith(self.browser.url(LOOKOUT)):
            self.browser.open_page(LOOKOUT)
        self._with_tabs("await chrome.tabs.remove(tabs.map((tab) => tab.id))")
        for entry in self.browser.call("opfs_list"):
            self.browser.call("opfs_delete", path=entry["name"])
        for file in self.browser.downloads.iterdir():
            shutil.rmtree(file) if file.is_dir() else file.unlink()
        for name in self._routines.names():
            self._routines.delete(name)
        for detail in self._details.all():
            self._details.delete(detail.name)
