"""What the player of `tests.bench.jobs` is shown, and what the meter counts."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx

from tests.bench.jobs import meter as metering
from tests.bench.jobs.relay import OVER, PAGE_CHARS, Relay


def test_a_player_sees_only_what_is_new_and_whole_requests_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(metering, "count", len)

    def play(word, reply=""):
        return subprocess.run([relay.command, word], input=reply, capture_output=True, text=True, timeout=60).stdout

    def ask(*messages):
        body = {"messages": [{"role": "system", "content": "Be brief"}, *messages]}
        response = httpx.post(f"{meter.base_url}/chat/completions", json=body, timeout=60, trust_env=False)
        return response.json()["choices"][0]["message"]

    def converse():
        user = {"role": "user", "content": "Count"}
        calling = ask(user)
        result = {"role": "tool", "tool_call_id": calling["tool_calls"][0]["id"], "content": "x" * PAGE_CHARS + "End"}
        answer = ask(user, calling, result)
        ask(user, calling, result | {"content": "Gone"}, answer, {"role": "user", "content": "Again"})
        ask({"role": "user", "content": "Other"})
        relay.close()

    with closing(Relay(tmp_path)) as relay, closing(metering.Meter(relay.model)) as meter, ThreadPoolExecutor() as pool:
        conversing = pool.submit(converse)
        first = play("next")
        refused = play("reply", '{"call": []}')
        start = play("reply", '{"calls": [{"name": "look"}]}')
        too_early = play("reply", '{"text": "Many"}')
        end = play("next")
        shortened = play("reply", '{"text": "Many"}')
        other = play("reply", '{"text": "Few"}')
        last = play("reply", '{"text": "None"}')
        conversing.result()
    assert "NEW CONVERSATION" in first and "Be brief" in first
    assert refused.startswith("NOT SENT") and too_early.startswith("NOT SENT")
    assert start.startswith("--- result of look ---") and "End" not in start and "End" in end
    assert "REWRITTEN" in shortened and "Gone" in shortened and "Again" in shortened and "Many" not in shortened
    assert "NEW CONVERSATION" in other and "Be brief" not in other
    assert last.strip() == OVER
    counts = [(step.input_tokens, step.cached_tokens) for step in meter.steps]
    assert counts == [(13, 0), (13 + 6 + PAGE_CHARS + 3, 13), (13 + 6 + 4 + 4 + 5, 19), (13, 8)]
