"""Chooses the backend that runs commands."""

from tabwright.store.config import Config
from tabwright.store.paths import Paths


class Runtimes:
    def __init__(self, config: Config, paths: Paths) -> None:
        self._config, self._paths = config, paths

    def start(self) -> None:
        """Called once by a browser's host, after its handshake: begins to choose, without waiting."""

    async def aclose(self) -> None:
        pass
