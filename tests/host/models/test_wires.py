"""Scripted streams of each protocol. The providers' own SDKs judge what we read from them, and what we send."""

import asyncio
import json
import os

import anthropic
import ollama
import openai
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from tabwright.errors import TabwrightError
from tabwright.events import Status, Usage
from tabwright.models.base import Prompt, ToolSpec
from tabwright.store.messages import ToolMessage, UserMessage
from tabwright.store.settings import ModelChoice
from tests.support.site import Response, json_response

TEXT, ARGUMENTS = "Héllo\u2028😀", {"q": "é"}
ASKED = Prompt("System", [UserMessage("Hi")], [ToolSpec("find", "Find.", {"type": "object", "properties": {}})])


def sse(*events):
    def one(event):
        return (
            f"event: {event.get('type')}\n" * ("type" in event) + f"data: {json.dumps(event, ensure_ascii=False)}\n\n"
        )

    return ": comment\n\n" + "".join(map(one, events))


def chat(call_extra=None, **delta_extra):
    def chunk(delta=None, finish=None, **rest):
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
        return {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": choices, **rest}

    opening = {"index": 0, "id": "call_1", "type": "function", "function": {"name": "find", "arguments": '{"q"'}}
    usage = {"prompt_tokens": 30, "completion_tokens": 5, "total_tokens": 35}
    events = (
        chunk({"role": "assistant", "content": TEXT[:3], **delta_extra}),
        chunk({"content": TEXT[3:], "tool_calls": [opening | (call_extra or {})]}),
        chunk({"tool_calls": [{"index": 0, "function": {"arguments": ': "é"}'}}]}, "tool_calls"),
        chunk(usage=usage | {"prompt_tokens_details": {"cached_tokens": 20}}),
    )
    return sse(*events) + "data: [DONE]\n\n"


def responses():
    message = {"type": "message", "id": "m", "role": "assistant", "status": "completed"}
    items = [
        {"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "OPAQUE"},
        message | {"content": [{"type": "output_text", "text": TEXT, "annotations": []}]},
        {"type": "function_call", "id": "f", "call_id": "call_1", "name": "find", "arguments": json.dumps(ARGUMENTS)},
    ]
    usage = {"input_tokens": 30, "output_tokens": 5, "input_tokens_details": {"cached_tokens": 20}}
    return sse(
        {"type": "response.output_text.delta", "delta": TEXT},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": {"status": "completed", "output": items, "usage": usage}},
    )


def messages():
    def block(index, start, *deltas):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}

    usage = {"input_tokens": 10, "cache_read_input_tokens": 20, "output_tokens": 1}
    pieces = [{"type": "input_json_delta", "partial_json": piece} for piece in ('{"q"', ': "é"}')]
    return sse(
        {"type": "message_start", "message": {"id": "m", "role": "assistant", "content": [], "usage": usage}},
        *block(0, {"type": "thinking", "thinking": ""}, {"type": "signature_delta", "signature": "OPAQUE"}),
        {"type": "ping"},
        *block(1, {"type": "text", "text": ""}, {"type": "text_delta", "text": TEXT}),
        *block(2, {"type": "tool_use", "id": "call_1", "name": "find", "input": {}}, *pieces),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 5}},
        {"type": "message_stop"},
    )


def ollama_lines():
    calls = [{"function": {"name": "find", "arguments": ARGUMENTS}}]
    lines = [
        {"message": {"role": "assistant", "content": TEXT, "thinking": "OPAQUE", "tool_calls": calls}},
        {"message": {"role": "assistant", "content": ""}, "done": True, "prompt_eval_count": 30, "eval_count": 5},
    ]
    return "".join(f"{json.dumps(line, ensure_ascii=False)}\n" for line in lines)


