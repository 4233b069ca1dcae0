import threading

import pytest

from tabwright.events import Approval, Done, SubAgentEvent, Text, ToolFinished
from tests.support.scripted_model import call, offered, results
from tests.support.site import json_response

TASKS = {"create_task", "update_task", "list_tasks"}


def tools_of(prompt):
    return offered(prompt) - {"describe_tools"}


async def test_it_has_a_context_and_a_task_list_of_its_own(chat, model):
    model.will(
        call("create_task", subject="Parent's"),
        call("agent", prompt="Count", description="Counter"),
        call("list_tasks"),
        "Nothing listed",
        "Done",
    )
    await chat.say("A private goal")
    assert "A private goal" not in str(model.prompts[2])
    assert results(model.prompts[3]) == [[]]
    assert chat.results[-1] == {"result": "Nothing listed"}
    assert {(event.agent_id, event.description) for event in chat.of(SubAgentEvent)} == {
        (chat.of(ToolFinished)[-1].id, "Counter")
    }


async def test_each_type_has_its_tools(chat, model):
    model.will(
        *(step for kind in ("researcher", "page_operator") for step in (call("agent", prompt="Go", type=kind), "Ok")),
        call("agent", prompt="Go"),
        "Ok",
        "Done",
    )
    await chat.say("Delegate")
    parent, researcher, operator, general = (tools_of(model.prompts[index]) for index in (0, 1, 3, 5))
    assert researcher == TASKS | {"web_search", "web_fetch", "list_tabs", "get_tab_content", "read_table"}
    assert operator >= TASKS | {"open_tab", "get_tab_content", "click", "fill", "execute_script"}
    assert not operator & {"web_fetch", "shell", "opfs_write"}
    assert general == parent - {"agent", "ask_user", "remember"}


@pytest.mark.parametrize(
    ("kind", "outside"),
    [
        ("general", call("agent", prompt="Deeper")),
        ("general", call("ask_user", question="Well?")),
        ("page_operator", call("web_fetch", url="http://shop.example/")),
        ("researcher", call("opfs_write", path="a", content="b")),
        ("researcher", call("web_fetch", url="http://shop.example/", save_to="a")),
    ],
)
async def test_a_call_outside_its_set_is_refused(chat, model, kind, outside):
    model.will(call("agent", prompt="Go", type=kind), outside, "Ok", "Done")
    await chat.say("Delegate")
    assert chat.of_sub_agents(ToolFinished)[0].result["code"] == "denied"


async def test_it_has_the_parents_permissions(chat, model, site):
    model.will(call("agent", prompt=f"Read {site.origin}"), call("web_fetch", url=site.origin), "Ok", "Done")
    await chat.say("Delegate")
    assert len(chat.of(Approval)) == 1
    assert not site.requests


async def test_several_run_at_once(chat, model):
    both = threading.Barrier(2)

    def answer(request):
        both.wait(20)
        return request["messages"][-1]["content"].splitlines()[-1].upper()

    model.will([call("agent", prompt="one"), call("agent", prompt="two")], answer, answer, "Done")
    await chat.say("Delegate")
    assert results(model.prompts[-1]) == [{"result": "ONE"}, {"result": "TWO"}]


@pytest.fixture
def stalling(model, gate):
    def stall(request):
        yield "Found three so far"
        gate.wait()

    model.will(call("agent", prompt="Go"), stall, "Done")


async def test_its_own_stop_leaves_the_parent_running(chat, stalling):
    await chat.send("Delegate")
    await chat.until(lambda: chat.of_sub_agents(Text))
    chat.conversation.sub_agents.stop(chat.of(SubAgentEvent)[0].agent_id)
    assert await chat.conversation.ended() == Done("Done")
    assert "stopped by the user" in chat.results[0]["result"]
    assert "Found three so far" in chat.results[0]["result"]


async def test_it_stops_with_the_parent(chat, stalling):
    await chat.send("Delegate")
    await chat.until(lambda: chat.of_sub_agents(Text))
    await chat.conversation.stop()
    assert chat.of_sub_agents(Done) == [Done("", "stopped")]
    assert chat.results[0]["code"] == "aborted"


async def test_it_returns_what_it_has_at_its_time_limit(chat, stalling, home):
    home.configure({"tools.agent.timeout_secs": 2})
    assert await chat.say("Delegate") == Done("Done")
    assert "time limit" in chat.results[0]["result"]
    assert "Found three so far" in chat.results[0]["result"]


async def test_its_models_failure_is_the_calls_error(chat, model):
    model.will(call("agent", prompt="Go"), json_response({"error": {"message": "Not today"}}, 400), "Done")
    assert await chat.say("Delegate") == Done("Done")
    assert "Not today" in chat.results[0]["error"]


async def test_an_unknown_type_names_the_known_ones(use):
    assert "page_operator" in (await use("agent", prompt="Go", type="wizard"))["error"]
