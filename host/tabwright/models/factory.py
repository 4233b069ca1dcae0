"""Turns the settings into models."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import msgspec
from msgspec import structs

from tabwright.bridge.protocol.models import EmbeddedOption, EmbeddedState, ListedModel, ModelTested
from tabwright.errors import TabwrightError
from tabwright.models.base import Model, Prompt, ToolSpec
from tabwright.models.providers import (
    EMBEDDED_MODEL,
    PROVIDERS,
    address_of,
    main_choice,
    model_receivers,
    secret_name,
    summary_choice,
)
from tabwright.phrases import phrase
from tabwright.store.config import Config
from tabwright.store.key_receivers import key_for, receiver_at
from tabwright.store.messages import UserMessage
from tabwright.store.paths import Paths
from tabwright.store.secrets import Secrets
from tabwright.store.settings import ModelChoice

if TYPE_CHECKING:
    from tabwright.models.embedded.machine import Machine
    from tabwright.models.embedded.model import EmbeddedModel
    from tabwright.models.embedded.weights import Weights
    from tabwright.models.endpoint import Clients
    from tabwright.models.remote import RemoteModel

# It offers a tool, because some servers refuse only that.
TEST_PROMPT = Prompt(
    "", [UserMessage("Say OK.")], [ToolSpec("list_tabs", "List the open tabs.", {"type": "object", "properties": {}})]
)


class Models:
    def __init__(self, config: Config, secrets: Secrets, paths: Paths) -> None:
        self._config, self._secrets, self._paths = config, secrets, paths
        self._clients: Clients | None = None
        self._remote: dict[bytes, RemoteModel] = {}
        self._embedded: dict[bytes, EmbeddedModel] = {}
        self._weights: dict[str, Weights] = {}
        self._machine: Machine | None = None
        self.on_change: Callable[[EmbeddedState], None] = lambda state: None

    async def main(self) -> Model:
        return self._model(main_choice(self._config.settings.model))

    async def summary(self) -> Model:
        return self._model(summary_choice(self._config.settings.model))

    async def listed(self, choice: ModelChoice | None = None) -> list[ListedModel]:
        choice = choice or main_choice(self._config.settings.model)
        if choice.provider == "local":
            from tabwright.models.embedded.model_cache import downloaded_names

            return [ListedModel(name) for name in dict.fromkeys([EMBEDDED_MODEL, *downloaded_names()])]
        return await self.remote(choice).models()

    async def embedded_options(self) -> list[EmbeddedOption]:
        from tabwright.models.embedded.catalog import options_for
        from tabwright.models.embedded.machine import examine

        self._machine = self._machine or await examine()
        return [
            structs.replace(option, downloaded=bool(self.weights(option.name).file()))
            for option in options_for(self._machine)
        ]

    async def test(self, choice: ModelChoice | None = None) -> ModelTested:
        """One real call, which is neither tried again nor a reason to download."""
        choice = choice or main_choice(self._config.settings.model)
        if choice.provider == "local" and not (weights := self.weights(choice.name or EMBEDDED_MODEL)).file():
            raise weights.absent()
        model = self._embedded_model(choice) if choice.provider == "local" else self.remote(choice)
        started = time.monotonic()
        prompt = structs.replace(TEST_PROMPT, tools=[]) if choice.small else TEST_PROMPT  # a guided model calls none
        completion = await model.complete(prompt, lambda event: None, retries=0)
        info, reply = await model.info(lambda event: None), completion.message.text.strip()[:200]
        return ModelTested(info.name, reply, time.monotonic() - started, info.context_tokens, info.sees_images)

    def weights(self, name: str | None = None) -> "Weights":
        """Those of the embedded model with this name, or else of the one in the settings."""
        from tabwright.models.embedded.weights import Weights

        if name is None and (saved := self._config.settings.model).provider == "local":
            name = saved.name
        name = (name or "").strip() or EMBEDDED_MODEL
        if name not in self._weights:
            self._weights[name] = Weights(name, lambda state: self.on_change(state))
        return self._weights[name]

    def remote(self, choice: ModelChoice) -> "RemoteModel":
        """A model that has learnt nothing yet, for any choice, saved or not."""
        from tabwright.models.endpoint import Endpoint
        from tabwright.models.remote import RemoteModel

        traits, secret, address = PROVIDERS[choice.provider], secret_name(choice.provider), address_of(choice)

        async def key() -> str | None:
            if not secret:
                return None
            origin, intended = receiver_at(address), model_receivers(self._config.settings.model).get(secret, [])
            found, is_withheld = await key_for(secret, origin, self._secrets, intended)
            if is_withheld:
                raise TabwrightError("model_key", phrase("key_for_other_address", origin=origin, secret=secret))
            return found

        return RemoteModel(choice, Endpoint(self._pools(), traits.label, address, key, secret, traits.needs_key))

    async def aclose(self) -> None:
        for model in self._embedded.values():
            await model.aclose()
        for weights in self._weights.values():
            await weights.aclose()
        if self._clients:
            await self._clients.aclose()

    def _model(self, choice: ModelChoice) -> Model:
        settings = self._config.settings.model
        for embedded in self._embedded.values():
            if embedded.choice not in (main_choice(settings), summary_choice(settings)):
                embedded.rest()
        if choice.provider == "local":
            return self._embedded_model(choice)
        if (identity := msgspec.json.encode(choice)) not in self._remote:
            self._remote[identity] = self.remote(choice)
        return self._remote[identity]

    def _embedded_model(self, choice: ModelChoice) -> "EmbeddedModel":
        from tabwright.models.embedded.model import EmbeddedModel

        if (identity := msgspec.json.encode(choice)) not in self._embedded:
            weights = self.weights(choice.name or EMBEDDED_MODEL)
            self._embedded[identity] = EmbeddedModel(choice, weights, self._paths, self._pools())
        return self._embedded[identity]

    def _pools(self) -> "Clients":
        from tabwright.models.endpoint import Clients

        self._clients = self._clients or Clients()
        return self._clients
