import pytest

from tabwright.errors import TabwrightError
from tabwright.events import Text
from tabwright.models.base import Prompt
from tabwright.models.providers import address_of
from tabwright.store.messages import UserMessage
from tabwright.store.settings import ModelChoice
from tests.support.scripted_model import call

HELLO = Prompt("Be brief.", [UserMessage("Hello")])


async def test_a_turn_streams_text_and_gives_calls_and_usage(app, model):
    model.will(["Let me ", "look.", call("list_tabs"), call("web_fetch", url="x")])
    events = []
    completion = await (await app.services.models.main()).complete(HELLO, events.append)
    assert events == [Text("Let me "), Text("look.")]
    calls = [(one.name, one.arguments) for one in completion.message.tool_calls]
    assert calls == [("list_tabs", "{}"), ("web_fetch", '{"url": "x"}')]
    assert completion.usage.output_tokens == 10


async def test_info_asks_the_server_once(app, model):
    for _ in range(3):
        assert (await (await app.services.models.main()).info(print)).name == "scripted"
    assert len(model.requests) == 1


async def test_settings_apply_without_a_restart(app, model, home):
    model.otherwise = "Yes"
    models = app.services.models
    assert await models.summary() is await models.main()
    home.configure({"model.name": "large", "model.summary.name": "cheap"})
    await (await models.main()).complete(HELLO, print)
    await (await models.summary()).complete(HELLO, print)
    assert [prompt["model"] for prompt in model.prompts] == ["large", "cheap"]


@pytest.mark.parametrize(
    ("provider", "typed", "meant"),
    [
        ("openai-compatible", " localhost:1234/v1/ ", "http://localhost:1234/v1"),
        ("openai-compatible", "llm.example/v1/chat/completions", "https://llm.example/v1"),
        ("openai-compatible", "https://llm.example/v1?api-version=2", "https://llm.example/v1?api-version=2"),
        ("ollama", "http://box.example:11434/v1", "http://box.example:11434"),
        ("anthropic", "", "https://api.anthropic.com/v1"),
    ],
)
def test_addresses_as_people_paste_them(provider, typed, meant):
    assert address_of(ModelChoice(provider, base_url=typed)) == meant


@pytest.mark.parametrize("typed", [None, "ftp://llm.example", "http://", "http://llm.example:port", "my server"])
def test_an_unusable_address_names_its_key(typed):
    with pytest.raises(TabwrightError, match=r"model\.base_url"):
        address_of(ModelChoice("openai-compatible", base_url=typed))
