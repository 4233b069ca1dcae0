"""Requests as text, each showing only what is new. The relay's player reads this, and so does a transcript's reader."""

import hashlib
import io

from PIL import Image

from tests.bench.jobs.meter import compact, image_of, parts_of


class Reader:
    def __init__(self, image_folder):
        self._image_folder = image_folder
        self._system = self._tools = self._current = None
        self._conversations = []  # each one's messages, as last shown

    def news(self, request):
        system = [message for message in request["messages"] if message["role"] in ("system", "developer")]
        messages = [message for message in request["messages"] if message not in system]
        lines = []
        known = [index for index, old in enumerate(self._conversations) if len(messages) > 1 and old[0] == messages[0]]
        index = known[-1] if known else len(self._conversations)
        if not known:
            self._conversations.append([])
            lines.append(f"=== NEW CONVERSATION (number {index + 1}). Nothing from an earlier one is part of it. ===")
        elif index != self._current:
            lines.append(f"=== Back in conversation {index + 1}. ===")
        if system != self._system:
            lines += ["--- system prompt ---", *([self._text(message) for message in system] or ["(none)"])]
        if (tools := request.get("tools") or []) != self._tools:
            lines += ["--- tools ---", *([compact(tool["function"]) for tool in tools] or ["(none)"])]
        if not known and (system, tools) == (self._system, self._tools):
            lines.append("(The system prompt and the tools are as before.)")
        lines += self._changes(self._conversations[index], messages)
        if wanted := request.get("response_format"):
            lines.append(f"--- your text must have this format ---\n{compact(wanted)}")
        self._system, self._tools, self._current, self._conversations[index] = system, tools, index, messages
        return "\n".join(lines)

    def _changes(self, old, messages):
        calls = {call["id"]: call for message in messages for call in message.get("tool_calls") or []}
        lines = []
        if len(messages) < len(old):
            lines.append(f"(The conversation was shortened from {len(old)} messages to {len(messages)}.)")
        for index, message in enumerate(messages):
            is_own_reply = old and index == len(old) and message["role"] == "assistant"
            if is_own_reply or old[index : index + 1] == [message]:
                continue
            call = calls.get(message.get("tool_call_id"))
            title = f"result of {call['function']['name']}" if call else message["role"]
            rewritten = f"earlier message {index + 1} was REWRITTEN or shortened, and is now: " * (index < len(old))
            lines += [f"--- {rewritten}{title} ---", self._text(message)]
        return lines

    def reply(self, message):
        return f"--- model ---\n{self._text(message)}"

    def _text(self, message):
        lines = [part["text"] if part["type"] == "text" else self._saved(part) for part in parts_of(message)]
        lines += [
            f"{call['function']['name']} {call['function']['arguments']}" for call in message.get("tool_calls") or []
        ]
        return "\n".join(lines)

    def _saved(self, part):
        self._image_folder.mkdir(parents=True, exist_ok=True)
        content = image_of(part)
        file = self._image_folder / f"{hashlib.sha256(content).hexdigest()[:12]}.png"
        Image.open(io.BytesIO(content)).save(file)
        return f"[image: {file}]"
