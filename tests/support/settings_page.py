"""The settings page's calls to the host, in the test's own process."""

import msgspec

from tabwright.service.handler import Dispatcher


class SettingsPage:
    def __init__(self, app):
        self._dispatcher = Dispatcher(app)

    async def ask(self, method, **fields):
        return await self._dispatcher.answer(method, msgspec.Raw(msgspec.json.encode({"method": method, **fields})))

    async def save(self, changes):
        return await self.ask("settings.update", changes=changes)
