"""Tells the user what a prompt was sent without, and tells it once."""

from tabwright.events import Emit, Event, Notice, Text, Thinking
from tabwright.models.base import ModelInfo, Prompt
from tabwright.models.failures import Failure
from tabwright.models.history import unanswered
from tabwright.models.sent_images import SentImages
from tabwright.models.sent_tools import SentTools
from tabwright.phrases import Phrase, phrase
from tabwright.store.messages import AssistantMessage, Message, ToolMessage, UserMessage

MAX_NAMED_TOOLS = 10


class Omissions:
    """Holds its notices until the reply begins, so that a request that fails and is resumed doesn't give them twice."""

    def __init__(self, prompt: Prompt, images: SentImages, tools: SentTools, emit: Emit) -> None:
        self._prompt, self._images, self._tools, self._emit = prompt, images, tools, emit
        self._notices: list[Phrase] = []
        self._has_noted_blindness = False
        # What was noted, here or at an earlier step of the conversation.
        self._known_images: int | None = None
        self._known_tools: set[str] = set()

    def note(self, model: ModelInfo, origin: str, refusal: Failure | None = None) -> None:
        """Before each request, and after each refusal that was learnt from."""
        messages, tools = self._prompt.messages, self._tools.left_out(self._prompt.tools)
        new, images = unanswered(messages, origin), self._images.count_left_out(messages)
        if self._known_images is None:
            self._known_images = images - self._images.count_left_out(new)
            if any(isinstance(one, AssistantMessage) and one.origin == origin for one in messages):
                self._known_tools.update(tools)
        cause = refusal.phrase if refusal else phrase("server_refused_before")
        if not model.sees_images and not self._has_noted_blindness:
            self._has_noted_blindness = True
            self._notices += _unseen(new, model.name)
        if model.sees_images and images > self._known_images:
            self._notices.append(
                phrase("model_goes_without", model=model.name, what=_images(images - self._known_images), cause=cause)
            )
            self._known_images = images
        if names := [name for name in tools if name not in self._known_tools]:
            self._notices.append(phrase("model_goes_without", model=model.name, what=_tools(names), cause=cause))
            self._known_tools.update(names)

    def emit(self, event: Event) -> None:
        if isinstance(event, Text | Thinking):
            self.tell()
        self._emit(event)

    def tell(self) -> None:
        while self._notices:
            self._emit(Notice.of(self._notices.pop(0)))


def _unseen(messages: list[Message], model: str) -> list[Phrase]:
    """One notice for each of the user's messages, and one for all results."""
    remedy = phrase("choose_seeing_model")
    notices = [
        phrase("message_images_unseen", model=model, images=_images(len(message.images)), remedy=remedy)
        for message in messages
        if isinstance(message, UserMessage) and message.images
    ]
    if any(isinstance(message, ToolMessage) and message.images for message in messages):
        notices.append(phrase("result_images_unseen", model=model, remedy=remedy))
    return notices


def _images(count: int) -> Phrase:
    return phrase("one_image") if count == 1 else phrase("some_images", count=count)


def _tools(names: list[str]) -> Phrase:
    shown = ", ".join(names[:MAX_NAMED_TOOLS])
    if len(names) > MAX_NAMED_TOOLS:
        return phrase("many_tools", names=shown, more=len(names) - MAX_NAMED_TOOLS)
    return phrase("one_tool", name=shown) if len(names) == 1 else phrase("some_tools", names=shown)
