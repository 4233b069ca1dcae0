import csv
import json
import threading

from selenium.webdriver import Keys

from tests.support.engines import duckduckgo_page
from tests.support.screen import Panel, Screen, downloaded
from tests.support.scripted_model import call, offered, results
from tests.support.site import Response, json_response
from tests.support.waiting import wait


def test_a_question_is_answered_from_a_tab_and_the_web(browser, model, site):
    url = site.add("/live", "<title>Live</title><p></p><script>document.body.append('Rendered ' + 6 * 7)</script>")
    facts = site.add("/facts", Response("Fetched 99", "text/plain"))
    model.will(
        call("open_tab", url=url, active=False),
        lambda request: [call("get_tab_content", tab_id=results(request)[0]["id"]), call("web_fetch", url=facts)],
        lambda request: ["**Found:** ", *(f"{result['content']}. " for result in results(request))],
    )
    panel = Panel(browser)
    panel.say(f"What do {url} and {facts} say?")
    panel.sees("Found: Rendered 42. Fetched 99.", ".markdown")
    assert panel.texts(".markdown strong") == ["Found:"]
    assert [one.get_attribute("data-state") for one in panel.all(".tool")] == ["done"] * 3
    panel.click("[data-tool=get_tab_content] button")
    panel.sees("content: Rendered 42", ".tool-body")
    panel.sees("Live", "a.source")
    panel.sees("tokens", ".tokens")


def test_the_current_tab_is_context_and_acting_asks_once(browser, model, show):
    page = show(
        "<title>x</title><input id=q aria-label=Name><button onclick=\"this.append('!')\">Go</button>", active=True
    )
    model.will(call("fill", selector="#q", value="Sam"), call("click", selector="button"), "Filled.")
    panel = Panel(browser)
    panel.sees("Test", ".current-tab")
    panel.say("Fill it in")
    panel.sees('Fill textbox "Name": Sam', ".approval")
    panel.sees(f"Act on {page.url.rpartition('/')[0]}", ".approval")
    with browser.extension_page() as other:
        assert other.execute_script("return chrome.action.getBadgeText({})") == "?"
    panel.press("In this chat")
    panel.sees("Filled.")
    assert '"Go!"' in page.read()

    model.will(call("click", selector="button"), lambda request: results(request)[0]["code"])
    panel.choose("select[name=mode]", "read")
    panel.say("Again")
    panel.sees("denied", ".markdown")

    admin = Screen(browser, "admin.html#permissions")
    admin.sees("fill", ".activity")
    before = len(admin.all(".grant"))
    admin.click(".grant button")
    wait(lambda: len(admin.all(".grant")) == before - 1)


def test_markdown_runs_nothing_and_loads_nothing(browser, model, site):
    leak = site.add("/leak", "x")
    table = '| Name | Sum |\n|-|-|\n| =1+1 | -$20.00 |\n| ["é", b](https://b.example/) | -.5 |'
    model.will(
        f"![pic]({leak}?a) <img src={leak}?b onerror=alert(1)> [js](javascript:alert(1)) [go]({leak}?c)\n\n{table}"
    )
    panel = Panel(browser)
    panel.say("Show")
    panel.sees("<img src=", ".markdown")
    assert panel.all(".markdown :is(img, script, [href^=javascript])") == []
    panel.click(".markdown a[href$='?c']")
    panel.sees(f"{leak}?c", "dialog")
    panel.press("Cancel")
    (browser.downloads / "table.csv").unlink(missing_ok=True)
    panel.press("CSV")
    assert list(csv.reader(downloaded(browser, "table.csv").splitlines())) == [
        ["\ufeffName", "Name URL", "Sum"],
        ["'=1+1", "", "-$20.00"],
        ['"é", b', "https://b.example/", "-.5"],
    ]
    assert site.requests == []


