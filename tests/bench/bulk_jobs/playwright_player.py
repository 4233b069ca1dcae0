"""Plays a job on Playwright MCP, in the cheapest loop that a client could have: no system prompt, and nothing added."""

import json
import subprocess

from tests.bench.contenders import Playwright

UNSAFE = "browser_run_code_unsafe"
# Its results then neither repeat the code that ran, nor name a snapshot.
LEAN = ("--codegen=none", "--snapshot-mode=none", "--output-dir=.")
# It has no tool that reads a file, so it is lent one. This definition is not counted.
LENT = "shell"


class PlaywrightPlayer:
    def __init__(self, home, *, unsafe):
        self.folder = home.folder
        self._environment = home.environment
        self.client = Playwright(home, *LEAN)
        self.tools = [
            {
                "type": "function",
                "function": {"name": one["name"], "description": one["description"], "parameters": one["inputSchema"]},
            }
            for one in self.client.ask("tools/list")["tools"]
            if unsafe or one["name"] != UNSAFE
        ]

    async def play(self, task, play):
        for file in self.folder.glob("*.csv"):
            file.unlink()
        for path, content in task.files.items():
            (self.folder / path).write_bytes(content)
        if task.login:
            self.client.open(task.login.url)
            for name, value in task.login.fields.items():
                self.client.call("browser_type", target=f"[name={name}]", text=value, submit=name == "password")
        self.client.open(task.url)
        messages = [{"role": "user", "content": f"[Current tab: {task.url}]\n{task.request}"}]
        while not isinstance(calls := play.reply({"tools": self.tools, "messages": list(messages)}), str):
            messages.append({"role": "assistant", "tool_calls": [{"function": one} for one in calls]})
            messages += [{"role": "tool", "content": self._run(**one)} for one in calls]
        play.check()
        task.judge(lambda path: (self.folder / path).read_text(encoding="utf-8"))
        self.client.call("browser_close")  # and with it, the logins
        return []

    def close(self):
        self.client.close()

    def _run(self, name, arguments):
        if name == LENT:
            command = ["sh", "-c", json.loads(arguments)["command"]]
            return subprocess.check_output(command, cwd=self.folder, env=self._environment, encoding="utf-8")
        assert name in (tool["function"]["name"] for tool in self.tools)
        return self.client.call(name, **json.loads(arguments))
