"""Pages that differ from the recording's only in a table, a link, a symbol, a sum or a column."""

import pytest

from tabwright.errors import TabwrightError
from tabwright.routines.progress import Row
from tests.support.chat import Chat
from tests.support.pages import form
from tests.support.routines import clicks_after, posted, posts
from tests.support.scripted_model import call
from tests.support.site import redirect

pytestmark = pytest.mark.sampled_in_chromium
FORM = "<form method=post action=/sent><p><label>Name <input name=name></label><p><button>Send</button></form>"
SENDING = call("fill_form", fields=form({"input": "Ada"}), submit="button")
PRESS = call("click", selector="button")
ANSWERS = {
    "table": ("<h1>Result</h1><table><tr><th>File<th>Status<tr><td>march.csv<td>{}</table>", "Imported", "Rejected"),
    "list": ("<div role=status>Import finished.</div><ul><li>Imported {} of 12</ul>", "12", "3"),
    "link": ("<h1>Your order</h1><p>{}", "<a href=/r>Receipt</a>", "<a href=/again>Payment failed, try again</a>"),
    "banner": ("<div role=status>We use cookies.</div>{}", "<p>It is booked.", ""),
}
BILLS = {
    "layout": ("<table><tr><td>Total<td>{}<tr><td>Saved card<td><button>Pay</button></table>", "50 GBP", "5000 GBP"),
    "field": ("<label>Sum <input readonly value='{}'></label> <button>Pay</button>", "٥٫٠٠ ر.س", "٥٬٠٠٠٫٠٠ ر.س"),
}


@pytest.mark.parametrize("kind", ANSWERS)
async def test_a_refusal_is_seen_wherever_it_stands(routines, site, show, kind):
    page, success, refusal = ANSWERS[kind]
    site.add("/sent", page.format(success))
    await routines.record("Sign Ada up", show(url=site.add("/", FORM)).id, SENDING)
    site.add("/sent", page.format(refusal))
    assert (await routines.run()).result == "unknown"


@pytest.mark.parametrize("kind", BILLS)
async def test_a_payment_that_leads_on_is_held_to_its_sum(routines, site, show, kind):
    page, low, high = BILLS[kind]
    site.add("/pay", f"<h1>Payment received</h1>{FORM}")
    site.add("/sent", "Done.")
    bill = f"<h1>Bill</h1><form method=post action=/pay>{page}</form>"
    await routines.record("Pay as Ada", show(url=site.add("/", bill.format(low))).id, PRESS, SENDING)
    site.add("/", bill.format(high))
    run = await routines.run(answer="deny")
    assert (run.result, high in run.message, len(posts(site))) == ("failed", True, 2)


async def test_a_row_is_held_when_an_error_follows_its_accepted_request(routines, app, site, show):
    site.add("/sent", redirect(site.add("/done", "<p class=alert-success>Saved.")))
    await routines.record("Sign Ada up", show(url=site.add("/", FORM)).id, SENDING)
    site.add("/done", "<p class=alert-danger>Saved, but the welcome mail could not be sent.")
    assert (await routines.run(row=Row("people", "ada"))).result == "unknown"
    assert not app.conversations.runs.row("job", "people", "ada").may_repeat


async def test_an_input_names_a_row_only_in_its_own_column_and_with_its_date(routines, site, show):
    rows = [("Backup 2027-01-04", "full"), ("Logs", "Archive"), ("Mail", "part")]
    cells = (
        f"<tr><td>{name}<td>{kind}<td><form method=post action=/{kind}><button>Remove</button></form>"
        for name, kind in rows
    )
    site.add("/full", "Removed.")
    tab = show(url=site.add("/", f"<label>Search <input name=q></label><table>{''.join(cells)}</table>")).id
    searching = call("fill", selector="input", value=rows[0][0])
    await routines.record(
        f"Remove {rows[0][0]}", tab, searching, call("get_tab_content", tab_id=tab), clicks_after("full")
    )
    for missing in ("Archive", "Backup 2026-06-30"):
        assert ((await routines.run({"search": missing})).result, len(posts(site))) == ("failed", 1)


async def test_the_agent_may_not_send_another_hidden_value(routines, site, show, model):
    def page(name):
        plan = (
            "<form method=post action=/plan><input type=hidden name=plan value={0}><button id=p{0}>{1}</button></form>"
        )
        return site.add("/", f"<h1>Plans</h1>{plan.format(1, name)}{plan.format(2, 'Premium')}")

    site.add("/plan", "Your changes were saved.")
    await routines.record("Take it", show(url=page("Basic")).id, call("click", selector="#p1"))
    page("Starter")
    for button, result in (("#p2", "unknown"), ("#p1", "succeeded")):
        model.will(call("click", selector=button), "All done")
        assert (await routines.run()).result == result


async def test_leaving_a_form_after_a_denied_submit_finishes_nothing(routines, app, site, show, model):
    tab = show(url=site.add("/", f"{FORM}<a href={site.add('/home', 'Home')}>Cancel</a>")).id
    model.will(call("fill", selector="input", value="Ada"), PRESS, call("click", selector="a"), "I couldn't")
    chat = Chat(app, "ask")
    chat.answers.extend(["once", "deny", "once"])
    await chat.say("Sign Ada up", tab)
    with pytest.raises(TabwrightError, match="not finished"):
        routines.save(chat.conversation)


async def test_secrets_that_a_page_shows_are_in_no_check_and_no_run(routines, app, site, show):
    site.add("/sent", "<p>Done. Temporary password: Xk29pQ81vz")
    tab = show(url=site.add("/", FORM.replace("Name <input", "PIN <input type=password"))).id
    await routines.record("Set it", tab, call("fill_form", fields=form({"input": "4821"}), submit="button"))
    assert "Xk29pQ81vz" not in routines.files.path("job").read_text()
    site.add("/sent", lambda request: f"The PIN {posted(request)['name']} is too simple.")
    assert (await routines.run({"pin": "739154"})).said == "The PIN … is too simple."
