"""A narrow question on each wire: what is sent, and what is learnt from a server that won't have it."""

import asyncio
import json

import anthropic
import ollama
import openai
import pytest
from pydantic import TypeAdapter

from tabwright.errors import TabwrightError
from tabwright.events import Usage
from tabwright.models.base import Prompt, ReplyFormat, ToolSpec
from tabwright.store.messages import UserMessage
from tests.host.models.replies import APIS, refusal, reply

SCHEMA = {
    "type": "object",
    "properties": {
        "Zip “code”": {"anyOf": [{"type": "string"}, {"type": "null"}]},
        "maxItems": {"type": "array", "items": {"enum": ["b", "a"]}, "maxItems": 2},
        "Agree": {"type": "boolean"},
    },
    "required": ["Zip “code”", "maxItems", "Agree"],
    "additionalProperties": False,
}
ANSWER = '{"Zip “code”": null, "maxItems": [], "Agree": true}'
NARROW = Prompt("System", [UserMessage("Fill it.")], reply=ReplyFormat(20, SCHEMA))
FREE = Prompt("System", [UserMessage("Hi")])
SCHEMA_PATHS = {
    "chat": ("response_format", "json_schema", "schema"),
    "responses": ("text", "format", "schema"),
    "messages": ("output_config", "format", "schema"),
    "ollama": ("format",),
}


def schema_in(body, api):
    for key in SCHEMA_PATHS[api]:
        body = body.get(key, {})
    return body


def cap_in(body):
    return body.get("max_tokens") or body.get("max_output_tokens") or body["options"]["num_predict"]


def is_instructed(body):
    return "JSON Schema" in json.dumps((body.get("messages") or body["input"])[-1])


