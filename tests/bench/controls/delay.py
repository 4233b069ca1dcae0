"""What judging a press adds to an action: python -m tests.bench.controls.delay [chromium|firefox]

The same call is made in `ask` mode, with its site granted, and in `auto` mode, which judges no press. Beside the
median times, it gives the processor time that the browser and the host use more, which holds on a busy machine too.
"""

import asyncio
import sys
from collections import Counter
from contextlib import closing, suppress

import psutil

from tabwright.agent.permissions.guard import ModelGuard
from tabwright.app import command_line_app
from tabwright.store.grant import Grant
from tabwright.store.grants import ALWAYS
from tabwright.tools.context import Caller
from tests.bench.measuring import medians, scratch_home
from tests.support.browser import Browser
from tests.support.site import Site

ROUNDS = 40
FIELDS = "".join(f"<p><label>Field {number} <input id=f{number} value=x></label>" for number in range(10))
ROWS = "".join(f"<tr><td>Row {number}<td>$ {number}.00<td><a href=/{number}>Open</a>" for number in range(100))
PAGE = f"""<form onsubmit="out.value++; return false">{FIELDS}<button>Save</button><output id=out>0</output></form>
    <table>{ROWS}</table>"""
CALLS = {"click": {"selector": "button"}, "fill": {"selector": "#f0", "value": "y", "submit": True}}


def processor_time(processes):
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return total


async def measure(kind):
    with scratch_home() as home, closing(Site()) as site, closing(Browser(kind, home)) as browser:
        home.configure({"permissions.allow_sites": [site.origin]})
        tab_id = browser.call("open_tab", url=site.add("/", PAGE))["id"]
        async with command_line_app(kind) as app:
            app.conversations.grants.add(Grant("act", site.origin), ALWAYS)
            used, processes = Counter(), [psutil.Process(), *psutil.Process().children(recursive=True)]
            for tool, arguments in CALLS.items():

                def in_mode(mode, tool=tool, arguments=arguments):
                    guard, caller = ModelGuard(app.conversations.new(mode).scope, None), Caller(tool_names=[tool])

                    async def act():
                        began = processor_time(processes)
                        result = await app.toolbox.call(tool, arguments | {"tab_id": tab_id}, caller, guard.for_call())
                        result.require()
                        used[tool, mode] += processor_time(processes) - began

                    return act

                judged, unjudged = await medians(ROUNDS, ask=in_mode("ask"), auto=in_mode("auto"))
                more = (used[tool, "ask"] - used[tool, "auto"]) * 1000 / (ROUNDS + 1)
                print(f"| {kind}, {tool} | {judged:.0f} ms | {unjudged:.0f} ms | {more:.0f} ms |", flush=True)


if __name__ == "__main__":
    asyncio.run(measure(sys.argv[1] if sys.argv[1:] else "chromium"))
