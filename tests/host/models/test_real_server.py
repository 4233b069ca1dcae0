"""SmolLM2-135M, fetched and converted by the product, on a real xllamacpp server."""

import json

import jsonschema
import pytest
from msgspec.structs import replace

from tabwright.events import Status, Text
from tabwright.models.base import Prompt, ReplyFormat, ToolSpec
from tabwright.models.embedded.sharing import Lease
from tabwright.store.messages import AssistantMessage, ToolCall, ToolMessage, UserMessage
from tabwright.store.settings import ModelChoice
from tests.support.processes import descendants
from tests.support.waiting import wait

pytestmark = [pytest.mark.xdist_group("model"), pytest.mark.timeout(600)]
SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION = Prompt("Answer in one short sentence.", [UserMessage("What is the capital of France?")])
WITH_TOOLS = Prompt(
    QUESTION.system,
    [
        *QUESTION.messages,
        AssistantMessage(tool_calls=[ToolCall("call_1", "look_up", '{"topic": "France"}')]),
        ToolMessage("call_1", "look_up", "The capital of France is Paris."),
    ],
    [ToolSpec("look_up", "Look a topic up.", {"type": "object", "properties": {"topic": {"type": "string"}}})],
)
FIELDS = {
    'The "city", é': {"enum": ["Paris", "Rome"]},
    "Is sure": {"anyOf": [{"type": "boolean"}, {"type": "null"}]},
    "Also": {"type": "array", "items": {"enum": ["a", "b"]}, "maxItems": 1},
}
SCHEMA = {"type": "object", "properties": FIELDS, "required": list(FIELDS), "additionalProperties": False}
NARROW = Prompt("", QUESTION.messages, reply=ReplyFormat(120, SCHEMA))
STORY = Prompt("", [UserMessage("Tell a story.")], reply=ReplyFormat(16))


def servers():
    return descendants(lambda one: "embedded.serve" in " ".join(one.cmdline()))


async def test_three_adapters_stream_from_a_real_server(app, home, monkeypatch):
    lease = Lease(home.paths, await app.services.models.weights(SMALL).obtain(lambda event: None), 1024)
    address = await lease.acquire()
    try:
        for provider, api in (("openai-compatible", "chat"), ("openai", "responses"), ("anthropic", "messages")):
            choice = ModelChoice(provider, "small", f"{address.url}/v1", api=api)
            variable = f"TABWRIGHT_SECRET_MODEL_{provider.upper().replace('-', '_')}"
            monkeypatch.setenv(variable, "wrong")
            with pytest.raises(Exception, match="rejected the API key"):
                await app.services.models.remote(choice).complete(QUESTION, lambda event: None)
            monkeypatch.setenv(variable, address.key)
            model, events = app.services.models.remote(choice), []
            plain = await model.complete(QUESTION, events.append)
            deltas = [event.delta for event in events if isinstance(event, Text)]
            assert len(deltas) > 1 and "".join(deltas) == plain.message.text, api
            assert plain.usage.output_tokens > 1
            with_tools = await model.complete(WITH_TOOLS, lambda event: None)
            assert with_tools.usage.input_tokens > plain.usage.input_tokens > 10, api
            capped = await model.complete(STORY, lambda event: None)
            assert capped.usage.output_tokens == 16, api
            if api == "chat":
                filled = json.loads((await model.complete(NARROW, lambda event: None)).message.text)
                assert list(filled) == list(FIELDS)
                jsonschema.validate(filled, SCHEMA)
            else:  # llama.cpp ignores the schema on these, so it has to be told in words
                told = await model.complete(replace(NARROW, reply=ReplyFormat(16, SCHEMA)), lambda event: None)
                assert told.usage.input_tokens > plain.usage.input_tokens + 50, api
    finally:
        lease.release()


async def test_the_embedded_model_is_shared_and_ends_with_its_last_user(app, home):
    home.configure({"model.name": SMALL, "model.context_tokens": 1024})
    model, events = await app.services.models.main(), []
    assert "Paris" in (await model.complete(QUESTION, events.append)).message.text
    assert any(isinstance(event, Status) for event in events)
    [server] = servers()
    assert {one.laddr.ip for one in server.net_connections() if one.status == "LISTEN"} == {"127.0.0.1"}
    assert home.run("ask", "Say hello.").returncode == 0
    assert servers() == [server]
    await app.services.models.aclose()
    wait(lambda: not servers())


async def test_a_prompts_constant_start_is_read_once_and_outlasts_the_server(app, home):
    home.configure({"model.name": SMALL, "model.context_tokens": 1024})

    def prompt(topic, question):
        examples = [UserMessage(f"Name a {topic}. " * 20), AssistantMessage("No.")]
        return Prompt(f"You know each {topic}.", [*examples, UserMessage(question)], reply=ReplyFormat(4), examples=2)

    async def new_tokens(asked):
        events = []
        usage = (await (await app.services.models.main()).complete(asked, events.append)).usage
        assert usage.input_tokens > 100
        has_read_start = any(isinstance(one, Status) and one.fraction is not None for one in events)
        return usage.input_tokens if has_read_start else usage.input_tokens - usage.cached_tokens

    assert await new_tokens(prompt("river", "A secret question?")) > 100
    assert await new_tokens(prompt("tree", "Which?")) > 100
    assert await new_tokens(prompt("river", "And now?")) < 20
    (await app.services.models.main()).rest()
    wait(lambda: not servers())
    damaged, whole = sorted((home.paths.cache / "prefixes").glob("*/*"), key=lambda file: file.stat().st_mtime_ns)
    damaged.write_bytes(damaged.read_bytes()[:5000])
    assert await new_tokens(prompt("tree", "After a restart?")) < 20
    assert await new_tokens(prompt("river", "With its file damaged?")) > 100
    assert damaged.stat().st_size > whole.stat().st_size / 2
