"""Storing the key of a model, a search engine or an MCP server, for the receiver that the settings name now."""

from contextlib import suppress
from typing import get_args

from tabwright.errors import TabwrightError
from tabwright.models.providers import model_receivers
from tabwright.network.addresses import engine_address
from tabwright.plugins.mcp_keys import server_receivers
from tabwright.store.config import Config
from tabwright.store.key_receivers import assign, claim, receiver_at
from tabwright.store.secrets import Place, Secrets
from tabwright.store.settings import Engine, Settings


def receivers_in(settings: Settings) -> dict[str, list[str]]:
    """For each key that the settings use, where it would be sent."""
    engines = {f"search.{name}": [receiver_at(engine_address(settings.search, name))] for name in get_args(Engine)}
    return model_receivers(settings.model) | engines | server_receivers(settings)


def present_receivers(config: Config) -> dict[str, list[str]]:
    with suppress(TabwrightError):  # a broken file is no reason to refuse a key
        return receivers_in(config.settings)
    return {}


async def store_key(secret: str, value: str, config: Config, secrets: Secrets) -> Place:
    place = await secrets.set(secret, value)
    await assign(secret, present_receivers(config).get(secret, []), secrets)
    return place


async def delete_key(secret: str, secrets: Secrets) -> bool:
    existed = await secrets.delete(secret)
    await assign(secret, [], secrets)
    return existed


async def keep_receivers(before: Settings, after: Settings, secrets: Secrets) -> None:
    """Before an address changes, a key that was never used is tied to the old one."""
    now = receivers_in(after)
    for secret, receivers in receivers_in(before).items():
        if receivers and now.get(secret, receivers) != receivers:
            with suppress(TabwrightError):  # the change is saved, even if the keyring is locked
                await claim(secret, receivers, secrets)
