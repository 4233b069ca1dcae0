"""What is chosen and sent where the settings name only a provider."""

import pytest

from tabwright.models.base import Prompt, ReplyFormat
from tabwright.models.factory import TEST_PROMPT
from tabwright.store.messages import UserMessage
from tabwright.store.settings import ModelChoice
from tests.host.models.replies import refusal, reply
from tests.support.site import json_response

DEEPSEEK = {"context_window": 1_048_576, "input_modalities": ["text", "image"]}


@pytest.fixture
def chosen(app, site, monkeypatch):
    def chosen(provider, name=None):
        monkeypatch.setenv(f"TABWRIGHT_SECRET_MODEL_{provider.upper()}", "the-key")
        return app.services.models.remote(ModelChoice(provider, name, site.origin))

    return chosen


@pytest.mark.parametrize(
    ("provider", "listed", "told", "expected"),
    [
        (
            "openai",
            "tts-1 gpt-5.4 gpt-6.10-sol gpt-6.2-sol gpt-7-astra gpt-8-audio",
            {},
            ("gpt-6.10-sol", 272_000, True),
        ),
        ("openai", "whisper-1 gpt-5.4 gpt-5.5 gpt-5.5-2026-04-23", {}, ("gpt-5.5", 272_000, True)),
        ("openai", None, {}, ("gpt-6.2-sol", 272_000, True)),
        (
            "anthropic",
            "claude-opus-7 claude-sonnet-4-20250514 claude-sonnet-6 claude-sonnet-5-6",
            {"max_input_tokens": 1_000_000},
            ("claude-sonnet-6", 1_000_000, True),
        ),
        ("deepseek", "deepseek-v4-pro deepseek-flash", DEEPSEEK, ("deepseek-flash", 1_048_576, True)),
        ("deepseek", "deepseek-v4 deepseek-v5", {}, ("deepseek-v5", 1_000_000, False)),
        ("deepseek", None, {}, ("deepseek-flash", 1_000_000, False)),
    ],
)
async def test_the_default_comes_from_the_servers_list(chosen, site, provider, listed, told, expected):
    if listed:
        site.add("/models", json_response({"data": [{"id": name} | told for name in listed.split()]}))
    info = await chosen(provider).info(print)
    assert (info.name, info.context_tokens, info.sees_images) == expected


async def test_a_named_model_is_kept_with_its_own_window(chosen, site):
    site.add("/models", json_response({"data": [{"id": "gpt-4o"}, {"id": "gpt-6.2-sol"}]}))
    info = await chosen("openai", "gpt-4o").info(print)
    assert (info.name, info.context_tokens) == ("gpt-4o", 128_000)


@pytest.mark.parametrize(
    ("models", "expected"),
    [
        ({"bge": ["embedding"], "talks": ["completion"], "acts": ["completion", "tools"]}, "acts"),
        ({"bge": ["embedding"], "talks": ["completion"]}, "talks"),
        ({"big:cloud": ["completion", "tools"], "talks": ["completion"]}, "talks"),
        ({"nomic-embed-text": None, "old": None}, "old"),
    ],
)
async def test_ollamas_default_calls_tools_and_stays_on_the_machine(chosen, site, models, expected):
    tags = [{"name": name, "remote_host": "https://cloud.example" if "cloud" in name else None} for name in models]
    site.add("/api/tags", json_response({"models": tags}))
    site.add("/api/show", lambda request: json_response({"capabilities": models[request.json()["model"]]}))
    assert (await chosen("ollama").info(print)).name == expected


async def test_openai_is_told_to_reason_unless_its_model_cannot(server):
    unsupported = refusal("Unsupported parameter: 'reasoning.effort' is not supported with this model.")
    model = server.model("responses", reply("OK"), unsupported, reply("OK"))
    for _ in range(3):
        await model.complete(TEST_PROMPT, server.emit)
    assert [body.get("reasoning") for body in server.bodies] == [{"effort": "medium"}] * 2 + [None] * 2


async def test_a_model_that_must_reason_does_so_least_for_a_narrow_question(server):
    unsupported = refusal("Unsupported value: 'none' is not supported. Supported values are: 'low' and 'medium'.")
    model = server.model("responses", unsupported, reply("Yes"))
    await model.complete(Prompt("", [UserMessage("Is it?")], reply=ReplyFormat(20)), server.emit)
    assert server.bodies[-1]["reasoning"] == {"effort": "low"}
    assert server.bodies[-1]["max_output_tokens"] > 1000


@pytest.mark.parametrize(
    ("name", "marks"), [(None, 2), ("anthropic/m", 2), ("~anthropic/m-latest", 2), ("@preset/mine", 2), ("openai/m", 0)]
)
async def test_openrouter_gets_cache_marks_wherever_they_may_be_needed(server, chosen, name, marks):
    server.model("chat", reply("OK"))
    await chosen("openrouter", name).complete(Prompt("Be brief.", [UserMessage("Hi")]), server.emit)
    assert str(server.bodies[0]).count("cache_control") == marks
