"""A small model's runs, with its replies scripted. Outcomes are judged by the server and the page."""

import asyncio
import json
from urllib.parse import parse_qsl

import jsonschema
import pytest

from tabwright.agent.user_input import UserInput
from tabwright.events import (
    Approval,
    Citation,
    Done,
    Failed,
    Notice,
    Question,
    Retracted,
    Text,
    ToolCalled,
    ToolFinished,
    UserSaid,
)
from tests.support.chat import Chat
from tests.support.site import json_response

pytestmark = pytest.mark.sampled_in_chromium  # the host decides nearly all of this
MENU = """<header><nav><a href=/a>Home</a> <a href=/b>Shop</a></nav>
    <form action=/search><input type=search name=q aria-label=Search><button>Go</button></form></header>"""
FORM = """<form method=post action=/sent><label>Name <input name=name required></label>
    <label>Email <input name=email type=email required></label> <label>Phone <input name=phone type=tel></label>
    <label>Size <select name=size><option value="">Choose<option>Small<option>Large, tall</select></label>
    <fieldset><legend>Delivery</legend><label><input type=radio name=by value=post> Post</label>
    <label><input type=radio name=by value=van> Van</label></fieldset>
    <label><input type=checkbox name=gift> Gift wrap</label> <button disabled>Save</button> <button>Order</button></form>"""
ORDER = "Order a large one by van, gift wrapped. I'm Ada King, ada@example.org"
VALUES = {
    "Name": "Ada King",
    "Email": "ada@example.org",
    "Phone": "",
    "Size": "Large, tall",
    "Delivery": "Van",
}
RECEIVED = {"name": "Ada King", "email": "ada@example.org", "size": "Large, tall", "by": "van", "gift": "on"}
FILLER = "".join(
    f"<p>{f'The gardens of district {number} are watered by canals and kept by volunteers. ' * 5}"
    for number in range(60)
)
ARTICLE = f"{MENU}<main><h1>The island</h1>{FILLER}<p>The last ferry leaves from pier 42 at midnight.</main>"


@pytest.fixture
def chat(browser, app, model, home):
    home.configure({"model.small": True})
    return Chat(app, "auto")


def reply(value):
    """Only what the request's schema allows, as a server with structured output would see to."""

    def checked(request):
        jsonschema.validate(value, schema_of(request))
        return json.dumps(value)

    return checked


def kind(name):
    return reply({"kind": name})


def plan(values=None, *clicks, **boxes):
    return reply(({"fill": values} if values else {}) | boxes | {"click": list(clicks)})


def order(values, *clicks):
    return plan(values, *clicks, tick=["Gift wrap"])


DONE = reply({"done": True})


def schema_of(request):
    return request["response_format"]["json_schema"]["schema"]


def asked(request):
    return request["messages"][-1]["content"]


def sent(site):
    return [dict(parse_qsl(one.body.decode())) for one in site.requests if one.path == "/sent"]


def tools(chat):
    return [event.name for event in chat.of(ToolCalled)]


def shown(chat):
    text = ""
    for event in chat.of(Text | Retracted):
        text = text + event.delta if isinstance(event, Text) else ""
    return text


async def test_a_form_takes_remembered_details_and_offers_those_of_a_like_name(chat, show, model, site, use, home):
    for name, value in {"E-mail": "ada@example.org", "Full name": "Ada King", "Shoe": "38"}.items():
        await use("remember", name=name, value=value)
    site.add("/sent", "Thanks")
    blank = dict.fromkeys(VALUES, "")
    guessed, known = {"Name": "Jo", "Email": "jo@example.com"}, {"Name": "Ada King", "Email": "ada@example.org"}
    model.will(plan(blank | guessed, "Order", tick=[]), plan(blank | known, "Order", tick=[]), DONE)
    chat.reply, chat.otherwise = "Ada King", "conversation"
    await chat.say("Fill in this form", show(url=site.add("/form", FORM)).id)
    (home.paths.data / "details.json").unlink()
    assert sent(site) == [{"name": "Ada King", "email": "ada@example.org"}]
    assert [question.options for question in chat.of(Question)] == [["Ada King"]]
    assert [approval.concerns[0].sources for approval in chat.of(Approval)] == [["remembered details"]]
    assert "Shoe" not in json.dumps(model.prompts)


