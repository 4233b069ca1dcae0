"""Targets, inputs and outcomes, judged by what the server got."""

import asyncio
import json
import re
import threading

import pytest

from tabwright.errors import TabwrightError
from tabwright.events import Approval, Done
from tabwright.routines.replay import Replay
from tabwright.service.routines import resume_routine
from tests.support.chat import Chat
from tests.support.pages import ANNOTATION, annotation
from tests.support.routines import clicks_after, posted, posts
from tests.support.scripted_model import call, results
from tests.support.site import Response, redirect

pytestmark = pytest.mark.sampled_in_chromium
FORM = """<h1>Order</h1><form method=post action=/sent><label>Name <input name=name></label>
    <label>Quantity <input name=quantity type=number max=5></label><button>Order</button></form>"""
ORDERING = [
    call("fill", selector="label=Name", value="Ada"),
    call("fill", selector="label=Quantity", value="2"),
    call("click", selector="button"),
]


def thanks(request):
    return f"<h1>Order</h1><p>Thank you, {posted(request)['name']}. Order {len(request.body)} is placed."


@pytest.fixture
def form_page(show, site):
    site.add("/sent", thanks)
    return show(url=site.add("/form", FORM)).id


async def test_a_run_succeeds_only_if_the_page_agrees(routines, site, form_page):
    mistyping = call("fill", selector="label=Name", value="Adda")
    routine = await routines.record("Order 2 for Ada", form_page, mistyping, *ORDERING)
    assert list(routine.parameters) == ["name", "quantity"]
    run = await routines.run({"name": "Grace Hopper"})
    assert (run.result, posts(site)[-1][1]) == ("succeeded", {"name": "Grace Hopper", "quantity": "2"})
    assert routines.chat.of(Done)[-1].outcome == "succeeded"

    run = await routines.run({"quantity": "9"})
    assert (run.result, "5" in run.said, len(posts(site))) == ("failed", True, 2)
    site.add("/sent", Response("<h1>Out of order</h1>", status=500))
    run = await routines.run()
    assert (run.result, run.message, run.said) == ("failed", "Step 4: The server answered 500.", "Out of order")
    assert (len(posts(site)), routines.model.prompts) == (3, [])


@pytest.mark.parametrize(
    ("answer", "result"),
    [
        ("<p>Thank you, Ada. Order 5 is placed.", "unknown"),  # for someone else
        ("<p class=error>Kettles are seasonal", "failed"),
        (Response(status=504), "unknown"),
        (redirect("/missing"), "unknown"),
    ],
)
async def test_a_step_in_doubt_is_not_repeated(routines, site, form_page, answer, result):
    await routines.record("Order 2 for Ada", form_page, *ORDERING)
    site.add("/sent", answer)
    assert (await routines.run({"name": "Grace"})).result == result
    assert (len(posts(site)), routines.model.prompts) == (2, [])


async def test_a_try_that_was_refused_is_not_saved(routines, site, form_page):
    too_many = [call("fill", selector="label=Quantity", value="8"), call("click", selector="button")]
    twice_encoded = {"name": "fill", "arguments": json.dumps(ORDERING[1]["arguments"])}
    routine = await routines.record("Order for Ada", form_page, ORDERING[0], *too_many, twice_encoded, ORDERING[2])
    assert [step.tool for step in routine.steps] == ["open_tab", "fill", "fill", "click"]
    assert (await routines.run({"quantity": "4"})).result == "succeeded"
    assert posts(site)[-1][1] == {"name": "Ada", "quantity": "4"}


def plans(*names):
    rows = (
        f"<tr><td>{name}<td><form method=post action=/cancel/{at}><button>Cancel</button></form>" for at, name in names
    )
    return f"<h1>Plans</h1><table>{''.join(rows)}</table>"


async def test_a_hand_over_is_judged_by_the_page_and_not_by_the_model(routines, site, show, model):
    for number in "12":
        site.add(f"/cancel/{number}", "It was cancelled.")
    tab = show(url=site.add("/plans", plans((1, "Trial"), (2, "Home insurance")))).id
    await routines.record("Cancel Trial", tab, call("get_tab_content", tab_id=tab), clicks_after("Trial"))
    site.add("/plans", plans((2, "Home insurance")))
    model.will("All done!")
    run = await routines.run()
    assert (run.outcome, run.result, len(posts(site))) == ("handed_over", "failed", 1)
    model.will(call("click", selector="button"), "All done!")
    assert (await routines.run()).result == "unknown"


