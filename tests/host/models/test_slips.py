"""Replies of the wrong form, on every wire: put right, asked for again, or reported."""

import json
import random
import time

import pytest

from tabwright.errors import TabwrightError
from tabwright.events import Notice, Retracted, Thinking, Usage
from tabwright.models.base import Prompt, ReplyFormat, ToolSpec
from tabwright.models.slips.repair import repair, separate_thinking
from tabwright.models.turn import Looping, Turn
from tabwright.store.messages import AssistantMessage, ToolCall, ToolMessage, UserMessage
from tests.host.models.replies import APIS, reply, shown

TOOLS = [ToolSpec(name, "A tool.", {"type": "object", "properties": {}}) for name in ("find", "list_tabs")]
ASKED = Prompt("System", [UserMessage("Hi")], TOOLS)
CALL = '{"name": "find", "arguments": {"q": "é"}}'
OTHER = '{"name": "list_tabs", "arguments": {}}'
TAGGED = f"<tool_call>\n{CALL}\n</tool_call>"
QWEN = "<function=find>\n<parameter=q>\né\n</parameter>\n</function>"
FIND, BOTH = [("find", {"q": "é"})], [("find", {"q": "é"}), ("list_tabs", {})]
LOOP = "I will open the page.\nThen I will read it.\n\n"

# The reply, the words that stay, and the calls.
CALLS = [
    *(
        (text, "", FIND)
        for text in (
            CALL,
            f"\n {CALL}\n",
            f"```json\n{CALL}\n```",
            f"```\n{TAGGED}```",
            f"```json\n{CALL}",
            CALL.replace("arguments", "parameters"),
            json.dumps({"arguments": {"q": "é"}, "name": "find"}, indent=4),
            json.dumps({"name": "find", "arguments": '{"q": "é"}'}),
            f'{{"tool_calls": [{{"id": "1", "type": "function", "function": {CALL}}}]}}',
            TAGGED,
            f"<tool_call>{CALL}",
            f"{CALL}\n</tool_call>",
            QWEN,
            f"<tool_call>\n{QWEN}\n</tool_call>",
            '<function=find>{"q": "é"}</function>',
            f"<|python_tag|>{CALL}",
            f"<think>I could {OTHER}</think>\n{TAGGED}",
            f"I should look.\n</think>\n\n{CALL}",
        )
    ),
    *(
        (text, "", BOTH)
        for text in (
            f"[{CALL}, {OTHER}]",
            f"{CALL}\n{OTHER}",
            f"{CALL}; {OTHER}",
            f"```json\n{CALL}\n```\n```json\n{OTHER}\n```",
            f'{TAGGED}<tool_call>{{"name": "list_tabs"}}</tool_call>',
            f"[TOOL_CALLS] [{CALL}, {OTHER}]",
            '[TOOL_CALLS]find[ARGS]{"q": "é"}[TOOL_CALLS]list_tabs[ARGS]{}',
        )
    ),
    (f"I will look.\n\n{CALL}", "I will look.", FIND),
    (f"I will look. {TAGGED}", "I will look.", FIND),
    (f"Let me use `find`:\n{TAGGED}", "Let me use `find`:", FIND),
    (f"First.\n{TAGGED}\nSecond.\n<tool_call>{OTHER}", "First.\n\nSecond.", BOTH),
    ('{"name": "find", "arguments": {"q": "a\n```\n</tool_call>"}}', "", [("find", {"q": "a\n```\n</tool_call>"})]),
]
# The reply, its thinking and its answer.
THOUGHTS = [
    ("\n<think>a < b</think>\n\nYes.", "a < b", "Yes."),
    ("<think>On `</think>`.</think>It ends.", "On `</think>`.", "It ends."),
    ("<think>```\nx\n```</think>Yes.", "```\nx\n```", "Yes."),
    ("Let me see.\n</think>\n\nYes.", "Let me see.\n", "Yes."),
    ('They said "hi".</think>Yes.', 'They said "hi".', "Yes."),
    ("Let me see. </think>\nYes.", "Let me see. ", "Yes."),
    ("</think>\n\nYes.", "", "Yes."),
]
ANSWERS = [
    "<",
    "<thinker> is no tag.",
    "The </think> tag ends what <think> begins.",
    "</think> ends the reasoning.",
    "It ends with </think>",
    "结束标签</think>表示推理结束。",
    "Use `<think>` and `</think>`.",
    "So:\n```\nreasoning\n</think>\n```",
    "So:\n\n<think>\nreasoning\n</think>\n\nanswer",
    '{"output": "Hmm.</think>Yes."}',
    "> Hmm.\n> </think>",
    "<tool_call> tags hold a call.",
    f"Write `{CALL}`",
    f"`<tool_call>{CALL}</tool_call>`",
    f"The call {CALL} would search.",
    f"Qwen writes <tool_call>{CALL}</tool_call>",
    f"{CALL} is a call.",
    f"> {CALL}",
    f"Such as\n\n    {CALL}",
    f"For example:\n```json\n{CALL}\n```\nThat would search.",
    f"For example:\n```xml\n{TAGGED}\n```\nThat would search.",
    f"```python\ncall = {CALL}\n```",
    f'{{"steps": [\n{CALL}\n]}}',
    '{"name": "find"}',
    '{"name": "find", "description": "A tool.", "parameters": {}}',
    'The record is:\n{"name": "Ada", "arguments": {}}',
    "| a. b | c |\n" * 1000,
    "```\n" + "    print('the same line')\n" * 1000 + "```",
    "0,0,0,0,0,0\n" * 1000,
    "".join(f"Row {number} is in stock. It ships today.\n" for number in range(1000)),
    "I will not talk in class.\n" * 100,
]
DOUBTFUL = [
    f"For example:\n```json\n{CALL}\n```",
    f"A call looks like this:\n{CALL}",
    f"{TAGGED}\nThe page says that it is sunny.",
    f"Qwen writes: <tool_call>{CALL}</tool_call>",
    'It goes:\n<tool_call>\n{"name": NAME}\n</tool_call>',
    '{"name": "web_lookup", "arguments": {}}',
]
SLIPS = [
    ("", "model_empty"),
    (" \n\t", "model_empty"),
    ("<think>Hmm.</think>\n", "model_empty"),
    ("Hmm.\n</think>", "model_empty"),
    ("<think>Hmm, </thi", "model_thinking_unclosed"),
    (f"<think>Perhaps\n{TAGGED}", "model_thinking_unclosed"),
    ("<tool_call>", "model_broken_call"),
    ("I will look.\n<tool_call>\n{'name': 'find'}\n</tool_call>", "model_broken_call"),
    ('<tool_call>{"name": "find", "arguments": "{oops"}</tool_call>', "model_broken_call"),
    (f"{TAGGED}\n<tool_call>{OTHER[:-3]}", "model_broken_call"),
    (CALL[:-1], "model_broken_call"),
    ("<function=find><parameter=q>é", "model_broken_call"),
    (TAGGED.replace("find", "fly"), "model_unknown_tool"),
    (f"[{CALL}, {OTHER.replace('list_tabs', 'fly')}]", "model_unknown_tool"),
]


