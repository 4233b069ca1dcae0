import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabwright.agent.guided.forms.form import forms_in
from tabwright.agent.guided.forms.grounding import dates_in, is_given
from tabwright.agent.guided.powers.computing import figures_among_words, figures_in, quantities_in
from tabwright.agent.guided.reply import Reply
from tabwright.agent.guided.request import request_in
from tabwright.agent.guided.summarising import key_sentences
from tabwright.agent.guided.text import address_in, estimate_tokens, unique_names
from tabwright.agent.prompts import with_surroundings, without_surroundings
from tabwright.bridge.protocol.pages import Control
from tabwright.models.base import Token
from tabwright.store.messages import AssistantMessage, ToolMessage, UserMessage


def control(role="textbox", name="", **fields):
    plain = {"tag": "input", "type": "text", "options": [], "states": [], "secret": False, "in_menu": False}
    words = "selector before after context placeholder markup_name value group legend form dialog"
    return Control(role=role, name=name, **plain | dict.fromkeys(words.split(), "") | fields)


def fields(*controls):
    [form] = forms_in(controls)
    return {field.name: field.options for field in form.fields}


@pytest.mark.parametrize(
    ("value", "said", "expected"),
    [
        ("Ada King", "i'm ada king", True),
        ("Ada", "I'm Adam", False),
        ("07700900123", "call 07700 900123", True),
        ("07700900124", "call 07700 900123", False),
        ("1250", "pay 12.50", False),
        ("50", "pay 12.50", False),
        ("12.5", "zahle 12,50", True),
        ("1200", "pay 1,200", True),
        ("12", "الكمية ١٢", True),
        ("king@example.org", "ada.king@example.org", False),
        ("ada@example.org", "邮箱ada@example.org。", True),
        ("谢小伟", "我叫谢小伟，请帮我报名", True),
        ("Warszawa", "jestem z Warszawy", True),
        ("Москва", "живу в Москве", True),
        ("الرياض", "أسكن بالرياض", True),
        ("Madrid", "I'm Ana Ruiz", False),
    ],
)
def test_a_value_counts_as_given_in_any_spelling_of_it(value, said, expected):
    assert is_given(value, said) is expected


@pytest.mark.parametrize(
    ("said", "dates"),
    [
        ("on March 3rd, 2041", ["2041-03-03"]),
        ("el 9 de junio de 2041", ["2041-06-09"]),
        ("14 февраля 2041", ["2041-02-14"]),
        ("2041年3月4日", ["2041-03-04"]),
        ("01/02/2041", ["2041-01-02", "2041-02-01"]),
        ("am 31. Dezember", [f"{datetime.date.today().year}-12-31"]),
        ("pay 12.10 to 030-1234", []),
    ],
)
def test_dates_are_found_in_any_language(said, dates):
    assert dates_in(said) == dates


def test_a_bare_day_is_offered_only_where_a_date_is_lacking():
    said = "from 3 April 2041 until the 9th"
    assert dates_in(said, wanted=1) == ["2041-04-03"]
    assert dates_in(said, wanted=2) == ["2041-04-03", "2041-04-09"]


def test_fields_without_labels_are_named_by_the_words_beside_them():
    boxes = [control("checkbox", before="Days", after="Mon"), control("checkbox", before="Mon", after="Tue")]
    terms = control("checkbox", "I agree", states=["required"])
    assert fields(control(before="City:"), *boxes, terms) == {
        "City": [],
        "Days": ["Mon", "Tue"],
        "I agree": ["I agree"],
    }


def test_namesakes_get_their_groups_title_or_else_a_number():
    found = fields(control(name="City", legend="Billing"), control(name="City"), control(name="City"))
    assert list(found) == ["City (Billing)", "City", "City 2"]


@given(st.lists(st.sampled_from(["a", "a 2", "a 3", "b"])))
def test_names_are_unique_whatever_the_labels(labels):
    assert len(set(unique_names(labels))) == len(labels)


def test_figures_amid_like_words_are_numbers_and_those_in_names_are_not():
    assert figures_among_words(["From $1,299.00", "From $12.50", "Sold out"]) == [1299, 12.5, None]
    assert figures_among_words(["Alto 2", "Boreal 3", "Cairn 4"]) == []


@pytest.mark.parametrize(
    ("said", "figure"),
    [("at least 1.14", 1.14), ("below 0.125", 0.125), ("unter 1.085", 1085), ("under -5", -5), ("أقل من ١٢٫٥", 12.5)],
)
def test_a_limit_is_offered_as_the_user_meant_it(said, figure):
    assert figure in figures_in(said)


@pytest.mark.parametrize(
    ("first", "second", "values"),
    [
        ("Es kostet 1.299 €.", "Es kostet 989 €.", [1299, 989]),
        ("The X2 costs $1,299.", "It is $12.50", [1299, 12.5]),
        ("It lasts 1 year.", "2 years", [1, 2]),
        ("Es wiegt 1.299 g.", "Es wiegt 989 g.", []),
        ("1 h 30 min", "2 h 10 min", []),
        ("$1.2 million", "$900,000", []),
        ("$10 a month", "$100 a year", []),
    ],
)
def test_answers_are_compared_only_by_one_clear_figure_in_one_unit(first, second, values):
    assert quantities_in([first, second], ["Drill X2", "Drill"]) == values


def test_the_odds_of_options_follow_each_token_that_tells_them_apart():
    tokens = [
        Token('{"kind', {'{"kind': 1}),
        Token('":"', {'":"': 0.9, '": ': 0.1}),
        Token("c", {"c": 0.3, "save": 0.1, "nonsense": 0.6}),
        Token("hat", {"hat": 0.2, "lick": 0.1}),
        Token('"}', {'"}': 1}),
    ]
    odds = Reply({"kind": "chat"}, tokens).odds("kind", ["click", "chat", "save", "tabs"])
    assert odds == pytest.approx({"chat": 0.5, "click": 0.25, "save": 0.25})
    assert Reply({"kind": "chat"}).odds("kind", ["click", "chat"]) == {"chat": 1}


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
