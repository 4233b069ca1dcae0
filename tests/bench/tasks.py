"""MiniWoB++ through the real agent: python -m tests.bench.tasks [--config CONFIG.toml] [--seeds 1 2] [TASK...]

The model is the one in CONFIG.toml, by default the embedded one. Its key comes from its usual variable.
"""

import argparse
import asyncio
import os
import shutil
import time
from contextlib import closing

from tabwright.app import command_line_app
from tabwright.events import Approval, Usage
from tabwright.store.secrets import is_secret_variable
from tests.bench.measuring import scratch_home
from tests.support.browser import Browser
from tests.support.chat import Chat
from tests.support.miniwob import Episode
from tests.support.site import Site, json_response

TASKS = """click-button click-link click-checkboxes click-option click-dialog click-dialog-2 click-tab click-tab-2
    click-collapsible click-test-2 click-widget click-button-sequence choose-list enter-text enter-text-dynamic
    enter-password enter-date focus-text login-user navigate-tree read-table search-engine simple-arithmetic
    use-autocomplete email-inbox-delete""".split()  # noqa: SIM905
# Prompts and notation are improved on these, which the stated set leaves out.
TUNING_TASKS = """click-test focus-text-2 enter-text-2 click-checkboxes-transfer simple-algebra multi-layouts
    click-scroll-list enter-time email-inbox-important read-table-2""".split()  # noqa: SIM905
MAX_STEPS, MAX_SECS = 8, 180


def keep_on_loopback(home, site):
    """The model keeps its web tools, but a search finds nothing and no public site can be opened."""
    site.add("/search", json_response({"results": []}))
    search = {"search.engine": "searxng", "search.searxng.base_url": site.origin, "search.fallback": []}
    home.configure(search | {"permissions.block_sites": ["*"]})


def approving_actions(chat):
    """Such as the submitting of a password. An address that the model made up is refused."""

    def answer(event):
        if isinstance(event, Approval):
            choice = "deny" if event.tool in ("web_fetch", "open_tab") else "once"
            asyncio.get_running_loop().call_soon(chat.conversation.questions.answer, event.id, choice)

    chat.otherwise = None
    chat.conversation.listeners.append(answer)
    return chat


async def attempt(app, browser, site, task, seed, verbose):
    episode, began = Episode(browser, site, task, seed), time.monotonic()
    chat = approving_actions(Chat(app, "auto"))
    await chat.send(f"On this page: {episode.goal}", episode.page.id)
    # An episode ends with its first reward, and the page then offers another.
    while (
        chat.conversation.running
        and time.monotonic() < began + MAX_SECS
        and not await asyncio.to_thread(episode.reward)
    ):
        await asyncio.sleep(0.5)
    await chat.conversation.stop()
    used = chat.of(Usage)
    figures = (
        episode.reward() > 0,
        len(used),
        sum(one.input_tokens + one.output_tokens for one in used),
        time.monotonic() - began,
    )
    print("| {} | {} | {} | {} | {} | {:.0f} |".format(task, seed, *figures), flush=True)
    if verbose:
        print(
            episode.goal,
            *chat.conversation.agent.transcript.messages[1:],
            sep="\n",
        )
    episode.page.close_tab()
    return figures


async def main(options, keys):
    with scratch_home() as home, closing(Browser("chromium", home)) as browser, closing(Site()) as site:
        os.environ.update(keys)
        if options.config:
            shutil.copy(options.config, home.paths.config_file)
        home.configure({"agent.max_steps": MAX_STEPS})
        keep_on_loopback(home, site)
        print("| Task | Seed | Success | Steps | Tokens | Seconds |\n|---|---|---|---|---|---|")
        async with command_line_app() as app:
            await Chat(app, "auto").conversation.warm()  # as the panel does while the user types
            tasks = options.tasks or (TUNING_TASKS if options.tuning else TASKS)
            rows = [
                await attempt(app, browser, site, task, seed, options.tuning)
                for task in tasks
                for seed in options.seeds
            ]
    wins, steps, tokens, seconds = map(sum, zip(*rows, strict=True))
    count = len(rows)
    print(
        f"{wins} of {count}; a task took {steps / count:.1f} steps, {tokens / count:.0f} tokens, {seconds / count:.0f} s"
    )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("tasks", nargs="*")
parser.add_argument("--config")
parser.add_argument("--seeds", type=int, nargs="+", default=[101])
parser.add_argument("--tuning", action="store_true", help="run the tuning tasks, and print each step")
asyncio.run(main(parser.parse_args(), {name: value for name, value in os.environ.items() if is_secret_variable(name)}))