@pytest.mark.parametrize(
    ("api", "expected", "sdk_type"),
    [
        (
            "chat",
            {"temperature": 0, "reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}},
            openai.types.shared_params.ResponseFormatJSONSchema,
        ),
        (
            "responses",
            {"temperature": 0, "reasoning": {"effort": "none"}},
            openai.types.responses.ResponseTextConfigParam,
        ),
        ("messages", {"temperature": None, "thinking": {"type": "disabled"}}, anthropic.types.OutputConfigParam),
        (
            "ollama",
            {"think": False, "options": {"num_ctx": 32768, "num_predict": 20, "temperature": 0}},
            ollama._types.ChatRequest.model_fields["format"].annotation,
        ),
    ],
)
async def test_each_api_gets_the_schema_in_order_the_cap_and_no_thinking(server, api, expected, sdk_type):
    assert (await server.model(api, reply(ANSWER)).complete(NARROW, server.emit)).message.text == ANSWER
    [body] = server.bodies
    assert {name: body.get(name) for name in expected} == expected
    assert (cap_in(body), is_instructed(body)) == (20, False)
    parameter = body[SCHEMA_PATHS[api][0]]
    assert TypeAdapter(sdk_type).validate_python(parameter) == parameter
    whole = json.dumps(SCHEMA)
    assert json.dumps(schema_in(body, api)) == (whole.replace(', "maxItems": 2', "") if api == "messages" else whole)


@pytest.mark.parametrize(
    ("api", "complaint", "gone"),
    [
        ("chat", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", {"max_tokens"}),
        ("chat", "Unsupported value: 'temperature' does not support 0 with this model.", {"temperature"}),
        ("chat", "Unrecognized request argument supplied: reasoning_effort", {"reasoning_effort"}),
        ("chat", "property 'chat_template_kwargs' is unsupported", {"chat_template_kwargs"}),
        ("chat", "This model only works in thinking mode.", {"reasoning_effort", "chat_template_kwargs"}),
        ("chat", "This response_format type is unavailable now", {"response_format"}),
        ("responses", "Unsupported parameter: 'reasoning.effort' is not supported with this model.", {"reasoning"}),
        ("responses", "'text.format' of type 'json_schema' is not supported with this model.", {"text"}),
        ("messages", '"thinking.type.disabled" is not supported for this model.', {"thinking"}),
        ("messages", "output_config: Extra inputs are not permitted", {"output_config"}),
        ("ollama", 'invalid think value: must be "low", "medium" or "high"', {"think"}),
        ("ollama", "cannot unmarshal object into Go struct field ChatRequest.format of type string", {"format"}),
    ],
)
async def test_a_refused_parameter_is_left_out_from_then_on(server, api, complaint, gone):
    model = server.model(api, reply("Hello"), refusal(complaint), reply(ANSWER))
    for prompt in (FREE, NARROW, NARROW, FREE):
        await model.complete(prompt, server.emit, retries=0)
    free, refused, accepted, later, free_again = server.bodies
    assert refused.keys() - accepted.keys() == gone
    assert accepted.get("max_completion_tokens") == (20 if "max_tokens" in gone else None)
    assert is_instructed(accepted) == (SCHEMA_PATHS[api][0] in gone)
    assert (later, free_again) == (accepted, free)


async def test_parallel_questions_both_outlive_one_refusal(server):
    model = server.model("chat", lambda body: refusal("No temperature") if "temperature" in body else reply(ANSWER))
    both = await asyncio.gather(model.complete(NARROW, server.emit), model.complete(NARROW, server.emit))
    assert [one.message.text for one in both] == [ANSWER, ANSWER]


async def test_a_refused_keyword_goes_and_a_property_of_that_name_stays(server):
    model = server.model("chat", refusal("Invalid schema: 'maxItems' is not permitted."), reply(ANSWER))
    await model.complete(NARROW, server.emit)
    assert schema_in(server.bodies[1], "chat")["properties"]["maxItems"].keys() == {"type", "items"}


@pytest.mark.parametrize(
    ("api", "refused"),
    [
        ("chat", refusal("Invalid schema for response_format 'reply': In context=('properties', 'temperature')")),
        ("ollama", refusal("invalid JSON schema in format", 500)),
    ],
)
async def test_one_refused_schema_does_not_end_structured_output(server, api, refused):
    model, other = server.model(api, refused, reply(ANSWER)), {"type": "object", "properties": {}}
    await model.complete(NARROW, server.emit, retries=0)
    await model.complete(Prompt("", NARROW.messages, reply=ReplyFormat(20, other)), server.emit)
    _, instructed, later = server.bodies
    assert (is_instructed(instructed), schema_in(instructed, api), schema_in(later, api)) == (True, {}, other)


@pytest.mark.parametrize("api", APIS)
async def test_a_server_that_refuses_whatever_is_sent_is_given_up(server, api):
    model = server.model(api, refusal("Bad: schema maxItems temperature max_tokens thinking reasoning_effort"))
    with pytest.raises(TabwrightError, match="refused the request"):
        await model.complete(NARROW, server.emit)
    assert len(server.bodies) < 8


@pytest.mark.parametrize("api", APIS)
async def test_a_server_that_ignores_the_schema_is_told_it_in_words(server, api):
    model = server.model(api, reply("Gladly."), reply(ANSWER))
    assert (await model.complete(NARROW, server.emit)).message.text == server.shown() == ANSWER
    assert [is_instructed(body) for body in server.bodies] == [False, True]


@pytest.mark.parametrize("api", APIS)
async def test_a_model_that_thinks_regardless_gets_room_for_it(server, api):
    model = server.model(api, reply("", thinking="Let me see", cut=True), reply(ANSWER, thinking="I see."))
    for _ in range(2):
        assert (await model.complete(NARROW, server.emit, retries=0)).message.text == ANSWER
    assert [cap_in(body) for body in server.bodies] == [20, 4116, 4116]
    assert Usage(30, 5) in server.events


async def test_ollama_gets_no_boolean_subschema(server):
    tool = ToolSpec("set", "Set.", {"type": "object", "properties": {"value": True}, "additionalProperties": False})
    await server.model("ollama", reply("Hello")).complete(Prompt("", FREE.messages, [tool]), server.emit)
    assert server.bodies[0]["tools"][0]["function"]["parameters"] == tool.parameters | {"properties": {"value": {}}}
