"""Servers that are silent, or that ask for patience."""

import asyncio
import json
import threading

import pytest

from tabwright.errors import TabwrightError
from tabwright.events import Done, Failed, Status
from tabwright.models.base import Prompt
from tabwright.store.messages import UserMessage
from tests.host.models.replies import STREAMS, refusal, reply
from tests.support.chat import Chat
from tests.support.site import Response, json_response

HELLO = Prompt("", [UserMessage("Hello")])
SSE, LINES = "text/event-stream", "application/x-ndjson"
KEEP_ALIVES = [
    ("chat", SSE, ": PROCESSING\n\n"),
    ("chat", SSE, 'data: {"choices": [{"delta": {"role": "assistant", "content": ""}}]}\n\n'),
    ("chat", "application/json", "\n"),
    ("responses", SSE, 'data: {"type": "response.in_progress", "response": {"output": []}}\n\n'),
    ("messages", SSE, 'event: ping\ndata: {"type": "ping"}\n\n'),
    ("ollama", LINES, '{"message": {"role": "assistant", "content": ""}, "done": false}\n'),
]


@pytest.fixture
def ended(monkeypatch):
    """Set when the test ends, which frees the server's threads."""
    monkeypatch.setattr("tabwright.models.patience.STATUS_SECS", 0.02)
    ended = threading.Event()
    yield ended
    ended.set()


@pytest.fixture
def waits(monkeypatch):
    waits, sleep = [], asyncio.sleep

    async def noted(seconds):
        if seconds:
            waits.append(seconds)
        await sleep(0)

    monkeypatch.setattr(asyncio, "sleep", noted)
    return waits


def endlessly(piece, ended, start=""):
    yield start
    while not ended.wait(0.01):
        yield piece


def statuses(events):
    return [event.message for event in events if isinstance(event, Status)]


@pytest.mark.parametrize(("api", "kind", "piece"), KEEP_ALIVES)
async def test_keep_alives_end_after_one_time_out(server, ended, api, kind, piece):
    model = server.model(api, lambda body: Response(endlessly(piece, ended), kind))
    model._endpoint.stall_secs = 0.15
    with pytest.raises(TabwrightError) as raised:
        await model.complete(HELLO, server.emit)
    assert raised.value.code == "model_stalled"
    assert len(server.bodies) <= 1
    assert all(message.startswith("Waiting for the model") for message in statuses(server.events))


async def test_a_silent_model_is_waited_for_aloud_and_the_run_resumes(app, model, ended):
    endpoint = (await app.services.models.main())._endpoint
    endpoint.stall_secs, chat = 0.3, Chat(app)
    model.otherwise = lambda request: ended.wait() and "Late"
    ending = await chat.say("Go")
    assert isinstance(ending, Failed) and ending.code == "model_stalled"
    assert statuses(chat.events)[-1].startswith("Waiting for the model")
    endpoint.stall_secs, model.otherwise = 60, "Here"
    chat.conversation.resume()
    assert await chat.conversation.ended() == Done("Here")


async def test_silence_counts_across_tries(server, ended, waits):
    model = server.model("chat", lambda body: ended.wait(0.1) or refusal("Gateway time-out", 504))
    model._endpoint.stall_secs = 0.25
    with pytest.raises(TabwrightError, match="stopped answering"):
        await model.complete(HELLO, server.emit)
    assert len(server.bodies) <= 3


@pytest.mark.full
async def test_a_reply_that_grows_may_take_longer_than_the_time_out(server, ended):
    def slowly():
        for event in STREAMS["chat"](reply(*"abcdefghijklmnop")):
            ended.wait(0.2)
            yield f"data: {json.dumps(event)}\n\n"

    model = server.model("chat", Response(slowly(), SSE))
    model._endpoint.stall_secs = 3
    assert (await model.complete(HELLO, server.emit)).message.text == "abcdefghijklmnop"


async def test_a_whole_reply_stands_though_its_stream_stays_open(server, ended, monkeypatch):
    monkeypatch.setattr("tabwright.models.remote.LINGER_SECS", 0.05)
    whole = "".join(f"data: {json.dumps(event)}\n\n" for event in STREAMS["messages"](reply("Done")))
    model = server.model("messages", Response(endlessly('data: {"type": "ping"}\n\n', ended, whole), SSE))
    assert (await model.complete(HELLO, server.emit)).message.text == "Done"


async def test_a_list_of_models_that_trickles_is_given_up(server, site, ended, monkeypatch):
    monkeypatch.setattr("tabwright.models.endpoint.LOOKUP_SECS", 0.1)
    site.add("/models", Response(endlessly(" ", ended), "application/json"))
    assert (await server.model("chat", reply("Hi")).complete(HELLO, server.emit)).message.text == "Hi"


GEMINI = {"code": 429, "message": "You exceeded your current quota.", "status": "RESOURCE_EXHAUSTED"}
RETRY_INFO = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "34s"}


@pytest.mark.parametrize(
    ("body", "seconds"),
    [
        ([{"error": GEMINI | {"details": [RETRY_INFO]}}], 34),
        ({"error": GEMINI | {"message": "Please retry in 34.5s.", "details": [RETRY_INFO]}}, 34.5),
        ({"error": {"message": "Provider error", "metadata": {"raw": json.dumps(RETRY_INFO)}}}, 34),
        ({"error": {"message": "Please try again in 1m2.5s. Need more?"}}, 62.5),
        ({"error": {"message": "Please try again in 250ms."}}, 0.25),
        ({"error": {"message": "Please retry after 6 seconds."}}, 6),
    ],
)
async def test_a_wait_in_the_errors_body_is_kept(server, waits, body, seconds):
    model = server.model("chat", json_response(body, 429), reply("Hi"))
    assert (await model.complete(HELLO, server.emit)).message.text == "Hi"
    assert waits == [seconds]
    assert "Trying again" not in statuses(server.events)[-1]


@pytest.mark.parametrize(
    ("answer", "least", "most"),
    [(Response(status=429), 60, 80), (refusal("The model is overloaded", 503), 60, 80), (refusal("Oops", 500), 5, 10)],
)
async def test_a_busy_server_gets_a_minute_and_a_broken_one_less(server, waits, answer, least, most):
    with pytest.raises(TabwrightError) as raised:
        await server.model("chat", answer).complete(HELLO, server.emit)
    assert raised.value.code == "model_unavailable"
    assert least <= sum(waits) <= most


async def test_a_long_wait_is_told_and_not_sat_out(server, waits):
    with pytest.raises(TabwrightError, match="wait 90 minutes"):
        await server.model("chat", refusal("Try again in 1h30m", 429)).complete(HELLO, server.emit)
    assert waits == []
