import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabwright.agent.guided.grounding import is_grounded, likely_options
from tabwright.agent.guided.intent import address_in, intent_of, names_other_place
from tabwright.agent.guided.overlaps import is_borrowed, without_overlaps
from tabwright.agent.guided.page import page_of
from tabwright.agent.guided.request import Request, request_in
from tabwright.agent.guided.summarising import key_sentences
from tabwright.agent.guided.text import estimate_tokens
from tabwright.agent.prompts import Surroundings, TabRef, with_surroundings, without_surroundings
from tabwright.bridge.protocol.pages import Control
from tabwright.store.messages import AssistantMessage, ToolMessage, UserMessage


def control(number, role="textbox", name="", **fields):
    plain = {"written": role, "tag": "input", "type": "text", "options": [], "states": [], "secret": False}
    empty = dict.fromkeys(["placeholder", "markup_name", "value", "group", "legend", "form", "dialog"], "")
    return Control(selector=f"[w{number}]", role=role, name=name, in_menu=False, **plain | empty | fields)


def names(content, *controls):
    return [widget.name for widget in page_of("", content, controls).widgets]


class Sceptic:
    """A model that takes every value that it is asked about for made up."""

    async def choose(self, *question):
        return {"made up": True}


@pytest.mark.parametrize(
    ("kind", "value", "said", "is_given"),
    [
        ("text", "Ada King", "i'm ada king", True),
        ("text", "Ada", "I'm Adam", False),
        ("tel", "07700900123", "call 07700 900123", True),
        ("tel", "07700900124", "call 07700 900123", False),
        ("email", "ada@example.org", "I'm Ada", False),
        ("date", "2027-03-03", "on 3 March 2027", True),
        ("date", "2027-05-03", "on 3 March 2027", False),
        ("date", "1999-03-03", "on 3 March", False),
        ("date", f"{datetime.date.today().year}-12-31", "on 31 December", True),
        ("date", "2027-03-04", "a table for 4 on 3 March 2027", False),
        ("date", "2027-03-03", "on March 3rd, 2027", True),
        ("date", "2015-02-14", "02/14/2015", True),
        ("date", "2027-06-09", "from 9 June to 12 June 2027", True),
        ("tel", "Ada King", "I'm Ada King", False),
        ("text", "1250", "pay 12.50", False),
        ("text", "50", "pay 12.50", False),
        ("number", "1200", "pay 1,200", True),
        ("email", "adaking@example.org", "ada.king@example.org", False),
        ("email", "king@example.org", "ada.king@example.org", False),
        ("password", "Tr0ub4dor", "it is Tr0ub4dor&3", False),
        ("password", "Tr0ub4dor&3", 'it is "Tr0ub4dor&3".', True),
        ("date", "2027-03-04", "2027年3月4日", True),
        ("time", "19:30", "at 7:30pm", True),
        ("time", "19:30", "at 7pm", False),
        ("number", "4", "a table for four", True),
        ("number", "12", "الكمية ١٢", True),
        ("text", "谢小伟", "我叫谢小伟，请帮我报名", True),
    ],
)
async def test_a_value_counts_as_given_in_any_spelling_of_it(kind, value, said, is_given):
    [widget] = page_of("", "textbox {[w1]}", [control(1, type=kind)]).widgets
    assert await is_grounded(widget, value, said, "", Sceptic()) is is_given


@pytest.mark.parametrize(
    "content",
    [
        "From: textbox {[w1]} To: textbox {[w2]}",
        "From\ntextbox {[w1]}\nTo\ntextbox {[w2]}",
        "textbox {[w1]}\nFrom\ntextbox {[w2]}\nTo",
        "|From|textbox {[w1]}|\n|To|textbox {[w2]}|",
    ],
)
def test_a_field_without_a_label_is_named_by_the_words_beside_it(content):
    assert names(content, control(1), control(2)) == ["From", "To"]


def test_namesakes_get_their_groups_title_or_else_a_number():
    content = "\n".join(f"textbox {{[w{number}]}}" for number in range(1, 5))
    cities = [
        control(number, name="City", legend=legend) for number, legend in enumerate(["Billing", "Delivery", "", ""], 1)
    ]
    assert names(content, *cities) == ["City (Billing)", "City (Delivery)", "City", "City 2"]


