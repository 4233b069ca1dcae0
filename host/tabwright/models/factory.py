"""Turns the settings into models."""

from typing import TYPE_CHECKING

from msgspec import structs

from tabwright.errors import TabwrightError
from tabwright.models.base import Model
from tabwright.models.providers import PROVIDERS, address_of, main_choice, secret_name, summary_choice
from tabwright.store.config import Config
from tabwright.store.paths import Paths
from tabwright.store.secrets import Secrets
from tabwright.store.settings import ModelChoice

if TYPE_CHECKING:
    from tabwright.models.endpoint import Clients
    from tabwright.models.remote import RemoteModel


class Models:
    def __init__(self, config: Config, secrets: Secrets, paths: Paths) -> None:
        self._config, self._secrets, self._paths = config, secrets, paths
        self._clients: Clients | None = None
        self._built: dict[tuple[object, ...], Model] = {}

    async def main(self) -> Model:
        return self._model(main_choice(self._config.settings.model))

    async def summary(self) -> Model:
        return self._model(summary_choice(self._config.settings.model))

    async def aclose(self) -> None:
        if self._clients:
            await self._clients.aclose()

    def remote(self, choice: ModelChoice) -> "RemoteModel":
        """A model that has learnt nothing yet, for any choice, saved or not."""
        from tabwright.models.endpoint import Endpoint
        from tabwright.models.remote import RemoteModel

        traits, secret, address = PROVIDERS[choice.provider], secret_name(choice.provider), address_of(choice)

        async def key() -> str | None:
            return await self._secrets.get(secret) if secret else None

        return RemoteModel(choice, Endpoint(self._pools(), traits.label, address, key, secret, traits.needs_key))

    def _model(self, choice: ModelChoice) -> Model:
        identity = structs.astuple(choice)
        if identity not in self._built:
            if choice.provider == "local":
                raise TabwrightError("unavailable", "The embedded model is not built yet.")
            self._built[identity] = self.remote(choice)
        return self._built[identity]

    def _pools(self) -> "Clients":
        from tabwright.models.endpoint import Clients

        self._clients = self._clients or Clients()
        return self._clients
