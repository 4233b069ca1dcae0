"""What differs between providers, and how the settings resolve to one model at one address."""

import re
from contextlib import suppress
from typing import Literal
from urllib.parse import urlsplit, urlunsplit

from msgspec import Struct, structs

from tabwright.errors import TabwrightError
from tabwright.network.addresses import with_scheme
from tabwright.phrases import Phrase, phrase, verbatim
from tabwright.store.key_receivers import receiver_at
from tabwright.store.settings import ModelChoice, ModelSettings, Provider
from tabwright.store.typed_values import WrongValue, read_headers

Api = Literal["chat", "responses", "messages", "ollama"]
EMBEDDED_MODEL = "HuggingFaceTB/SmolLM3-3B"
OLDER_OPENAI = re.compile(r"gpt-(3|4(?!\.1))|o\d|.*chat")
OLDER_OPENAI_TOKENS = 128_000


class Traits(Struct, frozen=True):
    label: Phrase
    base_url: str | None = None
    model: str | None = None  # with none, one that the server lists
    api: Api = "chat"
    needs_key: bool = False
    # Where neither the server nor the settings tell.
    context_tokens: int = 32_768
    sees_images: bool = False
    # The default is the newest listed model of the first of these that has one, and `model` only without any.
    families: tuple[str, ...] = ()


PROVIDERS: dict[Provider, Traits] = {
    "local": Traits(phrase("the_embedded_model"), model=EMBEDDED_MODEL, context_tokens=8192),
    "openai": Traits(
        verbatim("OpenAI"),
        "https://api.openai.com/v1",
        "gpt-6.2-sol",
        "responses",
        needs_key=True,
        context_tokens=272_000,  # its list tells no window, and every model since GPT-5 takes this much input
        sees_images=True,
        families=(r"gpt-[\d.]+(-sol)?", r"gpt-[\d.]+-(terra|luna|mini)"),
    ),
    "anthropic": Traits(
        verbatim("Anthropic"),
        "https://api.anthropic.com/v1",
        "claude-sonnet-5-6",
        "messages",
        needs_key=True,
        context_tokens=200_000,
        sees_images=True,
        families=(r"claude-sonnet-\d+(-\d\d?)?", r"claude-sonnet-.+", r"claude-.+"),
    ),
    "gemini": Traits(
        verbatim("Gemini"),
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "gemini-flash-latest",
        needs_key=True,
        context_tokens=1_000_000,
        sees_images=True,
    ),
    "openrouter": Traits(
        verbatim("OpenRouter"), "https://openrouter.ai/api/v1", "openrouter/auto", "chat", True, 128_000
    ),
    "deepseek": Traits(
        verbatim("DeepSeek"),
        "https://api.deepseek.com",
        "deepseek-flash",
        needs_key=True,
        context_tokens=1_000_000,
        families=("deepseek-flash", r"deepseek-.*flash", r"deepseek-.+"),
    ),
    "ollama": Traits(verbatim("Ollama"), "http://localhost:11434", api="ollama"),
    "openai-compatible": Traits(phrase("the_model_server")),
}


def usual_window(provider: Provider, name: str) -> int:
    if provider == "openai" and OLDER_OPENAI.match(name):
        return OLDER_OPENAI_TOKENS
    return PROVIDERS[provider].context_tokens


def secret_name(provider: Provider) -> str | None:
    return None if provider == "local" else f"model.{provider}"


def model_receivers(settings: ModelSettings) -> dict[str, list[str]]:
    """For the keys of the main and the summary model: the origins that they would be sent to."""
    receivers: dict[str, list[str]] = {}
    for choice in (main_choice(settings), summary_choice(settings)):
        with suppress(TabwrightError):  # it has no address yet
            if secret := secret_name(choice.provider):
                receivers[secret] = sorted({*receivers.get(secret, []), receiver_at(address_of(choice))})
    return receivers


def main_choice(settings: ModelSettings) -> ModelChoice:
    return ModelChoice(*(getattr(settings, field) for field in ModelChoice.__struct_fields__))


def summary_choice(settings: ModelSettings) -> ModelChoice:
    given = {key: value for key, value in structs.asdict(settings.summary).items() if value is not None}
    same_provider = given.get("provider", settings.provider) == settings.provider
    return structs.replace(main_choice(settings) if same_provider else ModelChoice(), **given)


def checked_headers(headers: dict[str, str]) -> dict[str, str]:
    try:
        return read_headers(headers.items())
    except WrongValue as error:
        raise TabwrightError(
            "invalid_config", phrase("mend_setting", key="model.headers", mistake=error.phrase)
        ) from None


def address_of(choice: ModelChoice) -> str:
    """The base address, forgiving the ways in which people paste one."""
    typed = (choice.base_url or "").strip() or PROVIDERS[choice.provider].base_url
    if not typed:
        raise TabwrightError("model_address", phrase("model_address_missing"))
    try:
        parts = urlsplit(with_scheme(typed))
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or " " in parts.netloc:
            raise ValueError
    except ValueError:
        raise TabwrightError("model_address", phrase("model_address_invalid")) from None
    path = re.sub(r"/(chat/completions|responses|messages|models|api/chat)$", "", parts.path.rstrip("/"))
    if choice.provider == "ollama":
        path = re.sub(r"/(v1|api)$", "", path) + ("" if choice.api in (None, "ollama") else "/v1")
    return urlunsplit((parts.scheme, parts.netloc, path, parts.query, ""))
