"""The argument `find`, on tabs and workspace files."""

import pytest

from tests.support.pages import annotation

pytestmark = pytest.mark.sampled_in_chromium
FILLER = "<p>" + "The tide comes in twice a day, and the harbour master writes down how high it rose each time. " * 3


@pytest.fixture
def find_in(browser):
    def find_in(content, find, path="find/notes.txt", **arguments):
        browser.call("opfs_write", path=path, content=content)
        return browser.call("opfs_read", path=path, find=find, **arguments)

    yield find_in
    browser.call("opfs_delete", path="find")


def test_a_tab_gives_its_best_passages_with_selectors_that_work(show):
    page = show(
        f"""<h1>Harbour</h1>{FILLER * 150}<h2>Hire</h2><p>A bicycle costs 9 a day.
        <button onclick="this.after('Booked')">Reserve</button><h2>Tides</h2>{FILLER * 5}"""
    )
    result = page.get_tab_content(find="what do bicycles cost?")
    assert result["content"].startswith("# Harbour\n[…]\n## Hire\nA bicycle costs 9 a day.")
    assert "tide" not in result["content"] and result["truncated"] and "Only a part" in result["warning"]
    assert "Booked" in page.do("click", annotation(result["content"], "Reserve"))


def test_a_long_file_is_searched_whole_and_its_lines_are_numbered(find_in):
    lines = ["Nothing happened at the harbour today."] * 2000
    lines[1499], lines[1899] = "# Visitors", "A walrus climbed onto the pier."
    result = find_in("\r\n".join(lines), "walrus")
    shown = result["content"].split("\n")
    assert shown[0] == "1500: # Visitors" and "1900: A walrus climbed onto the pier." in shown
    assert all(lines[int(number) - 1] == text for number, text in (line.split(": ", 1) for line in shown))
    assert len(shown) < 12 and result["totalLines"] == 2000 and "Only a part" in result["warning"]


def test_a_file_without_a_match_says_so(find_in):
    result = find_in("Nothing happened.", "walrus")
    assert (result["content"], result["warning"][:15]) == ("", "Nothing matches")


def test_what_cannot_be_searched_is_an_error(find_in):
    binary = find_in("data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAAA", "walrus", path="find/a.png")
    assert binary["code"] == "unreadable" and "binary" in binary["error"]
    assert find_in("A walrus.", "walrus", offset=5)["code"] == "invalid_arguments"
    assert find_in("A walrus.\n" * 500_001, "walrus")["code"] == "too_large"
