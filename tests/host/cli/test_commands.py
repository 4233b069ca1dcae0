import json
import signal
import threading
from contextlib import closing

import jsonschema
import pytest

from tests.support.home import Calls
from tests.support.scripted_model import call, offered, results
from tests.support.site import json_response
from tests.support.terminal import Terminal


def test_call_prints_the_result_and_exits_1_on_an_error(home):
    made = home.run("call", "create_task", '{"subject": "مرحبا"}')
    assert (made.returncode, json.loads(made.stdout)["subject"]) == (0, "مرحبا")
    refused = home.run("call", "list_tabs")
    assert (refused.returncode, json.loads(refused.stdout)["code"]) == (1, "no_browser")
    assert "tabwright start" in refused.stdout


def test_call_answers_line_by_line_with_one_task_list(home):
    with closing(Calls(home)) as calls:
        calls("create_task", subject="Pack")
        print("not JSON", file=calls.process.stdin, flush=True)
        assert json.loads(calls.process.stdout.readline())["code"] == "invalid_arguments"
        assert calls("list_tasks") == [{"id": "1", "subject": "Pack", "status": "pending"}]
    assert calls.process.returncode == 0


def test_call_asks_no_permission_but_honours_blocked_sites(home, site):
    url = site.add("/", json_response({"a": 1}))
    with closing(Calls(home)) as calls:
        assert calls("web_fetch", url=url)["content"] == '{"a":1}'
        home.configure({"permissions.block_sites": [site.origin]})
        assert calls("web_fetch", url=url)["code"] == "denied"
    assert len(site.requests) == 1


def test_call_runs_a_sub_agent_under_a_models_permissions(home, model, site):
    model.will(call("web_fetch", url=site.origin), lambda request: results(request)[0]["code"])
    assert json.loads(home.run("call", "agent", '{"prompt": "Look around"}').stdout) == {"result": "denied"}


def test_tools_are_listed_as_a_model_gets_them(home, model):
    listed = json.loads(home.run("tools", "--json").stdout)
    model.will("Hi")
    home.run("ask", "Hi")
    assert {tool["name"] for tool in listed} == offered(model.prompts[0])
    by_name = {tool["name"]: tool for tool in listed}
    for tool in model.prompts[0]["tools"][:-1]:  # the last is use_tool
        given, whole = tool["function"], by_name[tool["function"]["name"]]
        assert given["description"] == whole["description"]
        assert given["parameters"]["properties"].items() <= whole["parameters"]["properties"].items()
    for tool in listed:
        jsonschema.Draft202012Validator.check_schema(tool["parameters"])
        assert tool["description"]


def test_ask_prints_only_the_answer_on_stdout_and_can_continue(home, model):
    model.will(call("list_tasks"), "Nothing \x1b[2Jplanned", "Still nothing")
    asked = home.run("ask", "What", "is", "planned?")
    assert (asked.returncode, asked.stdout) == (0, "Nothing \\x1b[2Jplanned\n")
    assert "list_tasks" in asked.stderr
    assert home.run("ask", "--continue", "And now?").stdout == "Still nothing\n"
    assert "What is planned?" in model.prompts[2]["messages"][1]["content"]


def test_ask_json_prints_events_and_exits_1_after_an_error(home, model):
    model.will(call("list_tasks"), "Fine")
    events = {event["type"]: event for event in map(json.loads, home.run("ask", "--json", "Hi").stdout.splitlines())}
    assert events["tool_call"].keys() >= {"id", "name", "arguments"}
    assert (events["tool_result"]["result"], events["text"]["delta"], events["done"]["text"]) == ([], "Fine", "Fine")
    failed = home.run("ask", "--json", "Hi")
    assert failed.returncode == 1
    assert json.loads(failed.stdout.splitlines()[-1]).keys() == {"type", "message", "code", "phrase"}


def test_ask_says_what_is_wrong_with_the_config(home):
    home.paths.config_file.write_text("[model]\nprovider = ollama\n")
    asked = home.run("ask", "Hi")
    assert asked.returncode == 1
    assert "line 2" in asked.stderr
    assert "Traceback" not in asked.stderr


def test_without_a_terminal_the_answer_is_no_and_names_the_setting(home, model, site):
    model.will(call("web_fetch", url=site.origin), lambda request: results(request)[0]["error"])
    assert "allow_sites" in home.run("ask", "Look around").stdout
    assert not site.requests


@pytest.fixture
def terminal(home, model):
    with closing(Terminal(home, "ask")) as terminal:
        yield terminal


def test_a_terminal_chat_asks_questions_and_approvals_and_stops(terminal, model, site):
    released = threading.Event()
    model.will(
        call("ask_user", question="Which?", options=["red", "green", "blue"], multiple=True),
        call("web_fetch", url=site.add("/", json_response([1]))),
        "All done",
        lambda request: (part for part in ("Thinking", None) if part or not released.wait(60)),
    )
    terminal.expect("You: ", "Paint\n")
    terminal.expect("3. blue", "1, 3\n")
    terminal.expect(f"reach the local address {site.origin}", "y\n")
    terminal.expect("All done")
    terminal.expect("You: ", "More\n")
    terminal.expect("Thinking")
    terminal.process.send_signal(signal.SIGINT)
    terminal.expect("Stopped.")
    released.set()
    terminal.expect("You: ", "\x04")
    assert terminal.process.wait(60) == 0
    assert results(model.prompts[1]) == [{"answer": '["red","blue"]'}]
    assert results(model.prompts[2])[0]["content"] == "[1]"


def test_a_section_for_no_tool_is_a_warning(home):
    home.configure({"tools.web_fetc.enabled": False, "tools.shell.enabled": False})
    assert home.run("tools").stderr == "Warning: Unknown key tools.web_fetc; the nearest known one is web_fetch.\n"
