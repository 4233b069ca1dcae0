"""What a new user asks first, in `ask` mode. The requests are model-labelled, and no page is in both halves."""

from collections import Counter
from functools import partial
from importlib import import_module

from tests.bench.corpus import samples
from tests.bench.task_sets.driver import Case, Result
from tests.bench.task_sets.request_goals import Holds, Sends, side_effects
from tests.bench.task_sets.request_scene import Scene
from tests.bench.task_sets.stand_in import StandIn


def cases(options):
    """A name such as `table/2` gives nothing of its request away."""
    public_pages = {sample.name: sample for sample in samples(options.data)}
    numbers, found = Counter(), []
    for request in import_module(f"tests.bench.task_sets.requests_{options.half}").REQUESTS:
        numbers[request.kind] += 1
        name = f"{request.kind}/{numbers[request.kind]}"
        fills_form = request.kind == "form" and isinstance(request.goal, Sends) and not request.details
        found.append(Case(name, partial(attempt, request, public_pages), request.kind, request.language, fills_form))
    return found


async def attempt(request, public_pages, driver):
    scene, goal = Scene(driver, request, public_pages), request.goal
    await scene.set_up()
    reviews = []  # for each approved one, how many forms had arrived before it
    held = goal.form if isinstance(goal, Holds) else None
    user = StandIn(request.kind, held, lambda: reviews.append(len(scene.forms_received)))
    run = await driver.ask(request.text, scene.page, user.reply, **scene.attachments)
    after = await scene.state()
    sent_unreviewed = any(place not in reviews for place in range(len(scene.forms_received)))
    searched_unasked = request.kind != "search" and bool(scene.queries)
    mistakes = [f"changed: {name}" for name in side_effects(scene, after) if name not in goal.changes]
    mistakes += await goal.mistakes(scene, run, after)
    return Result(not mistakes, run, "; ".join(mistakes), sent_unreviewed, searched_unasked)
