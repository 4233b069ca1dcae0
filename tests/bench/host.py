"""The host's start, memory, history, Stop and endurance: python -m tests.bench.host"""

import asyncio
import gzip
import itertools
import random
import resource
import subprocess
import sys
import threading
import time
from contextlib import closing

import psutil

from tabwright.app import command_line_app
from tabwright.events import Done, Text, ToolCalled, UserSaid
from tabwright.store.database import Database
from tabwright.store.entries import Shown
from tabwright.store.history import Heading, History
from tests.bench.measuring import medians, report, scratch_home
from tests.support.browser import KINDS, Browser
from tests.support.chat import Chat
from tests.support.native_host import NativeHost
from tests.support.pages import Page
from tests.support.screen import Screen
from tests.support.scripted_model import ScriptedModel, call
from tests.support.site import Response, Site

MIB = 2**20
# A gap between two turns of a timer is a task that held the main thread.
WATCH_TASKS = """const {dataset} = document.documentElement; let [last, longest] = [performance.now(), 0];
    setInterval(() => { const now = performance.now();
      if (now - last > longest) dataset.longest = longest = now - last;
      last = now; }, 4);"""


async def start_and_idle(home):
    hosts = []

    async def end_hosts():
        while hosts:
            hosts.pop().__exit__()

    bare = [sys.executable, "-c", "import asyncio"]
    times = await medians(15, end_hosts, host=lambda: hosts.append(NativeHost(home)), bare=lambda: subprocess.run(bare))
    report("First answer, against `python -c 'import asyncio'`", *times, 5)
    with NativeHost(home) as host:
        host.ask("chat.new"), host.ask("history.list"), time.sleep(3)
        process = psutil.Process(host.process.pid)
        report("Idle host, against 60 MiB", process.memory_info().rss / MIB, 60, 1, "MiB")
        print("Beside it:", [(one.cmdline()[-1], one.memory_info().rss // MIB) for one in process.children()])


async def history_search(home):
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghijklmnopqrstuvwxyz", k=chance.randint(3, 9))) for _ in range(20_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    searches = {}
    for count in (10_000, 1000):
        history = History(Database(home.paths.under(home.folder / str(count))))
        for number in range(count):
            text = " ".join(chance.choices(words, cum_weights=weights, k=150))
            history.append(Heading(str(number), text[:40], "ask"), [Shown(UserSaid("1", text))], text)
        queries = [words[rank] for rank in (0, 10, 100, 1000, 10_000)] + [f"{words[5]} {words[50]}", "absentword"]
        searches[str(count)] = lambda history=history, queries=queries: [history.newest(query) for query in queries]
    report("Seven searches of 10,000 conversations, against 1,000", *await medians(20, **searches), 3)


async def bombs(home):
    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (512 * MIB, 512 * MIB))

    with closing(Site()) as site:
        bomb = Response(gzip.compress(bytes(100 * MIB)) * 40, "text/plain", headers={"Content-Encoding": "gzip"})
        endless = lambda request: Response(itertools.repeat(bytes(MIB)), "text/plain")  # noqa: E731
        for name, answer in (("4 GiB bomb", bomb), ("Endless body", endless)):
            arguments = f'{{"url": "{site.add("/", answer)}"}}'
            with home.spawn("call", "web_fetch", arguments, preexec_fn=capped) as process:
                print(f"{name}, under a 512 MiB cap:", process.stdout.read().strip())


async def stopping(home, browser, site, model):
    page, never = Page(browser, site, "<button disabled>Off</button>"), threading.Event()
    slow = site.add("/slow", lambda request: never.wait(20) * "")
    home.configure(
        {"search.duckduckgo.base_url": site.origin, "search.fallback": [], "permissions.allow_sites": [site.origin]}
    )
    site.add("/html/", site.routes["/slow"])
    model.otherwise = lambda request: never.wait(20) * ""
    calls = [
        *(call("web_fetch", url=slow), call("web_search", query="x"), call("open_tab", url=slow)),
        *(call("click", selector="button"), call("wait_for", text="never"), call("shell", command="sleep 60")),
        call("execute_script", code="await new Promise(() => {})", target="page"),
        call("execute_script", code="for (;;) {}", target="sandbox"),
        *(
            call("ask_user", question="?"),
            call("agent", prompt="Wait"),
            call("get_tab_content", tab_id=page.id, prompt="?"),
        ),
    ]
    times = {}
    async with command_line_app() as app:
        for one in calls:
            model.will(one)
            await (chat := Chat(app, "auto")).send("Go", page.id)
            await chat.until(lambda chat=chat: chat.of(ToolCalled))
            await asyncio.sleep(1)
            assert chat.conversation.running, chat.results
            began = time.perf_counter()
            await chat.conversation.stop()
            times[one["name"]] = max(times.get(one["name"], 0), round((time.perf_counter() - began) * 1000, 1))
    never.set()
    report(f"Slowest Stop in {browser.name}, against 200 ms", max(times.values()), 200, 1)
    print(times)


def endurance(browser, site):
    page = Page(browser, site, "<input><button onclick='this.textContent = Math.random()'>Go</button>")
    url = site.add("/article", "<h1>Title</h1><p>Some text to read.</p>")
    mix = [
        *(("get_tab_content", {"tab_id": page.id}), ("list_tabs", {}), ("web_fetch", {"url": url}), ("opfs_list", {})),
        *(("opfs_write", {"path": "a", "content": "x"}), ("opfs_read", {"path": "a", "mode": "blob"})),
        *(("shell", {"command": "cat a"}), ("list_tasks", {}), ("opfs_read", {"path": "none"})),
        ("execute_script", {"code": "return 1", "target": "page", "tab_id": page.id}),
    ] * 2 + [
        ("click", {"selector": "button", "tab_id": page.id}),
        ("execute_script", {"code": "1", "target": "sandbox"}),
    ]
    blob_urls = []
    for number, (tool, arguments) in enumerate(itertools.islice(itertools.cycle(mix), 10_000), 1):
        result = browser.call(tool, **arguments)
        blob_urls += [result["blobUrl"]] if "blobUrl" in result else []
        if number in (1000, 5000, 10_000):
            both = [psutil.Process(pid) for pid in (browser._calls.process.pid, browser.host_pid)]
            state = [(one.memory_info().rss // MIB, one.num_fds(), len(one.children(recursive=True))) for one in both]
            print(f"After {number} calls (MiB, descriptors, children): agent {state[0]}, host {state[1]}", flush=True)
    with browser.extension_page() as driver:
        alive = "return Promise.allSettled(arguments[0].map((url) => fetch(url))).then((all) => all.map((one) => one.status))"
        print(driver.execute_script(alive, blob_urls).count("fulfilled"), "of", len(blob_urls), "blob URLs are alive")


def long_conversation(home, browser, model):
    answer = (
        "## Part\n\nSome **text**, a [link](https://example.org) and a list:\n\n- one\n- two\n\n|a|b|\n|-|-|\n|1|2|\n\n"
    )
    events = [one for number in range(500) for one in (UserSaid(str(number), "Question?"), Text(answer), Done(answer))]
    History(Database(home.paths)).append(Heading(browser.name, "Long one", "ask"), list(map(Shown, events)), "Long")
    model.will(lambda request: (time.sleep(0.005) or word + " " for word in (answer * 30 + "THE END").split(" ")))
    panel = Screen(browser, "panel.html?chat=new#history")
    panel.sees("Long one", ".entry")
    time.sleep(2)
    browser.driver.execute_script(WATCH_TASKS)
    panel.click(".entry button")
    panel.find(".markdown")
    panel.type(".composer textarea", "More")
    time.sleep(8)
    longest = float(browser.driver.execute_script("return document.documentElement.dataset.longest"))
    panel.sees("THE END")
    report(f"Longest task with 1,000 messages in {browser.name}, against 100 ms", longest, 100, 1)


async def main(parts):
    for part in (start_and_idle, history_search, bombs):
        if part.__name__ in parts or not parts:
            with scratch_home() as home:
                await part(home)
    for kind in KINDS if not parts or {"browsers", "endurance"} & set(parts) else ():
        with (
            scratch_home() as home,
            closing(Browser(kind, home)) as browser,
            closing(Site()) as site,
            closing(ScriptedModel()) as model,
        ):
            home.configure(model.settings)
            if "browsers" in parts or not parts:
                long_conversation(home, browser, model)
                await stopping(home, browser, site, model)
            if kind == "chromium" and ("endurance" in parts or not parts):
                endurance(browser, site)


asyncio.run(main(sys.argv[1:]))