async def test_talk_calls_no_tool_and_remembers(chat, show, model):
    page = show(ARTICLE)
    model.will(kind("chat"), "Hello!", kind("chat"), "Bonjour !")
    await chat.say("Say hello", page.id)
    assert await chat.say("In French", page.id) == Done("Bonjour !")
    assert not tools(chat)
    assert [one["content"] for one in model.prompts[-1]["messages"][1:]] == ["Say hello", "Hello!", "In French"]


async def test_an_answer_rests_on_a_passage_from_the_end_of_a_long_page(chat, show, model):
    page = show(ARTICLE)
    model.will(kind("question"), ["The ", "ferry leaves from pier 42."])
    ending = await chat.say("Where does the last ferry leave from?", page.id)
    assert ending.text == shown(chat) == "The ferry leaves from pier 42."
    assert "pier 42" in asked(model.prompts[-1]) and len(asked(model.prompts[-1])) < 2000
    [citation] = chat.of(Citation)
    assert "pier 42" in citation.passage and (citation.tab_id, citation.url) == (page.id, page.url)


@pytest.mark.parametrize(
    ("question", "written", "told"),
    [
        ("What does the ferry cost?", ["The text ", "doesn't say."], "I couldn't find that in “Test”"),
        ("What does the ferry cost?", ["It costs ", "$750."], "I couldn't find a sure answer"),
        ("渡轮票多少钱？", "The text doesn't say.", "没有找到答案"),
    ],
)
async def test_no_answer_and_a_made_up_figure_are_said_to_be_none(chat, show, model, question, written, told):
    model.will(kind("question"), written)
    ending = await chat.say(question, show(ARTICLE).id)
    assert told in ending.text and ending.text == shown(chat)


async def test_a_summary_draws_on_every_part_within_its_budget(chat, show, model):
    model.will("Gardens.")
    assert (await chat.say("Summarise", show(ARTICLE).id)).text == "Gardens."
    text = asked(model.prompts[-1])
    assert len(text) < 4000 and "Shop" not in text
    for start in range(0, 60, 10):
        assert any(f"district {number} " in text for number in range(start, start + 10))
    assert "key sentences" in chat.of(Notice)[0].message


async def test_attached_tabs_and_files_are_read_too(chat, show, model, browser):
    browser.call("opfs_write", path="notes.txt", content="Nothing here.\n" * 3000 + "The gate code is 7731.\n")
    model.will(kind("question"), "It is 7731.")
    other = show("<p>The gate code is changed each week.")
    await chat.say("What is the gate code?", show(ARTICLE).id, attached_ids=[other.id], files=["notes.txt"])
    assert "The gate code is changed each week." in asked(model.prompts[-1])
    assert [one.path for one in chat.of(Citation)] == ["notes.txt"]


async def test_a_search_reads_its_results_and_links_them(chat, site, model, home):
    found = [{"title": "Ferry [times]", "url": site.add("/ferry", ARTICLE), "content": "Boats"}]
    site.add("/search", json_response({"results": found}))
    home.configure({"search.engine": "searxng", "search.searxng.base_url": site.origin, "search.fallback": []})
    chat.otherwise = "once"
    model.will(reply({"kind": "search", "query": "last ferry"}), "From pier 42.")
    ending = await chat.say("Search for the last ferry")
    assert ending.text == shown(chat) == f"From pier 42.\n\n- [Ferry \\[times\\]]({site.origin}/ferry)"
    assert tools(chat) == ["web_search", "web_fetch"]


async def test_a_form_is_chosen_filled_and_sent_after_its_review(chat, show, site, model):
    site.add("/sent", f"{MENU}<h1>Thanks</h1><p>Order *17* is in.")
    chat.conversation.set_mode("ask")
    chat.otherwise = "conversation"
    model.will(kind("action"), order(VALUES, "Order"), DONE)
    ending = await chat.say(ORDER, show(MENU + FORM).id)
    assert sent(site) == [RECEIVED]
    assert [approval.concerns[0].kind for approval in chat.of(Approval)] == ["act", "consequential"]
    assert ending.text.endswith("- Clicked “Order”\n\nThe page now says:\n> Thanks / Order \\*17\\* is in.")
    offered = schema_of(model.prompts[1])["properties"]
    assert offered["fill"]["properties"]["Size"] == {"enum": ["Small", "Large, tall", ""]}
    assert offered["click"]["items"]["enum"] == ["Name", "Email", "Phone", "Order"]


