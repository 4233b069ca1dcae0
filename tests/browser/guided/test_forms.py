"""A small model's forms and clicks, with its replies scripted. Outcomes are judged by the server and the page."""

import asyncio
import json

import pytest
from selenium.webdriver import Keys

from tabwright.agent.user_input import UserInput
from tabwright.errors import TabwrightError
from tabwright.events import Approval, Failed, Question, ToolFinished, UserSaid
from tests.support.guided import MENU, asked, kind, reply, sent, tools
from tests.support.screen import Panel
from tests.support.site import Response
from tests.support.waiting import wait

pytestmark = pytest.mark.sampled_in_chromium  # the host decides nearly all of this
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
    "Gift wrap": "yes",
}
RECEIVED = {"name": "Ada King", "email": "ada@example.org", "size": "Large, tall", "by": "van", "gift": "on"}
DAYS = "".join(f"<input type=checkbox name=day value={day}> {day} " for day in ("Mon", "Tue", "Wed"))


@pytest.fixture(autouse=True)
def thanks(site):
    site.add("/sent", f"{MENU}<h1>Thanks</h1><p>Order *17* is in.")


def fill(values):
    return kind("fill"), reply(values)


def click(name, *, more=False):
    return reply({"click": name, "more": more})


def form(fields):
    return f"<form method=post action=/sent>{fields}<button>Go</button></form>"


def bodies(site):
    return [one.body.decode() for one in site.requests if one.path == "/sent"]


async def test_one_card_shows_all_fields_before_any_is_typed_and_stands_for_the_site(chat, show, site, model):
    page = show(MENU + FORM.replace("<button>", "<input type=hidden name=price value=49.00><button>"))
    chat.otherwise = None
    model.will(*fill(VALUES | {"Phone": "555 0100"}))
    await chat.send(ORDER, page.id)
    [card] = await chat.until(lambda: chat.of(Approval))
    shown = VALUES | {"Gift wrap": "true", "price": "49.00"}  # and no made-up telephone
    assert {field.label: field.value for field in card.review.fields} == shown
    assert (card.review.control, card.choices, tools(chat)) == ("Order", ["once", "fill", "deny"], ["get_tab_content"])
    for wrong in ({3: "Huge"}, {5: "maybe"}, {6: "1.00"}, {7: ""}):
        with pytest.raises(TabwrightError):
            chat.conversation.questions.answer(card.id, "once", wrong)
    chat.conversation.questions.answer(card.id, "once", {2: "0142", 4: "Post", 5: "false"})
    ending = await chat.conversation.ended()
    corrected = RECEIVED | {"phone": "0142", "by": "post", "price": "49.00"}
    assert sent(site) == [{name: value for name, value in corrected.items() if name != "gift"}]
    assert len(chat.of(Approval)) == 1 and ending.reason == "finished"
    assert ending.text.endswith("I pressed “Order”.\n\nThe page now says: “Thanks / Order \\*17\\* is in.”")


@pytest.mark.parametrize(("answer", "name", "reason"), [("fill", "Ada King", "finished"), ("deny", "", "unfinished")])
async def test_without_the_users_send_nothing_is_sent(chat, show, site, model, answer, name, reason):
    page = show(FORM)
    chat.answers.append(answer)
    model.will(*fill(VALUES))
    ending = await chat.say(ORDER, page.id)
    assert ending.reason == reason and ("You cancelled" in ending.text) == (answer == "deny")
    assert not sent(site) and page.run("return document.forms[0].name.value") == name


async def test_no_grant_lets_a_form_go_unseen(chat, show, site, model):
    script = "<input aria-label=Note value=Hi><span onclick=\"fetch('/sent', {method: 'POST'})\">Pass on</span>"
    page = show("<p><button onclick='this.remove()'>Start</button></p><a href=/a>A</a>")
    chat.answers.append("conversation")
    model.will(kind("click"), click("Start"), *fill(VALUES), kind("click"), click("Pass on"))
    await chat.say("Start", page.id)
    await chat.say(ORDER, show(FORM).id)
    await chat.say("Pass it on", show(f"<div>{script}</div>").id)
    assert [card.concerns[0].kind for card in chat.of(Approval)] == ["act", "form", "form"] and not bodies(site)


