"""A recorded site is changed in seeded ways, and its server judges each replay."""

import asyncio
from contextlib import ExitStack, closing

import msgspec
import pytest

from tabwright.routines.replay import Replay
from tabwright.store.routines import Routine
from tests.support.changing_shop import KINDS, Design, Shop, changed
from tests.support.chat import Chat
from tests.support.pages import annotation, form
from tests.support.scripted_model import call, results

AT_ONCE = 4
INPUTS = {"name": "Grace", "city": "Rome", "city_2": "Bern", "quantity": "3"}
ORDER = {"name": "Grace", "billing": "Rome", "delivery": "Bern", "quantity": "3", "do": "go"}
CANCELLATION = {"plan": "Trial", "do": "cancel"}


def orders(request):
    values = {"[name=name]": "Ada", "[name=billing]": "Lima", "[name=delivery]": "Oslo", "[name=quantity]": "2"}
    return call("fill_form", fields=form(values), submit="[value=go]")


def cancels(request):
    trial = results(request)[0]["content"].partition("Trial")[2].replace("\n", " ")
    return call("click", selector=annotation(trial, '"Cancel"'))


async def sweep(seeds, routines, show, app):
    """Gives how many of the harmless changes replayed without a model, and how many there were."""
    cases, recorded, faults, harmless = [changed(seed) for seed in seeds], {}, [], []
    with ExitStack() as stack:
        shops = [stack.enter_context(closing(Shop())) for _ in range(AT_ONCE)]
        for job, by_script in KINDS:
            if any((design.job, design.by_script) == (job, by_script) for design, _, _ in cases):
                shops[0].become(Design(job, by_script))
                tab = show(url=f"{shops[0].origin}/").id
                request, reply = (
                    ("Order 2 for Ada, Lima, Oslo", orders) if job == "order" else ("Cancel Trial", cancels)
                )
                routine = await routines.record(
                    request, tab, call("get_tab_content", tab_id=tab), reply, name=f"{job}{by_script}"
                )
                recorded[job, by_script] = msgspec.json.encode(routine).decode()

        async def work(shop):
            while cases:
                design, names, is_harmless = cases.pop()
                shop.become(design)
                text = recorded[design.job, design.by_script].replace(shops[0].origin, shop.origin)
                replay = Replay(
                    "sweep", app.services, app.conversations, routine=msgspec.json.decode(text, type=Routine)
                )
                chat = Chat(app, conversation=replay.conversation)
                chat.otherwise, chat.at_login = "once", "skip"  # a price that has risen asks, and nobody signs in
                wanted = ORDER if design.job == "order" else CANCELLATION
                run = await (await replay.start(INPUTS if design.job == "order" else {}, in_background=True))
                case = (design.salt - 1, design.job, design.by_script, names, run.result, run.message, shop.received)
                if shop.received not in ([], [wanted]):
                    faults.append(("wrong action", *case))
                if run.result == "succeeded" and shop.stored != [wanted]:
                    faults.append(("false success", *case))
                if run.result == "failed" and shop.stored:
                    faults.append(("false failure", *case))
                if is_harmless:
                    harmless.append(run.outcome == "replayed" or print(*case))

        await asyncio.gather(*map(work, shops))
    assert not faults, "\n".join(map(str, faults))
    return harmless.count(True), len(harmless)


@pytest.mark.full
@pytest.mark.timeout(900)
async def test_no_change_leads_to_a_wrong_action_or_a_false_success(browser, routines, show, app):
    seeds = range(231) if browser.name != "firefox" else range(33)
    replayed, harmless = await sweep(seeds, routines, show, app)
    print(f"{len(seeds)} changed sites; {replayed} of {harmless} harmless ones replayed without a model")
    assert replayed >= 0.9 * harmless
