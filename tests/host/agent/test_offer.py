import json

from tabwright.events import ToolCalled
from tests.support.chat import Chat
from tests.support.scripted_model import call, offered


def use(name, /, **arguments):
    return call("use_tool", name=name, arguments=arguments)


def custom_tools(count):
    tool = {
        "type": "command",
        "command": "echo done",
        "description": "Counts the stock of a shelf. " + "More words. " * 50,
    }
    return {f"custom_tools.count_{number}": tool for number in range(count)}


async def test_a_rare_tool_is_called_through_use_tool_and_the_start_of_each_request_stays(chat, model):
    model.will(
        use("create_task", subject="One"),
        call("use_tool", name="create_task", arguments='{"subject": "Two"}'),
        call("use_tool", name="create_task", subject="Three"),
        call("list_tasks"),
        "Done",
    )
    await chat.say("Plan")
    assert [event.name for event in chat.of(ToolCalled)] == ["create_task"] * 3 + ["list_tasks"]
    assert [task["subject"] for task in chat.results[-1]] == ["One", "Two", "Three"]
    for earlier, later in zip(model.prompts, model.prompts[1:], strict=False):
        assert (later["tools"], later["messages"][: len(earlier["messages"])]) == (
            earlier["tools"],
            earlier["messages"],
        )
    sent = [made["function"] for message in model.prompts[-1]["messages"] for made in message.get("tool_calls", [])]
    assert {function["name"] for function in sent} == {"use_tool"}
    assert json.loads(sent[0]["arguments"]) == {"name": "create_task", "arguments": {"subject": "One"}}


async def test_use_tool_reaches_no_tool_that_the_caller_lacks(chat, model, home):
    home.configure({"tools.list_tasks.enabled": False})
    model.will(use("list_tasks"), use("nothing"), call("use_tool"), use("describe_tools", query="list_tasks"), "Done")
    await chat.say("List")
    *refusals, described = chat.results
    assert [refusal["code"] for refusal in refusals] == ["denied", "not_found", "not_found"]
    assert "list_tasks" not in [tool["name"] for tool in described]


async def test_added_tools_cost_little_until_they_are_described(chat, model, home):
    model.will("Hi", use("describe_tools", query="count_77"), use("describe_tools", query="shelf stock"), "Done")
    await chat.say("Hi")
    home.configure(custom_tools(200))
    await chat.say("Count")
    plain, full = (len(json.dumps(prompt["tools"])) for prompt in model.prompts[:2])
    assert full - plain < 1000
    by_name, by_words = chat.results
    assert [tool["name"] for tool in by_name] == ["count_77"] and by_name[0]["description"].count("More") == 50
    assert len(by_words) == 6 and all(tool["name"].startswith("count_") for tool in by_words)


async def test_read_mode_offers_nothing_that_it_refuses(app, model, home):
    home.configure({"permissions.mode": "read"})
    model.will("Hi")
    await Chat(app).say("Hi")
    names = offered(model.prompts[0])
    assert names >= {"click", "get_tab_content", "opfs_read"} and not names & {"fill", "shell", "opfs_write", "drag"}