CHAT_MESSAGE = openai.types.chat.ChatCompletionMessageParam
# By provider: its path, its stream, the request's field of messages, and the SDK's type for one of them.
WIRES = {
    "openai": ("/responses", responses(), "input", openai.types.responses.ResponseInputItemParam),
    "anthropic": ("/messages", messages(), "messages", anthropic.types.MessageParam),
    "ollama": ("/api/chat", ollama_lines(), "messages", ollama.Message),
    "gemini": (
        "/chat/completions",
        chat({"extra_content": {"google": {"thought_signature": "OPAQUE"}}}),
        "messages",
        CHAT_MESSAGE,
    ),
    "deepseek": ("/chat/completions", chat(reasoning_content="OPAQUE"), "messages", CHAT_MESSAGE),
    "openrouter": (
        "/chat/completions",
        chat(reasoning_details=[{"type": "reasoning.encrypted", "data": "OPAQUE"}]),
        "messages",
        CHAT_MESSAGE,
    ),
}


@pytest.fixture
def served(app, site):
    def served(provider, *answers):
        path, stream, *_ = WIRES[provider]
        kind = "application/x-ndjson" if provider == "ollama" else "text/event-stream"
        queue = [one if isinstance(one, Response) else Response(one, kind) for one in answers or [stream]]
        site.add(path, lambda request: queue.pop(0) if len(queue) > 1 else queue[0])
        os.environ[f"TABWRIGHT_SECRET_MODEL_{provider.upper()}"] = "the-key"
        return app.services.models.remote(ModelChoice(provider, "m", site.origin))

    return served


def ignore(event):
    pass


def judged(value):
    """Reads the SDK's lazy lists, which is when it checks them."""
    if isinstance(value, dict):
        return [judged(one) for one in value.values()]
    return [judged(one) for one in value] if hasattr(value, "__next__") or isinstance(value, list) else value


@pytest.mark.parametrize("provider", WIRES)
async def test_a_turn_is_read_and_its_opaque_fields_go_back_to_their_provider_only(served, site, provider):
    model = served(provider)
    turn = await model.complete(ASKED, ignore)
    [call] = turn.message.tool_calls
    assert (turn.message.text, call.name, json.loads(call.arguments)) == (TEXT, "find", ARGUMENTS)
    assert turn.usage == Usage(30, 5, 0 if provider == "ollama" else 20)

    later = Prompt(ASKED.system, [*ASKED.messages, turn.message, ToolMessage(call.id, "find", "{}")], ASKED.tools)
    await model.complete(later, ignore)
    request, (_, _, field, sdk_type) = site.requests[-1], WIRES[provider]
    assert request.headers["Authorization"] == "Bearer the-key"
    assert b"OPAQUE" in request.body and b"temperature" not in request.body
    adapter = TypeAdapter(list[sdk_type])
    assert len(judged(adapter.validate_python(request.json()[field]))) >= 3
    expected = {"openai": b'"store":false', "anthropic": b"cache_control", "ollama": b'"truncate":false'}
    assert expected.get(provider, b"include_usage") in request.body.replace(b" ", b"")

    await served("anthropic" if provider != "anthropic" else "gemini").complete(later, ignore)
    assert b"OPAQUE" not in site.requests[-1].body


def test_the_sdks_read_the_same_from_these_streams(served, site):
    served("anthropic"), served("deepseek"), served("ollama")
    asked = {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}
    site.add("/v1/messages", site.routes["/messages"])
    with anthropic.Anthropic(api_key="k", base_url=site.origin).messages.stream(max_tokens=9, **asked) as stream:
        _, text, call = stream.get_final_message().content
    assert (text.text, call.input) == (TEXT, ARGUMENTS)
    with openai.OpenAI(api_key="k", base_url=site.origin).chat.completions.stream(**asked) as stream:
        message = stream.get_final_completion().choices[0].message
    assert (message.content, json.loads(message.tool_calls[0].function.arguments)) == (TEXT, ARGUMENTS)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(list(WIRES)), st.integers(1, 40), st.booleans())
async def test_a_stream_reads_the_same_however_it_is_cut(served, provider, size, crlf):
    whole = WIRES[provider][1].replace("\n", "\r\n" if crlf else "\n").encode()
    pieces = [whole[start : start + size] for start in range(0, len(whole), size)]
    turn = await served(provider, pieces).complete(ASKED, ignore)
    assert (turn.message.text, json.loads(turn.message.tool_calls[0].arguments)) == (TEXT, ARGUMENTS)


