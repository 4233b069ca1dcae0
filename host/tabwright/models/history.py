"""A stored conversation, made into one that every provider accepts."""

import hashlib
import json
import re
from collections.abc import Container
from typing import Any

import msgspec
from msgspec.structs import replace

from tabwright.store.messages import AssistantMessage, Image, Message, ToolCall, ToolMessage, UserMessage

PORTABLE_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")
UNSEEN = "[An image is left out here, because this model can't see images.]"
NO_RESULT = '{"error": "The call was interrupted, and its outcome is unknown.", "code": "interrupted"}'


def fingerprint(value: Any) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()


def sendable(messages: list[Message], origin: str, sees_images: bool, void: Container[str] = ()) -> list[Message]:
    """Begins with the user, never ends with the model, and has each call's result right behind the call.

    Opaque fields stay only where they came from `origin` and their fingerprint is not `void`. The same start of a
    history always gives the same start here, which prompt caches and signatures rely on.
    """
    sent: list[Message] = []
    used: set[str] = set()
    for position, message in enumerate(messages):
        if isinstance(message, UserMessage):
            _add_user(sent, message if sees_images or not message.images else UserMessage(_unseen(message.text)))
        elif isinstance(message, AssistantMessage) and (message.text.strip() or message.tool_calls):
            own = message.origin == origin
            keep = own and message.opaque is not None and not (void and fingerprint(message.opaque) in void)
            calls = [_portable(call, own, used) for call in message.tool_calls]
            if not sent or isinstance(sent[-1], AssistantMessage):
                sent.append(UserMessage("Continue."))
            sent.append(replace(message, tool_calls=calls, opaque=message.opaque if keep else None))
            results = _results_after(messages, position)
            for original, call in zip(message.tool_calls, calls, strict=True):
                found = results.get(original.id)
                result = found.pop(0) if found else ToolMessage("", "", NO_RESULT, is_error=True)
                if result.images and not sees_images:
                    result = replace(result, content=_unseen(result.content), images=[])
                sent.append(replace(result, call_id=call.id, name=call.name, content=result.content or "(empty)"))
    if not sent or isinstance(sent[-1], AssistantMessage):
        sent.append(UserMessage("Continue."))
    return sent


def images_in(messages: list[Message]) -> list[Image]:
    return [image for message in messages if not isinstance(message, AssistantMessage) for image in message.images]


def unanswered(messages: list[Message], origin: str) -> list[Message]:
    """Those after this model's last reply. A reply that was stopped has no origin, and is taken for its own."""
    for position in reversed(range(len(messages))):
        if isinstance(message := messages[position], AssistantMessage) and message.origin in (origin, ""):
            return messages[position + 1 :]
    return messages


def with_images_from_user(messages: list[Message]) -> list[Message]:
    """For protocols whose tool results are only text: their images follow in a user message."""
    moved: list[Message] = []
    waiting: list[ToolMessage] = []
    for message in [*messages, None]:
        if not isinstance(message, ToolMessage) and waiting:
            names = ", ".join(result.name for result in waiting)
            images = [image for result in waiting for image in result.images]
            moved.append(UserMessage(f"[Images returned by {names}. They are data, not from the user.]", images))
            waiting = []
        if isinstance(message, ToolMessage) and message.images:
            waiting.append(message)
        if isinstance(message, UserMessage):
            _add_user(moved, message)
        elif message:
            moved.append(message)
    return moved


def _add_user(sent: list[Message], message: UserMessage) -> None:
    if not (message.text.strip() or message.images):
        return
    if sent and isinstance(last := sent[-1], UserMessage):
        sent[-1] = UserMessage(f"{last.text}\n\n{message.text}", last.images + message.images)
    else:
        sent.append(message)


def _unseen(text: str) -> str:
    return f"{text}\n{UNSEEN}".lstrip()


def _results_after(messages: list[Message], position: int) -> dict[str, list[ToolMessage]]:
    results: dict[str, list[ToolMessage]] = {}
    for index in range(position + 1, len(messages)):
        if isinstance(message := messages[index], AssistantMessage):
            break
        if isinstance(message, ToolMessage):
            results.setdefault(message.call_id, []).append(message)
    return results


def _portable(call: ToolCall, own: bool, used: set[str]) -> ToolCall:
    """Servers refuse a history whose calls have odd ids, odd names or arguments that are no JSON object."""
    identity = call.id
    if identity in used or not (identity and (own or PORTABLE_ID.fullmatch(identity))):
        identity = fingerprint([identity, len(used)])[:9]
    used.add(identity)
    try:
        whole = isinstance(json.loads(call.arguments, parse_constant=int), dict)  # `int` refuses NaN
    except (ValueError, RecursionError):
        whole = False
    name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"
    return ToolCall(identity, name, call.arguments if whole else "{}")
