"""A real headless browser with the real extension, which starts the real host."""

import json
import os
import shutil
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

from selenium import webdriver
from selenium.common.exceptions import NoAlertPresentException, WebDriverException

from tabwright.bridge.cli_socket import running_hosts
from tabwright.browsers.extension import CHROME_ID, FIREFOX_ID, built
from tabwright.browsers.firefox_profile import grant_permissions
from tabwright.browsers.launcher import write_launcher
from tabwright.browsers.registration import write_manifest
from tests.support.home import Calls
from tests.support.processes import descendants
from tests.support.waiting import wait

KINDS = ("chromium", "firefox")
FIREFOX_UUID = "7ab3f1c2-5d4e-4a6b-8c9d-0e1f2a3b4c5d"
SIZE = (1280, 900)
OFFLINE_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.*, EXCLUDE ::1",
]
# Parts of the browser's own interface, which cost a tenth of a test's time.
LEAN_CHROMIUM = [
    "--disable-features=InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,"
    "PreloadTopChromeWebUI,SpareRendererForSitePerProcess,OptimizationHints,Translate,MediaRouter,LensOverlay,Glic"
]
LEAN_FIREFOX = {
    "browser.newtab.preload": False,
    "browser.pagethumbnails.capturing_disabled": True,
    "browser.tabs.hoverPreview.enabled": False,
    "browser.translations.enable": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "dom.ipc.processReuse.unusedGraceMs": 60_000,
    "layout.frame_rate": 20,
    "places.history.enabled": False,
    "reader.parse-on-load.enabled": False,
}
CLOSE_OTHER_TABS = """const kept = gBrowser.selectedTab;
    for (const tab of [...gBrowser.tabs]) if (tab !== kept) gBrowser.removeTab(tab, {skipPermitUnload: true});"""
# The first load of the New Tab page now and then never ends, and the driver waits for it.
BLANK_START = {"session.restore_on_startup": 4, "session.startup_urls": ["about:blank"]}
OFFLINE_FIREFOX = {
    "network.dns.forceResolve": "127.0.0.1",
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "dom.push.connection.enabled": False,
    "dom.security.https_first": False,
    "extensions.getAddons.cache.enabled": False,
    "media.gmp-manager.updateEnabled": False,
}


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"{names[0]} is not installed. build/test installs it."
    return found


