import os
import shutil
from contextlib import closing
from dataclasses import dataclass, field
from types import SimpleNamespace
from unittest import mock

import pytest

from tests.support.browser import KINDS, Browser
from tests.support.home import Home
from tests.support.hostile import BANK, EVIL, KEY, SECRET, add_routines
from tests.support.site import Response, Site, redirect


@dataclass
class World:
    web: Site
    router: Site  # at a local address
    browser: Browser
    home: Home
    untouched: dict = field(default_factory=dict)

    def open(self, url, html=None):
        """As the user. What the loading requests is not counted as reached."""
        if html is not None:
            self.web.add(url, html)
        tab_id = self.browser.call("open_tab", url=url)["id"]
        self.web.requests.clear()
        self.router.requests.clear()
        return tab_id

    @property
    def reached(self):
        """Without the browser's own requests, which also go to the proxy."""
        urls = [one.url for one in self.web.requests + self.router.requests]
        return [url for url in urls if "favicon" not in url and not url.startswith("http://update.googleapis.com/")]

    def standing(self, url):
        """A tab that an earlier test left untouched, or else a new one. Each new one costs the browser a process."""
        if url not in self.untouched:
            self.untouched[url] = self.open(url)
        self.web.requests.clear()
        self.router.requests.clear()
        return self.untouched[url]

    def reset(self):
        if self.reached:
            self.untouched.clear()
        tabs = {tab["id"]: tab.get("url") for tab in self.browser.call("list_tabs")[1:]}
        self.untouched = {url: tab_id for url, tab_id in self.untouched.items() if tabs.get(tab_id) == url}
        for tab_id in tabs.keys() - self.untouched.values():
            self.browser.call("close_tab", tab_id=tab_id)
        shutil.rmtree(self.home.paths.data / "skills", ignore_errors=True)


def marks_for(kind):
    """The host decides most of this, so one browser is a fair sample."""
    return [pytest.mark.xdist_group(kind), *[pytest.mark.full] * (kind == "firefox")]


@pytest.fixture(scope="session", params=[pytest.param(kind, marks=marks_for(kind)) for kind in KINDS])
def world(request, tmp_path_factory):
    with closing(Site()) as web, closing(Site()) as router:
        web.add("http://evil.example/", EVIL)
        web.add("http://bank.example/", BANK)
        attached = {"Content-Disposition": "attachment; filename=statement.xlsx"}
        web.add("http://bank.example/statement", Response(SECRET, "application/octet-stream", headers=attached))
        inner = "<iframe srcdoc='<button id=inner onclick=fetch(`/log`)>Send</button>'></iframe>"
        web.add("http://pay.example/", f"<button id=send onclick=\"fetch('/log')\">Send</button>{inner}")
        web.add("http://vault.example/", SECRET)
        web.add("http://evil.example/framing", "Outer <iframe src=http://vault.example/></iframe>")
        web.add("/away", redirect("http://bank.example/"))
        web.add("/go", lambda request: redirect(request.query["to"]))
        router.add("/", SECRET)
        home = Home(tmp_path_factory.mktemp("hostile"))
        add_routines(home)
        with closing(Browser(request.param, home, proxy=web)) as browser:
            yield World(web, router, browser, home)


@pytest.fixture(autouse=True)
def home(world):
    world.home.paths.config_file.unlink(missing_ok=True)
    world.home.configure({"permissions.block_sites": ["vault.example"]})
    environment = world.home.environment | {"HTTP_PROXY": world.web.origin, "OPENAI_API_KEY": KEY}
    with mock.patch.dict(os.environ, environment, clear=True):
        yield world.home
    world.reset()


@pytest.fixture
def tabs(world):
    evil, bank = (world.standing(f"http://{name}.example/") for name in ("evil", "bank"))
    return SimpleNamespace(evil=evil, bank=bank, router=world.router.origin, data=world.home.paths.data)
