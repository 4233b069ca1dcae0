"""Steps that do a job and show little sign of it, and a password that a page asks for in a prompt."""

import pytest

from tests.support.pages import form
from tests.support.routines import posts
from tests.support.scripted_model import call

pytestmark = pytest.mark.full
LIST = """<form onsubmit="add(); return false"><label>Item <input name=item></label><button>OK</button></form>
    <ul><li>Tea</ul><script>function add() { const field = document.forms[0].item;
    if (field.value.length < 9) document.querySelector("ul").append(
        Object.assign(document.createElement("li"), {textContent: field.value}));
    field.value = "" }</script>"""


async def test_a_press_that_sends_nothing_and_moves_an_input_into_the_page_is_checked(routines, site, show):
    tab = show(url=site.add("/", LIST)).id
    adding = call("fill_form", fields=form({"input": "Milk"}), submit="button")
    await routines.record("Add Milk", tab, adding, call("get_tab_content"))
    assert [(await routines.run({"item": item})).result for item in ("Bread", "Clotted cream")] == [
        "succeeded",
        "unknown",
    ]


async def test_a_list_that_filters_itself_is_still_a_search(routines, site, show):
    page = """<form onsubmit="for (const li of list.children) li.hidden = !li.textContent.includes(q.value); return false">
        <label>Item <input id=q></label><button>OK</button></form><ul id=list><li>Milk<li>Bread, brown<li>Bread, white</ul>"""
    finding = call("fill_form", fields=form({"input": "Milk"}), submit="button")
    await routines.record("Find Milk", show(url=site.add("/", page)).id, finding, call("get_tab_content"))
    assert [(await routines.run({"item": item})).result for item in ("Bread", "Jam")] == ["succeeded"] * 2


async def test_a_password_that_the_agent_gave_to_a_prompt_is_not_saved(routines, site, show):
    asking = "this.code.value = prompt('Bitte Kennwort eingeben')"
    page = f'<form method=post action=/open onsubmit="{asking}"><input type=hidden name=code><button>OK</button></form>'
    site.add("/open", "It is open.")
    tab = show(url=site.add("/", page)).id
    routine = await routines.record("Open it with k7-Birke", tab, call("click", selector="button", answer="k7-Birke"))
    assert "Birke" not in routines.files.path("job").read_text()
    [name] = routine.parameters
    assert (await routines.run({name: "x9-Eiche"})).result == "succeeded"
    assert posts(site)[-1] == ("/open", {"code": "x9-Eiche"})