@given(st.text(), st.text())
def test_a_message_comes_out_of_its_surroundings_whole(text, title):
    said, around = without_surroundings(with_surroundings(text, {"id": 3, "title": title}, [{"id": 4}], ["a.txt"]))
    assert (said, around.current.title, around.attached[0].id, around.files) == (text, title, 4, ["a.txt"])


def test_a_request_holds_what_steered_it_and_what_was_done_for_it():
    click = ToolMessage("1", "click", "{}")
    messages = [UserMessage("Hi"), AssistantMessage("Hello"), UserMessage("Order tea"), click]
    request = request_in([*messages, UserMessage("Green"), UserMessage("Go on", from_host=True)], steered=1)
    assert (request.text, request.may_have_clicked) == ("Order tea\nGreen", True)
    assert [(one.said, one.answer) for one in request.earlier] == [("Hi", "Hello")]


@given(st.lists(st.text("abc 字", min_size=1, max_size=400), min_size=1, max_size=300))
def test_key_sentences_keep_to_their_budget(sentences):
    kept = key_sentences(sentences, 300)
    assert kept and sum(map(estimate_tokens, kept)) <= 300


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("Open example.org.", "example.org"),
        ("see (https://example.org/a?b=1), please", "https://example.org/a?b=1"),
        ("打开https://example.org然后告诉我价格", "https://example.org"),
        ("打开example.org", "example.org"),
        ("I'm ada.li@example.org", None),
        ("total customers.csv", None),
    ],
)
def test_an_address_is_told_from_an_email_and_a_file(text, address):
    assert address_in(text, bare=True) == address


def on_a_page(text):
    return Request(text, Surroundings(TabRef(1, "Shop", "https://shop.example/")))


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Please tick the box and go on", "act"),
        ("Make this more polite: click here and submit", "talk"),
        ("Summarise this", "summary"),
        ("open example.org in a new tab", "open"),
        ("Find the price on this page", ["question", "summary", "action"]),
        ("Which button should I click?", ["writing", "school", "question", "summary"]),
        ("Sign my son up for the library, and use ada@example.org for that", ["action"]),
        ("Enter me for the half marathon, and ring 555 0142 in an emergency", ["question", "action"]),
        ("كم السعر؟", ["chat", "writing", "school", "question", "summary", "action"]),
    ],
)
async def test_wording_settles_the_kind_or_narrows_the_models_choice(text, kinds):
    offered = []

    class Recorder:
        async def choose(self, primer, messages, schema, max_tokens):
            offered.extend(schema["anyOf"][0]["properties"]["kind"]["enum"])
            return {"kind": "question"}

    intent = await intent_of(on_a_page(text), Recorder())
    assert (offered or intent.kind) == kinds


@pytest.mark.parametrize(
    ("text", "is_elsewhere"),
    [
        ("Order a lamp on lamps.example.org", True),
        ("On https://shop.example/ order a lamp", False),
        ("Sign me up, my site is at https://ada.example.org", False),
        ("Website: https://ada.example.org", False),
    ],
)
def test_a_jobs_place_is_told_from_an_address_to_type(text, is_elsewhere):
    assert names_other_place(on_a_page(text)) is is_elsewhere


class Credulous:
    async def choose(self, *question):
        return {"made up": False}


@pytest.mark.parametrize(
    ("fields", "value", "said", "is_given"),
    [
        ({"role": "checkbox", "name": "Roof box"}, "true", "With snow chains but no roof box", False),
        ({"role": "checkbox", "name": "Snow chains"}, "true", "No roof box but snow chains", True),
        ({"role": "checkbox", "name": "Do not call me"}, "true", "Do not call me", True),
        ({"role": "select", "options": ["1-9", "10-99"]}, "1-9", "We are 40 people", False),
        ({"role": "select", "options": ["1-9", "10-99"]}, "10-99", "We are 40 people", True),
        ({"role": "checkbox", "name": "Send me offers"}, "true", "Book a room for Li Wei", False),
        ({"role": "checkbox", "name": "Keep me updated"}, "true", "I want updates", True),
        ({"role": "checkbox", "name": "Pears"}, "true", "Tick all the fruit", True),
        ({"role": "select", "name": "Found us by", "options": ["Radio", "Advert"]}, "Radio", "I'm Li Wei", False),
        ({"role": "select", "name": "Reach me by", "options": ["Post", "Phone"]}, "Phone", "Ring, don't post", True),
        ({"name": "Name"}, "j.doe", "Tell them it leaks. j.doe@example.org", False),
        ({"name": "Total"}, "57", "Add up the prices", True),
        ({"name": "Note", "tag": "textarea"}, "Thank you!", "Write a kind note", True),
    ],
)
async def test_some_wrong_values_are_caught_whatever_the_model_thinks(fields, value, said, is_given):
    one = control(1, **fields)
    [widget] = page_of("", f"{one.role} {{[w1]}}", [one]).widgets
    assert await is_grounded(widget, value, said, "", Credulous()) is is_given


