"""LM Studio's own API, which alone tells the window that a model was loaded with."""

from tabwright.bridge.protocol.models import ListedModel
from tabwright.models.endpoint import Endpoint, Json
from tabwright.models.failures import Failure
from tabwright.models.wires.wire import count, dig, entries


def has_listed(listed: list[Json]) -> bool:
    return any(entry.get("owned_by") == "organization_owner" for entry in listed)


async def describe(endpoint: Endpoint, name: str) -> ListedModel:
    """A model that isn't loaded has no window yet. Its `max_context_length` is only the most that it could take."""
    try:
        models = entries(await endpoint.ask("../api/v1/models"), "models", "key", endpoint)
    except Failure:
        return await _describe_before_version_0_4(endpoint, name)
    for model in models:
        instances = entries(model.get("loaded_instances") or [], "", "id", endpoint)
        named = [instance for instance in instances if instance["id"] == name]
        if named or model["key"] == name:
            window = count(next(iter(named or instances), None), "config", "context_length")
            return ListedModel(name, window or None, dig(model, "capabilities", "vision") is True)
    return ListedModel(name)


async def _describe_before_version_0_4(endpoint: Endpoint, name: str) -> ListedModel:
    for model in entries(await endpoint.ask("../api/v0/models"), "data", "id", endpoint):
        if model["id"] == name:
            return ListedModel(name, count(model, "loaded_context_length") or None, model.get("type") == "vlm")
    return ListedModel(name)
