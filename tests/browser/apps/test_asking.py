"""How often jobs on real applications ask, with a user who takes the highlighted choice."""

import pytest

from tabwright.events import Approval
from tests.support.apps import django_shop, gitea
from tests.support.chat import Chat
from tests.support.pages import form
from tests.support.scripted_model import call

pytestmark = pytest.mark.full


@pytest.fixture
def job(app, model):
    async def job(page, *steps):
        """Gives each approval's last concern: its consequence, or else its kind."""
        model.will(*steps, "Done")
        (chat := Chat(app, "ask")).otherwise = None
        answer = chat.conversation.questions.answer
        chat.conversation.listeners.append(
            lambda event: isinstance(event, Approval) and chat.soon(answer, event.id, event.suggested)
        )
        await chat.say("Do it", page.id)
        print(*(approval.review for approval in chat.of(Approval)), sep="\n")
        assert not [result for result in chat.results if "error" in result]
        return [approval.concerns[-1].consequence or approval.concerns[-1].kind for approval in chat.of(Approval)]

    return job


def script(code):
    return call("run_tools", code=code)


async def test_djangos_admin(job, show, tmp_path):
    with django_shop(tmp_path) as shop:
        page = show(url=f"{shop.url}/customer/")
        login = form({"label=Username": "admin", "label=Password": "open-sesame"})
        page.do("fill_form", fields=login, submit="text=Log in")

        def each(work):
            opening = f"await tools.open_tab({{tab_id: {page.id}, url: `{shop.url}/customer/${{id}}/change/`}})"
            return script(f"for (const id of [1, 2, 3, 4]) {{ {opening}; {work} }}")

        renaming = (
            "await tools.fill_form({fields: [{selector: '#id_name', value: `New ${id}`}], submit: '[name=_save]'})"
        )
        assert await job(page, each(renaming)) == ["act"]
        assert len(shop.rows("select * from shop_customer where name like 'New %'")) == 4

        deleting = (
            "await tools.click({selector: '.deletelink'}); await tools.click({selector: '#content [type=submit]'})"
        )
        assert await job(page, each(deleting)) == ["act", "deletes"]
        assert shop.rows("select min(id) from shop_customer") == [(5,)]

        chosen = [call("click", selector=f"[name=_selected_action][value='{number}']") for number in (5, 6)]
        running = [call("fill", selector="[name=action]", value="Delete selected customers")]
        running += [call("click", selector=selector) for selector in ("[name=index]", "#content [type=submit]")]
        assert await job(page, *chosen, *running) == ["act", "deletes"]
        assert shop.rows("select min(id) from shop_customer") == [(7,)]


async def test_gitea(job, show):
    with gitea() as api:
        api.post("/user/repos", json={"name": "lamps", "auto_init": True}).raise_for_status()
        api.post("/repos/ada/lamps/issues", json={"title": "Dim"}).raise_for_status()
        for name in ("urgent", "later", "never"):
            api.post("/repos/ada/lamps/labels", json={"name": name, "color": "#ee0701"}).raise_for_status()
        page = show(url=f"{api.origin}/user/login?redirect_to=/ada/lamps/settings")
        page.do("fill", "label=Username", value="ada")
        page.do("fill", "label=Password", value="open-sesame", submit=True)

        describing = call(
            "fill_form", fields=form({"#description": "All lamps"}), submit="form:has(#description) button"
        )
        assert await job(page, describing) == ["act"]
        assert api.get("/repos/ada/lamps").json()["description"] == "All lamps"

        page.open_tab(url=f"{api.origin}/ada/lamps/issues/1")
        writing = call("fill", selector="label=Leave a comment", value="Mended.")
        assert await job(page, writing, call("click", selector="#comment-button")) == ["act", "sends"]
        assert len(api.get("/repos/ada/lamps/issues/1/comments").json()) == 1

        page.open_tab(url=f"{api.origin}/ada/lamps/labels")
        deleting = """for (let left = 3; left; left--) {
            await tools.click({selector: '.issue-label-list li:first-child [data-url*=delete]'});
            await tools.click({selector: '.modal.active .ok'}); await tools.wait_for({timeout_secs: 1}) }"""
        assert await job(page, script(deleting)) == ["deletes"]
        assert api.get("/repos/ada/lamps/labels").json() == []
