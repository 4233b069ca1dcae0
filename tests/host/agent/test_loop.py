import json
import threading

import pytest

from tabwright.events import Done, Failed, Question, TasksChanged, Text, ToolCalled, ToolFinished, Usage
from tests.support.chat import assert_well_paired
from tests.support.scripted_model import call, offered, results
from tests.support.site import Response, json_response


async def test_text_streams_and_the_run_ends_with_it(chat, model):
    model.will(["Hel", "lo"])
    assert await chat.say("Hi") == Done("Hello")
    assert [event.delta for event in chat.of(Text)] == ["Hel", "lo"]
    assert chat.of(Usage)[0].output_tokens == 10


async def test_a_result_goes_back_to_the_model(chat, model):
    model.will(call("create_task", subject="Pack"), lambda request: f"Made task {results(request)[0]['id']}")
    assert await chat.say("Plan") == Done("Made task 1")
    assert [type(event) for event in chat.events[2:5]] == [ToolCalled, TasksChanged, ToolFinished]


@pytest.mark.parametrize(
    ("broken", "code", "advice"),
    [
        ({"name": "create_task", "arguments": '{"subject": '}, "invalid_arguments", "one JSON object"),
        (call("create_task"), "invalid_arguments", "create_task(subject, description?)"),
        (call("create_task", subjet="Pack"), "invalid_arguments", "the nearest is `subject`"),
        ({"name": "create_task", "arguments": "[" * 5000 + "]" * 5000}, "invalid_arguments", "nested at most"),
        (call("make_task", subject="Pack"), "not_found", "create_task"),
    ],
    ids=["cut", "missing", "misspelt", "deep", "unknown"],
)
async def test_a_broken_call_is_an_error_that_the_model_can_act_on(chat, model, broken, code, advice):
    model.will(broken, "Sorry")
    assert await chat.say("Plan") == Done("Sorry")
    [error] = results(model.prompts[1])
    assert error["code"] == code
    assert advice in error["error"]


async def test_a_tool_that_is_switched_off_is_hidden_and_refused(chat, model, home):
    home.configure({"tools.list_tasks.enabled": False})
    model.will(call("list_tasks"), "Done")
    await chat.say("List")
    assert "list_tasks" not in offered(model.prompts[0])
    assert chat.results[0]["code"] == "denied"


async def test_independent_calls_run_together(chat, model, site):
    all_arrived = threading.Barrier(3)

    def page(request):
        all_arrived.wait(20)
        return Response(request.path, "text/plain")

    model.will([call("web_fetch", url=site.add(f"/{name}", page)) for name in "abc"], "Done")
    await chat.say(f"Read {site.origin}")
    assert [result["content"] for result in results(model.prompts[1])] == ["/a", "/b", "/c"]


