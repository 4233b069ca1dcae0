"""Brings a routine of version 1 or 2 to version 3. It changes the data in place."""

import re
from difflib import get_close_matches
from typing import Any

# Version 1 kept arguments that its page actions passed over, and that they now refuse.
PAGE_ARGUMENTS = {
    "click": "selector button count dismiss answer x y",
    "fill": "selector value submit find format",
    "press_key": "key selector",
    "hover": "selector x y",
    "drag": "selector to x y",
    "upload_file": "selector path",
    "navigate": "to",
    "open_tab": "url active window_id wait_until_loaded",
    "execute_script": "code target save_to",
}


def upgrade(routine: Any) -> None:
    before = None
    opened = set()
    earlier = ""
    for step in routine["steps"]:
        _drop_unknown_arguments(step)
        _make_input(step, routine, earlier)
        earlier += str(step)
        # A tab that a click had opened was recorded as if it were opened anew.
        is_new_tab = step["tool"] == "open_tab" and step.get("tab") not in opened
        if (
            is_new_tab
            and not step.get("expect")
            and before
            and before["tool"] != "open_tab"
            and not before.get("expect")
        ):
            step["unless_opened"] = True
        for holder in (step, *step.get("calls", [])):
            if holder.get("expect"):
                _upgrade_expect(holder["expect"])
        before = step
        opened.add(step.get("tab"))
    routine["version"] = 3


def _make_input(step: Any, routine: Any, earlier_steps: str) -> None:
    """An upload and a radio button were fixed, so every row of a table got the recorded one."""
    arguments, target = step.get("arguments", {}), (step.get("find") or [{}])[0]
    path, name = arguments.get("path", ""), target.get("name", "")
    is_upload = step["tool"] == "upload_file" and path and path not in earlier_steps
    is_radio = step["tool"] == "click" and target.get("role") == "radio" and name and not target.get("row")
    if not (is_upload or is_radio) or "{{" in path + name:
        return
    label = name if is_upload else target.get("markup", "").partition("=")[0] or target.get("context", "")
    if "parameters" not in routine:
        routine["parameters"] = {}
    key = re.sub(r"\W+", "_", label.lower()).strip("_") or ("file" if is_upload else "choice")
    while key in routine["parameters"]:
        key += "_2"
    if is_upload:
        routine["parameters"][key] = {"default": path, "label": label, "control": "file"}
        arguments["path"] = f"{{{{{key}}}}}"
    else:
        routine["parameters"][key] = {"default": name, "label": label}
        target["choice"] = {"markup": target.pop("markup", "").partition("=")[0]}
        target["name"] = f"{{{{{key}}}}}"


def _drop_unknown_arguments(step: Any) -> None:
    if step["tool"] in PAGE_ARGUMENTS:
        known = [*PAGE_ARGUMENTS[step["tool"]].split(), "tab_id"]
        for name in [name for name in step.get("arguments", {}) if not get_close_matches(name, known, 1, 0.75)]:
            del step["arguments"][name]


def _upgrade_expect(expect: Any) -> None:
    check = {name: list(values) for name in ("says", "removes", "sends") if (values := expect.pop(name, None))}
    harmless = list(expect.pop("despite", []))
    has_all_sentences = expect.pop("says_no_more", False) or "says" not in check
    expect.pop("changes_page", None)
    expect.pop("asks", None)  # it didn't keep what was asked, so the user is asked
    if harmless:
        expect["known_harmless"] = harmless
    if check:
        expect["checks"] = [check | ({} if has_all_sentences else {"is_partial": True})]
