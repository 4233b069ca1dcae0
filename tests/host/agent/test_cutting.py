"""What is cut to fit a model can be had whole, by the hints that it comes with."""

from hypothesis import given
from hypothesis import strategies as st

from tabwright.tools.cutting import ByEntries, ByLines, Paged
from tabwright.tools.excerpt import part_of

texts = st.text("ab \n谢😀", max_size=200)
rooms = st.integers(1, 40)


@given(texts, rooms, rooms)
def test_pages_join_up(text, max_length, room):
    offset, pieces = 0, []
    while offset is not None:
        value = Paged(offset).apply(part_of(text, offset, max_length).fields(), room)
        assert len(value["content"]) <= room
        pieces.append(value["content"])
        offset = value.get("next_offset")
    assert "".join(pieces) == text


@given(texts, rooms)
def test_lines_join_up(text, room):
    line, column, joined = 1, 0, ""
    while line:
        rest = "\n".join(text.split("\n")[line - 1 :])[column:]
        value = ByLines(column).apply({"content": rest, "startLine": line}, room)
        ends_a_line = "next_offset" in value and "next_column" not in value
        joined += value["content"] + ("\n" if ends_a_line else "")
        line, column = value.get("next_offset"), value.get("next_column", 0)
    assert joined == text


@given(st.lists(texts, max_size=20), rooms)
def test_entries_join_up(entries, room):
    joined = []
    while len(joined) < len(entries):
        part = ByEntries(len(joined)).apply(entries[len(joined) :], room)
        if isinstance(part[-1], dict):
            assert part.pop()["next_offset"] == len(joined) + len(part)
        joined += part
    assert joined == entries
