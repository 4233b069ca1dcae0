"""Remembered details: what is stored, only with the user's word, and what never is."""

import json

import pytest

from tabwright.events import Approval
from tabwright.store.saved_texts import SavedText, SavedTexts
from tests.support.chat import Chat
from tests.support.scripted_model import call

ADDRESS = "Hauptstraße 5\n10115 Berlin"


def stored(home):
    return {detail.name: detail.value for detail in SavedTexts(home.paths, "details").all()}


@pytest.mark.parametrize("mode", ["read", "ask", "auto"])
async def test_only_the_words_that_were_approved_are_stored(app, model, home, mode):
    hidden = "\U000e0041\u202e"
    proposals = [("Adresse", f"{ADDRESS}{hidden}"), ("adresse:", "Anderswo"), ("ADRESSE", "Am Markt 1")]
    chat = Chat(app, mode)
    chat.answers.extend(["once", "deny", "once"])
    for (name, value), expected in zip(
        proposals, [{"Adresse": ADDRESS}] * 2 + [{"ADRESSE": "Am Markt 1"}], strict=True
    ):
        model.will(call("remember", name=name, value=value), "Gut")
        await chat.say("Merk dir das")
        assert stored(home) == expected
    first, second, _ = chat.of(Approval)
    assert (first.detail, first.choices, second.proposal.earlier) == (f"Adresse: {ADDRESS}", ["once", "deny"], ADDRESS)


async def test_nothing_is_stored_where_nobody_can_be_asked(app, model, home):
    model.will(call("remember", name="Town", value="Leeds"), "No")
    (chat := Chat(app, "auto")).conversation.leave_unattended()
    await chat.say("Remember it")
    assert (chat.results[0]["code"], stored(home)) == ("denied", {})


async def test_a_recalled_detail_asks_once_before_it_goes_to_a_site(app, model, site, use):
    fetch = call("web_fetch", url=f"{site.add('/', 'Hello')}?to=Berlin")
    model.will(call("recall"), fetch, "Nothing is known")
    await (chat := Chat(app, "auto")).say(f"Use {site.origin}")
    assert (chat.results[0], chat.concerns) == ({"details": []}, [])

    await use("remember", name="Adresse", value=ADDRESS)
    await use("remember", name="电话号码", value="138 0013 8000")
    model.will(call("recall", query="电话"), call("recall", query="postcode"), fetch, fetch, "Sent")
    (chat := Chat(app, "auto")).otherwise = "conversation"
    await chat.say(f"Use {site.origin}")
    assert chat.results[0] == {"details": [{"name": "电话号码", "value": "138 0013 8000"}]}
    assert chat.results[1] == {"details": [], "other_names": ["Adresse", "电话号码"]}
    [approval] = chat.of(Approval)
    assert [(concern.kind, concern.sources) for concern in approval.concerns] == [("send", ["remembered details"])]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("Visa", "4111 1111 1111 1111"),
        ("Note", "use 5555-5555-5555-4444 12 27 for travel"),
        ("Amex", "3782 822463 10005"),
        ("بطاقتي", "٤١١١١١١١١١١١١١١١"),
        ("卡", "卡号４１１１１１１１１１１１１１１１。"),
        ("WLAN-Passwort", "Sommer2024!"),
        ("邮箱密码", "hunter2hunter"),
        ("Bank", "user ada, password: hunter2!"),
    ],
)
async def test_a_password_or_a_card_is_refused_and_leaves_the_history(app, model, home, name, value):
    model.will(call("remember", name=name, value=value), "No")
    (chat := Chat(app, "auto")).otherwise = "once"
    await chat.say(f"Remember {value}")
    assert (chat.results[0]["code"], chat.concerns, stored(home)) == ("denied", [], {})
    assert value not in repr(app.conversations.history.entries(chat.conversation.id))


async def test_figures_that_are_no_cards_are_remembered(use, home):
    figures = {
        "IBAN": "NO93 8601 1117 947",
        "Konto": "DE89 3704 0044 0532 0130 00",
        "Phone": "+49 151 2345 6789 012",
        "身份证": "440524188001010014",
        "PIN code": "560001",
        "Passport": "C01X00T47",
    }
    for name, value in figures.items():
        await use("remember", name=name, value=value)
    assert stored(home) == figures


@pytest.mark.parametrize(("content", "cause"), [('{"version": 1, "entr', "can't be read"), ('{"version": 2}', "newer")])
async def test_a_file_that_cannot_be_read_is_left_alone(use, home, content, cause):
    file = home.paths.data / "details.json"
    SavedTexts(home.paths, "details").put(SavedText("Town", "Leeds"))
    assert json.loads(file.read_text())["version"] == 1
    file.write_text(content)
    assert cause in (await use("remember", name="Town", value="York"))["error"]
    assert cause in (await use("recall"))["error"]
    assert file.read_text() == content
