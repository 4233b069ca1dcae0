"""The settings page loses nothing that is typed, keeps the focus, and shows no result that is out of date."""

import re
import threading
from contextlib import closing

import pytest
from selenium.webdriver import ActionChains, Keys

from tabwright.store.database import Database
from tabwright.store.grant import Grant
from tabwright.store.grants import GrantStore
from tests.support.mcp_site import McpSite
from tests.support.screen import Panel
from tests.support.settings_screen import SettingsScreen, named
from tests.support.site import json_response
from tests.support.waiting import wait

SITES = "permissions.block_sites"


@pytest.mark.sampled_in_chromium
def test_typed_sites_outlive_a_reload_whether_they_are_taken_or_refused(browser, home):
    page = SettingsScreen(browser, "permissions")
    page.fill(SITES, "a.example, b.example")
    page.reload()
    page.shows(SITES, "a.example\nb.example")
    page.fill(SITES, "c.example bank.*")
    page.reload()
    page.sees("Not saved. “bank.*” is not a site.", ".field-error")
    page.shows(SITES, "c.example bank.*")
    assert home.config.settings.permissions.block_sites == ["a.example", "b.example"]


@pytest.mark.sampled_in_chromium
def test_instructions_outlive_a_closed_tab_and_a_change_from_outside(browser, home, model):
    first = browser.driver.current_window_handle
    page = SettingsScreen(browser, "settings")
    page.fill("agent.instructions", "Be brief.")
    home.configure({"agent.max_steps": 7})
    page.shows("agent.max_steps", "7")
    page.shows("agent.instructions", "Be brief.")
    page.driver.close()
    page.driver.switch_to.window(first)
    wait(lambda: home.config.settings.agent.instructions == "Be brief.", 20)


@pytest.mark.sampled_in_chromium
def test_a_models_test_keeps_the_focus_can_be_cancelled_and_goes_with_its_settings(browser, home, model):
    def endless(prompt):
        try:
            while True:
                yield ""
                dropped.wait(0.05)
        finally:
            dropped.set()

    dropped = threading.Event()
    model.will(endless, "OK", "OK")
    page = SettingsScreen(browser, "settings")
    page.find("[name=test-model]").send_keys(Keys.ENTER)
    wait(lambda: model.prompts)
    assert page.focused() == "test-model"
    page.use("cancel-test-model")
    assert dropped.wait(60) and page.focused() == "test-model"

    page.fill("model.name", "typed")  # the click both saves it and tests it
    page.use("test-model")
    page.sees("typed answered")
    page.fill("model.openai-compatible", "a-key").send_keys(Keys.TAB)
    page.sees("held in memory")
    wait(lambda: not page.all(".banner.success"))
    assert page.focused() == "save-key"
    page.use("test-model")
    page.sees("typed answered")
    page.fill("model.base_url", "not an address")
    page.use("test-model")
    page.sees("A field above is not saved", ".banner.danger")
    assert not page.all(".banner.success") and len(model.prompts) == 3

    page.use("delete-key", ".field:has([name='model.openai-compatible'])")
    page.press("Cancel")
    page.sees("held in memory")
    page.delete_key("model.openai-compatible")
    wait(lambda: page.focused() == "model.openai-compatible")


@pytest.mark.sampled_in_chromium
def test_arrow_keys_erase_nothing_and_add_nothing(browser, home, model):
    home.configure({"model.vision": True, "model.remembered.ollama.base_url": model.origin})
    before = home.config.settings.model
    page = SettingsScreen(browser, "settings")
    page.shows("model.provider", "openai-compatible")
    page.find(named("model.provider")).send_keys(Keys.ARROW_UP)
    page.shows("model.base_url", model.origin)
    page.find(named("model.provider")).send_keys(Keys.ARROW_DOWN)
    page.shows("model.name", "scripted")
    assert home.config.settings.model == before

    page.find("[name=add-fallback]").send_keys(Keys.ARROW_DOWN, Keys.ARROW_DOWN)
    page.shows("add-fallback", "google")
    page.find("[name=add-fallback]").send_keys(Keys.ENTER)
    page.find("[data-engine=google]")
    assert home.config.settings.search.fallback == ["bing", "google"]
    page.find("[data-engine=google] [name=remove-fallback]").send_keys(Keys.ENTER)
    wait(lambda: not page.all("[data-engine=google]"))
    assert "Web search" in page.driver.switch_to.active_element.text.splitlines()[0]


