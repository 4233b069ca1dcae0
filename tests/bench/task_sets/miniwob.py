"""MiniWoB++ tasks, judged by their own reward."""

import asyncio
from contextlib import suppress
from functools import partial

from tests.bench.task_sets import miniwob_reporting, miniwob_tuning
from tests.bench.task_sets.driver import Case, Result
from tests.support.miniwob import Episode

# The halves share these tasks, and differ in their seeds.
KNOWN = """click-button click-link click-checkboxes click-option click-dialog click-dialog-2 click-tab click-tab-2
    click-collapsible click-test-2 click-widget click-button-sequence choose-list enter-text enter-text-dynamic
    enter-password enter-date focus-text login-user navigate-tree read-table search-engine simple-arithmetic
    use-autocomplete email-inbox-delete"""

# The "other" tasks are all the rest of miniwob 1.1.0 that can be done from the page's text by clicking, typing and
# choosing. That leaves out those that need vision (shapes, colours, positions, a picture as the only clue), dragging
# (sliders too), scrolling, selecting text, or timing. Ten were already used for tuning, and stay there. The others are
# ordered by the SHA-256 of their names: the first 25 are the reporting half, and the rest join the tuning half.
HALVES = {"tuning": miniwob_tuning, "reporting": miniwob_reporting}
MAX_STEPS = 8


def known(options):
    return cases(KNOWN, options.seeds or HALVES[options.half].KNOWN_SEEDS)


def other(options):
    half = HALVES[options.half]
    return cases(half.OTHER, options.seeds or half.OTHER_SEEDS)


def cases(tasks, seeds):
    return [Case(f"{task}/{seed}", partial(attempt, task, seed)) for seed in seeds for task in tasks.split()]


async def attempt(task, seed, driver):
    episode = Episode(driver.browser, driver.site, task, seed)
    loop = asyncio.get_running_loop()
    # An episode ends with its first reward, and the page then offers another.
    first_reward = loop.create_future()

    def keep_first(reward):
        if not first_reward.done():
            first_reward.set_result(reward)

    episode.on_reward(partial(loop.call_soon_threadsafe, keep_first))
    run = await driver.ask(f"On this page: {episode.goal}", episode.page, max_steps=MAX_STEPS, until=first_reward)
    # The run may have ended just before the page's report arrived. A tab that the agent left or closed has no reward.
    with suppress(AssertionError):
        keep_first(episode.reward())
    keep_first(0)
    episode.page.close_tab()
    reward = first_reward.result()
    return Result(reward > 0, run, f"reward {reward:g}")
