import pytest

from tabwright.errors import TabwrightError
from tabwright.events import Answered, Question
from tests.support.scripted_model import call

COLOURS = ["red", "أخضر", "blue"]


@pytest.mark.parametrize(
    ("arguments", "typed", "answer"),
    [
        ({}, "teal", "teal"),
        ({"options": COLOURS}, "blue", "blue"),
        ({"options": COLOURS}, "teal", "teal"),
        ({"options": COLOURS, "multiple": "true"}, '["red", "أخضر"]', '["red","أخضر"]'),
        ({"options": COLOURS, "multiple": True}, "teal", '["teal"]'),
    ],
)
async def test_the_answer_is_a_string(chat, model, arguments, typed, answer):
    model.will(call("ask_user", question="Which colour?", **arguments), "Done")
    chat.answers.append(typed)
    await chat.say("Paint")
    [question] = chat.of(Question)
    assert (question.question, question.options) == ("Which colour?", arguments.get("options", []))
    assert chat.results == [{"answer": answer}]


async def test_an_unanswered_question_times_out_and_closes(chat, model, home):
    home.configure({"tools.ask_user.timeout_secs": 0.05})
    model.will(call("ask_user", question="Which colour?"), "Done")
    await chat.say("Paint")
    [question] = chat.of(Question)
    assert chat.results == [{"answer": None, "reason": "timeout"}]
    assert chat.of(Answered) == [Answered(question.id, None)]
    with pytest.raises(TabwrightError, match="no longer open"):
        chat.conversation.questions.answer(question.id, "late")


async def test_an_open_question_is_there_for_a_panel_that_opens_later(chat, model):
    model.will(call("ask_user", question="Which colour?"))
    await chat.send("Paint")
    [question] = await chat.until(lambda: chat.of(Question))
    assert chat.conversation.events()[-1] == question


async def test_with_nobody_to_ask_the_model_is_told_to_decide(use):
    assert (await use("ask_user", question="Which colour?"))["code"] == "unavailable"