async def test_a_field_that_a_choice_brings_up_is_reviewed_too(chat, show, site, model):
    choice = "<label>By <select name=by onchange='more.hidden = false'><option>Post<option>Van</select></label>"
    chat.otherwise = "once"
    model.will(*fill({"By": "Van"}), reply({"Floor": "3"}))
    await chat.say(
        "By van, to floor 3", show(form(f"{choice}<p id=more hidden><label>Floor <input name=floor></label></p>")).id
    )
    assert [len(card.review.fields) for card in chat.of(Approval)] == [1, 2] and bodies(site) == ["by=Van&floor=3"]


async def test_an_amount_that_changes_after_the_card_is_shown_again(chat, show, site, model):
    fields = (
        "<label>Count <input name=n oninput='total.textContent = `$${this.value}00.00`'></label><p id=total>$0.00</p>"
    )
    chat.answers.append("once")
    model.will(*fill({"Count": "9"}))
    await chat.say("9 please", show(form(fields)).id)
    assert "$900.00" in chat.of(Approval)[1].review.beside and not bodies(site)


async def test_a_hidden_amount_that_changes_after_the_card_is_shown_again(chat, show, site, model):
    fields = "<input aria-label=Count name=n oninput='price.value = 490'><input type=hidden name=price value=49>"
    chat.answers.append("once")
    model.will(*fill({"Count": "10"}))
    await chat.say("10 please", show(form(fields)).id)
    assert [card.review.fields[1].value for card in chat.of(Approval)] == ["49", "490"] and not bodies(site)


@pytest.mark.parametrize(
    ("handler", "answer", "cards", "received", "told"),
    [
        ("form.submit()", "fill", 1, [], "I pressed no button"),
        ("form.requestSubmit()", "fill", 1, [], "I pressed no button"),
        ("form.submit()", "once", 1, ["by=Van"], "may have sent itself"),
        ("", "once", 1, ["by=Van"], "I pressed"),
    ],
)
async def test_a_choice_that_may_send_its_form(chat, show, site, model, handler, answer, cards, received, told):
    choice = f"<select aria-label=By name=by onchange='{handler}'><option>Post<option>Van</select>"
    chat.answers.append(answer)
    model.will(*fill({"By": "Van"}))
    assert told in (await chat.say("By van", show(form(choice)).id)).text
    assert (len(chat.of(Approval)), bodies(site)) == (cards, received)


async def test_a_choice_can_be_taken_back_and_what_the_user_types_meanwhile_stays(chat, show, site, model):
    page = show(FORM.replace("<button>", "<input aria-label=PIN name=pin type=password><button>"))
    chat.otherwise = None
    model.will(*fill(VALUES | {"PIN": ""}))
    await chat.send(ORDER, page.id)
    [card] = await chat.until(lambda: chat.of(Approval))
    page.run("document.forms[0].phone.value = '0142'; document.forms[0].pin.value = '7731'")
    chat.otherwise = "once"
    chat.conversation.questions.answer(card.id, "once", {3: "", 4: ""})
    await chat.conversation.ended()
    assert sent(site) == [
        {"name": "Ada King", "email": "ada@example.org", "phone": "0142", "gift": "on", "pin": "7731"}
    ]


@pytest.mark.parametrize(
    ("rule", "ticked", "received"),
    [
        (("all except", ["Wed"]), "", "day=Mon&day=Tue"),
        (("only", ["Tue"]), "checked", "day=Tue"),
        (("remove", ["Mon"]), "checked", "day=Tue&day=Wed"),
    ],
)
async def test_a_group_of_boxes_is_one_question(chat, show, site, model, rule, ticked, received):
    chat.otherwise = "once"
    model.will(kind("fill"), reply({"rule": rule[0], "boxes": rule[1]}))
    await chat.say("Days", show(form(f"<p>Good days:</p>{DAYS.replace('name=', f'{ticked} name=')}")).id)
    assert bodies(site) == [received] and "Good days: Mon / Tue / Wed" in asked(model.prompts[-1])


