"""A script in a model's place, and the record of what it was sent and what it wrote.

A script is a generator function that is given the user's message. It yields the calls of one step, and gets their results as text.
"""

import itertools
import json
from collections.abc import Callable, Generator
from dataclasses import dataclass, field

ANSWER = "Done."


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def call(name, /, **arguments):
    return {"name": name, "arguments": compact(arguments)}


def shown(result, *words):
    """A script says what it relies on having been shown."""
    for word in words:
        assert word in result, f"{word!r} is not in: {result[:3000]}"


@dataclass
class Play:
    script: Callable
    steps: list = field(default_factory=list)  # each a Chat Completions request, and the reply to it
    failure: Exception | None = None
    running: Generator | None = None

    def reply(self, request):
        """Calls, or the answer. A script's failure is kept, since a server's thread may be the caller."""
        last = itertools.takewhile(lambda message: message["role"] == "tool", reversed(request["messages"]))
        results = [message["content"] for message in last][::-1]
        try:
            self.running = self.running or self.script(request["messages"][-1]["content"])
            reply = self.running.send(results if self.steps else None)
        except StopIteration:
            reply = ANSWER
        except Exception as error:
            self.failure, reply = error, "I gave up."
        self.steps.append((request, reply))
        return reply

    def check(self):
        if self.failure:
            raise self.failure
        assert self.steps[-1][1] == ANSWER, "The run ended before the script did."
