import base64
import json
import sqlite3
import time
from contextlib import closing
from unittest import mock

import pytest

from tabwright.agent.export import as_json, as_markdown
from tabwright.app import open_app
from tabwright.errors import TabwrightError
from tabwright.events import Done, PageRef, Text, ToolCalled, ToolFinished, UserSaid
from tabwright.store.history import Heading
from tests.support.chat import Chat
from tests.support.scripted_model import call, results
from tests.support.settings_page import SettingsPage


@pytest.fixture
def talk(app, model):
    async def talk(question, *replies):
        model.will(*replies)
        await (chat := Chat(app)).say(question)
        return chat.conversation

    return talk


def stored_bytes(home):
    return b"".join(file.read_bytes() for file in (home.paths.data / "history").iterdir())


async def test_another_process_opens_a_conversation_whole_with_its_tasks(app, home, model, talk):
    first = await talk("Plan a trip", ["Let me ", "see.", call("create_task", subject="Pack")], "Planned")
    async with open_app(home.paths, app.services.browser) as other:
        again = other.conversations.get(first.id)
        assert again.events() == first.events()
        assert Text("Let me see.") in again.events()
        model.will(call("update_task", task_id="1", status="completed"), "Yes")
        await Chat(other, conversation=again).say("All done?")
    assert model.prompts[2]["messages"][:4] == model.prompts[1]["messages"]
    assert results(model.prompts[3])[0]["status"] == "completed"
    assert first.events()[-1] == Done("Yes")


async def test_a_conversation_runs_in_one_process_at_a_time(app, home, model):
    model.will(call("ask_user", question="Which?"))
    await (chat := Chat(app)).send("Choose")
    await chat.until(lambda: chat.conversation.questions.open)
    async with open_app(home.paths, app.services.browser) as other:
        second = Chat(other, conversation=other.conversations.get(chat.conversation.id))
        with pytest.raises(TabwrightError, match="another browser or terminal"):
            await second.send("Me too")
    assert chat.conversation.running


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("LIGHTHOUSE", [0]),
        ("cafe", [0]),
        ("house coast", [0]),
        ("قهوة", [1]),
        ("咖啡", [2]),
        ("best", [2, 0]),
        ('" OR NEAR( * %', []),
        ("", [2, 1, 0]),
    ],
)
async def test_search_finds_questions_and_answers_newest_first(app, talk, query, found):
    conversations = [
        await talk("Best café on the coast?", "By the lighthouse."),
        await talk("أين أجد قَهْوَة؟", "هنا"),
        await talk("哪里有好咖啡？", "The best is here."),
    ]
    assert [one.id for one in app.conversations.history.newest(query)] == [conversations[index].id for index in found]


async def test_a_new_title_is_found(app, talk):
    conversation = await talk("Hello", "Hi")
    app.conversations.history.rename(conversation.id, "Greetings")
    assert [one.title for one in app.conversations.history.newest("greet")] == ["Greetings"]


async def test_a_deleted_conversation_leaves_no_text_on_disk(app, home, talk):
    kept, deleted = await talk("Keep this", "Kept"), await talk("My diagnosis is xerostomia", "Noted")
    assert b"xerostomia" in stored_bytes(home)
    await app.conversations.delete([deleted.id])
    assert [one.id for one in app.conversations.history.newest()] == [kept.id]
    assert b"xerostomia" not in stored_bytes(home)


async def test_only_conversations_past_the_retention_time_expire(app, home, talk):
    with mock.patch("tabwright.store.history.time.time_ns", return_value=time.time_ns() - 31 * 86_400 * 10**9):
        await talk("Old", "Yes")
    recent = await talk("Recent", "Yes")
    await app.conversations.delete_expired()
    assert len(app.conversations.history.newest()) == 2
    home.configure({"history.keep_days": 30})
    await app.conversations.delete_expired()
    assert [one.id for one in app.conversations.history.newest()] == [recent.id]


async def test_questions_and_all_answers_are_found_and_exported(app, model):
    ask = call("ask_user", question="Which harbour?", options=["Bergen", "Narvik"], multiple=True)
    model.will(ask, call("agent", prompt="Dig", description="Tides"), "Highest at noon", "Ready")
    chat = Chat(app)
    chat.reply = '["Narvik", "Tromsø"]'
    await chat.say("Plan")
    for query in ("harbour", "bergen", "tromsø", "noon"):
        assert [one.id for one in app.conversations.history.newest(query)] == [chat.conversation.id]
    markdown = as_markdown("Title", chat.conversation.events())
    assert markdown.count("Which harbour?") == 1
    assert "**Your answer:** Narvik, Tromsø" in markdown
    assert "**Sub-agent “Tides” answered**\n\nHighest at noon" in markdown


