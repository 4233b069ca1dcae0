"""Turns the settings into models."""

from tabwright.errors import TabwrightError
from tabwright.models.base import Model
from tabwright.store.config import Config
from tabwright.store.paths import Paths
from tabwright.store.secrets import Secrets


class Models:
    def __init__(self, config: Config, secrets: Secrets, paths: Paths) -> None:
        self._config, self._secrets, self._paths = config, secrets, paths

    async def main(self) -> Model:
        raise TabwrightError("unavailable", "No model adapter is built yet.")

    async def summary(self) -> Model:
        return await self.main()

    async def aclose(self) -> None:
        pass
