"""What a small model says, with its replies scripted."""

import pytest

from tabwright.events import Citation, Done, Notice, Question, Text
from tests.support.guided import MENU, asked, kind, reply, tools
from tests.support.site import json_response

pytestmark = pytest.mark.sampled_in_chromium  # the host decides nearly all of this
FILLER = "".join(
    f"<p>{f'The gardens of district {number} are watered by canals and kept by volunteers. ' * 5}"
    for number in range(60)
)
ARTICLE = f"{MENU}<main><h1>The island</h1>{FILLER}<p>The last ferry leaves from pier 42 at midnight.</main>"


PRICES = [("Zephyr", "£1,229"), ("Torrent", "£989")]
SUPPORTED = reply({"right": True})


def answer(text):
    return reply({"answer": text})


def shown(chat):
    return "".join(event.delta for event in chat.of(Text))


@pytest.fixture
def engine(site, home):
    found = [{"title": "Ferry [times]", "url": site.add("/ferry", ARTICLE), "content": "Boats"}]
    site.add("/search", json_response({"results": found}))
    home.configure({"search.engine": "searxng", "search.searxng.base_url": site.origin, "search.fallback": []})
    return lambda: [one for one in site.requests if one.path.startswith("/search")]


async def test_talk_calls_no_tool_and_remembers(chat, show, model):
    page = show(ARTICLE)
    model.will(kind("chat"), "Hello!", kind("chat"), "Bonjour !")
    await chat.say("Say hello", page.id)
    assert await chat.say("In French", page.id) == Done("Bonjour !")
    assert not tools(chat)
    assert [one["content"] for one in model.prompts[-1]["messages"][1:]] == ["Say hello", "Hello!", "In French"]


async def test_the_kind_is_chosen_with_the_page_in_view(chat, show, model):
    rows = "".join(f"<tr><td>Pier<td>{number}" for number in range(5))
    model.will(kind("chat"), "Hi", kind("chat"), "Hi")
    await chat.say("Hello", show(f"{ARTICLE}<table>{rows}</table><input aria-label=Name>").id)
    await chat.say("Hello", show(f"{MENU}<p>Closed today").id)
    full, bare = model.prompts[0], model.prompts[2]
    assert (asked(full), asked(bare)) == ("Hello\nPage: Test (a form, a table, an article)", "Hello\nPage: Test")


async def test_an_answer_rests_on_a_passage_from_the_end_of_a_long_page(chat, show, model):
    page = show(ARTICLE)
    model.will(kind("question"), answer("The ferry leaves from pier 42."), SUPPORTED)
    ending = await chat.say("Where does the last ferry leave from?", page.id)
    assert ending.text == shown(chat) == "The ferry leaves from pier 42."
    assert "pier 42" in asked(model.prompts[1]) and len(asked(model.prompts[1])) < 2000
    [citation] = chat.of(Citation)
    assert "pier 42" in citation.passage and (citation.tab_id, citation.url) == (page.id, page.url)


@pytest.mark.parametrize(
    ("question", "replies", "told"),
    [
        ("What is the last ferry's fare?", [answer("")], "I couldn't find that in “Test”"),
        ("What is the last ferry's fare?", [answer("It costs $750.")], "I couldn't find a sure answer"),
        ("What is the last ferry's fare?", [answer("$42"), reply({"right": False})], "I couldn't find a sure answer"),
        ("渡轮票多少钱？", [reply({"question": "ferry fare"}), answer("")], "没有找到答案"),
    ],
)
async def test_an_answer_that_its_passage_does_not_bear_out_is_never_shown(chat, show, model, question, replies, told):
    model.will(kind("question"), *replies)
    ending = await chat.say(question, show(ARTICLE).id)
    assert told in ending.text and ending.text == shown(chat) and ending.reason == "unfinished"