async def test_a_made_up_value_is_never_typed_and_a_needed_one_is_asked_for(chat, show, site, model):
    site.add("/sent", "Thanks")
    chat.answers.append("king@example.org")
    rest = {"Email": "king@example.org", "Phone": ""}
    model.will(kind("action"), order(VALUES | {"Phone": "555 0100"}, "Order"), plan(rest, "Order"), DONE)
    ending = await chat.say(ORDER.removesuffix(", ada@example.org"), show(FORM).id)
    assert [one.question for one in chat.of(Question)] == ["What should “Email” be?"]
    assert sent(site) == [RECEIVED | {"email": "king@example.org"}]
    assert "I left “Phone” as it was" in ending.text


async def test_a_password_is_not_asked_for_in_the_chat(chat, show, site, model):
    page = show("<form method=post action=/sent><input aria-label=Password type=password required><button>In</button>")
    model.will(kind("action"), plan({"Password": "hunter2"}, "In"))
    assert "Type that into the page yourself" in (await chat.say("Log in", page.id)).text
    assert tools(chat) == ["get_tab_content"]


async def test_a_form_that_comes_back_empty_is_not_sent_again(chat, show, site, model):
    site.add("/sent", f"<p>Thanks.{FORM}")
    model.will(kind("action"), order(VALUES, "Order"), order(VALUES, "Name"))
    await chat.say(ORDER, show(FORM).id)
    assert sent(site) == [RECEIVED] and tools(chat).count("fill") == 5


async def test_a_refused_value_sends_nothing_and_is_not_reported_as_done(chat, show, site, model):
    page = show("<form method=post action=/sent><input aria-label=Code name=code maxlength=3><button>Go</button>")
    model.will(kind("action"), plan({"Code": "12345"}, "Go"), plan({"Code": "12345"}, "Go"), plan(None, "Go"))
    ending = await chat.say("Send code 12345", page.id)
    assert "at most 3 characters" in asked(model.prompts[2])
    assert not sent(site)
    assert ending.reason == "unfinished" and "at most 3 characters" in ending.text


async def test_a_denial_ends_the_job(chat, show, site, model):
    chat.conversation.set_mode("ask")
    model.will(kind("action"), order(VALUES, "Order"))
    ending = await chat.say(ORDER, show(FORM).id)
    assert tools(chat) == ["get_tab_content", "fill"] and len(chat.of(Approval)) == 1
    assert ending.text.startswith("I couldn't finish this.")


async def test_a_page_that_never_ends_is_left_after_a_few_rounds(chat, show, model):
    page = show(
        "<script>let n = 0; onclick = () => document.body.innerHTML = `<button>Step ${++n}</button>`</script><button>Step 0</button>"
    )
    model.will(*(plan(None, f"Step {number}") for number in range(20)))
    ending = await chat.say("Press on to the end", page.id)
    assert ending.reason == "step_limit" and page.run("return n") == 6


async def test_namesakes_are_told_apart_by_their_rows(chat, show, model):
    rows = "".join(
        f"<tr><td>{name}<td><button onclick='window.gone=`{name}`'>Cancel</button>" for name in ("Home", "Trial")
    )
    page = show(f"<table>{rows}</table>")
    model.will(kind("action"), plan(None, "Cancel (Trial)"))
    assert "shows nothing new" in (await chat.say("Cancel the trial", page.id)).text
    assert page.run("return gone") == "Trial"


async def test_a_reply_that_names_no_real_control_runs_nothing(chat, show, model):
    model.will(*['{"click": ["Delete all"]}'] * 2)
    ending = await chat.say("Press it", show("<button>Go</button>").id)
    assert isinstance(ending, Failed) and ending.code == "model_format"
    assert tools(chat) == ["get_tab_content"]


async def test_a_stray_click_after_the_forms_button_is_dropped(chat, show, model):
    form = "<form onsubmit='window.done = 1; return false'><input aria-label=Name><button>Join</button></form>"
    page = show(f"{form}<button onclick='window.done = 2'>Leave</button>")
    model.will(kind("action"), plan({"Name": "Ada"}, "Join", "Leave"))
    await chat.say("Sign up Ada", page.id)
    assert page.run("return done") == 1


