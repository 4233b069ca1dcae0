"""Tools whose schemas a provider refuses."""

import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tabwright.errors import TabwrightError
from tabwright.events import Notice
from tabwright.models.base import Prompt, ToolSpec
from tabwright.models.wires.tool_schemas import NOT_AT_TOP, as_one_object, plainest
from tabwright.store.messages import UserMessage
from tests.host.models.replies import refusal, reply

TEXT = {"type": "string"}
HELLO = [UserMessage("Hello")]
# How each says that the tool at this position, with this name, is wrong.
COMPLAINTS = {
    "anthropic": ("messages", "tools.{at}.custom.input_schema: JSON schema is invalid", 400),
    "openai": ("responses", "Invalid schema for function '{name}': array schema missing items.", 400),
    "gemini": ("chat", "Unknown name at 'tools[0].function_declarations[{at}].parameters'", 400),
    "gemini, bare": ("chat", "Request contains an invalid argument.", 400),
    "llama.cpp": ("chat", "JSON schema conversion failed", 500),
}


def tool(name, **properties):
    return ToolSpec(name, "Does it.", {"type": "object", "properties": properties})


OWN = [tool(f"own_{number}", count={"type": "integer", "minimum": 1}) for number in range(3)]


def offered(body):
    functions = [one.get("function", one) for one in body.get("tools", [])]
    return {one["name"]: one.get("parameters") or one["input_schema"] for one in functions}


def refusing(provider, is_wrong):
    _, words, status = COMPLAINTS[provider]

    def answer(body):
        for at, (name, schema) in enumerate(offered(body).items()):
            if is_wrong(json.dumps(schema)):
                return refusal(words.format(at=at, name=name), status)
        return reply("Fine")

    return answer


def notices(server):
    return [event.message for event in server.events if isinstance(event, Notice)]


@pytest.mark.parametrize("provider", COMPLAINTS)
async def test_a_refused_schema_is_made_plain_and_a_hopeless_one_is_left_out(server, provider):
    judge = refusing(provider, lambda schema: "const" in schema or "$filter" in schema)
    model = server.model(COMPLAINTS[provider][0], judge)
    tools = [*OWN, tool("mcp_odd", mode={"const": "fast"}), tool("mcp_hopeless", **{"$filter": TEXT}), tool("mcp_fine")]
    answer = (await model.complete(Prompt("", HELLO, tools), server.emit)).message
    assert answer.text == "Fine"
    expected = {one.name: one.parameters for one in tools if one.name != "mcp_hopeless"}
    expected["mcp_odd"] = {"type": "object", "properties": {"mode": {"type": "string", "enum": ["fast"]}}}
    assert offered(server.bodies[-1]) == expected
    [notice] = notices(server)
    assert "mcp_hopeless" in notice and "mcp_odd" not in notice.partition("It said")[0]

    server.bodies.clear()
    await model.complete(Prompt("", [*HELLO, answer, *HELLO], tools), server.emit)
    assert (len(server.bodies), len(notices(server))) == (1, 1)
    await model.complete(Prompt("", HELLO, tools), server.emit)
    assert len(notices(server)) == 2, "another conversation is told too"


async def test_too_many_tools_cost_the_last(server):
    too_many = refusal("Invalid 'tools': array too long. Expected an array with maximum length 3, but got 4.")
    model = server.model("chat", lambda body: too_many if len(body["tools"]) > 3 else reply("Fine"))
    await model.complete(Prompt("", HELLO, [*OWN, tool("mcp_last")]), server.emit)
    assert list(offered(server.bodies[-1])) == [one.name for one in OWN]
    assert "mcp_last" in notices(server)[0]


@pytest.mark.parametrize(
    "judge",
    [
        lambda body: refusal("tools[0].type is unknown") if "tools" in body else reply("Fine"),
        lambda body: refusal("A message with role 'tool' is misplaced") if "Hello" in str(body) else reply("Fine"),
    ],
)
async def test_no_tool_is_blamed_for_what_is_not_its_fault(server, judge):
    model = server.model("chat", judge)
    for _ in range(2):
        server.bodies.clear()
        with pytest.raises(TabwrightError, match=r"is unknown|is misplaced"):
            await model.complete(Prompt("", HELLO, OWN), server.emit)
        assert offered(server.bodies[0]) == {one.name: one.parameters for one in OWN}
        assert len(server.bodies) <= 3


async def test_alternatives_at_the_top_are_merged_before_any_refusal(server):
    by_id = {"properties": {"by": {"const": "id"}, "id": {"type": "integer"}}, "required": ["by", "id"]}
    by_name = {"properties": {"by": {"const": "name"}, "name": TEXT}, "required": ["by", "name"]}
    schema = {"type": "object", "properties": {}, "oneOf": [by_id, {"$ref": "#/$defs/n"}], "$defs": {"n": by_name}}
    await server.model("messages", reply("Fine")).complete(Prompt("", HELLO, [ToolSpec("t", "", schema)]), server.emit)
    sent = offered(server.bodies[0])["t"]
    assert "oneOf" not in sent and sent["required"] == ["by"]
    for arguments in ({"by": "id", "id": 1}, {"by": "name", "name": "Ada"}):
        jsonschema.validate(arguments, sent)
        jsonschema.validate(arguments, plainest(schema))
    assert plainest(schema)["properties"]["by"]["enum"] == ["id", "name"]


def test_the_plainest_schema_says_in_words_what_it_drops():
    size = {"anyOf": [{"type": "null"}, {"type": "integer", "enum": [1, 2]}], "description": "Size", "default": 1}
    plain = plainest(tool("t", size=size, tags={"type": ["array", "null"]}).parameters)["properties"]
    assert plain["size"] == {"type": "integer", "description": 'Size {"enum": [1, 2], "default": 1}'}
    assert plain["tags"] == {"type": "array", "items": TEXT}


KEYWORDS = st.sampled_from([*NOT_AT_TOP, "type", "properties", "items", "required", "description", "prefixItems"])
LEAVES = st.sampled_from([None, True, 1, "#", "#/properties", "#/anyOf/0", "array", "object", "null", "items"])
ANYTHING = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYWORDS, inner), max_leaves=8
)


@settings(max_examples=40)
@given(st.dictionaries(KEYWORDS, ANYTHING, max_size=4))
def test_any_schema_has_a_plainest_form(schema):
    before = json.dumps(schema)
    assert as_one_object(schema).keys().isdisjoint(NOT_AT_TOP)
    jsonschema.Draft202012Validator.check_schema(plainest(tool("t", it=schema).parameters))
    assert plainest(schema)["type"] == "object"
    assert json.dumps(schema) == before


def test_references_that_multiply_are_cut_short():
    schema = tool("t", **{f"p{number}": {"$ref": "#"} for number in range(30)}).parameters
    assert len(json.dumps(plainest(schema))) < 200_000
