import msgspec
import pytest

from tabwright.agent.small import presented
from tabwright.errors import TabwrightError
from tabwright.models.base import Prompt
from tabwright.store.messages import ToolMessage, UserMessage


def result(**fields):
    return ToolMessage("1", "tool", msgspec.json.encode(fields).decode(), is_error="error" in fields)


def shown(*messages):
    return presented(Prompt("System", [UserMessage("[Today: Monday]\nBuy tea"), *messages]))


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"tab_id": 1, "content": 'a\n"b"'}, 'a\n"b"'),
        ({"tab_id": 1, "content": "a", "next_offset": 9}, "a\n(More from offset 9.)"),
        ({"tab_id": 1, "changes": "Gone: a"}, "Gone: a"),
        ({"tab_id": 1, "content": "a", "warning": "Cut"}, '{"tab_id":1,"content":"a","warning":"Cut"}'),
        ({"content": "a"}, '{"content":"a"}'),
    ],
)
def test_a_page_comes_as_its_text(fields, text):
    assert shown(result(**fields)).messages[1].content == text


@pytest.mark.parametrize("last", [result(tab_id=1, content='"code":"denied"'), result(error="None", code="not_found")])
def test_the_request_follows_a_result(last):
    prompt = shown(last)
    assert prompt.urges_call
    assert prompt.messages[-1].text.startswith("Buy tea\n")


@pytest.mark.parametrize(
    "ending",
    [
        [],
        [result(**TabwrightError("denied", "No.").as_result()), result(tab_id=1, content="a")],
        [result(), UserMessage("[Tabwright: you are repeating calls]", from_host=True)],
        [result(), UserMessage("Stop. What did you find?")],
    ],
)
def test_no_call_is_urged_after_a_denial_a_warning_or_the_users_words(ending):
    prompt = shown(*ending)
    assert not prompt.urges_call
    assert len(prompt.messages) == 1 + len(ending)