@pytest.mark.full
async def test_version_1_is_confirmed_once_and_keeps_to_its_row(routines, site, show):
    url = site.add("/plans", plans((1, "Trial"), (2, "Home insurance")))
    site.add("/cancel/1", "It was cancelled.")
    routines.files.path("job").write_text(f"""version = 1
        permissions = {{ mode = "auto", sites = ["{site.origin}"] }}
        [[steps]]
        tool = "open_tab"
        arguments = {{ url = "{url}" }}
        tab = 1
        [[steps]]
        tool = "click"
        find = [{{ role = "button", name = "Cancel", context = "TrialCancel" }}]
        tab = 1""")
    assert (await routines.run()).result == "unknown"
    routines.confirm()
    assert (await routines.run()).result == "succeeded"
    site.add("/cancel/1", "Ring us about that.")
    assert (await routines.run()).result == "unknown"
    site.add("/cancel/1", Response("Broken", status=500))
    assert (await routines.run()).result == "failed"
    site.add("/plans", plans((2, "Home insurance")))
    assert (await routines.run()).outcome == "handed_over"
    assert [path for path, _ in posts(site)] == ["/cancel/1"] * 4


@pytest.mark.parametrize("version", [1, 3])
async def test_a_tab_that_a_link_opens_is_followed(routines, site, show, version):
    for number in (8, 9):
        site.add(
            f"/invoice/{number}",
            f"<h1>Invoice {number}</h1><form method=post action=/pay/{number}><p>No. {number} <button>Pay</button></form>",
        )
        site.add(f"/pay/{number}", f"Invoice {number} is paid.")
    tab = show(url=site.add("/", "<a href=/invoice/8 target=_blank>Latest invoice</a>")).id

    def pays(request):
        return call("click", selector="button", tab_id=int(results(request)[0]["changes"].split()[3].rstrip(":")))

    routine = await routines.record("Pay the latest invoice", tab, call("click", selector="a"), pays)
    if version == 1:
        for step in routine.steps:
            step.expect, step.find = None, [type(one)(one.role, one.name, one.context) for one in step.find]
        routine.steps.insert(2, type(step)("open_tab", {"url": f"{site.origin}/invoice/8"}, tab=2))
        routines.store_as_version_1(routine)
    site.add("/", "<a href=/invoice/9 target=_blank>Latest invoice</a>")
    assert (await routines.run()).result == ("unknown" if version == 1 else "succeeded")
    assert [path for path, _ in posts(site)] == ["/pay/8", "/pay/9"]


async def test_the_record_that_a_search_finds_follows_the_input(routines, site, show):
    people = "<li>Ada Lovelace <form method=post action=/ada><button>Invite</button></form><li>Grace Hopper <form method=post action=/grace><button>Invite</button></form>"
    site.add("/found", f"<h1>People</h1><ul>{people}</ul>")
    for path in ("/ada", "/grace"):
        site.add(path, "The invitation was sent.")
    tab = show("<form action=/found><label>Who <input name=q></label></form>").id
    searching = call("fill", selector="input", value="Ada Lovelace", submit=True)

    def inviting(request):
        return call("click", selector=annotation(results(request)[0]["changes"].replace("\n", " "), "Ada"))

    await routines.record("Invite Ada Lovelace", tab, searching, inviting)
    assert (await routines.run({"who": "Grace Hopper"})).result == "succeeded"
    assert [path for path, _ in posts(site)] == ["/ada", "/grace"]


async def test_a_short_secret_leaves_addresses_alone(routines, site, show):
    tab = show("<label>CVC <input autocomplete=cc-csc></label>").id
    urls = [site.add(path, "An item") for path in ("/item/1234", "/item/123")]
    opening = [call("open_tab", url=url) for url in urls]
    routine = await routines.record("The code is 123", tab, call("fill", selector="input", value="123"), opening)
    assert (routine.goal, [step.arguments["url"] for step in routine.steps if step.tool == "open_tab"][1:]) == (
        "The code is {{cvc}}",
        urls,
    )


async def test_a_login_is_passed_over_while_it_holds(routines, site, show, form_page):
    login = "<form method=post action=/in><label>User <input name=u></label><label>Password <input type=password name=p></label><button>Log in</button></form>"
    site.add("/in", lambda request: redirect(site.add("/start", FORM)))
    tab = show(url=site.add("/start", login)).id
    logging_in = [
        call("fill", selector="[name=u]", value="sam"),
        call("fill", selector="[name=p]", value="hunter2!", submit=True),
    ]
    await routines.record("Log in as sam, and order 2 for Ada", tab, *logging_in, *ORDERING)
    assert (await routines.run({"password": "hunter2!"})).result == "succeeded"
    site.add("/start", login)
    assert (await routines.run({"password": "hunter2!"})).result == "succeeded"
    assert [path for path, _ in posts(site)] == ["/in", "/sent", "/sent", "/in", "/sent"]