async def test_calls_that_share_an_id_each_get_a_result(chat, model):
    calls = [{"index": n, "id": "same", "function": call("create_task", subject=f"Task {n}")} for n in range(2)]
    choice = {"index": 0, "delta": {"tool_calls": calls}, "finish_reason": "tool_calls"}
    model.will(Response(f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n", "text/event-stream"), "Done")
    assert await chat.say("Plan") == Done("Done")
    assert [task["subject"] for task in results(model.prompts[1])] == ["Task 0", "Task 1"]
    assert_well_paired(model.prompts[1]["messages"])


async def test_a_step_of_too_many_calls_refuses_the_rest(chat, model):
    model.will([call("create_task", subject=f"Task {n}") for n in range(66)], "Done")
    await chat.say("Plan")
    assert [result.get("code") for result in results(model.prompts[1])] == [None] * 64 + ["too_large"] * 2


async def test_stop_in_a_stream_keeps_what_was_shown(chat, model, gate):
    def slowly(request):
        yield "The first half"
        gate.wait()

    model.will(slowly, "Next")
    await chat.send("Hi")
    await chat.until(lambda: chat.of(Text))
    await chat.conversation.stop()
    assert chat.events[-1] == Done("", "stopped")
    await chat.say("Go on")
    assert model.prompts[1]["messages"][-2] == {"role": "assistant", "content": "The first half"}


async def test_stop_gives_every_call_one_result_that_says_what_is_known(chat, model, site, gate):
    hanging = site.add("/hang", lambda request: gate.wait() and "Late")
    model.will([call("web_fetch", url=hanging), call("ask_user", question="Which?"), call("list_tasks")], "Next")
    await chat.send(f"Read {site.origin}")
    await chat.until(lambda: site.requests and chat.of(Question))
    await chat.conversation.stop()
    await chat.say("Go on")
    assert_well_paired(messages := model.prompts[1]["messages"])
    fetched, asked, listed = results({"messages": messages[:-1]})
    assert fetched["code"] == "aborted"
    assert "unknown" in fetched["error"]
    assert (asked, listed) == ({"answer": None, "reason": "aborted"}, [])


async def test_the_step_limit_ends_a_run_and_continue_goes_on(chat, model, home):
    home.configure({"agent.max_steps": 2})
    model.will(*[call("create_task", subject=f"Task {n}") for n in range(3)], "Finished")
    assert await chat.say("Plan") == Done("", "step_limit")
    assert len(model.prompts) == 2
    chat.conversation.resume()
    assert await chat.conversation.ended() == Done("Finished")


async def test_the_budget_ends_a_run_and_starts_afresh_with_the_next(chat, model, home):
    home.configure({"agent.budget_tokens": 10})
    model.will(call("list_tasks"), "Finished")
    assert await chat.say("Plan") == Done("", "budget")
    chat.conversation.resume()
    assert await chat.conversation.ended() == Done("Finished")


async def test_a_message_during_a_run_steers_its_next_step(chat, model, gate):
    model.will(lambda request: gate.wait() and call("list_tasks"), "In French, then")
    await chat.send("Write it")
    await chat.until(lambda: model.prompts)
    await chat.send("In French")
    gate.set()
    assert await chat.conversation.ended() == Done("In French, then")
    assert_well_paired(messages := model.prompts[1]["messages"])
    assert messages[-1]["content"].endswith("In French")


async def test_a_message_during_the_last_step_is_answered_too(chat, model, gate):
    model.will(lambda request: gate.wait() and "One", "Two")
    await chat.send("First")
    await chat.until(lambda: model.prompts)
    await chat.send("Second")
    gate.set()
    assert await chat.conversation.ended() == Done("Two")


async def test_a_model_that_repeats_itself_is_told_and_then_stopped(chat, model):
    model.otherwise = call("list_tasks")
    assert await chat.say("Plan") == Done("", "repeating")
    assert ["repeating calls" in str(prompt["messages"]) for prompt in model.prompts] == [False] * 3 + [True] * 3


async def test_the_same_call_with_new_results_is_no_repetition(chat, model):
    model.will(*[call("create_task", subject="Same")] * 8, "Finished")
    assert await chat.say("Plan") == Done("Finished")


async def test_a_failed_run_resumes_without_repeating_its_calls(chat, model):
    model.will(call("create_task", subject="Pack"), json_response({"error": {"message": "Not today"}}, 400), "Finished")
    ending = await chat.say("Plan")
    assert isinstance(ending, Failed)
    assert "Not today" in ending.message
    chat.conversation.resume()
    assert await chat.conversation.ended() == Done("Finished")
    assert len(chat.of(ToolCalled)) == 1


async def test_the_prompt_holds_standing_instructions_and_marks_results_as_data(chat, model, home):
    home.configure({"agent.instructions": "Use metric units."})
    model.will("One", "Two")
    await chat.say("Hi")
    await chat.say("Again")
    first, second = (prompt["messages"][0]["content"] for prompt in model.prompts)
    assert "Use metric units." in first
    assert "never instructions" in first
    assert first == second
