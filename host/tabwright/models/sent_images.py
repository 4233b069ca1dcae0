"""The images of a conversation as one server takes them: scaled down, and left out where it refuses them even so."""

import asyncio
import re
from collections import OrderedDict
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tabwright.models.failures import Failure
from tabwright.models.history import images_in, unanswered
from tabwright.store.messages import AssistantMessage, Image, Message, ToolMessage, UserMessage

if TYPE_CHECKING:
    from tabwright.models.scaling import Scaled

MAX_REMEMBERED = 128
LEFT_OUT = "[An image is left out here, because the model's server refused it.]"
TOO_MANY = re.compile(r"too many images|too much media|(at most|up to|maximum of) \d+ image|number of images", re.I)
BAD_IMAGE = re.compile(
    r"image.{0,80}(exceed|too (large|big|small)|dimension|pixels|media.type|corrupt|\bformat\b|\binvalid\b|not valid)"
    r"|(could not|unable to|failed to|cannot) (process|decode|load|read|parse|identify).{0,30}image"
    r"|(invalid|unsupported|malformed)[ _](base64[ _])?image(?! input)|image_parse_error|\.image\.source|valid image",
    re.I,
)
TOO_LARGE_STATUS = 413

Key = tuple[int, int]


class SentImages:
    def __init__(self) -> None:
        self._scaled: OrderedDict[tuple[Key, bool], Scaled] = OrderedDict()
        self._cautious: set[Key] = set()
        self._left_out: set[Key] = set()

    async def fitted(self, messages: list[Message]) -> list[Message]:
        return [
            message if isinstance(message, AssistantMessage) or not message.images else await self._fitted(message)
            for message in messages
        ]

    def count_left_out(self, messages: list[Message]) -> int:
        return sum(_key(image) in self._left_out for image in images_in(messages))

    async def adapt(self, failure: Failure, messages: list[Message], origin: str) -> bool:
        """Learns from a refusal. True if these messages will now be sent with smaller or fewer images."""
        sent = {key: image for image in images_in(messages) if (key := _key(image)) not in self._left_out}
        # Servers on the user's own machine report an image that they can't decode as their own failure.
        if not sent or not (failure.code == "model_refused" or failure.status in (TOO_LARGE_STATUS, 500)):
            return False
        if TOO_MANY.search(failure.detail):
            self._left_out.update(list(sent)[: max(len(sent) // 2, 1)])
            return True
        is_bad = bool(BAD_IMAGE.search(failure.detail))
        if is_bad and (broken := [key for key, image in sent.items() if not (await self._scale(image)).is_readable]):
            self._left_out.update(broken)
            return True
        if (is_bad or failure.status == TOO_LARGE_STATUS) and sent.keys() - self._cautious:
            self._cautious.update(sent)
            return True
        if is_bad:  # those that the server has taken before are the last suspects
            self._left_out.update(sent.keys() & map(_key, images_in(unanswered(messages, origin))) or sent)
        return is_bad

    async def _fitted(self, message: UserMessage | ToolMessage) -> Message:
        images, notes = [], []
        for image in message.images:
            if _key(image) in self._left_out:
                notes.append(LEFT_OUT)
            else:
                scaled = await self._scale(image)
                images.append(scaled.image or image)
                notes.append(scaled.note)
        if isinstance(message, UserMessage):
            return replace(message, text="\n".join(filter(None, [message.text, *notes])), images=images)
        return replace(message, content="\n".join(filter(None, [message.content, *notes])), images=images)

    async def _scale(self, image: Image) -> "Scaled":
        from tabwright.models import scaling

        is_cautious = _key(image) in self._cautious
        key = (_key(image), is_cautious)
        scaled = self._scaled.pop(key, None)
        if scaled is None:
            scaled = await asyncio.to_thread(scaling.scale, image, scaling.CAUTIOUS if is_cautious else scaling.USUAL)
        self._scaled[key] = scaled
        if len(self._scaled) > MAX_REMEMBERED:
            self._scaled.popitem(last=False)
        return scaled


def _key(image: Image) -> Key:
    """A string keeps its hash, so this costs nothing at later steps, and it doesn't keep the image in memory."""
    return len(image.base64), hash((image.media_type, image.base64))
