"""Plays a job through Tabwright's own loop."""

import base64
from contextlib import closing

from tabwright.app import command_line_app
from tests.support.chat import Chat
from tests.support.scripted_model import ScriptedModel

ROOMY = {"model.context_tokens": 1_000_000}  # so that no summary of old turns is counted


class TabwrightPlayer:
    def __init__(self, browser):
        self.browser = browser

    async def play(self, task, play):
        """As from the panel, in the mode that asks. The user allows all that is asked."""
        for entry in self._call("opfs_list"):
            self._call("opfs_delete", path=entry["name"])
        for path, content in task.files.items():
            self._call("opfs_write", path=path, content=f"data:;base64,{base64.b64encode(content).decode()}")
        tabs_before = {tab["id"] for tab in self._call("list_tabs")}
        if task.login:
            self._log_in(task.login)
        tab = self._call("open_tab", url=task.url)["id"]
        with closing(ScriptedModel()) as model:
            model.otherwise = play.reply
            self.browser.home.configure(model.settings | ROOMY)
            async with command_line_app(self.browser.name) as app:
                chat = Chat(app, "ask")
                chat.otherwise = "conversation"
                await chat.say(task.request, tab, files=list(task.files))
        play.check()
        task.judge(self._read)
        for opened in {tab["id"] for tab in self._call("list_tabs")} - tabs_before:
            self._call("close_tab", tab_id=opened)
        return chat.concerns

    def _log_in(self, login):
        tab = self._call("open_tab", url=login.url)
        if tab["url"] == login.url:
            for name, value in login.fields.items():
                self._call("fill", tab_id=tab["id"], selector=f"[name={name}]", value=value, submit=name == "password")
        self._call("close_tab", tab_id=tab["id"])

    def _read(self, path):
        parts = [self._call("opfs_read", path=path, mode="text", offset=1, limit=200)]
        while parts[-1]["endLine"] < parts[-1]["totalLines"]:
            parts.append(self._call("opfs_read", path=path, mode="text", offset=parts[-1]["endLine"] + 1, limit=200))
        return "\n".join(part["content"].rstrip("\r\n") for part in parts).removeprefix("\ufeff")

    def _call(self, tool, /, **arguments):
        result = self.browser.call(tool, **arguments)
        assert "error" not in result, result
        return result
