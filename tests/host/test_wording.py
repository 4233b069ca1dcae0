"""Every phrase that the code uses has a text in each language, with the same placeholders, and no text is unused."""

import ast
import json
import re
from collections import Counter
from functools import cache
from pathlib import Path
from string import Formatter
from typing import NamedTuple

import pytest

from tabwright.errors import TabwrightError
from tabwright.events import Failed
from tabwright.phrases import LOCALES, Phrase, catalogue, joined, phrase, verbatim

ROOT = Path(__file__).parents[2]
LABELS = ROOT / "extension/locales"
SCRIPTS = {"ar": "[\u0600-\u06ff]", "zh_CN": "[\u4e00-\u9fff]"}
ONLY_ENGLISH = ("_advice", "_terminal")
TYPESCRIPT_TOKEN = re.compile(r"""//.*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`|\.\.\.|\w+|\S""")


class Use(NamedTuple):
    place: str
    code: str | None  # None unless it is written out
    parameters: set[str]


def uses_in_python(source, file):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "phrase":
            code = getattr(node.args[0], "value", None)
            names = {keyword.arg or "**" for keyword in node.keywords}
            yield Use(f"{file}:{node.lineno}", code if isinstance(code, str) else None, names)


def uses_in_typescript(source, file):
    for call in re.finditer(r"(?<![\w.])phrase\(", source):
        tokens = (token[0] for token in TYPESCRIPT_TOKEN.finditer(source, call.end()) if not token[0].startswith("//"))
        code, names, depth, previous = next(tokens), set(), 0, ""
        for token in tokens:
            if depth == 0 and token not in ",{)":  # a variable or a condition, which can't be checked
                names.add("...")
            if depth == 1 and previous in "{," and token != "}":
                names.add(token)
            depth += (token in "([{") - (token in ")]}")
            previous = token
            if depth < 0:
                break
        line = source.count("\n", 0, call.start()) + 1
        yield Use(f"{file}:{line}", code[1:-1] if code.startswith('"') else None, names)


@cache
def all_uses():
    sources = [("host/tabwright", "*.py", uses_in_python), ("extension/src", "*.ts*", uses_in_typescript)]
    return [
        use
        for folder, pattern, uses_in in sources
        for file in (ROOT / folder).rglob(pattern)
        for use in uses_in(file.read_text(encoding="utf-8"), file.relative_to(ROOT))
    ]


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def entries(folder):
    """With repeated keys, which a dict would hide."""
    return [pair for file in folder.glob("*.json") for pair in json.loads(file.read_bytes(), object_pairs_hook=list)]


def test_calls_are_found_in_both_languages():
    python = 'phrase("a", x=phrase("b"), y=1); phrase(code, **more)'
    assert [use[1:] for use in uses_in_python(python, "")] == [("a", {"x", "y"}), (None, {"**"}), ("b", set())]
    typescript = 'phrase("a", { x: f(1, { z: ")" }), y, }); phrase("b"); phrase(code, { ...more }); phrase("c", more)'
    found = [use[1:] for use in uses_in_typescript(typescript, "")]
    assert found == [("a", {"x", "y"}), ("b", set()), (None, {"..."}), ("c", {"..."})]


def test_each_call_has_a_text_that_takes_its_parameters():
    english, wrong = catalogue("en"), []
    for place, code, parameters in all_uses():
        if code not in english:
            wrong.append(f"{place}: there is no text for {code or 'a code that is not written out'}")
        elif (
            wanted := placeholders("".join(english.get(code + end, "") for end in ("", *ONLY_ENGLISH)))
        ) != parameters:
            wrong.append(f"{place}: {code} takes {sorted(wanted)}, not {sorted(parameters)}")
    assert wrong == []


def test_no_text_is_unused():
    used = {use.code for use in all_uses()}
    assert {code for code in catalogue("en") if re.sub(f"({'|'.join(ONLY_ENGLISH)})$", "", code) not in used} == set()


@pytest.mark.parametrize("language", ["en", *SCRIPTS])
def test_no_key_is_given_twice(language):
    """A browser compares the keys of its messages without regard to letter case."""
    keys = [f"said_{code}" for code, _ in entries(LOCALES / language)] + [key for key, _ in entries(LABELS / language)]
    assert [key for key, count in Counter(map(str.lower, keys)).items() if count > 1] == []


@pytest.mark.parametrize("language", SCRIPTS)
def test_each_phrase_is_translated(language):
    english = {code: text for code, text in catalogue("en").items() if not code.endswith(ONLY_ENGLISH)}
    translated = catalogue(language)
    assert translated.keys() == english.keys()
    assert [code for code, text in english.items() if placeholders(translated[code]) != placeholders(text)] == []
    with_prose = [code for code, text in english.items() if re.search(r"[a-z]+ [a-z]+", re.sub(r"\{.*?\}", "", text))]
    assert [code for code in with_prose if not re.search(SCRIPTS[language], translated[code])] == []


@pytest.mark.parametrize("language", SCRIPTS)
def test_each_label_of_the_pages_is_translated(language):
    def placeholders_by_key(folder):
        return {key: set(re.findall(r"\{(\w+)\}", text)) for key, text in entries(folder)}

    assert placeholders_by_key(LABELS / language) == placeholders_by_key(LABELS / "en")


def test_advice_is_only_for_a_model():
    said = joined(phrase("tab_crashed", tab=7), verbatim("{No} placeholder"))
    assert said.for_model() == "Tab 7 has crashed. Load its address again with open_tab. {No} placeholder"
    assert str(said) == "Tab 7 has crashed. {No} placeholder"
    assert said.in_language("zh_CN") == "标签页 7 已崩溃。 {No} placeholder"


def test_a_key_is_taken_out_of_a_failure_at_any_depth():
    error = TabwrightError("unavailable", phrase("search_failed", causes=[phrase("server_said", text="Bad sk-123")]))
    event = Failed.of(error.with_texts(lambda text: text.replace("sk-123", "[key]")))
    assert event.message == "The search failed. It said: “Bad [key]”"
    assert "sk-123" not in repr(event)


def test_a_phrase_of_another_release_still_shows_its_facts():
    assert str(Phrase("long_gone", {"path": "a.txt"})) == "long_gone a.txt"
