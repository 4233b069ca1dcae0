"""A job through Playwright MCP, with its default tools and settings, in a plain tool loop."""

import datetime
import json
from contextlib import closing

import httpx

from tests.bench.contenders import McpError, Playwright
from tests.bench.jobs.ending import MAX_STEPS, Ending, files_in
from tests.bench.jobs.job import Outcome
from tests.bench.jobs.meter import compact
from tests.support.waiting import wait

SYSTEM = (
    "You are an assistant that works in the user's browser, with the tools provided. "
    "You can make several calls in one reply, and they run in order. Answer briefly."
)


def play(home, app, task, request, meter):
    for path, content in task.files.items():
        (home.folder / path).write_bytes(content)
    with closing(Playwright(home)) as client:
        _enter(client, app, task.path)
        # The same facts that Tabwright puts before a message.
        tab = {"title": _evaluate(client, "document.title"), "url": _evaluate(client, "location.href")}
        lines = [f"[Today: {datetime.date.today():%A %Y-%m-%d}]", f"[Current tab: {compact(tab)}]"]
        lines += [f"[Attached file: {home.folder / path}]" for path in task.files]
        reason, answer = _converse(client, meter, "\n".join([*lines, request]))
        files = files_in(home.folder)
        client.ask("tools/call", name="browser_close", arguments={})
    return Ending(reason, Outcome(answer, files))


def _enter(client, app, path):
    def is_ready():
        try:
            return _evaluate(client, f"!!document.querySelector({json.dumps(app.entrance.ready)})")
        except AssertionError:  # the page was navigating
            return False

    client.open(app.origin + app.entrance.path)
    for number, (name, value) in enumerate(app.entrance.fields.items(), 1):
        client.evaluate(f"document.getElementsByName({json.dumps(name)})[0].value = {json.dumps(value)}")
        if number == len(app.entrance.fields):
            client.ask(
                "tools/call", name="browser_type", arguments={"target": f"[name={name}]", "text": value, "submit": True}
            )
    wait(is_ready, 180)
    if path != app.entrance.path.partition("?")[0] or app.entrance.fields:
        client.open(app.origin + path)
        wait(is_ready, 180)


def _evaluate(client, expression):
    return json.loads(client.evaluate(expression).partition("### Result\n")[2].partition("\n")[0])


def _converse(client, meter, request):
    tools = [
        {
            "type": "function",
            "function": {"name": tool["name"], "description": tool["description"], "parameters": tool["inputSchema"]},
        }
        for tool in client.ask("tools/list")["tools"]
    ]
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": request}]
    for _ in range(MAX_STEPS):
        body = {"model": meter.model.name, "tools": tools, "messages": messages}
        response = httpx.post(f"{meter.base_url}/chat/completions", json=body, timeout=None, trust_env=False)
        messages.append(reply := response.raise_for_status().json()["choices"][0]["message"])
        if not reply.get("tool_calls"):
            return "finished", reply.get("content") or ""
        images = []
        for call in reply["tool_calls"]:
            parts = _run(client, **call["function"])
            text = "\n".join(part["text"] for part in parts if part["type"] == "text")
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})
            images += [f"data:{part['mimeType']};base64,{part['data']}" for part in parts if part["type"] == "image"]
        if images:  # a tool's message can't hold one
            messages.append(
                {"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}} for url in images]}
            )
    return "step_limit", ""


def _run(client, name, arguments):
    try:
        return client.ask("tools/call", name=name, arguments=json.loads(arguments or "{}"))["content"]
    except (json.JSONDecodeError, McpError) as error:
        return [{"type": "text", "text": f"Error: {error}"}]
