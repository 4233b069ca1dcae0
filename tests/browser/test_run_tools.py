import json
from urllib.parse import parse_qs

import pytest

from tabwright.events import Approval, ToolCalled
from tests.support.chat import Chat
from tests.support.scripted_model import call

pytestmark = pytest.mark.sampled_in_chromium
ENTER_ROWS = """const {rows} = await tools.read_table({path: "people.csv"});
const {id} = await tools.open_tab({url: %s});
for (const [value] of rows) await tools.fill_form({tab_id: id, fields: [{selector: "label=Name", value}], submit: "#save"});
return rows.length"""


@pytest.fixture
def script(browser):
    return lambda code: browser.call("run_tools", code=code)


@pytest.fixture
def people(browser, site):
    """Gives the script that enters them. `saved` has what the site got."""

    def people(count):
        browser.call("write_table", path="people.csv", columns=["name"], rows=[[f"P{n}"] for n in range(count)])
        return ENTER_ROWS % json.dumps(
            site.add("/add", "<form method=post><label>Name <input name=n></label><button id=save>Save")
        )

    people.saved = lambda: [parse_qs(one.body.decode())["n"][0] for one in site.requests if one.method == "POST"]
    return people


def test_a_script_gets_whole_results_and_errors_with_their_codes(script, show):
    page = show(f"<p>{'word ' * 9000}</p>")
    result = script(f"""await tools.opfs_write({{path: "long", content: "line\\n".repeat(500)}});
        const [page, file] = await Promise.all([tools.get_tab_content({{tab_id: {page.id}}}), tools.opfs_read({{path: "long"}})]);
        const code = await tools.opfs_read({{path: "none"}}).catch((error) => error.code);
        return [page.content.length > 40000, file.endLine, code, typeof fetch]""")
    assert (result["result"], result["calls"]) == ([True, 500, "not_found", "undefined"], 4)
    assert "1 of its calls failed" in result["warning"]


def test_a_failure_names_its_line_and_what_was_done(script, browser):
    write = "await tools.opfs_write({path: 'done', content: ''});\n"
    for code, kind, words in (
        (f"{write}\nawait tools.opfs_read({{path: 'none'}})", "not_found", "Line 3: opfs_read failed"),
        (f"{write}null.x", "script_error", "Line 2: TypeError"),
        (f"{write}[1].forEach(() => tools.nothing())", "not_found", "no tool named 'nothing'"),
    ):
        result = script(code)
        assert result["code"] == kind and words in result["error"] and "opfs_write × 1" in result["error"], result
    assert script("1;\nlet = = 2")["error"].startswith("Line 2: SyntaxError")
    assert browser.call("execute_script", code="return typeof tools", target="sandbox")["result"] == "undefined"


def test_a_script_that_never_ends_is_ended(script, home):
    assert "200 times" in script("for (;;) await tools.list_tasks()")["error"]
    recursion = "const code = 'return tools.run_tools({code: `const code = ${JSON.stringify(code)}; ${code}`})'; return eval(code.slice(7))"
    assert "at most 3 deep" in script(recursion)["error"]
    home.configure({"tools.run_tools.timeout_secs": 0.5})
    assert {script(code)["code"] for code in ("for (;;);", "await new Promise(() => {})")} == {"timeout"}


@pytest.mark.parametrize("count", [3, pytest.param(100, marks=pytest.mark.full)])
async def test_a_loop_on_one_site_asks_once(app, model, people, count):
    model.will(call("run_tools", code=people(count)), call("click", selector="#save"), "Done")
    (chat := Chat(app, "ask")).answers.append("once")
    await chat.say("Enter them")
    assert people.saved() == [f"P{number}" for number in range(count)]
    in_script, after_it = chat.of(Approval)
    assert in_script.lasts_for_script and "rows.length" in in_script.detail and not after_it.lasts_for_script
    outer, *inner, _ = chat.of(ToolCalled)
    assert [event.parent for event in inner] == [outer.id] * (count + 2)
    assert "P1" not in json.dumps(model.prompts[-1]["messages"])


async def test_stop_ends_a_script_and_tells_the_model_what_was_done(app, model, people, browser):
    model.will(call("run_tools", code=people(100)))
    (chat := Chat(app, "auto")).otherwise = "conversation"
    await chat.send("Enter them")
    await chat.until(lambda: len(people.saved()) > 1)
    await chat.conversation.stop()
    assert chat.results[-1]["code"] == "aborted" and "fill_form ×" in chat.results[-1]["error"]
    count = len(people.saved())
    browser.call("wait_for", timeout_secs=0.7)
    assert len(people.saved()) <= count + 1


def test_what_a_script_passes_over_is_said(script, show):
    page = show("<form><input id=a><input required aria-label=Name><button id=send>Send</button></form>")
    code = f"""await tools.fill_form({{tab_id: {page.id}, fields: [{{selector: "#a", value: "x"}}], submit: "#send"}});
        (async () => {{ await tools.list_tasks(); throw new Error("Unseen") }})(); return "Entered" """
    warning = script(code)["warning"]
    assert "Invalid field" in warning and "without awaiting" in warning
