"""Tables, files, tabs, routines and watches, with a small model's choices scripted."""

import json

import pytest

from tabwright.events import Approval, Notice
from tabwright.routines import recording
from tabwright.routines.replay import Replay
from tabwright.store.routines import RoutineFiles
from tests.support.guided import asked, kind, reply, schema_of, sent

pytestmark = pytest.mark.sampled_in_chromium  # the host decides nearly all of this
ROWS = [("Kettle", "1.299,00 €", "Kitchen"), ("Lamp", "89,50 €", "Study"), ("Pan", "ausverkauft", "Kitchen")]
ROWS += [(f"Mug {number}", "4,00 €", "Kitchen") for number in range(33)]
TABLE = "<table><tr><th>Item<th>Price<th>Room" + "".join(f"<tr><td>{'<td>'.join(row)}" for row in ROWS) + "</table>"


def query(do, of="", where=(), per="", top=0):
    tests = [dict(zip(("column", "is", "value"), test, strict=True)) for test in where]
    return reply({"where": tests, "do": do, "of": of, "per": per, "top": top})


@pytest.mark.parametrize(
    ("choice", "answer", "reading"),
    [
        (query("highest", "Price", top=1), "Highest by “Price”: Kettle (1.299,00 €).", "all 36 rows. 1 of them"),
        (query("count", where=[["Price", "=", "ausverkauft"]]), "The count is 1.", "1 of 36 rows where Price = aus"),
        (query("sum", "Price", [["Room", "=", "Kitchen"], ["Price", "<", 100]]), "is 132.00.", "33 of 36"),
        (query("average", "Price", per="Room"), "is: Study: 89.50; Kitchen: 42.09.", "all 36"),
        (query("sum", "Price", [["Room", "=", "Study"]], top=1), "is: Kitchen: 1431.00; Study: 89.50.", "all 36"),
        (query("filter", "Room", [["Item", "=", "lamp"]]), "These fit: Lamp (Study).", "1 of 36"),
    ],
)
async def test_the_host_computes_from_the_whole_table_and_shows_its_reading(chat, show, model, choice, answer, reading):
    model.will(kind("calculate"), choice)
    first, second, rows = (await chat.say("Under 100?", show(TABLE).id)).text.split("\n\n")
    assert first.endswith(answer) and reading in second and rows.startswith("| ")
    assert "Mug 20" not in asked(model.prompts[1])


async def test_a_question_that_rests_on_a_tables_rows_is_computed_too(chat, show, model):
    model.will(kind("question"), query("highest", "Price", top=1))
    assert "Kettle (1.299,00 €)" in (await chat.say("Which item has the highest price?", show(TABLE).id)).text


async def test_a_files_total_row_is_not_counted_twice(chat, browser, model):
    browser.call("opfs_write", path="bills.csv", content="Wer;Betrag\nAda;1.200\nJo;12,50\nLi;7,50\nSumme;1.220,00\n")
    model.will(kind("calculate"), query("sum", "Betrag"))
    assert "is 1220.00." in (await chat.say("Summe?", files=["bills.csv"])).text


@pytest.mark.parametrize(
    ("cells", "choice", "reason", "told"),
    [
        ("900 g;2 kg;1 kg;3 kg;800 g;700 g", query("highest", "Size", top=1), "unfinished", "not sure"),
        ("9:05:00;10:00:00;2:30", query("highest", "Size", top=1), "unfinished", "not sure"),
        ("$5;€7;$9", query("sum", "Size"), "unfinished", "not sure"),
        ("USD 5;EUR 7;USD 9;USD 3;EUR 4;USD 5", query("sum", "Size"), "unfinished", "not sure"),
        ("5;5.0;7.5", query("count", where=[["Size", "=", 5]]), "finished", "is 2."),
        ("0.0010;0.0020;0.0020", query("average", "Size"), "finished", "is 0.00167."),
    ],
)
async def test_figures_are_compared_by_value_and_in_one_unit(chat, browser, model, cells, choice, reason, told):
    rows = "".join(f"{name},{cell}\n" for name, cell in zip("abcdef", cells.split(";"), strict=False))
    browser.call("opfs_write", path="sizes.csv", content=f"Item,Size\n{rows}")
    model.will(kind("calculate"), choice)
    ending = await chat.say("5?", files=["sizes.csv"])
    assert ending.reason == reason and told in ending.text


async def test_an_attached_table_is_what_is_saved_and_is_not_overwritten(chat, show, browser, model):
    browser.call("opfs_write", path="owed.csv", content="Who,Sum\nAda,12\n")
    model.will(kind("save"), reply({"as": "json"}))
    await chat.say("Save owed.csv as JSON", show(TABLE).id, files=["owed.csv"])
    assert all("Ada" in browser.call("opfs_read", path=path)["content"] for path in ("owed.csv", "owed.json"))


