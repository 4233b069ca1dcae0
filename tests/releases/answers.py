"""What a host tells of its stored data. A release's own answers are kept beside its data, to compare today's with."""

import base64
import json

from tests.releases import files


def say(host, conversation_id, text):
    """Gives the event at which the run ends or waits."""

    def ends_or_waits(frame):
        return frame.get("notification", {}).get("event", {}).get("type") in ("done", "error", "approval")

    host.seen.clear()
    assert host.ask("chat.send", conversation=conversation_id, text=text) is None
    frame = next(filter(ends_or_waits, host.seen), None) or host.until(ends_or_waits)
    return frame["notification"]["event"]


def of_history(host):
    summaries = host.ask("history.list")
    opened = {summary["id"]: host.ask("chat.open", conversation=summary["id"]) for summary in summaries}
    return {
        "settings": host.ask("settings.read")["settings"],
        "summaries": summaries,
        "conversations": {key: {"mode": chat["mode"], "events": chat["events"]} for key, chat in opened.items()},
        "grants": host.ask("permissions.grants"),
        "activity": host.ask("permissions.activity", limit=100),
    }


def of_routines(host):
    """Without what depends on the folder or the clock."""
    fields = ("routine", "problem", "runs", "permissions")
    listed = {entry["name"]: {field: entry[field] for field in fields} for entry in host.ask("routines.list")}
    guests = base64.b64encode(files.GUESTS.encode()).decode()
    table = host.ask("routines.load_table", name="book", file_name="guests.csv", content=guests)
    return {"routines": listed, "rows": table["rows"]}


def messages_to_the_model(host, model):
    """By conversation. Each goes on for one turn, which changes the data."""
    messages = {}
    for summary in host.ask("history.list"):
        model.will("Gladly")
        assert say(host, summary["id"], "Go on")["text"] == "Gladly"
        _system, *messages[summary["id"]], _latest = model.prompts[-1]["messages"]
    return messages


def parsed(messages):
    """Without the `use_tool` through which a model now sees the calls of rare tools."""
    for message in messages:
        if message["role"] == "tool":
            message["content"] = json.loads(message["content"])
        for call in message.get("tool_calls", []):
            name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
            call["function"] = arguments if name == "use_tool" else {"name": name, "arguments": arguments}
    return messages


def assert_holds(actual, wanted):
    assert without_new_fields(actual, wanted) == wanted


def without_new_fields(actual, wanted):
    """Formats may gain fields. A list may not gain items, nor a call's arguments or result anything."""
    if isinstance(actual, dict) and isinstance(wanted, dict):
        return {
            name: value if name in ("arguments", "result") else without_new_fields(value, wanted[name])
            for name, value in actual.items()
            if name in wanted
        }
    if isinstance(actual, list) and isinstance(wanted, list):
        return [*map(without_new_fields, actual, wanted), *actual[len(wanted) :]]
    return actual