async def test_a_rate_limit_is_waited_out_as_the_server_asks(served, monkeypatch):
    waits, sleep, events = [], asyncio.sleep, []
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: waits.append(seconds) or sleep(0))
    limited = json_response({"error": {"message": "Slow down"}}, 429, {"Retry-After": "7"})
    overloaded = sse({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}})
    assert (
        await served("anthropic", limited, overloaded, messages()).complete(ASKED, events.append)
    ).message.text == TEXT
    assert 7 in waits
    assert "Trying again in 7 s" in next(event.message for event in events if isinstance(event, Status))


@pytest.mark.parametrize(
    ("status", "error", "code", "words"),
    [
        (401, {"message": "Incorrect API key: the-key"}, "model_key", "rejected the API key"),
        (404, {"message": "The model `m` does not exist"}, "model_name", "no model named m"),
        (404, {"message": "Nothing here"}, "model_address", "model.base_url"),
        (429, {"code": "insufficient_quota"}, "model_quota", "out of credit"),
        (400, {"code": "context_length_exceeded"}, "context_overflow", "too long"),
        (400, {"message": "Odd the-key"}, "model_refused", "Odd"),
        (402, {"message": "Top up at the billing page"}, "model_quota", "out of credit"),
        (403, {"message": "Country not supported"}, "model_refused", "HTTP 403"),
        (404, {"message": "No endpoints found that support tool use."}, "model_refused", "can't call tools"),
        (404, {"message": "No endpoints found matching your data policy"}, "model_refused", "HTTP 404"),
        (404, {"message": "This model is no longer available to new users"}, "model_refused", "HTTP 404"),
        (404, {"message": "Cannot POST /models/chat"}, "model_address", "model.base_url"),
        (429, {"message": "Used up", "details": [{"quotaId": "RequestsPerDayPerModel"}]}, "model_quota", "today"),
        (429, {"message": "Request too large for m on tokens per min (TPM)"}, "context_overflow", "too long"),
    ],
)
async def test_a_failure_says_which_and_in_the_providers_own_words(served, site, status, error, code, words):
    with pytest.raises(TabwrightError, match=words) as raised:
        await served("deepseek", json_response({"error": error}, status)).complete(ASKED, ignore)
    assert (raised.value.code, "the-key" in raised.value.message) == (code, False)
    assert error.get("message", "").replace("the-key", "[key]") in raised.value.message
    assert sum(request.path == "/chat/completions" for request in site.requests) == 1


async def test_a_gateways_page_is_known_by_its_title(served):
    page = Response("<html><title>Blocked by R&amp;D policy</title><p>Long", status=403)
    with pytest.raises(TabwrightError, match="Blocked by R&D policy"):
        await served("deepseek", page).complete(ASKED, ignore)


@pytest.mark.parametrize("provider", ["openai", "anthropic", "ollama", "deepseek"])
async def test_a_fault_of_our_own_is_not_taken_for_the_servers(served, site, provider):
    def broken(event):
        raise TypeError

    with pytest.raises(TypeError):
        await served(provider).complete(ASKED, broken)
    assert len([one for one in site.requests if one.path == WIRES[provider][0]]) == 1


@pytest.mark.parametrize(
    ("provider", "garbage"),
    [
        ("deepseek", "data: {oops\n\n"),
        ("deepseek", sse({"choices": ["text"]})),
        ("openai", sse({"type": "response.completed", "response": "done"})),
        ("anthropic", sse({"type": "content_block_start", "index": 0, "content_block": {}})),
        ("ollama", '{"message": {"tool_calls": [{}]}}\n'),
    ],
)
async def test_a_reply_of_the_wrong_shape_is_asked_for_again(served, monkeypatch, provider, garbage):
    monkeypatch.setattr("tabwright.models.patience.FIRST_WAIT_SECS", 0)
    assert (await served(provider, garbage, WIRES[provider][1]).complete(ASKED, ignore)).message.text == TEXT