def short(value):
    return repr(value)[:50]


def splits(text):
    """Whole, by characters, and at seeded random places."""
    chance = random.Random(text)
    yield [text]
    yield list(text)
    for _ in range(20 if len(text) < 1000 else 1):
        cuts = sorted(chance.choices(range(len(text) + 1), k=chance.randint(1, 8)))
        yield [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]


def outcome(text, prompt=ASKED):
    """The text, thinking, calls and slip of a reply, which no split of its stream may change."""
    outcomes = []
    for deltas in splits(text):
        events = []
        turn = Turn(events.append)
        try:
            for delta in deltas:
                turn.say(delta)
            turn.close()
        except Looping:
            turn.cut_loop()
        separate_thinking(turn)
        slip = repair(turn, prompt, asked_again=False)
        assert shown(events) == "".join(turn.text)
        calls = [(call.name, json.loads(call.arguments)) for call in turn.calls]
        outcomes.append((shown(events), shown(events, Thinking), calls, slip and slip.code))
        assert outcomes[-1] == outcomes[0], deltas
    return outcomes[0]


@pytest.mark.parametrize(("text", "words", "calls"), CALLS, ids=short)
def test_a_call_written_as_text_is_a_call_where_there_are_tools(text, words, calls):
    kept, _, found, slip = outcome(text)
    assert (kept, found, slip) == (words, calls, None)
    assert outcome(text, Prompt("", ASKED.messages))[2:] == ([], None)


@pytest.mark.parametrize(("text", "thinking", "answer"), THOUGHTS, ids=short)
def test_reasoning_is_kept_out_of_the_answer(text, thinking, answer):
    assert outcome(text) == (answer, thinking, [], None)


@pytest.mark.parametrize("text", ANSWERS, ids=short)
def test_an_answer_that_only_resembles_a_slip_is_left_alone(text):
    assert outcome(text) == (text, "", [], None)


@pytest.mark.parametrize("text", [CALL, TAGGED, f"It says this.\n\n{CALL}", f"```json\n{CALL}\n```"], ids=short)
def test_a_call_that_is_copied_from_a_page_is_a_quotation(text):
    page = json.dumps({"text": json.dumps(json.loads(CALL), indent=2, ensure_ascii=False)}, ensure_ascii=False)
    read = [AssistantMessage(tool_calls=[ToolCall("1", "list_tabs", "{}")]), ToolMessage("1", "list_tabs", page)]
    assert outcome(text, Prompt("", [*ASKED.messages, *read], TOOLS)) == (text, "", [], None)


