"""Turning to another model provider, without losing what was set for the one before."""

from tabwright.store.config import Config, Moves
from tabwright.store.settings import ModelChoice, Provider, Settings, SummaryChoice

# These belong to one provider. An address that stayed would get the next provider's key.
OWN_KEYS = [key for key in ModelChoice.__struct_fields__ if key != "provider"]
SUMMARY_KEYS = [f"summary.{key}" for key in SummaryChoice.__struct_fields__ if key != "provider"]


def choose_provider(config: Config, provider: Provider) -> None:
    def moves(settings: Settings) -> Moves:
        before = settings.model.provider
        if before == provider:
            return []
        # A summary model without a provider of its own is one of the main provider's.
        keys = OWN_KEYS if settings.model.summary.provider else OWN_KEYS + SUMMARY_KEYS
        put_aside = [(f"model.{key}", f"model.remembered.{before}.{key}") for key in keys]
        return put_aside + [(f"model.remembered.{provider}.{key}", f"model.{key}") for key in keys]

    config.update({"model.provider": provider}, moves)