async def test_in_auto_mode_the_model_decides_and_nothing_incomplete_is_sent(chat, show, site, model):
    chat.conversation.set_mode("auto")
    hold, send = reply({"hold": True}), reply({"hold": False})
    made_up, skipped = (fill(VALUES | {"Email": email}) for email in ("jo@example.com", ""))
    model.will(*fill(VALUES), hold, *made_up, reply({"Email": ""}), send)
    model.will(*skipped, reply({"Email": "ada@example.org"}), send)
    assert (await chat.say(ORDER, show(FORM).id)).text.endswith("I pressed no button.")
    assert "no value for “Email”" in (await chat.say(ORDER, show(FORM).id)).text and not sent(site)
    await chat.say(ORDER, show(FORM).id)
    assert sent(site) == [RECEIVED] and not chat.of(Approval)


async def test_where_nobody_can_review_it_the_form_is_left_alone(chat, show, site, model):
    chat.conversation.leave_unattended()
    model.will(*fill(VALUES))
    assert "auto mode" in (await chat.say(ORDER, show(FORM).id)).text and tools(chat) == ["get_tab_content"]


async def test_remembered_details_fill_a_form_and_the_model_sees_only_their_names(chat, show, site, model, use, home):
    for name, value in {"E-mail": "ada@example.org", "Full name": "Ada King", "Shoe": "38"}.items():
        await use("remember", name=name, value=value)
    chat.otherwise = "once"
    model.will(*fill(dict.fromkeys(VALUES, "")), reply({"Name": "Full name", "Phone": "", "Size": "", "Delivery": ""}))
    await chat.say("Fill in this form", show(url=site.add("/form", FORM)).id)
    (home.paths.data / "details.json").unlink()
    assert sent(site) == [{"name": "Ada King", "email": "ada@example.org"}]
    [card] = chat.of(Approval)
    assert ["remembered details"] in [concern.sources for concern in card.concerns]
    assert "Ada King" not in json.dumps(model.prompts)


async def test_a_password_is_masked_on_the_card_and_in_the_history(chat, show, site, model, home):
    chat.otherwise = "once"
    model.will(*fill({"Password": "Tr0ub4dor&3"}))
    await chat.say("Log in with Tr0ub4dor&3", show(form("<input aria-label=Password name=p type=password>")).id)
    [card] = chat.of(Approval)
    assert sent(site) == [{"p": "Tr0ub4dor&3"}] and "Tr0ub4dor" not in repr([card, chat.conversation.events()])


async def test_a_form_of_two_pages_is_sent_whole_and_one_that_comes_back_is_not_sent_again(chat, show, site, model):
    second = form("<label>Town <input name=town></label>")
    site.add("/next", second)
    site.add("/sent", f"<p>Thanks.{second}")
    chat.otherwise = "once"
    model.will(*fill({"Name": "Ada"}), reply({"Town": "Ely"}))
    page = show(form("<label>Name <input name=name></label>").replace("/sent", "/next"))
    assert (await chat.say("Ada, from Ely", page.id)).reason == "finished"
    assert bodies(site) == ["town=Ely"] and len(chat.of(Approval)) == 2


@pytest.mark.parametrize(("value", "status", "told"), [("12345", 200, "at most 3"), ("123", 409, "reported an error")])
async def test_a_refusal_is_not_reported_as_done(chat, show, site, model, value, status, told):
    site.add("/sent", Response("<p>Vielen Dank", status=status))
    chat.otherwise = "once"
    model.will(*fill({"Code": value}))
    ending = await chat.say(f"Send code {value}", show(form("<input aria-label=Code name=code maxlength=3>")).id)
    assert ending.reason == "unfinished" and told in ending.text and len(sent(site)) == (status == 409)


async def test_a_search_box_without_a_button_and_a_list_of_several_choices(chat, show, site, model):
    colours = "<select multiple name=c aria-label=Colours><option selected>Red<option>Blue<option>Green</select>"
    page = show(f"{FORM}<form method=post action=/sent>{colours}<input type=search name=q aria-label=Find></form>")
    chat.otherwise = "once"
    model.will(kind("lookup"), reply({"Find": "lamps"}), reply({"rule": "add", "boxes": ["Green"]}))
    await chat.say("Look here for lamps, in green too", page.id)
    assert bodies(site) == ["c=Red&c=Green&q=lamps"] and len(chat.of(Approval)) == 1


