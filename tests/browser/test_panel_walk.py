"""A seeded walk over all that a user can do to a chat, in two panels.

Every message, answer and call holds a mark of its own, such as `Z7Z`. After each action, the marks that each panel shows,
that are stored, and that the model was sent must be those of a plain model of the chat, in its order.
"""

import itertools
import os
import queue
import random
import re
import signal
from contextlib import closing, suppress
from dataclasses import dataclass

import msgspec
import pytest

from tabwright.agent.journal import Journal
from tabwright.store.database import Database
from tabwright.store.history import History
from tests.support.chat import assert_well_paired
from tests.support.screen import Panel
from tests.support.scripted_model import call
from tests.support.waiting import wait

LOOK = """for (const one of document.querySelectorAll(".folded[aria-expanded=false], .thread-items > .button")) one.click();
    const all = (selector) => [...document.querySelectorAll(selector)];
    const marks = (selector) => all(selector).flatMap((one) => one.textContent.match(/Z\\d+Z/g) ?? []);
    return {
      thread: marks(".thread-items > :not(.waiting)"),
      waiting: marks(".waiting"),
      tasks: marks(".tasks li"),
      versions: all(".versions").map((one) => one.textContent),
      running: all(".composer .stop, .spinner").length > 0,
      asking: all(".question").length > 0,
      banners: all(".thread .banner").map((one) => one.matches(".danger") ? "interrupted" : "stopped"),
      mode: all("select[name=mode]")[0]?.value,
    };"""


@dataclass(frozen=True, eq=False)
class Line:
    kind: str
    mark: str = ""


def marks_in(value):
    return list(dict.fromkeys(re.findall(r"Z\d+Z", msgspec.json.encode(value).decode())))


def marks_of(lines):
    return [line.mark for line in lines if line.mark]


