import asyncio
import json

import pytest

from tabwright.agent.batch import run_batch
from tabwright.errors import TabwrightError
from tabwright.phrases import verbatim
from tabwright.store.messages import ToolCall
from tabwright.tools.context import Caller
from tabwright.tools.result import ToolResult

READ_1, READ_2 = ("get_tab_content", {"tab_id": 1}), ("get_tab_content", {"tab_id": 2})
CLICK = ("click", {"selector": "#a"})
OPEN = ("open_tab", {"url": "https://a.example"})
WRITE = ("opfs_write", {"path": "a", "content": ""})


@pytest.mark.parametrize(
    ("first", "second", "together"),
    [
        (READ_1, READ_2, True),
        (READ_1, READ_1, False),
        (READ_1, ("click", {"selector": "#a", "tab_id": "1"}), False),
        (READ_1, ("click", {"selector": "#a", "tab_id": 1.0}), False),
        (READ_1, CLICK, False),
        (OPEN, CLICK, False),
        (WRITE, ("opfs_read", {"path": "a"}), False),
        (WRITE, READ_1, True),
        (READ_1, WRITE, True),
        (CLICK, ("shell", {"command": "ls downloads"}), False),
        (OPEN, ("read_table", {"path": "downloads/a.csv"}), False),
        (CLICK, ("execute_script", {"code": "", "target": "sandbox"}), True),
        (CLICK, ("web_fetch", {"url": "https://a.example"}), False),
        (READ_1, ("web_fetch", {"url": "https://a.example"}), True),
        (("agent", {"prompt": "a"}), ("agent", {"prompt": "b"}), True),
        (("agent", {"prompt": "a", "tab_id": 1}), READ_1, False),
    ],
)
async def test_calls_wait_only_for_what_they_share(first, second, together):
    order = []

    async def run(call):
        order.append(f"start {call.id}")
        await asyncio.sleep(0)
        order.append(f"end {call.id}")
        return ToolResult(None)

    calls = [ToolCall(id, name, json.dumps(given)) for id, (name, given) in zip("ab", (first, second), strict=True)]
    await run_batch(calls, Caller(), run, lambda call, result: None)
    assert order[:2] == ["start a", "start b" if together else "end a"]


FILL = ("fill", {"selector": "#a", "value": "x", "tab_id": 1})


@pytest.mark.parametrize(
    ("failing", "later", "is_skipped"),
    [
        (FILL, CLICK, True),
        (FILL, ("open_tab", {"url": "https://a.example", "tab_id": 1}), True),
        (FILL, ("click", {"selector": "#a", "tab_id": 2}), False),
        (FILL, READ_1, False),
        (FILL, OPEN, False),
        (OPEN, CLICK, True),
        (OPEN, FILL, False),
        (("wait_for", {"text": "Ready"}), FILL, True),
        (("fill", {"selector": "#a"}), CLICK, True),
        (("select_option", {}), CLICK, True),
        (READ_1, CLICK, False),
    ],
)
async def test_a_failed_step_skips_only_the_steps_that_build_on_it(failing, later, is_skipped):
    async def run(call):
        return ToolResult.failure(TabwrightError("not_found", verbatim("No"))) if call.id == "a" else ToolResult({})

    results = {}
    calls = [ToolCall(id, name, json.dumps(given)) for id, (name, given) in zip("ab", (failing, later), strict=True)]
    await run_batch(calls, Caller(default_tab=1), run, lambda call, result: results.update({call.id: result.value}))
    assert results["b"].get("code") == ("skipped" if is_skipped else None)
