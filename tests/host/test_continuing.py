"""An export joins a cut answer with its continuation, as the panel does."""

import json
from pathlib import Path

import pytest

from tabwright.agent.continuing import continued
from tabwright.agent.export import as_markdown
from tests.support.chat import Chat
from tests.support.site import Response

CASES = json.loads((Path(__file__).parents[1] / "extension/continuations.json").read_bytes())


@pytest.mark.parametrize("case", CASES, ids=[case["case"] for case in CASES])
def test_the_host_joins_as_the_panel_does(case):
    assert continued(case["start"], case["rest"]) == case["whole"]


async def test_a_table_that_was_cut_twice_is_exported_as_one(app, model):
    def cut(text):
        event = {"choices": [{"delta": {"content": text}, "finish_reason": "length"}]}
        return Response(f"data: {json.dumps(event)}\n\n", "text/event-stream")

    def exported():
        return as_markdown("List", chat.conversation.events()).partition("## Tabwright\n\n")[2]

    model.will(cut("| A | B |\n|-|-|\n| x | 12"), cut("50 |\n| y | 3"), "| y | 34 |")
    await (chat := Chat(app)).say("List")
    chat.conversation.resume()
    await chat.conversation.ended()
    assert exported() == "| A | B |\n|-|-|\n| x | 1250 |\n| y | 3\n\n> Ended early: length.\n"
    chat.conversation.resume()
    await chat.conversation.ended()
    assert exported() == "| A | B |\n|-|-|\n| x | 1250 |\n| y | 34 |\n"