@pytest.mark.sampled_in_chromium
def test_a_provider_without_a_key_is_not_offered_as_ready(browser, home, model):
    home.configure({"model.provider": "deepseek"})
    panel = Panel(browser)
    panel.sees("needs an API key before it can answer", ".welcome")
    panel.click("[name=model-done]")
    panel.sees("needs an API key", ".toast")
    panel.type(named("model.deepseek"), "a-key")
    panel.sees("Models on this server")
    panel.click("[name=model-done]")
    wait(lambda: len(panel.all(".welcome button.choice")) == 3)

    SettingsScreen(browser, "settings").delete_key("model.deepseek")
    panel.driver.switch_to.window(panel.handle)
    panel.sees("needs an API key before it can answer", ".welcome")


@pytest.mark.sampled_in_chromium
def test_a_401_offers_a_sign_in_that_can_be_cancelled(browser, home):
    with closing(McpSite(oauth=True)) as site:
        home.configure({"mcp.servers.web.url": site.url})
        page = SettingsScreen(browser, "mcp")
        page.use("test-server")
        page.sees("HTTP 401", ".banner.danger")
        tabs = page.driver.window_handles
        page.use("sign-in")
        wait(lambda: site.authority.waiting)
        page.driver.switch_to.window(page.handle)
        page.use("cancel-sign-in")
        wait(lambda: page.driver.window_handles == tabs)
        page.sign_in()
        page.use("sign-out")
        page.find("[name=sign-in]")
        assert site.authority.refresh == {} and not page.all(".banner.success")


@pytest.mark.sampled_in_chromium
def test_the_hosts_usual_messages_are_in_the_pages_language(browser, home, model):
    def says(selector, arabic):
        page.sees(arabic, selector)
        for text in page.texts(selector):
            prose = re.sub("`.*?`", "", text)
            assert not re.search(r"\b[a-z]+ [a-z]+ [a-z]+\b", prose), text

    model.otherwise = json_response({"error": {"message": "خطأ"}}, 401)
    home.configure({"search.engine": "brave", "agent.max_step": 1, "mcp.servers.a": {"command": "true"}})
    page = SettingsScreen(browser, "settings")
    page.enter("language", "ar")
    try:
        says(".banner.warning:has(> * > p:only-child):not(.card *)", "غير معروف")
        page.use("test-model")
        says(".banner.danger", "خادم النموذج")
        page.use("test-search", "[data-engine=brave]")
        says(".banner.danger", "فشل البحث")
        page.enter("agent.max_steps", "صفر")
        says(".field-error", "عددًا صحيحًا")
        page.click("a[href='#runtime']")
        says(".card .banner, [data-backend] p", "اختير")
        page.enter("runtime.docker.memory_limit", "12")
        says(".field-error", "حجمًا")
        page.click("a[href='#permissions']")
        page.enter(SITES, "bank.*")
        says(".field-error", "ليس موقعًا")
        page.click("a[href='#mcp']")
        page.use("test-server")
        says(".banner.danger", "تعذّر تشغيل")
        page.click("a[href='#skills']")
        page.type("[name=skill-path]", str(home.user_home))
        says(".field-error", "لا يحوي")
    finally:
        page.driver.execute_script("localStorage.removeItem('language')")


@pytest.mark.full
def test_a_double_click_revokes_one_grant(browser, home):
    for site in ("a.example", "b.example", "c.example"):
        GrantStore(Database(home.paths)).add(Grant("act", site), "")
    page = SettingsScreen(browser, "permissions")
    button = page.find("[name=revoke]")
    page.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", button)
    ActionChains(page.driver).click(button).pause(0.2).click().perform()
    page.reload()
    page.find(".grant")
    assert len(page.all(".grant")) == 2


@pytest.mark.full
def test_the_keyboard_moves_a_fallback_and_runs_a_test(browser, home):
    home.configure({"search.fallback": ["bing", "baidu", "brave"]})
    page = SettingsScreen(browser, "settings")
    page.find("[data-engine=brave] [name=move-up]").send_keys(Keys.ENTER)
    page.sees("3. Brave")
    wait(lambda: page.focused() == "move-up")
    page.driver.switch_to.active_element.send_keys(Keys.ENTER)
    wait(lambda: page.driver.switch_to.active_element.text == "2. Brave")
    page = SettingsScreen(browser, "runtime")
    page.type(named("command"), "echo $((6 * 7))")
    page.sees("42", "pre")


@pytest.mark.full
def test_a_broken_skill_can_be_deleted(browser, home):
    (folder := home.paths.data / "skills/broken").mkdir(parents=True)
    (folder / "SKILL.md").write_text("No front matter")
    page = SettingsScreen(browser, "skills")
    page.use("delete-skill")
    page.click("dialog .danger")
    wait(lambda: not folder.exists())