def test_stop_steering_and_a_run_that_outlives_the_panel(browser, model):
    gate = threading.Event()

    def slow(request):
        yield "Half"
        gate.wait(60)
        yield " and whole"

    model.will(slow, slow, "Steered")
    panel = Panel(browser)
    panel.say("One")
    panel.sees("Half", ".markdown")
    panel.press("Stop")
    panel.press("Continue")
    wait(lambda: len(panel.all(".markdown")) == 2)
    panel.say("Also this")
    panel.sees("Also this", ".bubble")
    browser.driver.get("about:blank")
    gate.set()
    wait(lambda: len(model.prompts) == 3)
    panel = Screen(browser, "panel.html")
    # A reopened conversation is drawn from its end, a few items in each frame.
    wait(lambda: panel.texts(".markdown") == ["Half", "Half and whole", "Steered"])


def test_research_with_tasks_sub_agents_a_question_and_a_report(browser, model, site, home):
    site.add("/html/", duckduckgo_page(source := site.add("/source", Response("Lima is dry", "text/plain"))))
    home.configure(
        {"search.duckduckgo.base_url": site.origin, "search.fallback": [], "permissions.allow_sites": [site.origin]}
    )
    both = threading.Barrier(2, timeout=30)
    main = iter(
        [
            [call("create_task", subject="Research"), call("create_task", subject="Report")],
            [call("agent", type="researcher", prompt="Dig", description=city) for city in ("Lima", "Oslo")],
            [
                call("update_task", task_id="1", status="completed"),
                call("ask_user", question="Which?", options=["Lima", "Oslo", "Rome"], multiple=True),
            ],
            lambda request: call("opfs_write", path="out/report.md", content=results(request)[1]["answer"]),
            "Written: [the report](out/report.md)",
        ]
    )

    def reply(request):
        if "agent" in offered(request):
            return step(request) if callable(step := next(main)) else step
        if not (last := results(request)):
            both.wait()
            return call("web_search", query="climate")
        return call("web_fetch", url=source) if isinstance(last[0], list) else last[0]["content"]

    model.otherwise = reply
    panel = Panel(browser)
    panel.say("Compare the cities")
    panel.sees("1 of 2 tasks done", ".tasks")
    panel.click("[data-tool=agent] button")
    panel.sees("Lima is dry", "[data-tool=agent] .markdown")
    for box in panel.all(".question [type=checkbox]")[::2]:
        box.click()
    panel.press("Answer")
    panel.click(".markdown a[href='out/report.md']")
    assert json.loads(downloaded(browser, "report.md")) == ["Lima", "Rome"]
    panel.sees("out/report.md", ".chip.file")


def test_questions_take_a_choice_or_text_and_a_sub_agent_has_its_own_stop(browser, model):
    gate = threading.Event()
    ask = call("ask_user", question="Colour?", options=["Red", "Blue"])
    model.will(ask, ask, call("agent", prompt="Wait"), lambda request: gate.wait(60) and "Late", "Parent went on")
    panel = Panel(browser)
    panel.say("Ask me")
    panel.press("Blue")
    panel.sees("Blue", ".answered")
    panel.type(".question input", "Teal")
    wait(lambda: len(model.prompts) == 4)
    panel.press("Stop this sub-agent")
    panel.sees("Parent went on")
    gate.set()
    assert [results(prompt)[0]["answer"] for prompt in model.prompts[1:3]] == ["Blue", "Teal"]


def test_attaching_pasting_and_composing(browser, model, show, home):
    home.configure({"model.vision": True, "agent.instructions": "Be terse."})
    page = show("Other")
    browser.call("opfs_write", path="notes.txt", content="x")
    model.will("Seen")
    panel = Panel(browser)
    box = panel.find(".composer textarea")
    for query in ("@tes", "@notes"):
        box.send_keys(query)
        panel.find("[role=option]")
        box.send_keys(Keys.ENTER)
    box.send_keys("你好")
    browser.driver.execute_script(
        """const [box] = arguments, paste = new Event("paste", {bubbles: true});
        paste.clipboardData = {files: [new File(["png"], "a.png", {type: "image/png"})], getData: () => ""};
        box.dispatchEvent(paste);
        box.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", isComposing: true, bubbles: true}));""",
        box,
    )
    panel.find(".composer .thumbnail")
    assert (box.get_attribute("value"), model.prompts) == ("你好", [])
    box.send_keys(Keys.ENTER)
    panel.sees("Seen")
    sent = json.dumps(model.prompts[0]["messages"], ensure_ascii=False)
    assert all(part in sent for part in (page.url, "notes.txt", "你好", "data:image/png;base64,cG5n", "Be terse."))

    browser.driver.execute_script("chrome.storage.session.set({quote: '> Chosen on a page\\n\\n'})")
    wait(lambda: box.get_attribute("value").startswith("> Chosen"))
    box.send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE)


