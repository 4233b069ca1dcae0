"""Editing, retrying and steering, and what a conversation keeps over a restart."""

import threading

import pytest

from tabwright.agent.conversations import MAX_IDLE
from tabwright.agent.user_input import from_panel
from tabwright.app import open_app
from tabwright.errors import TabwrightError
from tabwright.events import Done, Failed, Steering, Text, Usage, UserSaid
from tests.support.chat import Chat
from tests.support.scripted_model import call, results


@pytest.fixture
def chat(app, model):
    return Chat(app)


async def say_instead(chat, number, text):
    said = [event for event in chat.conversation.events() if isinstance(event, UserSaid)][number]
    chat.conversation.send_instead(said.id, await from_panel(chat.app.services.browser, text))
    return await chat.conversation.ended()


def last_lines(prompt):
    return [(message["content"] or "call").splitlines()[-1] for message in prompt["messages"][1:]]


async def test_an_edit_is_a_version_of_the_same_chat_and_either_can_go_on(chat, app, model):
    model.will("One", "Two", "Three", "Four")
    await chat.say("First")
    await chat.say("Second")
    before = chat.conversation.events()
    await say_instead(chat, 1, "Edited")
    assert last_lines(model.prompts[-1]) == ["First", "One", "Edited"]
    [[old, _new]] = chat.conversation.view()[1].values()
    chat.conversation.switch_to(old)
    assert chat.conversation.events() == before
    await chat.say("More")
    assert last_lines(model.prompts[-1]) == ["First", "One", "Second", "Two", "More"]
    assert len(app.conversations.history.newest()) == 1


async def test_deleting_a_chat_leaves_none_of_its_versions(chat, app, model, home):
    model.otherwise = "Noted"
    await chat.say("xerostomia")
    for _ in range(3):
        await say_instead(chat, 0, "xerostomia")
    await app.conversations.delete([chat.conversation.id])
    assert not [file for file in (home.paths.data / "history").iterdir() if b"xerostomia" in file.read_bytes()]


async def test_a_title_follows_the_first_message_until_the_user_chooses_one(chat, app, model):
    model.otherwise = "Yes"
    await chat.say("Quinces")
    await say_instead(chat, 0, "Pears")
    assert app.conversations.history.newest()[0].title == "Pears"
    chat.conversation.rename("Fruit")
    await say_instead(chat, 0, "Plums")
    assert app.conversations.history.newest()[0].title == "Fruit"


async def test_a_version_has_only_its_own_tasks_and_sites(chat, model, site):
    model.will(call("create_task", subject="Old"), "Planned")
    await chat.say(f"Plan with {site.origin}")
    model.will([call("list_tasks"), call("web_fetch", url=site.origin)], "Refused")
    await say_instead(chat, 0, "Plan alone")
    assert (results(model.prompts[-1])[0], site.requests) == ([], [])


async def test_a_refused_edit_changes_nothing(chat, model, home):
    model.will("One")
    await chat.say("First")
    before = chat.conversation.events()
    with pytest.raises(TabwrightError, match="not in this conversation"):
        chat.conversation.switch_to("absent")
    home.paths.config_file.write_text("[model]\nprovider = nothing")
    with pytest.raises(TabwrightError, match="line 2"):
        await say_instead(chat, 0, "Edited")
    assert chat.conversation.events() == before


async def test_a_steered_run_keeps_its_order_and_its_results_for_a_retry(chat, model, site):
    gate = threading.Event()
    url = site.add("/", lambda request: gate.wait(60) and "Real result")
    model.will(["Looking", call("web_fetch", url=url)], "Une", "Deux")
    await chat.send(f"Read {url}")
    await chat.until(lambda: site.requests)
    await chat.send("In French")
    assert chat.conversation.events()[-1] == chat.of(Steering)[0]
    gate.set()
    await chat.conversation.ended()
    live = [event for event in chat.events if isinstance(event, UserSaid | Text | Usage | Done)]
    assert [event for event in chat.conversation.events() if type(event) in map(type, live)] == live
    assert await say_instead(chat, 1, "In French") == Done("Deux")
    assert model.prompts[2]["messages"] == model.prompts[1]["messages"]
    assert "Real result" in str(model.prompts[2])
    assert not [event for event in chat.conversation.events() if isinstance(event, Failed)]


async def test_words_typed_while_a_question_is_open_answer_it(chat, model):
    model.will(call("ask_user", question="Which file?"), "Done")
    await chat.send("Tidy up")
    await chat.until(lambda: chat.conversation.questions.open)
    await chat.say("This one", files=["notes.txt"])
    *_, answer, attached = model.prompts[-1]["messages"]
    assert answer["content"] == '{"answer":"This one"}'
    assert "notes.txt" in attached["content"]


async def test_a_chat_outlasts_being_unloaded_even_before_its_first_message(app, model):
    sequences = []
    app.conversations.listeners.append(lambda conversation, event: sequences.append(app.conversations.sequence))
    model.otherwise = "Yes"
    first = app.conversations.new("read")
    for text in ("One", "Two"):
        for _ in range(MAX_IDLE + 2):
            app.conversations.new()
        assert first.id not in app.conversations.loaded
        await Chat(app, conversation=app.conversations.get(first.id)).say(text)
    assert last_lines(model.prompts[-1]) == ["One", "Yes", "Two"]
    assert sequences == sorted(set(sequences))
    assert app.conversations.history.heading(first.id).mode == "read"


async def test_it_follows_what_another_process_does(chat, app, home, model):
    model.will("One", call("ask_user", question="Which?"), "Three")
    await chat.say("First")
    changes = []
    app.conversations.follow_others()
    app.conversations.watchers.append(lambda conversation, change: changes.append(change))
    async with open_app(home.paths, app.services.browser) as other:
        there = Chat(other, conversation=other.conversations.get(chat.conversation.id))
        there.conversation.set_mode("auto")
        assert app.conversations.follow_others()
        assert (changes, chat.conversation.scope.mode) == (["heading"], "auto")
        await there.send("Second")
        await there.until(lambda: there.conversation.questions.open)
        app.conversations.follow_others()
        with pytest.raises(TabwrightError, match="another browser or terminal"):
            chat.conversation.set_mode("read")
        await there.say("That")
        await other.conversations.delete([chat.conversation.id])
    app.conversations.follow_others()
    assert changes == ["heading", "events", "deleted"]
