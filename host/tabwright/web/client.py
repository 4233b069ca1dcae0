"""The host's way to the web."""

from tabwright.bridge.link import BrowserLink
from tabwright.store.config import Config
from tabwright.store.secrets import Secrets


class Web:
    def __init__(self, config: Config, secrets: Secrets, browser: BrowserLink) -> None:
        self._config, self._secrets, self._browser = config, secrets, browser

    async def aclose(self) -> None:
        pass