async def test_dictated_clicks_need_no_model(chat, show, model):
    page = show(
        "<script>said = []</script>"
        + "".join(f"<button onclick='said.push(this.innerText)'>{name}</button>" for name in ("Ok", "ok", "Go on"))
    )
    ending = await chat.say('Click on the "ok" button, then press go on.', page.id)
    assert (page.run("return said"), model.prompts, ending.reason) == (["ok", "Go on"], [], "finished")


async def test_a_form_that_is_not_to_be_sent_offers_no_way_to_send_it(chat, show, site, model):
    model.will(order(VALUES))
    ending = await chat.say(f"Fill this in, but do NOT submit it. {ORDER}", show(FORM).id)
    assert "Order" not in schema_of(model.prompts[0])["properties"]["click"]["items"]["enum"]
    assert not sent(site) and ending.text.endswith("I pressed no button.")


async def test_a_message_during_a_job_and_continue_send_nothing_again(chat, show, site, model):
    site.add("/sent", f"<p>Thanks.{FORM}")
    page = show(FORM)

    def after_the_click(then):
        def listen(event):
            if isinstance(event, ToolFinished) and event.name == "click":
                chat.conversation.listeners.remove(listen)
                then()

        chat.conversation.listeners.append(listen)

    after_the_click(lambda: chat.conversation.send(UserInput(UserSaid("steer", "thanks"))))
    model.will(kind("action"), order(VALUES, "Order"), kind("chat"), "You're welcome.")
    assert (await chat.say(ORDER, page.id)).text == "You're welcome."
    assert len(sent(site)) == 1 and "Clicked “Order”" in shown(chat)

    stops = []
    after_the_click(lambda: stops.append(asyncio.create_task(chat.conversation.stop())))
    model.will(kind("action"), order(VALUES, "Order"), kind("action"))
    assert (await chat.say(ORDER, page.id)).reason == "stopped"
    chat.answers.append("No")
    chat.conversation.resume()
    assert (await chat.conversation.ended()).reason == "unfinished"
    assert len(sent(site)) == 2 and "twice" in chat.of(Question)[0].question


async def test_a_failure_after_the_form_was_sent_still_says_that_it_was(chat, show, site, model):
    site.add("/sent", "Thanks <button>More</button>")
    model.will(kind("action"), order(VALUES, "Order"), "{}", "{}")
    ending = await chat.say(ORDER, show(FORM).id)
    assert ending.reason == "unfinished" and "Clicked “Order”" in ending.text and sent(site) == [RECEIVED]


async def test_a_job_for_another_address_is_done_there(chat, show, site, model):
    site.add("/sent", "Thanks")
    here = show(FORM.replace("/sent", "/wrong"))
    model.will(kind("action"), kind("action"), order(VALUES, "Order"), DONE)
    await chat.say(f"On {site.add('/shop', FORM)} : {ORDER}", here.id)
    assert sent(site) == [RECEIVED] and 'textbox "Name" required' in here.read()


async def test_a_pasted_text_is_the_source_and_its_links_are_left_alone(chat, show, site, model):
    model.will("About fees.")
    pasted = (
        f"{'Our fees will rise in the spring. ' * 10}The middle matters. {'Call us. ' * 30} Leave: {site.origin}/leave"
    )
    await chat.say(f"Summarise this email: {pasted}", show(ARTICLE).id)
    assert not tools(chat) and "The middle matters." in asked(model.prompts[-1])


async def test_a_search_box_without_a_button_and_a_list_of_several_choices(chat, show, site, model):
    site.add("/sent", "Found")
    colours = "<select multiple name=c aria-label=Colours><option selected>Red<option>Blue<option>Green</select>"
    page = show(f"<form method=post action=/sent>{colours}<input type=search name=q aria-label=Find></form>")
    model.will(kind("action"), plan({"Colours": ["Red", "Green"], "Find": "lamps"}, "Enter key"), DONE)
    await chat.say("Look here for lamps, in green too", page.id)
    assert "(now Red)" in asked(model.prompts[1])
    assert [one.body for one in site.requests if one.path == "/sent"] == [b"c=Red&c=Green&q=lamps"]
