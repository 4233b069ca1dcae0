"""How much later a typed letter is drawn while recording, on a page of 10,000 elements that changes at each letter.

python -m tests.bench.recording [chromium|firefox]
"""

import asyncio
import statistics
import sys
import time
from contextlib import aclosing, closing

from selenium.webdriver import ActionChains

from tabwright.bridge.cli_socket import RemoteBrowser
from tabwright.bridge.protocol.recording import BeginRecording, EndRecording, ReadRecording
from tests.bench.measuring import scratch_home
from tests.support.browser import KINDS, Browser
from tests.support.site import Site

ROUNDS = 3
TEXT = "the quick brown fox jumps over the lazy dog"
ROWS = "".join(f"<tr><td>Part {row}<td>{row}.50<td><a href=/{row}>Open</a>" for row in range(2000))
PAGE = f"""<!doctype html><label>Note <input></label><p id=count>0</p><table>{ROWS}</table><script>
    delays = [];
    addEventListener('keydown', ({{timeStamp}}) =>
        requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - timeStamp))));
    addEventListener('input', ({{target}}) => count.textContent = target.value.length)</script>"""


async def delays(browser, link, url, *, records):
    """In milliseconds, from each key to the end of the frame that draws it."""
    driver = browser.driver
    driver.get(url)
    if records:
        await link.request(BeginRecording(None, [], None, is_watch=False))
    driver.find_element("css selector", "input").click()
    time.sleep(0.5)
    keys = ActionChains(driver)
    for letter in TEXT:
        keys.send_keys(letter).pause(0.1)
    keys.pause(0.5).perform()
    if records:
        assert (await link.request(ReadRecording(is_whole=False))).steps[-1].arguments["value"] == TEXT
        await link.request(EndRecording(forgets=True))
    return driver.execute_script("return delays")


async def measure(kind):
    with scratch_home() as home, closing(Site()) as site, closing(Browser(kind, home)) as browser:
        async with aclosing(RemoteBrowser(home.paths)) as link:
            url, found = site.add("/", PAGE), {True: [], False: []}
            for _ in range(ROUNDS):
                for records, all_delays in found.items():
                    all_delays += await delays(browser, link, url, records=records)
    for name, figure in (
        ("median", statistics.median),
        ("95th percentile", lambda all: statistics.quantiles(all, n=20)[-1]),
    ):
        recording, plain = figure(found[True]), figure(found[False])
        print(f"| {kind}, {name} | {recording:.0f} ms | {plain:.0f} ms | {recording / plain:.2f}× |", flush=True)


if __name__ == "__main__":
    for kind in sys.argv[1:] or KINDS:
        asyncio.run(measure(kind))
