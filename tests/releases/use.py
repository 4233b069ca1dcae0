"""Uses a release as a person would. make.py runs this with that release's `tabwright` and `tests.support`."""

import json
import os
import shutil
import sys
from contextlib import closing
from pathlib import Path

from tests.releases import answers, files
from tests.releases.release import serve_made_up_hosts
from tests.support.browser import Browser
from tests.support.home import Calls, Home
from tests.support.native_host import NativeHost
from tests.support.pages import annotation
from tests.support.screen import Panel
from tests.support.scripted_model import ScriptedModel, call, results
from tests.support.site import Response, json_response

CONFIG = """\
# My settings. Мои настройки.
version = 1

[model]
provider = "openai-compatible"  # the server in the attic
name = "scripted"
base_url = "http://model.example/v1"
context_tokens = 64000
vision = true

[model.summary]
name = "brief"

[agent]
instructions = "Use metric units. 请简短。"
budget_tokens = 900000

[history]
keep_days = 36500

[search]
engine = "searxng"
fallback = ["brave", "bing"]
searxng = { base_url = "http://search.example" }
google.cse_id = "my-engine"

[permissions]
mode = "ask"
allow_sites = ["*.wiki.example"]
block_sites = [
  "bank.example",  # never
]

[browser]
args = ["--lang=en-US"]

# Commands
[runtime]
backend = "native"
default_timeout_secs = 45
env_whitelist = ["PATH", "LANG"]
native.env = { GREETING = "hello" }

[runtime.docker]
image = "alpine:3"
memory_limit = "512m"
tool_images = { shell = "debian:bookworm" }

[runtime.wasm]
max_memory_mb = 64
capabilities.filesystem_read = ["/workspace"]

[security.sandbox]
backend = "bubblewrap"
writable_paths = []

[tools.screenshot]
enabled = false

[tools.web_fetch]
timeout_secs = 20

[tools.custom.today]
type = "command"
command = "date"
args = ["-I"]
description = "Today's date"

[mcp.servers.notes]
command = "notes-server"
secrets = ["TOKEN"]
enabled = false  # until it is mended
"""
PASTE_AN_IMAGE = """const paste = new Event("paste", {bubbles: true});
paste.clipboardData = {files: [new File(["png"], "map.png", {type: "image/png"})], getData: () => ""};
arguments[0].dispatchEvent(paste);"""


def order_in_a_tab(browser, model):
    """Actions on a page, under a grant for the conversation."""

    def fill_in(request):
        page = results(request)[0]["content"]
        return [
            call("fill", selector=annotation(page, "Name"), value="Zoë"),
            call("click", selector=annotation(page, '"Order"')),
        ]

    tab = browser.call("open_tab", url="http://shop.example/order")
    model.will(call("get_tab_content", tab_id=tab["id"]), fill_in, "Ordered for **Zoë**.")
    panel = Panel(browser)
    panel.sees("Order", ".current-tab")
    panel.say("Order a kettle for Zoë")
    panel.press("In this chat")
    panel.sees("Ordered for Zoë.")


def save_and_run_a_routine(home):
    for arguments in (("save", "order"), ("run", "order", "name=李雷")):
        done = home.run("routine", *arguments)
        assert done.returncode == 0, done.stderr


def book_from_a_table(browser, home, model):
    """A routine with a dialog and a confirmation, and a table with a row of each outcome."""

    def fill_in(request):
        page = results(request)[0]["content"]
        return [
            call("fill", selector=annotation(page, "Guest"), value="Amal"),
            call("fill", selector=annotation(page, "Seat"), value="Balcony"),
            call("click", selector=annotation(page, 'button "Book"')),
        ]

    tab = browser.call("open_tab", url="http://hall.example/book")
    model.will(call("get_tab_content", tab_id=tab["id"]), fill_in, "Booked for Amal.")
    panel = Panel(browser)
    panel.sees("Book", ".current-tab")
    panel.say("Book a balcony seat for Amal")
    panel.press("In this chat")
    panel.sees("Booked for Amal.")
    assert not [result for result in results(model.prompts[-1]) if "error" in result], results(model.prompts[-1])
    assert home.run("routine", "save", "book").returncode == 0
    table = home.folder / "guests.csv"
    table.write_text(files.GUESTS, encoding="utf-8")
    done = home.run("routine", "run", "book", "--rows", str(table), "--json")
    outcomes = [json.loads(line).get("outcome") for line in done.stdout.splitlines()]
    assert outcomes[:3] == ["succeeded", "failed", "unknown"], done