async def test_a_revoked_grant_is_asked_for_and_runs_add_none(routines, app, site, form_page):
    await routines.record("Order 2 for Ada", form_page, *ORDERING, mode="ask")
    recorded, grants = routines.chat.conversation.id, app.conversations.grants
    before = grants.all()
    assert (await routines.run(answer="deny")).result == "succeeded"
    assert grants.all() == before
    grants.revoke(next(one.id for one in before if (one.conversation, one.grant.kind) == (recorded, "act")))
    for _ in range(2):
        run = await routines.run(answer="deny")
        assert (run.result, routines.chat.concerns) == ("failed", [[("act", site.origin)]])
    assert (len(posts(site)), "tell the user" in run.message) == (2, False)


async def test_a_mended_run_is_saved_whole(routines, site, form_page, model):
    await routines.record("Order 2 for Ada", form_page, *ORDERING)
    routines.files.set_schedule("job", "0 9 1 1 *")
    site.add("/form", FORM.replace("Quantity", "Amount"))
    model.will([call("fill", selector="label=Amount", value="3"), ORDERING[2]], "Ordered")
    run = await routines.run({"name": "Grace", "quantity": "3"})
    assert (run.outcome, run.result) == ("handed_over", "succeeded")
    mended = routines.save(routines.chat.conversation)
    assert (mended.goal, mended.schedule) == ("Order 2 for Ada", "0 9 1 1 *")
    assert (await routines.run({"quantity": "4"})).outcome == "replayed"
    assert posts(site)[-1][1] == {"name": "Ada", "quantity": "4"}


@pytest.mark.parametrize("slow_path", ["/form", "/sent"])
async def test_a_stopped_run_goes_on_and_repeats_nothing(routines, app, site, form_page, slow_path):
    await routines.record("Order 2 for Ada", form_page, *ORDERING, call("open_tab", url=site.add("/last", "Bye")))
    asked, released, answer = threading.Event(), threading.Event(), site.routes[slow_path]

    def slowly(request):
        asked.set()
        released.wait(60)
        return answer(request) if callable(answer) else answer

    site.add(slow_path, slowly)
    task = await routines.start({"name": "Grace"})
    await routines.chat.until(asked.is_set)
    await (conversation := routines.chat.conversation).stop()
    assert (await task).state == "stopped"
    released.set()
    del app.conversations.loaded[conversation.id]  # as after a restart of the panel's host
    assert await resume_routine(conversation.id, app)
    assert (await app.conversations.get(conversation.id).ended()).outcome == "succeeded"
    await routines.chat.until(lambda: [run.state for run in app.conversations.runs.of("job")] == ["ended"])
    assert [body["name"] for _, body in posts(site)] == ["Ada", "Grace"]
    assert ([one.path for one in site.requests].count("/last"), routines.model.prompts) == (2, [])


async def test_a_run_that_is_stopped_at_a_question_asks_again(routines, app, site, form_page):
    routine = await routines.record("Order 2 for Ada", form_page, *ORDERING)
    routine.permissions.mode = "ask"
    routines.files.create("job", routine, replaces=True)
    task = await routines.start(answer=None)
    routines.chat.answers.extend(["once", "once"])
    await routines.chat.until(lambda: len(routines.chat.of(Approval)) == 3)
    assert app.conversations.runs.of("job")[0].state == "waiting"
    await (conversation := routines.chat.conversation).stop()
    await task
    Chat(app, conversation=conversation).otherwise = "once"
    resumed = await Replay.unfinished(conversation, app.services, app.conversations).resume()
    assert ((await asyncio.wait_for(resumed, 60)).result, len(posts(site))) == ("succeeded", 2)


async def test_a_sub_agents_job_is_one_step_that_needs_a_model(routines, site, form_page, model):
    delegating = call("agent", prompt="Order 2 for Ada", type="page_operator", tab_id=form_page)
    routine = await routines.record("Order 2 for Ada", form_page, delegating, ORDERING, "Ordered", "Done")
    assert ([step.tool for step in routine.steps], routine.needs_model) == (["open_tab", "agent"], True)
    model.will("Ordered, honestly")
    assert (await routines.run()).result == "failed"
    model.will(ORDERING, "Ordered")
    assert ((await routines.run()).result, len(posts(site))) == ("succeeded", 2)


