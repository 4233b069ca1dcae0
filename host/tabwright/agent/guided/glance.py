"""What the user has in view, as far as the kind of their request depends on it."""

from contextlib import suppress
from dataclasses import dataclass, replace

from tabwright.agent.guided.session import Session
from tabwright.bridge.protocol.pages import Glance, GlanceAtPage
from tabwright.errors import TabwrightError
from tabwright.tools.pages import checked_page

MIN_ROWS = 3
MIN_ROWS_OF_LONG = 10
MIN_ARTICLE_CHARS = 1500


@dataclass(frozen=True)
class View:
    title: str = ""
    url: str = ""
    glance: Glance | None = None  # None without a page, or for one that is out of scope

    @property
    def may_have_table(self) -> bool:
        return self.glance is None or self.glance.rows >= MIN_ROWS

    @property
    def has_long_table(self) -> bool:
        return self.glance is not None and self.glance.rows >= MIN_ROWS_OF_LONG

    @property
    def selection(self) -> str:
        return self.glance.selection if self.glance else ""

    @property
    def contents(self) -> list[str]:
        if not (glance := self.glance):
            return []
        has = {
            "a form": glance.fields > 0,
            "a table": glance.rows >= MIN_ROWS,
            "an article": glance.prose_chars >= MIN_ARTICLE_CHARS,
            "selected text": bool(glance.selection),
        }
        return [name for name, is_there in has.items() if is_there]


async def view_of(session: Session) -> View:
    agent, view = session.agent, View()
    if agent.caller.default_tab is not None and "get_tab_content" in agent.caller.tool_names:
        with suppress(TabwrightError):  # such as a PDF. The step that needs the page says what is wrong.
            page = await checked_page(agent.services.browser, agent.guard, agent.caller.default_tab)
            if not agent.guard.redact(page.tab):
                view = View(page.tab.title, page.tab.url)
                return replace(view, glance=await agent.services.browser.request(GlanceAtPage(page.checked)))
    return view