def watch_a_price(browser, home, model):
    """A routine that only reads, and the value that it keeps between runs."""
    tab = browser.call("open_tab", url="http://hall.example/price")
    model.will(call("get_tab_content", tab_id=tab["id"]), "It costs 12 euros.")
    panel = Panel(browser)
    panel.sees("Price", ".current-tab")
    panel.say("What does a seat cost?")
    panel.sees("It costs 12 euros.")
    for arguments in (("save", "price"), ("run", "price")):
        done = home.run("routine", *arguments)
        assert done.returncode == 0, done


def plan_a_trip(browser, model):
    """An image, thinking, tasks, a question, a sub-agent, a failure, a grant for always and a refusal."""
    first_task = {"id": "call_plan", "function": call("create_task", subject="予約する", description="Two nights")}
    turn = {"reasoning_content": "Tasks first.", "content": "سأخطط.", "tool_calls": [first_task]}
    chunk = json.dumps({"choices": [{"delta": turn, "finish_reason": "tool_calls"}]})
    model.add("http://weather.example/kyoto", Response("晴れ, 21 °C", "text/plain; charset=utf-8"))
    model.will(
        Response(f"data: {chunk}\n\ndata: [DONE]\n\n", "text/event-stream"),
        call("ask_user", question="Which city?", options=["京都", "عمّان"]),
        call("agent", type="researcher", prompt="Find Kyoto's weather", description="Weather"),
        call("web_fetch", url="http://weather.example/kyoto"),
        "It is 21 °C.",
        call("open_tab", url="http://news.example/", active=False),
        call("open_tab", url="http://mail.example/", active=False),
        call("opfs_read", path="missing.txt"),
        call("update_task", task_id="1", status="completed"),
        "京都は晴れです 😀",
    )
    panel = Panel(browser)
    browser.driver.execute_script(PASTE_AN_IMAGE, panel.find(".composer textarea"))
    panel.find(".composer .thumbnail")
    panel.say("خطط لرحلة إلى 京都")
    panel.press("京都")
    panel.sees("news.example", ".approval")
    panel.press("Always")
    panel.sees("mail.example", ".approval")
    panel.press("Deny")
    panel.sees("京都は晴れです")


def read_in_the_terminal(home, model):
    """Another mode, a compaction, and a run that ends in an error."""
    too_long = {"message": "This model's maximum context length is exceeded.", "code": "context_length_exceeded"}
    model.add("http://coast.example/north", Response("A lighthouse. " * 150, "text/plain"))
    model.add("http://coast.example/south", Response("A beach.", "text/plain"))
    model.will(
        call("web_fetch", url="http://coast.example/north"),
        call("web_fetch", url="http://coast.example/south"),
        json_response({"error": too_long}, 400),
        "The north has 150 lighthouses.",
        json_response({"error": {"message": "No such key"}}, 401),
    )
    assert home.run("ask", "--mode", "read", "Count the lighthouses").returncode == 1


def tidy_up(home):
    """What the panel's menus and the settings page ask of the host."""
    with NativeHost(home) as host:
        [trip] = host.ask("history.list", query="京都")
        host.ask("history.rename", conversation=trip["id"], title="Поездка в Киото")
        host.ask("routines.schedule", name="order", schedule="0 4 29 2 *")
        host.ask("settings.update", changes={"agent.max_steps": 30})
        export = host.ask("history.export", conversation=trip["id"], format="json")
    (home.folder / "export.json").write_text(export, encoding="utf-8")


def keep_answers(home):
    """Asks on a copy of the data, since going on with a conversation changes it."""
    (home.folder / "copy").mkdir()
    copy = Home(home.folder / "copy")
    shutil.copy(home.paths.config_file, copy.paths.config_file)
    for name in ("history", "routines"):
        shutil.copytree(home.paths.data / name, copy.paths.data / name, dirs_exist_ok=True)
    with closing(ScriptedModel()) as model:
        serve_made_up_hosts(copy, model)
        with NativeHost(copy) as host:
            told = answers.of_history(host) | answers.of_routines(host)
            told["messages"] = answers.messages_to_the_model(host, model)
    (home.folder / "answers.json").write_text(json.dumps(told, ensure_ascii=False) + "\n", encoding="utf-8")


def main(folder):
    home = Home(folder)
    home.paths.config_file.write_text(CONFIG, encoding="utf-8")
    with closing(ScriptedModel()) as model:
        serve_made_up_hosts(home, model)
        os.environ.clear()
        os.environ.update(home.environment)
        with closing(Browser("chromium", home, proxy=model)) as browser:
            order_in_a_tab(browser, model)
            save_and_run_a_routine(home)
            plan_a_trip(browser, model)
            book_from_a_table(browser, home, model)
            watch_a_price(browser, home, model)
            files.write_in_the_browser(browser.call)
        with closing(Calls(home)) as calls:
            files.write_with_the_browser_closed(calls)
        read_in_the_terminal(home, model)
        assert not model.replies
    tidy_up(home)
    keep_answers(home)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
