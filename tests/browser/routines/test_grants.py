"""A routine is granted its recorded steps, and the agent that takes over gets nothing more."""

import pytest

from tabwright.events import Approval
from tabwright.routines.recording import remarks_on
from tests.support.chat import Chat
from tests.support.routines import posts
from tests.support.scripted_model import call

pytestmark = pytest.mark.sampled_in_chromium
full = pytest.mark.full
ROW = "<tr><td>{0}<td><form method=post action=/gone><button id={0} name=row value={0}>Löschen</button></form>"
PAGE = f"""<h1>Lager</h1><label>Grund <input id=why></label><table>{ROW.format("Lampe")}{ROW.format("Tisch")}</table>
    <form method=post action=/all><button id=all>Alle löschen</button><button id=plain>Speichern</button></form>"""
FILL, DELETE = call("fill", selector="#why", value="Alt"), call("click", selector="#Lampe")


@pytest.fixture
def record(routines, app, model, show, site):
    async def record(*steps, answer="once", html=PAGE):
        for path in ("/gone", "/all"):
            site.add(path, "<meta charset=utf-8><h1>Lager</h1><p>Der Eintrag wurde entfernt.")
        page = show(url=site.add("/stock", f"<meta charset=utf-8>{html}"))
        model.will(*steps, "Done")
        (chat := Chat(app, "ask")).otherwise = answer
        await chat.say("Do it", page.id)
        site.requests.clear()
        return routines.save(chat.conversation)

    return record


def redesign(site):
    site.add("/stock", "<meta charset=utf-8>" + PAGE.replace("Grund", "Ursache"))


async def test_saving_approves_its_steps_until_that_is_revoked(record, routines, site, app):
    routine = await record(FILL, DELETE)
    assert f"Step 3 is approved to delete on {site.origin} with “Löschen (/gone)”" in str(next(remarks_on(routine)))
    assert (await routines.run(answer="deny")).result == "succeeded" and routines.chat.concerns == []
    grants = app.conversations.grants
    grants.revoke(next(stored.id for stored in grants.all() if (stored.grant.kind, stored.title) == ("deletes", "job")))
    assert (await routines.run(answer="deny")).result == "failed"
    assert routines.chat.concerns == [[("consequential", site.origin)]] and len(posts(site)) == 1


async def test_the_agent_may_press_the_recorded_control_in_its_row_once(record, routines, site, model):
    await record(FILL, DELETE, answer="conversation")
    redesign(site)
    others = [call("click", selector=selector) for selector in ("#all", "#Tisch")]
    model.will(FILL, *others, DELETE, call("navigate", to="back"), DELETE, "Done")
    await routines.run(answer="deny")
    assert [approval.review.context for approval in routines.chat.of(Approval)] == ["Lager", "Tisch", "Lampe"]
    assert posts(site) == [("/gone", {"row": "Lampe"})]


async def test_what_was_allowed_once_is_the_agents_only_as_a_step(record, routines, site, model, home, tmp_path):
    home.configure({"security.sandbox.backend": "none"})
    recorded, other = (call("shell", command=f"echo x >> {tmp_path / name}") for name in ("recorded", "other"))
    await record(FILL, DELETE, recorded)
    redesign(site)
    model.will(other, call("click", selector="#plain"), DELETE, recorded, "Done")
    await routines.run(answer="deny")
    assert [concerns[0][0] for concerns in routines.chat.concerns] == ["command", "act"]
    assert posts(site) == [("/gone", {"row": "Lampe"})]
    assert [file.read_text() for file in tmp_path.glob("[ro]*")] == ["x\nx\n"]


@full
async def test_a_sub_agent_gets_only_the_commands_and_scripts_that_it_ran(
    record, routines, site, model, home, tmp_path
):
    home.configure({"security.sandbox.backend": "none"})
    own, recorded, other = (call("shell", command=f"echo x >> {tmp_path / name}") for name in ("own", "rec", "other"))
    counting, sending = (
        call("execute_script", target="page", code=code) for code in ("return 1", "fetch('/all', {method: 'POST'})")
    )
    delegating = call("agent", description="Count", prompt="Count", type="general")
    await record(own, delegating, FILL, recorded, counting, "Counted")
    model.will(FILL, other, sending, recorded, counting, "Counted", "Done")
    await routines.run(answer="deny")
    assert [concerns[0][0] for concerns in routines.chat.concerns] == ["command", "script"] and posts(site) == []
    assert {file.name: file.read_text() for file in tmp_path.glob("[ro]*")} == {"own": "x\nx\n", "rec": "x\nx\n"}


@full
async def test_a_step_that_has_become_consequential_asks(record, routines, site):
    await record(call("click", selector="#plain"))
    site.add(
        "/stock",
        "<meta charset=utf-8>"
        + PAGE.replace("<button id=all>", "<input type=hidden name=_method value=delete><button>"),
    )
    await routines.run(answer="deny")
    assert routines.chat.concerns == [[("consequential", site.origin)]] and posts(site) == []


@full
async def test_a_step_of_an_older_file_is_covered_by_its_site(record, routines, site):
    routine = await record(DELETE)
    routine.steps[-1].consequential = None
    routines.files.create("job", routine, replaces=True)
    assert (await routines.run(answer="deny")).result == "succeeded" and len(posts(site)) == 1


@full
async def test_a_request_to_delete_behind_a_recorded_question_runs_unasked(record, routines, site):
    deleting = "confirm('Sicher?') && fetch('/gone', {method: 'DELETE'}).then(() => this.after('Es wurde entfernt.'))"
    await record(call("click", selector="button"), html=f'<button onclick="{deleting}">Weiter</button>')
    await routines.run(answer="deny")
    assert routines.chat.concerns == [] and [request.method for request in site.requests].count("DELETE") == 1


async def test_a_password_that_the_site_made_may_be_approved_for_good(record, routines, site):
    html = """<form method=post action=/all><label>Name <input id=name name=name></label>
        <input id=made type=password name=password autocomplete=new-password><button>Anlegen</button></form>
        <script>made.value = crypto.randomUUID()</script>"""
    await record(call("fill", selector="#name", value="Ada"), call("click", selector="button"), html=html)
    await routines.run(answer="always")
    assert routines.chat.concerns == [[("secret", site.origin)]]
    await routines.run(answer="deny")
    assert routines.chat.concerns == [] and len(posts(site)) == 2

    site.add("/stock", html.replace("new-password", "current-password"))
    await routines.run(answer="deny")
    assert routines.chat.of(Approval)[0].choices == ["once", "deny"] and len(posts(site)) == 2
