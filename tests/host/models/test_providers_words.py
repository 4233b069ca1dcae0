"""Refusals and stop reasons, as each provider's documentation or its users' reports give them."""

import json

import pytest

from tabwright.errors import TabwrightError
from tabwright.events import Done, Failed
from tabwright.models.base import Prompt
from tabwright.store.messages import UserMessage
from tabwright.store.provider_choice import choose_provider
from tests.host.models.replies import STREAMS, refusal, reply
from tests.support.chat import Chat
from tests.support.settings_page import SettingsPage
from tests.support.site import Response, json_response

HELLO = Prompt("", [UserMessage("Hello")])


def stream(*events):
    return Response("".join(f"data: {json.dumps(event)}\n\n" for event in events), "text/event-stream")


@pytest.mark.parametrize(
    ("answer", "window"),
    [
        (json_response({"error": "This model's maximum prompt length is 8192 but the request contains 9"}, 400), 8192),
        (refusal("The input (9000 tokens) is longer than the model's context length (8192 tokens)."), 8192),
        (refusal("Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4097. Given: 5", 422), 4097),
        (refusal("Invalid request: Your request exceeded model token limit: 8192 (requested: 9000)"), 8192),
        (refusal("<400> InternalError.Algo.InvalidParameter: Range of input length should be [1, 30720]"), 30720),
        (json_response({"error": {"code": "1261", "message": "Prompt 超长"}}, 400), 32768),
        (stream({"choices": [{"delta": {}, "finish_reason": "model_context_window_exceeded"}]}), 32768),
    ],
)
async def test_a_full_context_is_recognised_also_with_a_placeholder_key(server, monkeypatch, answer, window):
    model = server.model("chat", answer)
    monkeypatch.setenv("TABWRIGHT_SECRET_MODEL_OPENAI_COMPATIBLE", "e")
    with pytest.raises(TabwrightError) as raised:
        await model.complete(HELLO, server.emit)
    assert (raised.value.code, (await model.info(server.emit)).context_tokens) == ("context_overflow", window)


async def test_a_small_balance_gets_a_reply_that_it_can_pay_for(server):
    def openrouter(body):
        if (wanted := body.get("max_tokens", 65536)) <= affordable:
            return reply("Hi")
        return refusal(f"You requested up to {wanted} tokens, but can only afford {affordable}. To increase", 402)

    model = server.model("chat", openrouter)
    for affordable in (3919, 3800, 1000):  # noqa: B007
        assert (await model.complete(HELLO, server.emit)).message.text == "Hi"
    assert len(server.bodies) == 5
    affordable = 22
    with pytest.raises(TabwrightError, match="out of credit"):
        await model.complete(HELLO, server.emit)


def anthropics_rejection():
    block = {"type": "tool_use", "id": "a", "name": "close_tab", "input": {}}
    *start, _, stop = STREAMS["messages"](reply("Closing"))
    call = {"type": "content_block_start", "index": 2, "content_block": block}
    return stream(*start, call, {"type": "message_delta", "delta": {"stop_reason": "schema_enforcement_failed"}}, stop)


GROQS = {"error": {"message": "`/id`: expected number", "type": "invalid_request_error", "code": "tool_use_failed"}}


@pytest.mark.parametrize(
    ("api", "answer"),
    [("messages", anthropics_rejection()), ("chat", json_response(GROQS, 400)), ("chat", stream(GROQS))],
)
async def test_a_reply_that_the_server_threw_out_is_asked_for_again(server, api, answer):
    completion = await server.model(api, answer, reply("Hi")).complete(HELLO, server.emit)
    assert (completion.message.tool_calls, server.shown()) == ([], "Hi")
    assert ("expected number" in str(server.bodies[-1])) == (api == "chat")
    with pytest.raises(TabwrightError, match="threw out"):
        await server.model(api, answer).complete(HELLO, server.emit)


async def test_extra_headers_go_to_their_own_provider_only(app, home, model):
    def anthropic(prompt):
        given = model.requests[-1].headers["anthropic-workspace-id"]
        return given or refusal("anthropic-workspace-id is required when authenticating with an identity-linked key")

    async def ending():
        await (chat := Chat(app)).say("Hi")
        return chat.events[-1]

    model.otherwise, page = anthropic, SettingsPage(app)
    assert "Extra headers" in (await ending()).message
    for line in ("Authorization: Bearer key", "no colon", "名: 值"):
        with pytest.raises(TabwrightError, match=r"own field|name: value"):
            await page.save({"model.headers": [line]})
    await page.save({"model.headers": ["Anthropic-Workspace-Id: wrkspc_1"]})
    choose_provider(home.config, "ollama")
    assert home.config.settings.model.headers is None
    choose_provider(home.config, "openai-compatible")
    assert (await ending()).text == "wrkspc_1"


@pytest.mark.parametrize("version", ["v0", "v1"])
async def test_lm_studios_loaded_window_is_read_and_can_be_enlarged(app, model, version):
    def load(window):
        instance = {"id": "scripted", "config": {"context_length": window}}
        listed = {
            "v0": {"data": [{"id": "scripted", "max_context_length": 262144, "loaded_context_length": window}]},
            "v1": {"models": [{"key": "scripted", "max_context_length": 262144, "loaded_instances": [instance]}]},
        }
        model.add(f"/api/{version}/models", json_response(listed[version]))

    model.add("/v1/models", json_response({"data": [{"id": "scripted", "owned_by": "organization_owner"}]}))
    model.will("Hello")
    load(2048)
    await (chat := Chat(app)).say("Hi")
    assert isinstance(chat.events[-1], Failed) and "larger Context Length" in chat.events[-1].message
    load(32768)
    await chat.say("Hi")
    assert isinstance(chat.events[-1], Done) and len(model.prompts) == 1


async def test_a_servers_own_remedy_for_its_window_is_shown(app, model):
    model.otherwise = refusal("The prompt is greater than the context length. Try to load the model with a larger one")
    await (chat := Chat(app)).say("Hi")
    assert "load the model with a larger one" in chat.events[-1].message
