"""The messages that a model sees, kept valid to send at every moment that a step can begin."""

from collections.abc import Callable

from tabwright.store.entries import Compacted, Delivered, Entry, Queued, Said
from tabwright.store.messages import AssistantMessage, Message, ToolCall, ToolMessage, UserMessage


class Transcript:
    """Every change is an entry, which goes to `record`, and from which `restore` makes the same change."""

    def __init__(self, record: Callable[[Entry], None] = lambda entry: None) -> None:
        self._record = record
        self.messages: list[Message] = []
        self.queue: list[UserMessage] = []

    def enqueue(self, message: UserMessage) -> None:
        self._change(Queued(message))

    def note(self, text: str, job: str | None = None) -> None:
        self.enqueue(UserMessage(f"[Tabwright: {text}]", from_host=True, job=job))

    def deliver(self) -> None:
        if self.queue:
            self._change(Delivered())

    def add(self, message: AssistantMessage | ToolMessage) -> None:
        self._change(Said(message))

    def replace(self, messages: list[Message]) -> None:
        self._change(Compacted(messages))

    def unanswered(self) -> list[ToolCall]:
        calls, results = self._last_step()
        answered = {result.call_id for result in results}
        return [call for call in calls if call.id not in answered]

    def clear(self) -> None:
        """Before another version is restored. It is not a change, so it is not recorded."""
        self.messages, self.queue = [], []

    def restore(self, entry: Entry) -> None:
        match entry:
            case Queued():
                self.queue.append(entry.message)
            case Delivered():
                self.messages += self.queue
                self.queue = []
            case Compacted():
                self.messages = list(entry.messages)
            case Said():
                self.messages.append(entry.message)
                # Results come as they finish, but some providers pair them with calls by position.
                calls, results = self._last_step()
                order = {call.id: index for index, call in enumerate(calls)}
                if results:
                    self.messages[-len(results) :] = sorted(results, key=lambda result: order[result.call_id])

    def _change(self, entry: Entry) -> None:
        self.restore(entry)
        self._record(entry)

    def _last_step(self) -> tuple[list[ToolCall], list[ToolMessage]]:
        results: list[ToolMessage] = []
        for message in reversed(self.messages):
            if not isinstance(message, ToolMessage):
                return (message.tool_calls if isinstance(message, AssistantMessage) else []), results
            results.append(message)
        return [], results
