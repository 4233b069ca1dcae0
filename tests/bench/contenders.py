"""Tabwright and its peers, each with a Chromium of its own, behind one interface."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.browser import OFFLINE_CHROMIUM, SIZE, program
from tests.support.starting import keep_offline

PEERS = Path(__file__).parents[2] / "dist/peers"
PACKAGES = ["@playwright/mcp@0.0.86", "chrome-devtools-mcp@1.13.0", "agent-browser@0.41.2"]
FLAGS = [*OFFLINE_CHROMIUM, "--disable-gpu", *["--no-sandbox"] * (os.geteuid() == 0)]
PROGRAMS = PEERS / "node_modules/.bin"


def install_peers():
    if not PROGRAMS.exists():
        subprocess.run(["npm", "install", "--prefix", PEERS, "--no-audit", "--no-fund", *PACKAGES], check=True)


class McpError(Exception):
    pass


class McpClient:
    """As thin as can be, so that its own time is not measured."""

    def __init__(self, home, *command):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, env=home.environment, cwd=home.folder, encoding="utf-8", **pipes)
        about = {"name": "bench", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=about)
        self._send({"method": "notifications/initialized"})

    def ask(self, method, **params):
        self._send({"id": 1, "method": method, "params": params})
        while "method" in (reply := json.loads(self.process.stdout.readline())):
            pass
        if "error" in reply:
            raise McpError(reply["error"]["message"])
        return reply["result"]

    def call(self, tool, /, **arguments):
        result = self.ask("tools/call", name=tool, arguments=arguments)
        text = "".join(part.get("text", "") for part in result["content"])
        assert not result.get("isError"), text
        return text

    def definitions(self):
        return json.dumps(self.ask("tools/list")["tools"], separators=(",", ":"), ensure_ascii=False)

    def close(self):
        self.process.stdin.close()
        self.process.terminate()

    def _send(self, message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)


class Tabwright(McpClient):
    name = "Tabwright"

    def __init__(self, home):
        keep_offline(home, "chromium")
        home.configure({"browser.args": [*FLAGS, "--window-size={},{}".format(*SIZE)], "permissions.mode": "auto"})
        self._browser = home.spawn("start", "--browser", "chromium", "--headless")
        self._browser.stdout.readline()
        super().__init__(home, sys.executable, "-m", "tabwright", "mcp")
        self.tab = None

    def open(self, url):
        self.tab = json.loads(self.call("open_tab", url=url, tab_id=self.tab, read=False))["id"]

    def read(self):
        return self.call("get_tab_content", tab_id=self.tab, max_length=10**8)

    def find(self, page, name):
        return re.search(rf"{name}[^{{]*\{{(.*?)\}}", page)[1]

    def click(self, target):
        self.call("click", selector=target)

    def fill(self, target, value):
        self.call("fill", selector=target, value=value)

    def evaluate(self, expression):
        return self.call("execute_script", code=f"return {expression}", target="page")

    def close(self):
        super().close()
        self._browser.terminate()
        self._browser.wait()


class Playwright(McpClient):
    name = "Playwright MCP"

    def __init__(self, home, *options):
        launch = {"executablePath": program("chromium"), "args": FLAGS, "headless": True}
        browser = {"browserName": "chromium", "isolated": True, "launchOptions": launch}
        (config := home.folder / "playwright.json").write_text(json.dumps({"browser": browser}))
        viewport = "--viewport-size={}x{}".format(*SIZE)
        super().__init__(home, PROGRAMS / "playwright-mcp", f"--config={config}", viewport, *options)

    def open(self, url):
        self.call("browser_navigate", url=url)

    def read(self):
        return self.call("browser_snapshot")

    def find(self, page, name):
        return re.search(rf'"{name}".*?\[ref=(\w+)\]', page)[1]

    def click(self, target):
        self.call("browser_click", target=target)

    def fill(self, target, value):
        self.call("browser_type", target=target, text=value)

    def evaluate(self, expression):
        return self.call("browser_evaluate", function=f"() => {expression}")


class DevTools(McpClient):
    name = "Chrome DevTools MCP"

    def __init__(self, home):
        options = ["--headless", "--isolated", "--no-usage-statistics", "--no-performance-crux", "--no-page-id-routing"]
        options += [f"--executablePath={program('chromium')}", "--viewport={}x{}".format(*SIZE)]
        home.environment["CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS"] = "1"
        super().__init__(home, PROGRAMS / "chrome-devtools-mcp", *options, *(f"--chromeArg={flag}" for flag in FLAGS))

    def open(self, url):
        self.call("navigate_page", url=url)

    def read(self):
        return self.call("take_snapshot")

    def find(self, page, name):
        return re.search(rf'uid=(\S+) (?:button|textbox) "{name}', page)[1]

    def click(self, target):
        self.call("click", uid=target)

    def fill(self, target, value):
        self.call("fill", uid=target, value=value)

    def evaluate(self, expression):
        return self.call("evaluate_script", function=f"() => {expression}")


class AgentBrowser:
    """A command line: its native program is run directly, without the Node script in front of it."""

    name = "agent-browser"

    def __init__(self, home):
        self._program = next(PEERS.glob("node_modules/agent-browser/bin/agent-browser-linux-x64"))
        self._program.chmod(0o755)
        flags = "\n".join(flag for flag in FLAGS if "," not in flag)
        settings = {"AGENT_BROWSER_EXECUTABLE_PATH": program("chromium"), "AGENT_BROWSER_ARGS": flags}
        self._environment = home.environment | settings
        self._run("set", "viewport", *map(str, SIZE))

    def open(self, url):
        self._run("open", url)

    def read(self):
        return self._run("snapshot")

    def find(self, page, name):
        return "@" + re.search(rf'"{name} ?".*?ref=(\w+)', page)[1]

    def click(self, target):
        self._run("click", target)

    def fill(self, target, value):
        self._run("fill", target, value)

    def evaluate(self, expression):
        return self._run("eval", expression)

    def close(self):
        self._run("close")

    def _run(self, *words):
        return subprocess.check_output([self._program, *words], env=self._environment, encoding="utf-8")
