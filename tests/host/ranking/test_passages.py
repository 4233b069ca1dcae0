import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabwright.ranking.notation import as_seen, count_words
from tabwright.ranking.passages import MAX_WORDS, split_passages

PROSE = "The ferry leaves the north pier at nine, and it takes the mail and the milk to both islands."


@pytest.mark.parametrize(
    ("markdown", "seen"),
    [
        ("Read [the terms] {[w2]} first.", "Read the terms first."),
        ("Home {[w2]} About us current {#about}", "Home About us"),
        ("See [it](https://a.example/b_(c)) {[wa2]}, or [that](https://a.example/).", "See it, or that."),
        ("Oslo [[1]] {[w7]}", "Oslo [1]"),
        ('button "Create" disabled {#create}', "Create"),
        ('textbox "Name" = "Ada" required {#name}', "Name Ada"),
        ('select "Plan" = "Free" (Free, Team) {[w3]}', "Plan Free (Free, Team)"),
        ("checkbox checked {[w4]} Remember me", "Remember me"),
        ("- **Bold**, *slanted* and `code` ![a cat] in 2 * 3 * 4", "Bold, slanted and code in 2 * 3 * 4"),
        ("|Oslo {[w1]}|a\\|b|", "Oslo | a|b"),
        ("a[0] is {x}", "a[0] is {x}"),
    ],
)
def test_notation_is_taken_away(markdown, seen):
    assert as_seen(markdown).text == seen


def test_a_page_is_split_under_its_headings():
    page = f"nav {{[w1]}}\nHome {{[w2]}} Shop {{[w3]}}\nmain {{[w4]}}\n# Ferries\n## North {{[w5]}}\n{PROSE}\n## South\nClosed."
    assert [(one.plain, one.headings, one.is_navigation) for one in split_passages(page)] == [
        ("Home Shop", (), True),
        (PROSE, ("Ferries", "North"), False),
        ("Closed.", ("Ferries", "South"), False),
    ]


def test_headlines_without_text_are_passages():
    assert [one.text for one in split_passages("## One {[w1]}\n## Two {[w2]}")] == ["## One {[w1]}", "## Two {[w2]}"]


def test_a_comment_in_code_is_no_heading():
    assert split_passages("# Use\n```\n# first\nrun\n```\nDone.")[-1].headings == ("Use",)
    assert split_passages("# first\nrun", has_headings=False)[0].headings == ()


@pytest.mark.parametrize(
    "sentence",
    [
        "Ask Dr. Lund for [the key. Or not] {[w1]} when you come. ",
        "渡轮每天早上九点从北码头出发。",
        "متى تغادر العبارة من الرصيف؟ ",
    ],
)
def test_a_long_paragraph_is_cut_between_sentences(sentence):
    passages = split_passages(sentence * 40)
    assert len(passages) > 2
    assert all(not f"{one.text} ".replace(sentence.strip(), "").strip() for one in passages)
    assert all(count_words(one.plain) <= MAX_WORDS for one in passages)


def test_wrapped_lines_are_cut_between_sentences():
    passages = split_passages(
        "at nine.".join(
            ["The ferry leaves the north pier on each working day\n"]
            + [" It then calls at both islands, and is back by the evening\n"] * 30
        )
        + "at nine."
    )
    assert len(passages) > 2
    assert all(one.text.endswith("at nine.") for one in passages)


def test_short_lines_are_joined():
    passages = split_passages("\n".join(f"- item number {number}" for number in range(56)))
    assert [len(one.plain.splitlines()) for one in passages] == [14] * 4


def test_rows_keep_their_header():
    rows = [f"|Port {number}|{number} m|" for number in range(50)]
    *table, after = split_passages("\n".join(["|Name|Depth|", "|-|-|", *rows, PROSE]))
    assert len(table) > 2
    assert all(one.text.startswith("|Name|Depth|\n|-|-|\n") and one.plain.startswith("Name | Depth\n") for one in table)
    assert [row for one in table for row in one.text.splitlines()[2:]] == rows
    assert after.text == PROSE


@given(
    st.lists(
        st.sampled_from(["word " * 30, "End. ", "\n", "\r\n", "# ", "|", "|-|", "```", " {[w1]}", "[", "]", "北京。"])
    )
)
def test_passages_are_spans_of_the_source_in_order(pieces):
    source, reached = "".join(pieces), 0
    for one in split_passages(source):
        assert reached <= one.start < one.end
        assert one.text == one.header + source[one.start : one.end]
        reached = one.end


@pytest.mark.parametrize(
    "piece", ["x", "[", "] {[w1]}", "![", "*a ", 'button "', "|", "|-", " ", ". ", "北", "a\n", "(/"]
)
def test_odd_text_takes_linear_time(piece):
    def secs(length):
        began = time.process_time()
        passages = split_passages(f"|{piece * (length // len(piece))} x {{[w2]}}")
        assert all(count_words(one.plain) <= 2 * MAX_WORDS for one in passages)
        return time.process_time() - began

    assert secs(30_000) < 30 * secs(3_000) + 0.1
