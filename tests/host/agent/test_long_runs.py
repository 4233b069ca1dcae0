import itertools
import json
import re

import pytest

from tabwright.events import Done
from tests.support.chat import Chat, assert_well_paired
from tests.support.scripted_model import call
from tests.support.site import Response, json_response

WINDOW = 8000
GOAL = "Count the lighthouses of every coast, and never visit the ferry's page."
TOO_LONG = {"message": f"This model's maximum context length is {WINDOW} tokens.", "code": "context_length_exceeded"}


class StrictModel:
    """Rejects what a provider would, and otherwise reads one page at each step."""

    def __init__(self, site, steps):
        self.site, self.steps, self.step = site, steps, itertools.count(1)
        self.rejected = 0

    def __call__(self, request):
        assert_well_paired(request["messages"])
        if len(json.dumps(request, separators=(",", ":"))) // 4 > WINDOW:
            self.rejected += 1
            return json_response({"error": TOO_LONG}, 400)
        if "tools" not in request:
            return "Several coasts are counted."
        if (step := next(self.step)) == 1:
            return call("create_task", subject="Add up the northern ones")
        if step >= self.steps:
            return "Counted"
        page = Response(f"Coast {step} has {step % 7} lighthouses. " * (10 + step % 5 * 25), "text/plain")
        return call("web_fetch", url=self.site.add(f"/coast/{step}", page))


@pytest.mark.parametrize(("told", "steps"), [(WINDOW, 300), (100_000, 40)], ids=["known window", "wrong window"])
async def test_a_long_run_fits_a_small_window_and_keeps_its_goal(chat, model, site, home, told, steps):
    home.configure({"model.context_tokens": told, "agent.max_steps": 400, "agent.instructions": "Use metric units."})
    model.otherwise = strict = StrictModel(site, steps)
    assert await chat.say(f"{GOAL} They are at {site.origin}") == Done("Counted")
    assert len(site.requests) == steps - 2
    last = json.dumps(model.prompts[-1]["messages"])
    for kept in (GOAL, "Use metric units.", "Add up the northern ones", "Several coasts are counted."):
        assert kept in last
    assert (strict.rejected == 0) == (told == WINDOW)
    assert len(chat.conversation.events()) > 2 * steps  # the user's history is never shortened


async def test_a_read_that_is_repeated_goes_before_anything_is_summarised(chat, model, site, home):
    home.configure({"model.context_tokens": 17_000})
    urls = [site.add(f"/{name}", Response(f"Page {name}. " * 1200, "text/plain")) for name in "ab"]
    model.will(*[call("web_fetch", url=urls[at]) for at in (0, 1, 0, 1, 0, 1)], "Done")
    assert await chat.say(f"Watch {site.origin}") == Done("Done")
    assert "Dropped to save room" in json.dumps(model.prompts[-1]["messages"])
    assert len(model.prompts) == 7


async def test_each_page_at_one_address_is_kept_or_summarised(chat, model, site, home):
    home.configure({"model.context_tokens": 16_000})
    numbers, steps = itertools.count(1), itertools.count(1)
    url = site.add("/", lambda request: Response(f"Sheet {next(numbers)}. " * 1100, "text/plain"))

    def reply(request):
        if "tools" not in request:
            return "Saw " + " ".join(sorted(set(re.findall(r"Sheet \d\.", json.dumps(request)))))
        return call("web_fetch", url=url) if next(steps) <= 8 else "Done"

    model.otherwise = reply
    assert await chat.say(f"Page through {url}") == Done("Done")
    last = json.dumps(model.prompts[-1]["messages"])
    assert "Saw Sheet 1." in last and all(f"Sheet {number}." in last for number in range(1, 9))


async def test_a_message_that_can_never_fit_says_so_and_is_kept(app, model, home):
    home.configure({"model.context_tokens": WINDOW})
    chat = Chat(app)
    assert (await chat.say("word " * 20_000)).code == "too_large"
    assert chat.conversation.events()[0].text == "word " * 20_000
    model.will("Notes", "Notes", "Notes", "Notes")
    model.otherwise = "Fine"
    assert isinstance(await chat.say("Never mind that"), Done)
