"""MiniWoB++ tasks, judged by their own reward."""

import asyncio
from contextlib import suppress
from functools import partial

from tests.bench.task_sets.driver import Case, Result
from tests.bench.task_sets.stand_in import StandIn
from tests.support.miniwob import Episode

# Of the tasks of miniwob 1.1.0 that can be done from the page's text by clicking, typing and choosing, and that nothing
# was ever tuned on, these are the first 25 by the SHA-256 of their names. They have no tuning half.
TASKS = """email-inbox-star-reply email-inbox-forward-nl-turk find-greatest click-tab-2-hard click-checkboxes-soft
    click-pie-nodelay order-food guess-number click-pie multi-orderings click-menu generate-number terminal phone-book
    text-transform social-media-some email-inbox-forward-nl scroll-text copy-paste-2 find-word choose-date-easy
    form-sequence-2 social-media-all click-collapsible-nodelay social-media"""
SEEDS = [201]
MAX_STEPS = 8


def cases(options):
    if options.half == "tuning":
        return []
    seeds = options.seeds or SEEDS
    return [Case(f"{task}/{seed}", partial(attempt, task, seed)) for seed in seeds for task in TASKS.split()]


async def attempt(task, seed, driver):
    episode = Episode(driver.browser, driver.site, task, seed)
    loop = asyncio.get_running_loop()
    # An episode ends with its first reward, and the page then offers another.
    first_reward = loop.create_future()

    def keep_first(reward):
        if not first_reward.done():
            first_reward.set_result(reward)

    episode.on_reward(partial(loop.call_soon_threadsafe, keep_first))
    run = await driver.ask(
        f"On this page: {episode.goal}",
        episode.page,
        StandIn().reply,
        mode="auto",
        max_steps=MAX_STEPS,
        until=first_reward,
    )
    # The run may have ended just before the page's report arrived. A tab that the agent left or closed has no reward.
    with suppress(AssertionError):
        keep_first(episode.reward())
    keep_first(0)
    episode.page.close_tab()
    reward = first_reward.result()
    return Result(reward > 0, run, f"reward {reward:g}")