class Walk:
    def __init__(self, browser, model, history, seed):
        self.browser, self.history, self.chance = browser, history, random.Random(seed)
        self.numbers = itertools.count(1)
        self.requests, self.reply = queue.Queue(), None
        self.other_chats = {one.id for one in history.newest(limit=10_000)}
        self.panels = [Panel(browser), Panel(browser)]
        model.otherwise = self._serve
        self.begin()

    def begin(self):
        self.versions = [[]]  # the one on show is last
        self.made = []  # the user's messages, oldest first
        self.waiting, self.streamed = [], []
        self.state, self.mode = "idle", "ask"

    @property
    def lines(self):
        return self.versions[-1]

    def possible(self):
        if not self.lines:
            return [self.send]
        always = [self.restart, self.switch_mode, self.reload, self.delete]
        if self.state == "asking":
            return [*always, self.answer_on_card, self.answer_in_box, self.stop]
        if self.state == "thinking":
            return [*always, self.steer, self.stop, self.stream, self.finish, self.work, self.ask]
        actions = [*always, self.send, self.edit, self.retry if self.lines[-1].kind == "finished" else self.resume]
        return [*actions, self.switch_version] if self.forks() else actions

    def run(self, steps):
        """Leans to what it has done least. Gives the names of what it did."""
        done = []
        for _ in range(steps):
            actions = self.possible()
            weights = [WEIGHTS.get(one.__name__, 1) / (1 + done.count(one.__name__)) ** 2 for one in actions]
            [action] = self.chance.choices(actions, weights)
            done.append(action.__name__)
            self.panel = self.turn_to(self.chance.choice(self.panels))
            action()
            self.check(done)
        return set(done)

    # What the user does

    def send(self):
        is_first = not self.lines
        self.panel.say((line := self.new("user")).mark)
        self.lines.append(line)
        self.expect_request()
        if is_first:
            other = self.turn_to(next(one for one in self.panels if one is not self.panel))
            other.press("History")
            other.sees(line.mark, ".entry")
            other.click(".entry > button")

    def steer(self):
        self.panel.say((line := self.new("user")).mark)
        self.waiting.append(line)

    def stop(self):
        self.panel.press("Stop")
        self.end("stopped")

    def resume(self):
        self.panel.click(".thread .banner button")
        self.expect_request()

    def edit(self):
        said = [line for line in self.lines if line.kind == "user"]
        number = self.chance.randrange(len(said))
        self.panel.all("[aria-label='Edit and resend']")[number].click()
        self.panel.sees("Editing", ".composer")
        self.panel.say((line := self.new("user")).mark)
        self.fork(said[number], line)

    def retry(self):
        self.panel.press("Try again")
        last = [line for line in self.lines if line.kind == "user"][-1]
        self.made.append(again := Line("user", last.mark))
        self.fork(last, again)

    def switch_version(self):
        forks = self.forks()
        number = self.chance.randrange(len(forks))
        shown, siblings = forks[number]
        step = 1 if shown is siblings[0] else -1
        self.panel.all(f"[aria-label='{'Later' if step == 1 else 'Earlier'} version']")[number].click()
        wanted = siblings[siblings.index(shown) + step]
        place = max(index for index, version in enumerate(self.versions) if wanted in version)
        self.versions.append(self.versions.pop(place))

    def answer_on_card(self):
        self.panel.type(".question input", (line := self.new("answer")).mark)
        self.lines.append(line)
        self.expect_request()

    def answer_in_box(self):
        self.panel.say((line := self.new("answer")).mark)
        self.lines.append(line)
        self.expect_request()

    def switch_mode(self):
        self.mode = "auto" if self.mode == "ask" else "ask"
        self.panel.choose("select[name=mode]", self.mode)

    def reload(self):
        self.browser.driver.get(self.browser.url(f"panel.html?chat={self.stored()[0].id}"))

    def delete(self):
        self.panel.press("More")
        self.panel.press("Delete")
        self.panel.click("dialog .danger")
        self.begin()

    def restart(self):
        for panel in self.panels:
            self.turn_to(panel).driver.execute_script("document.querySelector('.thread').dataset.old = ''")
        os.kill(self.browser.host_pid, signal.SIGKILL)
        for panel in self.panels:
            self.turn_to(panel).find(".thread:not([data-old])")
        if self.state != "idle":
            self.streamed = []  # only finished turns are stored
            self.end("interrupted")

    # What the model does

    def stream(self):
        self.streamed.append(line := self.new("text"))
        self.reply.put(f"{line.mark} ")

    def finish(self):
        self.stream()
        self.end_turn()
        if self.waiting:
            self.expect_request()
        else:
            self.end("finished")

    def work(self):
        read, task = self.new("call"), self.new("task")
        self.end_turn(call("opfs_read", path=read.mark), call("create_task", subject=task.mark))
        self.lines.extend([read, task])
        self.expect_request()

    def ask(self):
        self.end_turn(call("ask_user", question=(line := self.new("question")).mark))
        self.lines.append(line)
        self.state = "asking"

    # The plain model, and the checks

    def new(self, kind):
        self.made.append(line := Line(kind, f"Z{next(self.numbers)}Z"))
        return line

    def fork(self, old, new):
        self.versions.append([*self.lines[: self.lines.index(old)], new])
        self.expect_request()

    def forks(self):
        """Each message on show that has several versions, with them all."""
        found = []
        for place, line in enumerate(self.lines):
            others = {one[place] for one in self.versions if one[:place] == self.lines[:place] and one[place:]}
            if len(others) > 1:
                found.append((line, sorted(others, key=self.made.index)))
        return found

    def end_turn(self, *calls):
        for part in (*calls, None):
            self.reply.put(part)
        self.lines.extend(self.streamed)
        self.streamed = []

    def end(self, how):
        self.lines.extend([*self.streamed, *self.waiting, Line(how)])
        self.waiting, self.streamed, self.state = [], [], "idle"

    def expect_request(self):
        self.lines.extend(self.waiting)
        self.waiting, self.state = [], "thinking"
        if self.reply:
            self.reply.put(None)
        request, self.reply = self.requests.get(timeout=60)
        assert_well_paired(request["messages"])
        assert marks_in(request["messages"]) == marks_of(self.lines)
        # Only a question can be open when the host is killed, so no other call's outcome is ever unknown.
        unknown = [one for one in request["messages"] if one["role"] == "tool" and "unknown" in one["content"]]
        pairs = itertools.pairwise(line.kind for line in self.lines if line.kind != "user")
        assert len(unknown) == list(pairs).count(("question", "interrupted"))

    def check(self, done):
        wanted = {
            "thread": marks_of(line for line in self.lines + self.streamed if line.kind != "task"),
            "waiting": marks_of(self.waiting),
            "tasks": marks_of(line for line in self.lines if line.kind == "task"),
            "versions": [f"{siblings.index(line) + 1} of {len(siblings)}" for line, siblings in self.forks()],
            "running": self.state != "idle",
            "asking": self.state == "asking",
            "banners": [line.kind for line in self.lines if line.kind in ("stopped", "interrupted")],
            "mode": self.mode,
        }
        for panel in self.panels:
            self.turn_to(panel)
            with suppress(TimeoutError):  # the assertion says more
                wait(lambda: self.browser.driver.execute_script(LOOK) == wanted, 30)
            assert self.browser.driver.execute_script(LOOK) == wanted, done
        stored = [(one.mode, marks_in(Journal(self.history, one).events())) for one in self.stored()]
        assert stored == ([(self.mode, marks_of(self.lines + self.waiting))] if self.lines else []), done

    def stored(self):
        return [one for one in self.history.newest() if one.id not in self.other_chats]

    def turn_to(self, panel):
        self.browser.driver.switch_to.window(panel.handle)
        return panel

    def close(self):
        """Leaves no run, and no open request, to the next test."""
        if self.lines:
            self.delete()
            wait(lambda: not self.stored())
        if self.reply:
            self.reply.put(None)

    def _serve(self, request):
        self.requests.put((request, reply := queue.Queue()))
        return iter(reply.get, None)


WEIGHTS = {"delete": 0.1, "restart": 0.3, "reload": 0.3, "switch_mode": 0.2, "steer": 2, "finish": 3, "retry": 3}
WEIGHTS |= {"answer_on_card": 2, "answer_in_box": 2}
MUST_HAPPEN = {"send", "steer", "stop", "edit", "retry", "restart", "delete", "switch_version", "answer_in_box"}


@pytest.fixture
def walk(browser, model, home):
    def walk(seed, steps):
        with closing(Database(home.paths)) as database, closing(Walk(browser, model, History(database), seed)) as one:
            return one.run(steps)

    return walk


@pytest.mark.sampled_in_chromium
def test_panels_history_and_model_agree_on_a_short_walk(walk):
    assert walk(seed=2, steps=7) >= {"steer", "stop", "edit", "retry"}


@pytest.mark.full
def test_panels_history_and_model_agree_on_a_long_walk(walk):
    assert walk(seed=55, steps=30) >= MUST_HAPPEN