def filled(*fields):
    """Each field is its label, its value, and what else its control has."""
    controls = [control(number, name=name, **dict(*rest)) for number, (name, _, *rest) in enumerate(fields)]
    content = "\n".join(f"{one.role} {{{one.selector}}}" for one in controls)
    return dict(zip(page_of("", content, controls).widgets, (field[1] for field in fields), strict=True))


@pytest.mark.parametrize(
    ("fields", "kept"),
    [
        ([("First name", "Jan van Dam"), ("Surname", "van Dam")], ["Jan", "van Dam"]),
        ([("Family name", "Jan van Dam"), ("Given name", "Jan")], ["van Dam", "Jan"]),
        ([("first_name", "Ada King"), ("last_name", "Ada King")], ["Ada", "King"]),
        ([("Full name", "Ada King"), ("Name on the badge", "Ada")], ["Ada King", "Ada"]),
        ([("Street", "9 Mill Lane, Leeds LS1"), ("Town", "Leeds"), ("Code", "LS1")], ["9 Mill Lane", "Leeds", "LS1"]),
        ([("Subject", "A leak in Leeds"), ("Town", "Leeds")], ["A leak in Leeds", "Leeds"]),
    ],
)
def test_a_field_does_not_keep_what_belongs_to_another(fields, kept):
    said = "Jan van Dam and Ada King, 9 Mill Lane, Leeds LS1"
    assert list(without_overlaps(filled(*fields), said).values()) == kept


CHOICE = {"role": "select", "tag": "select", "options": ["Member", "Guest"]}
REQUIRED = {"states": ["required"]}


@pytest.mark.parametrize(
    ("fields", "said", "borrowed"),
    [
        ([("Role", "member"), ("Rate", "Member", CHOICE)], "At the member rate", ["Role"]),
        ([("Firm", "Ada"), ("Name", "Ada", REQUIRED)], "I'm Ada", ["Firm"]),
        ([("First name", "Ada"), ("Middle name", "Ada")], "I'm Ada", ["Middle name"]),
        ([("Name", "a@b.org", REQUIRED), ("Email", "a@b.org", {"type": "email"})], "Use a@b.org", ["Name"]),
        ([("Billing city", "Leeds"), ("Delivery city", "Leeds")], "I live in Leeds", []),
        ([("Code", "x7"), ("Repeat", "x7")], "The code is x7", []),
        ([("From", "Leeds"), ("Back to", "Leeds")], "From Leeds and back to Leeds", []),
        ([("Left", "hi"), ("Right", "hi")], "Type hi into both", []),
    ],
)
def test_a_value_that_only_repeats_another_fields_is_borrowed(fields, said, borrowed):
    values = filled(*fields)
    assert [one.name for one in values if is_borrowed(one, values, said)] == borrowed


@pytest.mark.parametrize(
    ("said", "offered"),
    [("We are 40", ["10-99", "More"]), ("A small firm", ["1-9", "10-99", "More"])],
)
def test_only_ranges_that_hold_the_users_number_are_offered(said, offered):
    [size] = filled(("Size", "", CHOICE | {"options": ["1-9", "10-99", "More"]}))
    assert likely_options(size, said) == offered


@pytest.mark.parametrize(
    ("said", "offered"), [("we are 120", "51-200"), ("5 of us", "Under 10"), ("2,500", "Over 1,000")]
)
def test_a_range_may_be_open_at_one_end(said, offered):
    [size] = filled(("Size", "", CHOICE | {"options": ["Under 10", "51-200", "Over 1,000", "5000+"]}))
    assert likely_options(size, said) == [offered]


async def test_picking_something_up_is_no_leave_to_choose_extras():
    [box] = page_of(
        "", 'checkbox "Sat nav" {[w1]}', [control(1, role="checkbox", type="checkbox", name="Sat nav")]
    ).widgets
    assert not await is_grounded(box, "true", "I'll pick it up on Monday", "", None)