def test_retry_edit_and_history(browser, model):
    model.will(json_response({"error": {"message": "Bad key"}}, 401), "First try", "Second try", "About pears")
    panel = Panel(browser)
    panel.say("Quince facts")
    panel.sees("API key", ".banner.danger")
    panel.press("Resume")
    panel.press("Try again")
    wait(lambda: panel.texts(".markdown") == ["Second try"])
    panel.click(".user-message [aria-label='Edit and resend']")
    panel.say("Pear facts")
    panel.sees("About pears")
    assert "Quince" not in str(model.prompts[-1])

    panel.press("History")
    panel.type("[type=search]", "pears")
    wait(lambda: len(panel.all(".entry")) == 1)
    panel.press("More")
    panel.press("Rename")
    panel.type("dialog input", "Orchard")
    panel.sees("Orchard", ".entry")
    panel.press("More")
    panel.press("Export as Markdown")
    assert "About pears" in downloaded(browser, "Orchard.md")
    panel.press("More")
    panel.press("Delete")
    panel.click("dialog .danger")
    panel.sees("Nothing was found")


def test_the_first_screen_offers_three_ways_and_a_broken_config_is_explained(browser, home, site):
    home.configure({"model.name": str(home.folder / "absent.gguf")})
    panel = Panel(browser)
    for offer in ("Embedded model", "Ollama", "A provider and key"):
        panel.sees(offer, ".choice")
    panel.click("button[value=openai]")
    panel.find("[name='model.openai']")
    assert home.config.settings.model.provider == "openai"
    home.paths.config_file.write_text("[model]\nprovider = nothing")
    panel.say("Hello")
    panel.sees("line 2")
    assert panel.find(".composer textarea").get_attribute("value") == "Hello"
    panel.find(".composer textarea").send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE)


def test_a_command_shows_its_output_live_and_how_it_is_isolated(browser, model):
    model.will(call("shell", command="echo $((6*7)); sleep 60"), call("shell", command="true"), "Ran")
    panel = Panel(browser)
    panel.say("Run")
    panel.sees("42", ".tool-live")
    panel.press("Stop")
    panel.press("Continue")
    panel.sees("Sandbox", ".tool .badge")


def test_a_double_click_answers_one_card_and_a_password_shows_on_none(browser, model, show):
    page = show("<input id=p type=password><input id=q>", active=True)
    model.will(call("fill", selector="#p", value="hunter2"), call("fill", selector="#q", value="Sam"), "Filled.")
    panel = Panel(browser)
    panel.say("Sign in")
    panel.sees("••••", ".approval")
    assert panel.texts(".approval .primary") == ["In this chat"]
    # The second click comes as soon as the next card stands there.
    browser.driver.execute_async_script("""const done = arguments[0];
        const once = () => document.querySelector(".approval [value=once]");
        const first = once(), began = Date.now();
        first.click();
        const timer = setInterval(() => {
          if (!once() || once() === first) return;
          if (Date.now() < began + 400) once().click();
          done(clearInterval(timer));
        })""")
    panel.sees("Sam", ".approval")
    panel.press("Deny")
    panel.sees("Filled.")
    for card in panel.all(".tool-head button"):
        card.click()
    panel.sees("Sam", ".tool-body")
    assert "hunter2" not in panel.texts("body")[0]
    assert page.run("return [p.value, q.value]") == ["hunter2", ""]
