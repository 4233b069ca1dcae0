"""Pages that send by script, confirm in no words, or are made of cards."""

import time

import pytest

from tests.support.routines import clicks_after, posts
from tests.support.scripted_model import call
from tests.support.site import Response, redirect

pytestmark = pytest.mark.sampled_in_chromium
FIELDS = "<h1>Guests</h1><div><label>Name <input name=name></label></div>"
ADDING = [call("fill", selector="input", value="Ada"), call("click", selector="button")]
SHOWS_REPLY = "out.innerHTML = await (await post('/add')).text()"


def by_script(script):
    return f"""{FIELDS}<div><button onclick=send()>Add</button></div><div id=out></div><script>
        const post = (path) => fetch(path, {{method: "POST"}}), sleep = (ms) => new Promise((go) => setTimeout(go, ms));
        async function send() {{ {script} }}</script>"""


@pytest.fixture
def outcomes(routines, site, show):
    """Records a page, and gives the results of a run before and a run after these routes change."""

    async def outcomes(page, changes, *, confirms=False):
        await routines.record("Add Ada", show(url=site.add("/", page)).id, *ADDING)
        if confirms:
            assert (await routines.run({"name": "Alan"})).result == "unknown"
            routines.confirm()
        before = await routines.run({"name": "Grace"})
        for path, answer in changes.items():
            site.add(path, answer)
        return before.result, (await routines.run({"name": "Edsger"})).result

    return outcomes


@pytest.mark.parametrize(
    ("script", "refusal"),
    [
        (SHOWS_REPLY, "Guests are added on weekdays only"),
        (SHOWS_REPLY, "Your list is at its peak. <a href=/more>Upgrade</a>"),
        (
            "const text = await (await post('/add')).text(); await sleep(900); out.innerHTML = text;"
            "await sleep(700); out.innerHTML = ''",
            "We are away",
        ),
    ],
    ids=["a word of success", "with a link", "a late toast"],
)
async def test_words_where_there_were_none_are_no_success(outcomes, site, script, refusal):
    site.add("/add", "")
    assert await outcomes(by_script(script), {"/add": refusal}) == ("succeeded", "unknown")


async def test_one_refused_request_among_its_like_counts(outcomes, site):
    site.add("/add/1", "")
    site.add("/add/2", "")
    page = by_script("await post('/add/1'); await post('/add/2'); out.innerText = 'Saved'")
    assert await outcomes(page, {"/add/1": Response(status=500)}) == ("succeeded", "unknown")


@pytest.mark.full
async def test_another_request_does_not_stand_in_for_the_recorded_one(outcomes, site):
    site.add("/add", "")
    site.add("/check", "fine")
    page = by_script("if (await (await post('/check')).text()) await post('/add')")
    assert await outcomes(page, {"/check": ""}) == ("succeeded", "unknown")


async def test_a_script_that_is_led_to_the_login_has_failed(outcomes, site):
    site.add("/add", "")
    site.add("/login", "<input type=password>")
    page = by_script("if ((await post('/add')).ok) out.innerText = 'Saved'")
    assert await outcomes(page, {"/add": redirect("/login?next=/add")}) == ("succeeded", "failed")


@pytest.mark.full
async def test_a_recording_does_not_expect_the_words_of_waiting(outcomes, site):
    delays = [6]
    site.add("/add", lambda request: time.sleep(delays.pop() if delays else 0) or "It was saved.")
    page = by_script(f"out.innerText = 'One moment'; {SHOWS_REPLY}")
    assert await outcomes(page, {"/add": "We are away"}, confirms=True) == ("succeeded", "unknown")


@pytest.mark.parametrize("remark", ["<div>The list closes on Fridays.</div>", ""], ids=["a remark", "silence"])
async def test_arriving_at_the_usual_list_is_not_enough(outcomes, site, remark):
    def listing(request):
        rows = "".join(f"<tr><td>{body['name']}<td>Invited" for _, body in posts(site)[:2])
        return f"<h1>Saved guests</h1><table><tr><th>Name<th>State{rows}</table>"

    site.add("/add", redirect(site.add("/list", listing)))
    page = f"<form method=post action=/add>{FIELDS}<button>Add</button></form>"
    assert await outcomes(page, {"/list": lambda request: remark + listing(request)}) == ("succeeded", "unknown")


@pytest.mark.parametrize(
    ("card", "recorded"),
    [
        ("<div class=card><div><b>NAME</b></div><div><span>Renews monthly</span> CANCEL</div></div>", ["Trial"]),
        ("<div class=card><button>NAME</button><div>Active</div><div>CANCEL</div></div>", ["Trial", "Home"]),
    ],
    ids=["the only card", "named by a button"],
)
async def test_a_card_is_not_taken_for_another(routines, site, show, card, recorded):
    def page(*names):
        cancel = "<button onclick=\"fetch('/NAME', {method: 'POST'}).then(() => out.innerText = 'Done')\">End</button>"
        cards = "".join(card.replace("CANCEL", cancel).replace("NAME", name) for name in names)
        return site.add("/", f"<h1>Plans</h1><div>{cards}</div><p id=out></p>")

    site.add("/Trial", "")
    tab = show(url=page(*recorded)).id
    await routines.record("End Trial", tab, call("get_tab_content", tab_id=tab), clicks_after('"End'))
    page("Home")
    assert (await routines.run()).outcome == "handed_over"
    page("Home", "Trial", "Gym")
    assert (await routines.run()).result == "succeeded"
    assert [path for path, _ in posts(site)] == ["/Trial", "/Trial"]


async def test_a_field_that_saves_itself_is_checked(routines, site, show):
    site.add("/name", "")
    site.add("/add", "It was saved.")
    page = by_script(SHOWS_REPLY).replace("name=name", "oninput=post('/name')")
    await routines.record("Add Ada", show(url=site.add("/", page)).id, *ADDING)
    site.add("/name", Response(status=500))
    assert (await routines.run()).result == "failed"
