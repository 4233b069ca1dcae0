import random
import subprocess
import time

import pytest

from tabwright.events import Done, Failed, Text, ToolCalled, ToolFinished
from tests.support.chat import Chat, assert_well_paired
from tests.support.keyring_daemon import secret_service
from tests.support.native_host import NativeHost
from tests.support.scripted_model import call
from tests.support.site import Response

STEPS = 12


def shown(frames):
    events = (frame["notification"].get("event") for frame in frames if frame["kind"] == "notice")
    return [event for event in events if event]


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=[pytest.mark.full] * (seed >= 5)) for seed in range(50)])
async def test_a_killed_host_loses_nothing_finished_and_the_run_goes_on(app, home, model, site, seed):
    home.configure({"permissions.allow_sites": [site.origin]})
    url = site.add("/", lambda request: time.sleep(0.01) or Response("Noted", "text/plain"))

    def reply(request):
        assert_well_paired(request["messages"])
        step = sum(message["role"] == "assistant" for message in request["messages"])
        work = [call("create_task", subject=f"Task {step}"), call("web_fetch", url=f"{url}?step={step}")]
        return [f"Step {step}", " goes on.", *work] if step < STEPS else "Finished"

    model.otherwise, chance = reply, random.Random(seed)
    with NativeHost(home) as host:
        conversation = host.ask("chat.new")["summary"]["id"]
        host.ask("chat.send", conversation=conversation, text="Work")
        count = chance.randrange(1, STEPS * 6)
        host.until(lambda frame: len(shown(host.seen)) >= count)
        time.sleep(chance.random() / 100)

    chat = Chat(app, conversation=app.conversations.get(conversation))
    stored = chat.conversation.events()
    results = {event.id: event.result for event in stored if isinstance(event, ToolFinished)}
    assert results.keys() == {event.id for event in stored if isinstance(event, ToolCalled)}
    assert all(results[event["id"]] == event["result"] for event in shown(host.seen) if event["type"] == "tool_result")
    assert stored[-1].code == "interrupted"
    chat.conversation.resume()
    assert await chat.conversation.ended() == Done("Finished")
    steps = [request.query["step"] for request in site.requests]
    assert len(steps) == len(set(steps)) >= STEPS - 1


async def test_a_cut_stream_is_retracted_and_none_of_its_calls_run(app, model):
    piece = '{"choices":[{"delta":{"content":"Half","tool_calls":[{"index":0,"function":{"name":"list_tasks"}}]}}]}'
    model.will(Response(f"data: {piece}\n\n", "text/event-stream"), "Whole")
    chat = Chat(app)
    assert (await chat.say("Go")).text == "Whole"
    assert chat.of(ToolCalled) == []
    assert [event.delta for event in chat.conversation.events() if isinstance(event, Text)] == ["Whole"]


async def test_a_full_disk_stops_the_run_and_resume_keeps_it_all(app, home, model):
    folder = home.paths.private("history")
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", folder], check=True)
    try:

        def fill_the_disk(request):
            subprocess.run(f"cat /dev/zero > {folder}/filler", shell=True, capture_output=True)
            return ["Long " * 4000, call("create_task", subject="Unrecorded")]

        model.will(fill_the_disk, "Finished")
        chat = Chat(app)
        ending = await chat.say("Go")
        assert isinstance(ending, Failed) and "disk is full" in ending.message
        assert chat.conversation.agent.caller.tasks == []
        (folder / "filler").unlink()
        chat.conversation.resume()
        assert (await chat.conversation.ended()).text == "Finished"
        assert "Long Long" in str(app.conversations.history.entries(chat.conversation.id))
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_secrets_from_the_command_line_and_a_locked_keyring(home, model):
    assert "TABWRIGHT_SECRET_MODEL_OPENAI" in home.run("secret", "set", "model.openai", input="x").stderr
    with secret_service(home) as python:
        assert home.run("secret", "set", "model.openai-compatible", input="sk-piped\r\n").returncode == 0
        assert home.run("secret", "list").stdout == "model.openai-compatible\tkeyring\n"
        model.will("Hi")
        home.run("ask", "Hello")
        assert model.requests[-1].headers["Authorization"] == "Bearer sk-piped"
        assert home.run("secret", "set", "search.brave", input="b").returncode == 0
        assert [home.run("secret", "delete", "search.brave").returncode for _ in range(2)] == [0, 1]
        python("import secretstorage as s; s.get_default_collection(s.dbus_init()).lock()")
        home.configure({"model.provider": "deepseek"})  # which, unlike this one, can't do without its key
        assert "keyring is locked" in home.run("ask", "Hello").stderr


async def test_the_log_holds_no_key_and_no_content(home, model, site):
    home.environment["TABWRIGHT_SECRET_MODEL_OPENAI_COMPATIBLE"] = "sk-logged"
    url = site.add("/private-path", Response("page-content", "text/plain"))
    model.will([call("web_fetch", url=url), call("shell", command="echo page-content")], "page-content")
    assert home.run("ask", f"Read {url}").returncode == 0
    log = (home.paths.logs / "tabwright.log").read_text()
    assert "Commands run on" in log
    assert not [one for one in ("sk-logged", "page-content", "private-path") if one in log]
    assert home.paths.logs.stat().st_mode & 0o777 == 0o700
