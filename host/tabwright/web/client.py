"""The host's way to the web. What it needs is imported on first use."""

from functools import cached_property
from typing import TYPE_CHECKING

from tabwright.bridge.link import BrowserLink
from tabwright.store.config import Config
from tabwright.store.secrets import Secrets
from tabwright.web.recent import Recent

if TYPE_CHECKING:
    from tabwright.web.search.searcher import Searcher
    from tabwright.web.transport import Transport


class Web:
    def __init__(self, config: Config, secrets: Secrets, browser: BrowserLink) -> None:
        self._config, self._secrets, self._browser = config, secrets, browser
        self.recent = Recent()

    @cached_property
    def transport(self) -> "Transport":
        from tabwright.web.transport import Transport

        return Transport()

    @cached_property
    def searcher(self) -> "Searcher":
        from tabwright.web.search.searcher import Searcher

        return Searcher(self._config, self._secrets, self._browser, self.transport)

    async def aclose(self) -> None:
        self.recent.clear()