def test_an_export_names_the_tabs_and_counts_inner_calls():
    events = [
        UserSaid("1", "Go", [PageRef(1, "https://shop.example/a", "A *big* shop")], ["notes.txt"]),
        ToolCalled("script", "run_tools", {}),
        ToolCalled("table", "read_table", {}, "script"),
        ToolCalled("next", "click", {}, "table"),
        ToolFinished("next", "click", {"error": "Gone", "code": "not_found"}, parent="table"),
    ]
    markdown = as_markdown("Title", events)
    assert "- Tab: [A \\*big\\* shop](https://shop.example/a)\n- File: notes.txt" in markdown
    assert markdown.endswith("` run_tools {} ` (calls made: 2; failed: 1)\n")


async def test_an_image_is_stored_once_and_goes_with_the_last_chat_that_holds_it(app, home, model):
    home.configure({"model.vision": True})
    data = b"pixels of a private picture"
    url = f"data:image/png;base64,{base64.b64encode(data).decode()}"
    model.otherwise = "Seen"
    first, second = Chat(app), Chat(app)
    for chat in (first, first, second):
        await chat.say("Look", images=[url])
    await app.conversations.delete([first.conversation.id])
    assert (stored_bytes(home).count(data), base64.b64encode(data) in stored_bytes(home)) == (1, False)
    async with open_app(home.paths, app.services.browser) as other:
        again = other.conversations.get(second.conversation.id)
        await Chat(other, conversation=again).say("And now?")
        assert again.events()[0].images == [url]
    assert url in json.dumps(model.prompts[-1])
    await app.conversations.delete([second.conversation.id])
    assert data not in stored_bytes(home)


async def test_an_export_holds_the_conversation_and_loads_nothing(talk):
    reply = "![a](http://evil.example/a.png) <img src=http://evil.example/b>\n\n```html\n<img src=c>\n```"
    events = (await talk("# Not a <b>heading</b>", call("list_tasks"), reply)).events()
    markdown = as_markdown("Title", events)
    assert "\\# Not a \\<b\\>heading" in markdown
    assert "! [a](http://evil.example/a.png) &lt;img" in markdown
    assert "```html\n<img src=c>\n```" in markdown
    document = json.loads(as_json("Title", events))
    assert (document["version"], document["events"][-1]["text"]) == (1, reply)


async def test_a_history_of_a_newer_format_is_left_alone(app, home):
    with closing(sqlite3.connect(home.paths.private("history") / "history.db")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(TabwrightError, match="Update Tabwright"):
        app.conversations.history.newest()


async def test_a_chat_is_found_by_its_present_title_only(app):
    history, heading = app.conversations.history, Heading("a", "Fatura.pdf", "ask")

    def found():
        return [query for query in ("fatura", "京都", "lisbon", "thanks") if history.newest(query)]

    history.append(heading, [])
    assert found() == ["fatura"]
    history.rename("a", "京都の旅 thanks")
    history.append(heading, [], "Thanks")
    assert found() == ["京都", "thanks"]
    history.rename("a", "Lisbon")
    assert found() == ["lisbon", "thanks"]


@pytest.mark.parametrize("format", ["json", "markdown"])
@pytest.mark.parametrize("placeholder", ["none", "1234", "x", "ollama", "events"])
async def test_an_export_hides_real_keys_and_no_placeholder(app, talk, placeholder, format):
    said = "Order 1234567, box 1234 x 2: none in ollama events"
    for name, key in (("model.openai-compatible", placeholder), ("mcp.a.A", "tv_ly*9Qw"), ("mcp.a.B", "version")):
        await app.services.secrets.set(name, key)
    conversation = await talk(f"{said} tv_ly*9Qw, version, versions", "Done")
    exported = await SettingsPage(app).ask("history.export", conversation=conversation.id, format=format)
    if format == "json":
        assert list(json.loads(exported)) == ["version", "title", "events"]
    assert f"{said} [key], [key], versions" in exported.replace("\\", "")
