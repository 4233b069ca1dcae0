"""Recording and running routines in the test's own process."""

from urllib.parse import parse_qsl

from tabwright.routines import confirming, recording
from tabwright.routines.replay import Replay
from tabwright.store.routines import RoutineFiles
from tests.support.chat import Chat
from tests.support.pages import annotation
from tests.support.scripted_model import call, results


def posted(request):
    return dict(parse_qsl(request.body.decode(), keep_blank_values=True))


def posts(site):
    return [(request.path, posted(request)) for request in site.requests if request.method == "POST"]


def clicks_after(words):
    """A reply that clicks the first control after these words, in the page that was just read."""
    return lambda request: call("click", selector=annotation(results(request)[-1]["content"], words))


class Routines:
    def __init__(self, app, model):
        self.app, self.model = app, model
        self.files = RoutineFiles(app.services.paths)

    async def record(self, request, tab_id, *replies, name="job", mode="auto"):
        self.model.will(*replies)
        if not isinstance(replies[-1], str):
            self.model.will("Done")
        self.chat = Chat(self.app, mode)
        self.chat.otherwise = "conversation" if mode == "ask" else "once"
        ending = await self.chat.say(request, tab_id)
        assert not self.model.replies and not any("code" in one for one in self.chat.results[-1:]), (
            ending,
            self.chat.results,
        )
        self.model.prompts.clear()
        return self.save(self.chat.conversation, name)

    def save(self, conversation, name="job"):
        return recording.save(name, conversation, self.files, self.app.conversations)

    def store_as_version_1(self, routine, name="job"):
        for step in routine.steps:
            step.expect = None
        self.files.create(name, routine, replaces=True)
        self.files.path(name).write_text(self.files.path(name).read_text().replace("version = 3", "version = 1"))

    def confirm(self, name="job"):
        conversations = self.app.conversations
        return confirming.confirm(confirming.latest_unknown(name, conversations), self.files, conversations)

    async def start(self, inputs=None, name="job", *, answer="once", at_login="skip", **options):
        replay = Replay(name, self.app.services, self.app.conversations)
        self.chat = Chat(self.app, conversation=replay.conversation)
        self.chat.otherwise, self.chat.at_login = answer, at_login
        return await replay.start(inputs or {}, **options)

    async def run(self, inputs=None, name="job", **options):
        return await (await self.start(inputs, name, **options))
