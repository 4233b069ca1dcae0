"""Which model a choice means and what it can do. What the server lists goes before our own table, which ages."""

import re

from tabwright.bridge.protocol.models import ListedModel
from tabwright.errors import TabwrightError
from tabwright.models.base import ModelInfo
from tabwright.models.endpoint import Endpoint
from tabwright.models.providers import PROVIDERS, Traits, usual_window
from tabwright.models.wires.ollama import Ollama
from tabwright.models.wires.wire import Wire
from tabwright.phrases import phrase
from tabwright.store.settings import ModelChoice


async def discover(choice: ModelChoice, wire: Wire, endpoint: Endpoint) -> tuple[ModelInfo, bool]:
    """Also tells whether that is final. It isn't if the server failed to say, and may yet."""
    traits, is_final = PROVIDERS[choice.provider], True
    typed = (choice.name or "").strip()
    name = typed or traits.model or await _any_model(choice, wire, endpoint)
    try:
        if not typed and traits.families:
            name = _newest(await wire.models(endpoint), traits) or name
        endpoint.model = name
        told = await wire.describe(endpoint, name)
    except TabwrightError as error:
        endpoint.model = name
        told = ListedModel(name)  # the real request will say what is wrong, if anything is
        is_final = error.code == "model_address"
    # Ollama tells the most that a model could take, and allocates whatever we ask for.
    wanted = choice.context_tokens or (traits.context_tokens if isinstance(wire, Ollama) else None)
    window = min(filter(None, (wanted, told.context_tokens)), default=usual_window(choice.provider, name))
    sees = next(known for known in (choice.vision, told.sees_images, traits.sees_images) if known is not None)
    return ModelInfo(name, window, sees, bool(choice.small), wire.window_can_change), is_final


def _newest(listed: list[ListedModel], traits: Traits) -> str | None:
    for family in traits.families:
        if names := [one.name for one in listed if re.fullmatch(family, one.name)]:
            return max(names, key=lambda name: [int(number) for number in re.findall(r"\d{1,9}", name)])
    return None


async def _any_model(choice: ModelChoice, wire: Wire, endpoint: Endpoint) -> str:
    if name := await wire.default_model(endpoint):
        return name
    if choice.provider == "ollama":
        raise TabwrightError("model_name", phrase("ollama_has_no_model", who=endpoint.who))
    raise TabwrightError("model_name", phrase("no_chat_model_listed", who=endpoint.who))