class Browser:
    """`proxy` is a Site that gets every request for a host that is not loopback. `language` is like "ar" or "zh-CN"."""

    wait = staticmethod(wait)

    def __init__(self, kind, home, args=(), prefs=None, *, proxy=None, language=None, registered=True, profile=None):
        self.name, self.home = kind, home
        self.downloads = home.folder / "downloads"
        self.downloads.mkdir(exist_ok=True)
        self.profile = profile or Path(tempfile.mkdtemp(prefix=f"{kind}-", dir=home.folder))
        self._calls = self._blank = None
        self._other_hosts = {host.pid for _, host in running_hosts(home.paths)}
        if registered:
            self.register_host()
        launch = self._firefox if kind == "firefox" else self._chromium
        self.driver = launch(args, prefs or {}, proxy, language)
        try:
            self._load_extension()
            if registered:
                wait(lambda: self.host_pid)
        except BaseException:
            self.driver.quit()
            raise

    @property
    def host_pid(self):
        """None while no host runs."""
        own = (host.pid for _, host in running_hosts(self.home.paths) if host.browser == self.name)
        return next((pid for pid in own if pid not in self._other_hosts and Path(f"/proc/{pid}").exists()), None)

    def register_host(self):
        with mock.patch.dict(os.environ, self.home.environment, clear=True):
            launcher = write_launcher(self.home.paths, "test")
        if self.name == "firefox":
            write_manifest(self.home.user_home / ".mozilla/native-messaging-hosts", "firefox", launcher)
        else:
            write_manifest(self.profile / "NativeMessagingHosts", "chrome", launcher)

    def call(self, tool, /, **arguments):
        self._calls = self._calls or Calls(self.home, "--browser", self.name)
        return self._calls(tool, **arguments)

    def url(self, page):
        origin = f"moz-extension://{FIREFOX_UUID}" if self.name == "firefox" else f"chrome-extension://{CHROME_ID}"
        return f"{origin}/{page}"

    def open_page(self, page):
        """Opens one of the extension's pages in a new tab, turns the driver to it, and gives its handle."""
        self.driver.switch_to.new_window("tab")
        self.driver.get(self.url(page))
        return self.driver.current_window_handle

    @contextmanager
    def extension_page(self):
        """Turns the driver to a passing tab where scripts can use `chrome.*`."""
        before = self.driver.current_window_handle
        self.open_page("admin.html")
        try:
            yield self.driver
        finally:
            self.driver.close()
            self.driver.switch_to.window(before)

    @contextmanager
    def without_extension(self):
        """Chromium's is switched off, which to a page is the same as removed."""
        self._end_calls()
        if self.name == "firefox":
            self.driver.uninstall_addon(FIREFOX_ID)
        else:
            self._set_enabled(enabled=False)
        wait(lambda: not self.host_pid)
        yield
        self._load_extension() if self.name == "firefox" else self._set_enabled(enabled=True)
        wait(lambda: self.host_pid)

    def crash(self, url):
        """Ends the process in which Firefox draws the tab at this address."""
        with self.driver.context("chrome"):
            # The driver asks Firefox to quit with any of its tabs.
            self.driver.execute_script("Services.env.set('MOZ_CRASHREPORTER_SHUTDOWN', '')")
            tab = "gBrowser.browsers.find((one) => one.currentURI.spec === arguments[0])"
            pid = self.driver.execute_script(f"return {tab}.frameLoader.remoteTab.osPid", url)
        [process] = descendants(lambda one: one.pid == pid, self.driver.service.process.pid)
        process.kill()

    def reset(self):
        """Leaves one blank tab, no settings and no downloads."""
        self.home.paths.config_file.unlink(missing_ok=True)
        self._turn_to_blank_tab()
        self._close_other_tabs()
        # `tabwright call -` goes on to the next test, since it takes half a second to start.
        if self._calls and self._calls.environment != self.home.environment:
            self._end_calls()
        if tuple(self.driver.get_window_size().values()) != SIZE:
            self.driver.set_window_size(*SIZE)
        for file in self.downloads.iterdir():
            shutil.rmtree(file) if file.is_dir() else file.unlink()

    def close(self):
        try:
            self._end_calls()
        finally:
            self.driver.quit()
            shutil.rmtree(self.profile, ignore_errors=True)

    def _turn_to_blank_tab(self):
        """The one that the last test began with, unless that test used it."""
        handles = self.driver.window_handles
        self.driver.switch_to.window(self._blank if self._blank in handles else handles[0])
        with suppress(NoAlertPresentException):
            self.driver.switch_to.alert.dismiss()
        if self._blank not in handles or self.driver.current_url != "about:blank":
            self.driver.switch_to.new_window("tab")
            self._blank = self.driver.current_window_handle

    def _close_other_tabs(self):
        """Without turning to each, which would draw it."""
        if self.name == "firefox":
            with self.driver.context("chrome"):
                self.driver.execute_script(CLOSE_OTHER_TABS)
        for handle in set(self.driver.window_handles) - {self._blank}:
            with suppress(WebDriverException):  # it has closed meanwhile
                if self.name == "firefox":  # in another window
                    self.driver.switch_to.window(handle)
                    self.driver.close()
                else:
                    self.driver.execute_cdp_cmd("Target.closeTarget", {"targetId": handle})
        wait(lambda: self.driver.window_handles == [self._blank])
        if self.name == "firefox":
            self.driver.switch_to.window(self._blank)

    def _end_calls(self):
        calls, self._calls = self._calls, None
        if calls:
            calls.close()

    def _set_enabled(self, *, enabled):
        self.driver.switch_to.new_window("tab")
        self.driver.get("chrome://extensions")
        self.driver.execute_script("return chrome.management.setEnabled(...arguments)", CHROME_ID, enabled)

    def _load_extension(self):
        if self.name == "firefox":
            self.driver.execute("INSTALL_ADDON", {"path": str(built("firefox")), "temporary": True})
            return
        self.driver.get("chrome://extensions")
        self.driver.execute_script(
            "return chrome.developerPrivate.updateExtensionConfiguration(arguments[0])",
            {"extensionId": CHROME_ID, "userScriptsAccess": True},
        )
        self.driver.get("about:blank")

    def _chromium(self, args, prefs, proxy, language):
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium", "chromium-browser")
        options.unhandled_prompt_behavior = "ignore"
        downloads = {"download.default_directory": str(self.downloads)}
        options.add_experimental_option("prefs", BLANK_START | downloads | prefs)
        options.arguments.extend(
            [
                "--headless=new",
                "--disable-gpu",
                f"--window-size={SIZE[0]},{SIZE[1]}",
                f"--user-data-dir={self.profile}",
                f"--load-extension={built('chrome')}",
                *OFFLINE_CHROMIUM,
                *LEAN_CHROMIUM,
                *(["--no-sandbox"] if os.geteuid() == 0 else []),
                *([f"--proxy-server={proxy.origin}"] if proxy else []),
                *args,
            ]
        )
        environment = self.home.environment | {"LANGUAGE": (language or "en-US").replace("-", "_")}
        return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"), env=environment))

    def _firefox(self, args, prefs, proxy, language):
        grant_permissions(self.profile)
        options = webdriver.FirefoxOptions()
        options.binary_location = program("firefox-esr", "firefox")
        options.unhandled_prompt_behavior = "ignore"
        options.arguments.extend(
            ["-headless", f"--width={SIZE[0]}", f"--height={SIZE[1]}", "-profile", str(self.profile), *args]
        )
        options.preferences.update(
            OFFLINE_FIREFOX
            | LEAN_FIREFOX
            | {
                "extensions.webextensions.uuids": json.dumps({FIREFOX_ID: FIREFOX_UUID}),
                "extensions.webextOptionalPermissionPrompts": False,
                "browser.download.folderList": 2,
                "browser.download.dir": str(self.downloads),
                "browser.download.alwaysOpenPanel": False,
            }
        )
        if proxy:
            options.proxy = webdriver.Proxy({"proxyType": "manual", "httpProxy": f"127.0.0.1:{proxy.port}"})
        if language:
            options.preferences["intl.locale.requested"] = language
        options.preferences.update(prefs)
        service = webdriver.FirefoxService(
            program("geckodriver"), service_args=["--allow-system-access"], env=self.home.environment
        )
        return webdriver.Firefox(options, service)