@pytest.mark.parametrize(("text", "code"), [*SLIPS, *((text, "model_broken_call") for text in DOUBTFUL)], ids=short)
def test_a_slip_runs_nothing(text, code):
    assert outcome(text)[2:] == ([], code)


@pytest.mark.parametrize("unit", [LOOP, "I am sorry. ", "好的，我来看看。"])
def test_a_loop_is_cut_back_to_one_round(unit):
    text, _, _, slip = outcome(f"Here goes.\n{unit * 700}")
    assert (text.strip(), slip) == (f"Here goes.\n{unit}".strip(), None)


@pytest.mark.parametrize(
    "unit", ["`", "\\", '\\"', " ", "\n", "[", '{"name":', "<tool_call>", ". <function=a><parameter=b>", "```\n[", CALL]
)
def test_a_long_odd_reply_takes_linear_time(unit):
    turn = Turn(lambda event: None, text=[f'"{unit * (300_000 // len(unit))}\n{unit * 999} </think> x'])
    began = time.process_time()
    separate_thinking(turn)
    repair(turn, ASKED, asked_again=False)
    assert time.process_time() - began < 3


@pytest.mark.parametrize("api", APIS)
async def test_a_repaired_call_goes_back_as_a_call_and_not_as_text(server, api):
    model = server.model(api, reply("I will look.\n<tool_", TAGGED[6:], thinking="Hmm."), reply("Done."))
    message = (await model.complete(ASKED, server.emit)).message
    [call] = message.tool_calls
    assert (message.text, server.shown(), server.shown(Thinking)) == ("I will look.", "I will look.", "Hmm.")
    await model.complete(Prompt("", [*ASKED.messages, message, ToolMessage(call.id, "find", "{}")], TOOLS), server.emit)
    sent = json.dumps(server.bodies[1])
    assert (sent.count(call.id), "<tool_call>" in sent, "I will look." in sent) == (2, False, True)


@pytest.mark.parametrize("api", APIS)
async def test_a_slip_is_asked_for_again_with_a_note_and_both_requests_count(server, api):
    model = server.model(api, reply("<think>", "Hmm"), reply("Yes."))
    completion = await model.complete(ASKED, server.emit, retries=0)
    assert (completion.message.text, server.shown(), server.shown(Thinking)) == ("Yes.", "Yes.", "")
    assert ["never closed" in json.dumps(body) for body in server.bodies] == [False, True]
    assert [event for event in (*server.events, completion.usage) if isinstance(event, Usage)] == [Usage(30, 5)] * 2


@pytest.mark.parametrize(("text", "code"), {code: (text, code) for text, code in SLIPS}.values(), ids=short)
async def test_a_second_slip_is_an_error(server, text, code):
    with pytest.raises(TabwrightError, match="choose another model") as raised:
        await server.model("ollama", reply(text)).complete(ASKED, server.emit)
    assert (raised.value.code, len(server.bodies), server.shown()) == (code, 2, "")


async def test_a_doubtful_call_that_the_model_stands_by_is_its_answer(server):
    message = (await server.model("chat", reply(DOUBTFUL[0])).complete(ASKED, server.emit)).message
    assert (message.text, message.tool_calls, len(server.bodies)) == (DOUBTFUL[0], [], 2)
    assert isinstance(server.events[-1], Notice)


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (reply("<think>Hmm", cut=True), "model_thinking_cut"),
        (reply(thinking="Hmm", cut=True), "model_thinking_cut"),
        (reply(thinking=LOOP * 200), "model_looping"),
    ],
)
async def test_thinking_that_never_ends_is_an_error_at_once(server, answer, code):
    with pytest.raises(TabwrightError) as raised:
        await server.model("chat", answer).complete(ASKED, server.emit)
    assert (raised.value.code, len(server.bodies)) == (code, 1)


async def test_a_reply_that_is_cut_at_the_limit_stays_as_it_is(server):
    completion = await server.model("chat", reply(TAGGED, cut=True)).complete(ASKED, server.emit)
    assert (completion.message.text, completion.message.tool_calls, completion.stop_reason) == (TAGGED, [], "length")
    assert Retracted() not in server.events


@pytest.mark.parametrize("api", APIS)
async def test_a_loop_ends_as_a_length_limit_does(server, api):
    completion = await server.model(api, reply(*[LOOP] * 300)).complete(ASKED, server.emit)
    assert (completion.message.text, server.shown(), completion.stop_reason) == (LOOP, LOOP, "length")
    assert len(server.events) < 150


async def test_an_object_that_was_asked_for_loses_its_fence(server):
    narrow = Prompt("", ASKED.messages, reply=ReplyFormat(20, {"type": "object"}))
    completion = await server.model("chat", reply('```json\n{"a": true}\n```')).complete(narrow, server.emit)
    assert completion.message.text == '{"a": true}'