async def test_namesakes_are_told_apart_by_their_rows(chat, show, model):
    rows = "".join(
        f"<tr><td>{name}<td><button onclick='window.gone=`{name}`'>Stop</button>" for name in ("Home", "Trial")
    )
    page = show(f"<table>{rows}</table>")
    chat.otherwise = "once"
    model.will(kind("click"), click("Stop (Trial)"))
    assert "shows nothing new" in (await chat.say("Stop the trial", page.id)).text
    assert page.run("return gone") == "Trial"


async def test_a_page_that_never_ends_is_left_after_a_few_rounds(chat, show, model):
    script = "let n = 0; onclick = () => document.body.innerHTML = `<button>Step ${++n}</button>`"
    page = show(f"<script>{script}</script><button>Step 0</button>")
    chat.otherwise = "conversation"
    model.will(kind("click"), *(click(f"Step {number}", more=True) for number in range(4)))
    assert (await chat.say("Press on to the end", page.id)).reason == "step_limit" and page.run("return n") == 4


async def test_a_reply_that_names_no_real_control_runs_nothing(chat, show, model):
    model.will(kind("click"), *['{"click": "Delete all", "more": false}'] * 2)
    ending = await chat.say("Press it", show("<button>Go</button>").id)
    assert isinstance(ending, Failed) and ending.code == "model_format"
    assert tools(chat) == ["get_tab_content"]


async def test_a_message_during_a_job_and_continue_send_nothing_again(chat, show, site, model):
    site.add("/sent", f"<p>Thanks.{FORM}")
    page = show(FORM)
    chat.otherwise = "once"

    def after_the_click(then):
        def listen(event):
            if isinstance(event, ToolFinished) and event.name == "click":
                chat.conversation.listeners.remove(listen)
                then()

        chat.conversation.listeners.append(listen)

    after_the_click(lambda: chat.conversation.send(UserInput(UserSaid("steer", "thanks"))))
    model.will(*fill(VALUES), kind("chat"), "You're welcome.")
    assert (await chat.say(ORDER, page.id)).text == "You're welcome."
    assert len(sent(site)) == 1 and "I pressed “Order”" in repr(chat.events)

    stops = []
    after_the_click(lambda: stops.append(asyncio.create_task(chat.conversation.stop())))
    model.will(*fill(VALUES), kind("fill"))
    assert (await chat.say(ORDER, page.id)).reason == "stopped"
    chat.answers.append("No")
    chat.conversation.resume()
    assert (await chat.conversation.ended()).reason == "unfinished"
    assert len(sent(site)) == 2 and "twice" in chat.of(Question)[0].question


async def test_a_job_for_another_address_is_done_there(chat, show, site, model):
    here = show(FORM.replace("/sent", "/wrong"))
    chat.otherwise = "once"
    model.will(kind("open"), reply({"more": True}), *fill(VALUES))
    await chat.say(f"On {site.add('/shop', FORM)} : {ORDER}", here.id)
    assert sent(site) == [RECEIVED] and 'textbox "Name" required' in here.read()


def test_the_panels_card_takes_corrections_and_wants_the_required_ones(browser, app, chat, show, site, model):
    show(url=site.add("/order", f"<title>Order</title>{FORM}"), active=True)
    model.will(*fill(VALUES | {"Email": ""}), reply({"Email": ""}))
    panel = Panel(browser)
    panel.sees("Order", ".current-tab")
    panel.say(ORDER)
    panel.press("Fill in and send")
    assert panel.all(".draft input:invalid") and not sent(site)
    panel.find(".draft input:invalid").send_keys("king@example.org")
    panel.click(".draft-box input")
    panel.find(".draft select").send_keys(Keys.HOME)
    panel.press("Fill in and send")
    wait(lambda: sent(site))
    assert sent(site) == [{"name": "Ada King", "email": "king@example.org", "by": "van"}]
