"""The settings page beside a panel, with a record of the controls that it has shown and that were used."""

import json
from contextlib import contextmanager

from selenium.webdriver import Keys

from tests.support.screen import Panel, Screen
from tests.support.scripted_model import results

CONTROLS = """return [...document.querySelectorAll("main :is(input, select, textarea, button)")].map((one) =>
    ["radio", "file"].includes(one.type) ? one.type : one.name || one.ariaLabel || one.textContent.trim())"""
PAUSE = """const has = (selector) => document.querySelector(selector);
    return has(".approval [value=deny]") ? "approval" : has(".ending, .thread .banner") && !has(".stop") && "end";"""
VALUE = """const one = document.getElementsByName(arguments[0])[0];
    return one && (one.role === "switch" ? one.ariaChecked === "true" : one.value)"""


def named(name):
    return f"[name={json.dumps(name, ensure_ascii=False)}]"


class SettingsScreen(Screen):
    def __init__(self, browser, section, model=None):
        super().__init__(browser, f"admin.html#{section}")
        self.browser, self.model = browser, model
        self.panel = None
        self.shown, self.used = set(), set()

    def value(self, name):
        return self.driver.execute_script(VALUE, name)

    def shows(self, name, value):
        self._wait(lambda: self.value(name) == value, f"{value!r} in {name}")

    def focused(self):
        return self.driver.switch_to.active_element.get_dom_attribute("name")

    def fill(self, name, text):
        """Without leaving the field."""
        field = self.find(named(name))
        field.send_keys(Keys.CONTROL, "a")
        field.send_keys(Keys.BACKSPACE, text)
        return field

    def use(self, name, within="main"):
        self.find(f"{within} {named(name)}")
        self._note(name)
        self.click(f"{within} {named(name)}")

    def enter(self, name, value):
        """Into a field, a list or a switch."""
        control = self.find(named(name))
        self._note(name)
        if isinstance(value, bool):
            self.shows(name, not value)
            self.click(named(name))
        elif control.tag_name == "select":
            self.choose(named(name), value)
        else:
            self.fill(name, value).send_keys(Keys.TAB)

    def set(self, name, value, shown=None):
        """Changes a setting, and sees that a reload keeps it."""
        config = self.browser.home.config
        before = config.settings
        self.enter(name, value)
        self._wait(lambda: config.settings != before, f"change of {name}")
        self.reload()
        self.shows(name, value if shown is None else shown)

    def set_key(self, name, key):
        self.find(".key-place")
        self.fill(name, key)
        self._note(name, "save-key")
        self.click(f".field:has({named(name)}) [name=save-key]")
        self.shows(name, "")
        self.reload()
        self.sees("held in memory", f".field:has({named(name)})")

    def delete_key(self, name):
        self.use("delete-key", f".field:has({named(name)})")
        self.click("dialog .danger")
        self.sees("A key that you enter", f".field:has({named(name)})")

    def sign_in(self):
        """To an `McpSite`, in the tab that opens and then closes."""
        before = set(self.driver.window_handles)
        self.use("sign-in")
        [tab] = self._wait(lambda: set(self.driver.window_handles) - before, "tab to sign in")
        self.driver.switch_to.window(tab)
        self.driver.execute_script("const link = arguments[0]; setTimeout(() => link.click())", self.find("#allow"))
        self.driver.switch_to.window(self.handle)
        self.sees("mcp_web_twice", ".banner.success")
        assert set(self.driver.window_handles) == before

    def reload(self):
        self.driver.refresh()
        self.find("main .card")

    @contextmanager
    def in_panel(self):
        self._note()
        if self.panel:
            self.driver.switch_to.window(self.panel.handle)
        else:
            self.panel = Panel(self.browser)
        yield self.panel
        self.driver.switch_to.window(self.handle)

    def chat(self, *calls, answer="deny"):
        """A new chat in which the model makes these calls. Gives their results. `asked` says if it needed approval."""
        self.model.prompts.clear()
        self.model.replies.clear()
        self.model.will(*([list(calls)] if calls else []), "Finished")
        with self.in_panel() as panel:
            if not panel.all(".welcome"):
                panel.press("New chat")
                panel.find(".welcome")
            panel.say("Go")
            self.asked = False
            panel._wait(lambda: self.model.prompts, "request to the model")
            while panel._wait(lambda: panel.driver.execute_script(PAUSE), "end of the run") == "approval":
                self.asked = True
                panel.click(f".approval [value={answer}]")
                panel._wait(lambda: not panel.all(".approval [value=deny]"), "end of the approval")
        return results(self.model.prompts[-1])

    def unused(self):
        self._note()
        return self.shown - self.used

    def _note(self, *used):
        self.shown.update(self.driver.execute_script(CONTROLS))
        self.used.update(used)
