"""One of the extension's pages, used as a person would."""

from contextlib import suppress

from selenium.common.exceptions import ElementNotInteractableException, StaleElementReferenceException
from selenium.webdriver import Keys

from tests.support.waiting import wait


def is_usable(element):
    return element.is_enabled() and not element.get_dom_attribute("aria-disabled")


class Screen:
    def __init__(self, browser, page):
        self.driver = browser.driver
        self.handle = browser.open_page(page)

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def find(self, selector):
        return self._wait(lambda: self.all(selector), selector)[0]

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((one) => one.innerText)"
        return self.driver.execute_script(script, selector)

    def sees(self, text, selector="body"):
        self._wait(lambda: any(text in one for one in self.texts(selector)), f"{text!r} in {selector}")

    def click(self, selector):
        def clicked():
            with suppress(StaleElementReferenceException, ElementNotInteractableException):
                return any(one.click() or True for one in self.all(selector) if is_usable(one))

        self._wait(clicked, selector)

    def press(self, label):
        """The button that shows this text, or is named so."""
        path = f'//button[normalize-space()="{label}" or @aria-label="{label}"]'
        found = self._wait(
            lambda: [one for one in self.driver.find_elements("xpath", path) if one.is_displayed() and is_usable(one)],
            label,
        )
        found[-1].click()

    def type(self, selector, text):
        field = self.find(selector)
        field.send_keys(Keys.CONTROL, "a")
        field.send_keys(text, Keys.ENTER)

    def choose(self, selector, value):
        offered = lambda: [one for one in self.all(f"{selector} option") if one.get_property("value") == value]  # noqa: E731
        self._wait(offered, value)[0].click()

    def _wait(self, condition, what):
        try:
            return wait(condition, 25)
        except TimeoutError:
            raise AssertionError(f"No {what} on this screen:\n{self.texts('body')[0]}") from None


class Panel(Screen):
    """With a new conversation."""

    def __init__(self, browser):
        super().__init__(browser, "panel.html?chat=new")
        self.find(".composer")

    def say(self, text):
        self.type(".composer textarea", text)


def downloaded(browser, name):
    file = browser.downloads / name
    return wait(lambda: file.exists() and file.read_bytes()).decode()
