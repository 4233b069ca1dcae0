import random
import re

import pytest

from tests.support.pages import annotation, document_in, sample

pytestmark = pytest.mark.sampled_in_chromium  # a hidden Firefox tab makes each step wait for its timers
CODE_EDITORS = sample("codemirror6", rest=["codemirror5", "monaco", "ace"])
RICH_EDITORS = sample("tinymce", rest=["quill", "tiptap", "lexical", "ckeditor"])
PROGRAM = "".join(f"def f{number}(x):\n    return (x + {number})\n\n" for number in range(100))
ARTICLE = """<h2>Notice</h2><p>The <strong>blue</strong> ferry leaves at <a href="https://port.example/">pier nine</a>.</p>
<ul><li>Bring a coat</li><li>Be <em>early</em></li></ul><p>Thanks</p>"""
MARKDOWN = """## Notice
The **blue** ferry leaves at [pier nine](https://port.example/).
- Bring a coat
- Be *early*
Thanks"""
PIECES = [
    *("word", "Zoë", "谢小伟", "مرحبا", "😀", "42", "a_b", "<b>", "&amp;", "</p>", "(", "[x]", '"', "'", "\\", "`"),
    *("**bold**", "# ", "- ", "1. ", "if x:", "}", " ", " ", "  ", "\n", "\n", "\n\n", "\n    "),
]


def texts(seed, count):
    chance = random.Random(seed)
    return [f"a{''.join(chance.choices(PIECES, k=chance.randint(0, 25)))}z" for _ in range(count)]


def markup(html):
    return re.sub(r' (?:rel|target)="[^"]*"|\n|(?<=<li>)<p>|</p>(?=</li>)|<p></p>$', "", html)


@pytest.mark.parametrize("name", CODE_EDITORS)
def test_a_long_file_is_read_whole_and_changed(widget, name):
    page = widget(name, PROGRAM)
    content = page.read()
    assert document_in(content) == PROGRAM
    assert content.count("textbox") == 1 and not re.search(r"^\d+$", content, re.MULTILINE)
    editor = annotation(content, "textbox")
    page.do("fill", editor, value=document_in(content).replace("x + 77", "x + 7000"))
    assert page.state() == PROGRAM.replace("x + 77", "x + 7000")
    page.do("fill", "#widget", find="x + 7000", value="x + 1 # $&")
    assert page.state() == PROGRAM.replace("x + 77", "x + 1 # $&")
    assert page.refused("fill", editor, find="return", value="yield") == "ambiguous"
    assert page.fill(selector=editor, value="")["value"] == page.state() == ""
    page.do("click", editor)
    page.do("type_text", text="one = 1\ntwo = 2")
    assert page.state() == "one = 1\ntwo = 2"


@pytest.mark.parametrize("name", RICH_EDITORS)
def test_a_word_is_changed_and_the_formatting_stays(widget, name):
    page = widget(name, ARTICLE)
    assert document_in(page.read()) == MARKDOWN
    expected = page.state()
    for old, new in [("ferry", "boat"), ("blue", "red"), ("pier nine", "quay 2"), ("Be *early*", "Be *late*")]:
        page.do("fill", "#widget", find=old, value=new)
        expected = expected.replace(old.strip("*").rpartition("*")[2], new.strip("*").rpartition("*")[2])
        assert markup(page.state()) == markup(expected)
    page.do("fill", "#widget", find="The red boat leaves", value="The red boat sails")
    assert markup(page.state()) == markup(expected.replace("leaves", "sails"))
    page.do("fill", "#widget", find="**red** boat", value="red **boat**")
    assert "The red **boat** sails" in page.read()


@pytest.mark.parametrize("name", RICH_EDITORS)
def test_markdown_goes_in_and_comes_back_the_same(widget, name):
    page = widget(name, "<h1>Old <b>title</b></h1><p>Old text</p>")
    page.do("fill", "#widget", value=MARKDOWN, format="markdown")
    assert markup(page.state()) == markup(ARTICLE)
    for _ in range(2):
        page.do("fill", "#widget", value=document_in(page.read()))
        assert markup(page.state()) == markup(ARTICLE)
    assert "formatting is gone" in page.do("fill", "#widget", value="One\nTwo")
    assert markup(page.state()) == "<p>One</p><p>Two</p>"


@pytest.mark.parametrize("name", RICH_EDITORS)
def test_markdown_begins_on_the_first_line(widget, name):
    page = widget(name)
    for first in ("- One", "## Title", "> Quote", "1. One", "```\ncode\n```"):
        result = page.fill(selector="#widget", value=f"{first}\nText", format="markdown")
        assert result["value"].split("\n")[0].strip(), (first, result)


@pytest.mark.parametrize("name", [*CODE_EDITORS, *RICH_EDITORS])
@pytest.mark.parametrize("count", sample(3, rest=[12]))
def test_any_text_reads_back_equal(widget, name, count):
    page = widget(name)
    for text in texts(f"{name}{count}", count):
        result = page.fill(selector="#widget", value=text)
        if (page.browser.name, name) == ("firefox", "ckeditor") and "changed their spacing" in result["changes"]:
            assert page.run("return text()").split() == text.split()  # it takes no typed line breaks there
            continue
        assert (page.run("return (window.text ?? state)()"), result.get("value")) == (text, text), result
        assert document_in(page.read()) == text


@pytest.mark.parametrize(("name", "label"), [("codemirror5", "Source"), ("tinymce", "Article")])
@pytest.mark.full
def test_a_label_leads_to_the_editor_in_its_fields_place(widget, name, label):
    page = widget(name)
    page.do("fill", f"label={label}", value="First")
    page.do("type_text", f"label={label}", text=" more")
    assert page.run("return (window.text ?? state)()") == "First more"