async def test_the_tab_in_front_is_not_one_of_the_others_though_the_message_left_it_out(chat, show, site, model):
    for title in ("Behind", "Front"):
        show(url=site.add(f"/{title}", f"<title>{title}</title>"), active=True)
    model.will(kind("tabs"), reply({"do": "close", "which": "others", "topic": ""}))
    await chat.say("Close my other tabs")
    titles = [field.label.split()[0] for field in chat.of(Approval)[0].review.fields]
    assert "Behind" in titles and "Front" not in titles


async def test_saving_twice_keeps_both_files(chat, show, browser, model):
    page = show(TABLE)
    model.will(*[kind("save"), reply({"as": "csv"})] * 2, kind("save"))
    for message in ("Export it", "Export it", "Save the page as notes/shop.md"):
        assert (await chat.say(message, page.id)).reason == "finished"
    for path in ("test.csv", "test-2.csv", "notes/shop.md"):
        assert "Mug 32" in browser.call("opfs_read", path=path)["content"]


@pytest.mark.parametrize("which", ["about", "all"])
async def test_tabs_are_closed_on_one_card_and_their_titles_stay_from_the_model(
    chat, browser, show, site, model, which
):
    here = show("<p>Here")
    urls = [site.add(f"/{dish}", f"<title>{dish} recipe</title>") for dish in ("Soup", "Cake")]
    soup, cake = (show(url=url.replace("127.0.0.1", "cook.localhost")) for url in urls)
    chat.otherwise = None
    model.will(kind("tabs"), reply({"do": "close", "which": which, "topic": "recipes"}))
    await chat.send("Close my recipes", here.id)
    [card] = await chat.until(lambda: chat.of(Approval))
    kept = next(place for place, field in enumerate(card.review.fields) if field.label.startswith("Cake"))
    chat.conversation.questions.answer(card.id, "once", {kept: "false"})
    await chat.conversation.ended()
    left = {tab["id"] for tab in browser.call("list_tabs")}
    assert (here.id in left, soup.id in left, cake.id in left, len(chat.of(Approval))) == (True, False, True, 1)
    assert "Soup" not in json.dumps(model.prompts) + repr(chat.conversation.agent.transcript.messages)


async def test_a_watch_keeps_the_chosen_price_and_a_declined_one_offers_pointing(chat, app, show, site, model, home):
    def shop(price, mug):
        return site.add("/kettle", f"<title>Kettle</title><h1>Kettle</h1><s>$60.00</s><p>{price}<h2>Mug</h2><p>{mug}")

    page = show(url=shop("$49.99", "$8.00"))
    chat.answers.extend(["deny", "once"])
    model.will(*[kind("watch"), reply({"watch": "$49.99", "below": 40, "above": 0})] * 2)
    await chat.say("Tell me when it is under 40", page.id)
    assert not RoutineFiles(home.paths).names() and "point at the value" in chat.of(Notice)[0].message
    await chat.say("Tell me when it is under 40", page.id)
    assert schema_of(model.prompts[1])["properties"]["watch"] == {"enum": ["$49.99", "$8.00", ""]}
    routine = RoutineFiles(home.paths).read("kettle")
    shop("$35.00", "$9.00")
    run = await (await Replay("kettle", app.services, app.conversations).start({}))
    RoutineFiles(home.paths).delete("kettle")
    assert (routine.notify_below, routine.schedule) == (40, "0 * * * *")
    assert [(change.old, change.new) for change in run.changes] == [("$49.99", "$35.00")]


async def test_a_routine_takes_inputs_from_the_message_and_from_the_card(chat, app, show, site, model, home):
    site.add("/sent", "<p>Logged.")
    fields = "<label>Project <input name=p></label><label>Hours <input name=h></label>"
    page = show(url=site.add("/hours", f"<form method=post action=/sent>{fields}<button>Log</button></form>"))
    chat.otherwise = "once"
    model.will(kind("fill"), reply({"Project": "Beacon", "Hours": "8"}))
    await chat.say("Log 8 hours on Beacon", page.id)
    recording.save("log hours", chat.conversation, RoutineFiles(home.paths), app.conversations)
    model.will(kind("routine"), reply({"routine": "log hours", "inputs": {"Project": "Atlas", "Hours": "5"}}))
    chat.otherwise = None
    await chat.send("log hours on Atlas", page.id)
    card = await chat.until(lambda: next((one for one in chat.of(Approval) if one.tool == "run_routine"), None))
    chat.conversation.questions.answer(card.id, "once", {1: "3"})
    ending = await chat.conversation.ended()
    RoutineFiles(home.paths).delete("log hours")
    assert sent(site)[1:] == [{"p": "Atlas", "h": "3"}] and ending.reason == "finished"
    assert [field.value for field in card.review.fields] == ["Atlas", ""]
