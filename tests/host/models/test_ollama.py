"""SmolLM2-135M on a real Ollama. It is too small to call a tool by itself, so its template shows it how."""

import asyncio
import os
from contextlib import aclosing
from datetime import date
from unittest import mock

import pytest

from tabwright.errors import TabwrightError
from tabwright.events import Done, Notice, Text, ToolCalled, Usage
from tabwright.models.base import Prompt, ToolSpec
from tabwright.models.embedded.weights import Weights
from tabwright.store.messages import UserMessage
from tests.support.chat import Chat
from tests.support.home import Home
from tests.support.ollama import Ollama

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("model"), pytest.mark.timeout(600)]
SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SETTINGS = 'PARAMETER temperature 0\nPARAMETER num_predict 60\nPARAMETER num_thread 1\nPARAMETER stop "<|im_end|>"\n'
REPLY = "<|im_start|>assistant\n"
TALKING = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}" + REPLY
EXAMPLES = "".join(
    f"<|im_start|>user\nAdd a task: {subject}<|im_end|>\n{REPLY}"
    '<tool_call>{"name": "use_tool", "arguments": {"name": "create_task", '
    f'"subject": "{subject}"}}}}</tool_call><|im_end|>\n'
    f'<|im_start|>tool\n{{"id":"1","subject":"{subject}","description":"","status":"pending"}}<|im_end|>\n'
    f"{REPLY}Added {subject}.<|im_end|>\n"
    for subject in ("Wash car", "Call Ada", "Feed cat")
)
CALLING = (
    "<|im_start|>system\n{{ if .Tools }}You keep a list of tasks.{{ end }}<|im_end|>\n"
    + EXAMPLES
    + '{{ range .Messages }}{{ if ne .Role "system" }}<|im_start|>{{ .Role }}\n{{ .Content }}'
    + '{{ if .ToolCalls }}<tool_call>{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", '
    + '"arguments": {{ .Function.Arguments }}}{{ end }}</tool_call>{{ end }}<|im_end|>\n{{ end }}{{ end }}'
    + REPLY
)


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    async def weights():
        async with aclosing(Weights(SMALL, lambda state: None)) as small:
            return await small.obtain(lambda event: None)

    home = Home(tmp_path_factory.mktemp("ollama"))
    with mock.patch.dict(os.environ, home.environment, clear=True):
        file = asyncio.run(weights())
    with Ollama(home.user_home).running() as ollama:
        # Ollama lists the newest first.
        for name, template in (("calls", CALLING), ("talks", TALKING)):
            ollama.create(name, f'FROM {file}\nTEMPLATE """{template}"""\n{SETTINGS}')
        yield ollama


@pytest.fixture(autouse=True)
def settings(home, ollama):
    home.configure({"model.provider": "ollama", "model.base_url": ollama.url})


async def test_the_default_model_takes_every_tool_and_calls_one(app, ollama, monkeypatch):
    # So small a model could answer otherwise on another day.
    monkeypatch.setattr("tabwright.agent.prompts.datetime", mock.Mock(**{"date.today": lambda: date(2026, 1, 5)}))
    chat = Chat(app)
    ending = await chat.say("Add a task: Buy milk")
    assert [(call.name, call.arguments) for call in chat.of(ToolCalled)] == [("create_task", {"subject": "Buy milk"})]
    assert [task.subject for task in chat.conversation.agent.caller.tasks] == ["Buy milk"]
    assert isinstance(ending, Done) and "Buy milk" in ending.text
    assert chat.of(Notice) == []
    [loaded] = [one for one in ollama.get("/api/ps")["models"] if one["name"] == "calls:latest"]
    assert loaded["context_length"] == 8192, "all that this model takes, and not Ollama's default"


async def test_a_model_without_tools_says_so_and_can_be_guided(app, home, monkeypatch):
    home.configure({"model.name": "talks"})
    failed = await Chat(app).say("Hello")
    assert "model.small = true" in failed.message and "does not support tools" in failed.message

    home.configure({"model.small": True})
    assert (await app.services.models.test()).reply
    # So small a model picks any kind of request. This also shows that Ollama holds it to the schema.
    monkeypatch.setattr("tabwright.agent.guided.intent._possible", lambda request, session: ["chat"])
    chat = Chat(app)
    ending = await chat.say("What is the capital of France?")
    assert isinstance(ending, Done) and "Paris" in ending.text
    assert len(chat.of(Usage)) == 2, "one narrow question with a schema, and the answer"
    assert len(chat.of(Text)) > 1


async def test_a_schema_that_ollama_cannot_read_is_adapted(app):
    odd = {"type": "object", "properties": {"to": {"type": "string", "required": True, "description": ["Who"]}}}
    tools = [ToolSpec("create_task", "Add.", {"type": "object", "properties": {}}), ToolSpec("mcp_odd", "Send.", odd)]
    events, model = [], await app.services.models.main()
    await model.complete(Prompt("", [UserMessage("Add a task: Buy milk")], tools), events.append)
    assert any("which tool" in getattr(event, "message", "") for event in events)
    assert not any(isinstance(event, Notice) for event in events)


async def test_an_unknown_model_and_a_prompt_that_is_too_long_are_named(app, home):
    with pytest.raises(TabwrightError) as raised:
        await (await app.services.models.main()).complete(Prompt("", [UserMessage("Word. " * 9000)]), print)
    assert raised.value.code == "context_overflow"
    home.configure({"model.name": "absent"})
    with pytest.raises(TabwrightError, match="no model named absent"):
        await app.services.models.test()
