from tabwright.bridge.protocol.base import BrowserEcho


async def test_a_command_line_borrows_the_browser(browser, app):
    assert await app.parts.browser.request(BrowserEcho("héllo")) == "héllo"


def test_page_scripts_are_allowed(browser):
    with browser.extension_page() as page:
        assert page.execute_script("return chrome.userScripts.getScripts()") == []
