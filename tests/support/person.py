"""A person who shows a job, with WebDriver's real input and none of Tabwright's tools."""

import time
from contextlib import asynccontextmanager, suppress

from selenium.common.exceptions import (
    ElementClickInterceptedException,
    ElementNotInteractableException,
    StaleElementReferenceException,
)
from selenium.webdriver import ActionChains, Keys

from tabwright.bridge.protocol.recording import BeginPointing, BeginRecording, EndRecording, ReadRecording
from tabwright.routines import showing
from tests.support.waiting import wait

PASSING = (StaleElementReferenceException, ElementNotInteractableException, ElementClickInterceptedException)
PAUSE_SECS = 0.3  # the least that a person takes between two actions
IS_RECORDED = "return top.document.querySelector('tabwright-recording') !== null && document.readyState == 'complete'"


class Person:
    """A selector is CSS, or XPath if it begins with a slash or a bracket."""

    def __init__(self, browser, routines):
        self.driver, self.routines = browser.driver, routines
        self._browser = routines.app.services.browser
        self._is_recording = False

    @asynccontextmanager
    async def shows(self, url, name="job", mode="auto"):
        """Records the block, and saves it. `recorded` and `routine` then hold the outcome."""
        if url:
            self.driver.get(url)
        await self._browser.request(BeginRecording(None, [], None, is_watch=False))
        self._is_recording = True
        try:
            yield self
            await self._browser.request(EndRecording(forgets=False))
            self.recorded = await self._browser.request(ReadRecording(is_whole=True))
            routines = self.routines
            self.routine = showing.save(name, self.recorded, mode, routines.files, routines.app.conversations)
            print(routines.files.path(name).read_text(), *self.recorded.warnings)
        finally:
            self._is_recording = False
            await self._browser.request(EndRecording(forgets=True))

    @property
    def tools(self):
        return [step.tool for step in self.routine.steps]

    @property
    def warnings(self):
        return [warning.code for warning in self.recorded.warnings]

    def instead_of(self, values):
        """Inputs for a run, each by the value that it had in the recording."""
        names = {given.default: name for name, given in self.routine.parameters.items()}
        return {names[recorded]: value for recorded, value in values.items()}

    def find(self, selector):
        def shown():
            with suppress(StaleElementReferenceException):
                found = self.driver.find_elements("xpath" if selector[0] in "/(" else "css selector", selector)
                return next((element for element in found if element.is_displayed()), None)

        if self._is_recording:
            wait(lambda: self.driver.execute_script(f"try {{ {IS_RECORDED} }} catch {{ return true }}"))
            time.sleep(PAUSE_SECS)
        return wait(shown, 30)

    def click(self, selector):
        def clicked():
            with suppress(*PASSING):
                return self.find(selector).click() or True

        wait(clicked, 40)

    def press(self, words):
        """The link, button or option that shows these words."""
        shows = f'normalize-space()="{words}" or @value="{words}" or @aria-label="{words}"'
        self.click(f"//*[self::a or self::button or self::input or self::label or @role][{shows}]")

    def keys(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def shortcut(self, letter):
        ActionChains(self.driver).key_down(Keys.CONTROL).send_keys(letter).key_up(Keys.CONTROL).perform()

    def type(self, selector, *keys):
        """In place of what the field holds."""
        self.click(selector)
        self.shortcut("a")
        self.keys(*keys)

    def choose(self, selector, words):
        """By the keyboard, since ChromeDriver clicks an option with a script's events."""
        self.find(selector).send_keys(words)

    def upload(self, selector, file):
        wait(lambda: self.driver.find_elements("css selector", selector))[0].send_keys(str(file))
        time.sleep(PAUSE_SECS)

    def double_click(self, selector):
        ActionChains(self.driver).double_click(self.find(selector)).perform()

    def hover(self, selector):
        ActionChains(self.driver).move_to_element(self.find(selector)).perform()

    def drag(self, selector, right, down):
        chain = ActionChains(self.driver, duration=60).click_and_hold(self.find(selector))
        for _ in range(6):
            chain.move_by_offset(right // 6, down // 6).pause(0.1)
        chain.release().perform()

    def sees(self, words):
        script = "return document.body?.innerText.includes(arguments[0])"
        wait(lambda: self.driver.execute_script(script, words), 40)

    def answers(self, text=None):
        """Accepts the browser's dialog."""

        def dialog():
            with suppress(Exception):
                return self.driver.switch_to.alert

        opened = wait(dialog)
        if text is not None:
            opened.send_keys(text)
        opened.accept()

    def turn_to_new_tab(self, known):
        self.driver.switch_to.window(wait(lambda: set(self.driver.window_handles) - set(known)).pop())

    async def points(self, purpose, selector):
        element = self.find(selector)
        await self._browser.request(BeginPointing(purpose))
        time.sleep(PAUSE_SECS)
        element.click()