async def test_a_summary_draws_on_every_part_within_its_budget(chat, show, model):
    model.will(kind("summary"), "Gardens.")
    assert (await chat.say("Summarise", show(ARTICLE).id)).text == "Gardens."
    text = asked(model.prompts[-1])
    assert len(text) < 4000 and "Shop" not in text
    for start in range(0, 60, 10):
        assert any(f"district {number} " in text for number in range(start, start + 10))
    assert "key sentences" in chat.of(Notice)[0].message


async def test_attached_tabs_and_files_are_read_too(chat, show, model, browser):
    browser.call("opfs_write", path="notes.txt", content="Nothing here.\n" * 3000 + "The gate code is 7731.\n")
    model.will(kind("question"), reply({"fact": "", "wins": "all"}), answer("It is 7731."), SUPPORTED)
    other = show("<p>The gate code is changed each week.")
    await chat.say("What is the gate code?", show(ARTICLE).id, attached_ids=[other.id], files=["notes.txt"])
    assert "The gate code is changed each week." in asked(model.prompts[2])
    assert [one.path for one in chat.of(Citation)] == ["notes.txt"]


async def test_a_search_waits_for_the_users_yes_and_links_its_results(chat, site, model, engine):
    query = reply({"query": "last ferry", "told": True})
    chat.otherwise = "once"
    chat.answers.extend(["No", "Search"])
    model.will(kind("google"), query, kind("google"), query, answer("From pier 42."), SUPPORTED)
    assert (await chat.say("Search for the last ferry")).reason == "unfinished" and not engine()
    ending = await chat.say("Search for the last ferry")
    assert ending.text == f"From pier 42.\n\n- [Ferry \\[times\\]]({site.origin}/ferry)" and len(engine()) == 1
    assert "“last ferry”" in chat.of(Question)[0].question


async def test_where_nobody_can_be_asked_words_for_a_form_are_not_searched_for(chat, show, model, engine):
    chat.conversation.leave_unattended()
    model.will(kind("google"), reply({"query": "Jo Park Kassel", "told": True}))
    await chat.say("Trag Jo Park aus Kassel ein", show("<form><input name=name><input name=town></form>").id)
    assert not tools(chat) and not engine()


async def test_what_it_cannot_do_it_says_at_once(chat, show, model):
    model.will(kind("impossible"))
    ending = await chat.say("Do my taxes", show(ARTICLE).id)
    assert ending.reason == "unfinished" and not tools(chat) and "record the job" in chat.of(Notice)[0].message


async def test_a_pasted_text_is_the_source_and_its_links_are_left_alone(chat, show, site, model):
    model.will(kind("summary"), "About fees.")
    pasted = (
        f"{'Our fees will rise in the spring. ' * 10}The middle matters. {'Call us. ' * 30} Leave: {site.origin}/leave"
    )
    await chat.say(f"Summarise this email: {pasted}", show(ARTICLE).id)
    assert not tools(chat) and "The middle matters." in asked(model.prompts[-1])


async def test_a_selection_is_translated_alone_and_a_long_page_is_declined(chat, show, model):
    page = show(f"{ARTICLE}<p id=part>Die Fähre fällt aus.")
    model.will(kind("translate"), kind("translate"), "The ferry is cancelled.")
    assert "Select the part" in (await chat.say("In English", page.id)).text
    page.run("getSelection().selectAllChildren(part)")
    assert (await chat.say("In English", page.id)).text == "The ferry is cancelled."
    assert asked(model.prompts[-1]) == "Text:\nDie Fähre fällt aus.\n\nRequest: In English"


async def test_tabs_are_compared_by_one_question_to_each(chat, show, model):
    first, second = (show(f"<script>document.title = '{name}'</script><p>It costs {price}.") for name, price in PRICES)
    each = [step for _, price in PRICES for step in (answer(f"It costs {price}."), SUPPORTED)]
    model.will(kind("question"), reply({"fact": "price", "wins": "least"}), *each)
    ending = await chat.say("Which is cheaper?", first.id, attached_ids=[second.id])
    assert ending.text.startswith("It is “Torrent”. It costs £989.") and "- Zephyr: It costs £1,229." in ending.text
    assert "989" not in asked(model.prompts[2])