@pytest.mark.parametrize(
    ("works", "refuses"),
    [
        (
            "<button onclick=\"alert('It is booked')\">Book</button>",
            "<button onclick=\"alert('No seats')\">Book</button>",
        ),
        ("<a href=/yes>Cancel it</a>", "<a href=/no>Cancel it</a>"),
        ("<button onclick='this.after(this.cloneNode(1), this.cloneNode(1))'>Go</button>", "<button>Go</button>"),
    ],
    ids=["alert", "link", "no words"],
)
async def test_an_effect_is_checked_wherever_it_shows(routines, site, show, works, refuses):
    site.add("/yes", "It was cancelled.")
    site.add("/no", "Ring us about that.")
    await routines.record("Do it", show(url=site.add("/", works)).id, call("click", selector="a, button"))
    assert (await routines.run()).result == "succeeded"
    site.add("/", refuses)
    assert (await routines.run()).result == "unknown"


async def test_a_run_that_the_agent_left_half_done_is_not_saved(routines, site, form_page, model):
    await routines.record("Order 2 for Ada", form_page, *ORDERING)
    site.add("/form", FORM.replace("Quantity", "Amount"))
    model.will(call("fill", selector="label=Amount", value="2"), "Ordered")
    assert (await routines.run()).result == "unknown"
    with pytest.raises(TabwrightError, match="half the job"):
        routines.save(routines.chat.conversation)


@pytest.mark.full
async def test_a_table_repeats_only_what_is_safe_to_repeat(routines, site, form_page, home, tmp_path):
    await routines.record("Order 2 for Ada", form_page, *ORDERING)
    answers = {"Bo": Response(status=504), "Cy": Response(status=422), "Di": Response(status=500)}
    site.add("/sent", lambda request: answers.pop(posted(request)["name"], None) or thanks(request))
    (file := tmp_path / "rows.csv").write_text("Name\nAl\nBo\nCy\nAl\nDi\n")

    def run(*more, table=file):
        sent = len(posts(site))
        done = home.run("routine", "run", "job", "--json", "--rows", table, "--defaults", *more)
        outcomes = [line["outcome"] for line in map(json.loads, done.stdout.splitlines()) if line["type"] == "row"]
        return done.returncode, outcomes[1:3], [body["name"] for _, body in posts(site)[sent:]]

    assert run() == (1, ["unknown", "failed"], ["Al", "Bo", "Cy", "Al", "Di"])
    assert run(table="routines/job-rows-results.csv") == (1, ["unknown", "succeeded"], ["Cy"])
    assert run("quantity=3") == (1, [], [])
    assert run("--repeat-unknown") == (0, ["succeeded", "succeeded"], ["Bo", "Di"])
    file.write_text("Name,Quantity\nDi,4\nTotal,4\n")
    assert "seems to be a total" in home.run("routine", "run", "job", "--rows", file).stderr
    file.write_text("Name,Quantiti\nDi,4\n")
    assert "Is it the column Quantiti?" in home.run("routine", "run", "job", "--rows", file).stderr


async def test_an_address_that_was_tried_in_vain_does_no_harm(routines, site, form_page):
    opening = [call("open_tab", url=f"{site.origin}/{path}", tab_id=form_page) for path in ("shop", "form")]
    await routines.record("Order 2 for Ada", form_page, *opening, *ORDERING)
    assert ((await routines.run()).outcome, len(posts(site))) == ("replayed", 2)


@pytest.mark.parametrize("attribute", ["name", "id", "data-kind"])
async def test_a_field_is_not_taken_for_its_namesake(routines, site, show, attribute):
    def page(second):
        typed = "oninput=\"fetch('/typed', {method: 'POST', body: 'into=' + this.title})\""
        billing = f"<p><label>City <input {attribute}=billing title=first {typed}></label></p>"
        return site.add(
            "/", f"{billing}<div><label>{second} <input {attribute}=delivery title=second {typed}></label></div>"
        )

    def fills(request):
        return call("fill", selector=re.findall(ANNOTATION, results(request)[0]["content"])[-1], value="Oslo")

    tab = show(url=page("City")).id
    await routines.record("Deliver to Oslo", tab, call("get_tab_content", tab_id=tab), fills)
    page("Town")
    assert (await routines.run()).outcome == "handed_over"
    assert {body["into"] for _, body in posts(site)} == {"second"}
