"""A command that writes many files: python -m tests.bench.workspace [chromium|firefox] [FILES] [ROUNDS]"""

import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing

from tests.bench.measuring import report, scratch_home
from tests.support.browser import Browser

# As many at once as the product writes, which is faster than one by one.
STRAIGHT_TO_OPFS = """const [count, name] = arguments;
return (async () => {
  const began = performance.now();
  const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle(name, { create: true });
  let next = 0;
  await Promise.all(Array.from({ length: 16 }, async () => {
    while (next < count) {
      const number = ++next;
      const stream = await (await folder.getFileHandle(`${number}.txt`, { create: true })).createWritable();
      await stream.write(`${number}\\n`);
      await stream.close();
    }
  }));
  return performance.now() - began;
})()"""


def milliseconds_since(began):
    return (time.perf_counter() - began) * 1000


def one_round(browser, count, name):
    command = f"mkdir {name}; cd {name}; for n in $(seq {count}); do echo $n > $n.txt; done"
    with tempfile.TemporaryDirectory(dir=browser.home.folder) as folder:
        began = time.perf_counter()
        subprocess.run(["bash", "-c", command], cwd=folder, check=True)
        outside = milliseconds_since(began)

    began = time.perf_counter()
    result = browser.call("shell", command=command)
    returned = milliseconds_since(began)
    read = browser.call("opfs_read", path=f"{name}/{count}.txt")
    synced = milliseconds_since(began) - result["duration"] * 1000
    assert read.get("content") == f"{count}\n", read
    assert len(browser.call("opfs_list", path=name, offset=count - 1)) == 1

    with browser.extension_page() as driver:
        driver.set_script_timeout(600)
        straight = driver.execute_script(STRAIGHT_TO_OPFS, count, name)
    return returned, outside, synced, straight


def main(kind="chromium", count=10_000, rounds=3):
    figures = []
    for _ in range(int(rounds)):
        with scratch_home() as home, closing(Browser(kind, home)) as browser:
            browser.driver.command_executor.client_config.timeout = 600
            browser.call("shell", command="true")
            figures.append(one_round(browser, int(count), "many"))
    returned, outside, synced, straight = map(statistics.median, zip(*figures, strict=True))
    report(f"{kind}: the command returns, against bash outside", returned, outside, 2)
    report(f"{kind}: the whole sync, against writing straight to OPFS", synced, straight, 3)


if __name__ == "__main__":
    main(*sys.argv[1:])
