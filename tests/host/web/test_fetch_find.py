"""The argument `find`, through web_fetch."""

import pytest

from tests.support.pdf import pdf_with
from tests.support.site import Response

FILLER = "The tide comes in twice a day, and the harbour master writes down how high it rose each time. " * 3
GUIDE = "\n\n".join(
    [
        *("# Harbour", FILLER, "## Ferries", FILLER, "Bicycles go free."),
        *("## Depths", "|Berth|Metres|\n|-|-|" + "".join(f"\n|B{number}|{number}.5|" for number in range(100))),
        *("## Hire", FILLER, "A bicycle costs 9 a day, and an electric bicycle 20."),
    ]
)


@pytest.fixture(autouse=True)
def no_ranking_model(home, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HOME", str(tmp_path))


@pytest.fixture
def fetch(use, site):
    return lambda text, **arguments: use("web_fetch", url=site.add("/a", Response(text, "text/plain")), **arguments)


async def test_the_best_passages_come_in_order_under_their_headings(fetch):
    result = await fetch(GUIDE, find="bicycle")
    assert result["content"].splitlines() == [
        *("# Harbour", "[…]", "## Ferries", "[…]", "Bicycles go free.", "[…]", "## Hire", "[…]"),
        "A bicycle costs 9 a day, and an electric bicycle 20.",
    ]
    assert result["truncated"] and "next_offset" not in result
    assert result["warning"].startswith("Only a part: the 2 of ")


async def test_a_code_is_found_exactly_or_not_at_all(fetch):
    stock = "|Code|Name|\n|-|-|" + "".join(f"\n|LX-{number:03}|Oak desk|" for number in range(200))
    assert (await fetch(stock, find="LX-914"))["warning"].startswith("Nothing matches")
    result = await fetch(stock, find="lx-114")
    assert "LX-114" in result["content"] and result["warning"].startswith("Only a part: the 1 of ")


async def test_a_table_s_header_comes_once(fetch):
    content = (await fetch(GUIDE, find="B1 B50 B90"))["content"]
    assert content.count("|Berth|Metres|\n|-|-|") == 1
    assert all(row in content for row in ("|B1|1.5|", "|B50|50.5|", "|B90|90.5|"))


@pytest.mark.parametrize("length", [10, 60, 100])
async def test_the_best_match_gets_the_room(fetch, length):
    content = (await fetch(GUIDE, find="electric bicycle", max_length=length))["content"]
    assert len(content) <= length
    assert "A bicycle" in content and "free" not in content


async def test_no_match_says_so(fetch):
    result = await fetch(GUIDE, find="zebra")
    assert (result["content"], result["warning"][:15]) == ("", "Nothing matches")


async def test_a_blank_find_is_none(fetch):
    assert (await fetch(GUIDE, find=" "))["content"] == GUIDE


async def test_it_is_not_paged(fetch):
    assert (await fetch(GUIDE, find="bicycle", offset=5))["code"] == "invalid_arguments"


async def test_a_prompt_is_answered_from_what_was_found(fetch, model):
    model.will("Nine.")
    result = await fetch(GUIDE, find="bicycle", prompt="How much?")
    assert result["content"] == "Nine." and "only on the passages" in result["warning"]
    assert "costs 9" in str(model.prompts) and "tide" not in str(model.prompts)


async def test_a_pdf_is_searched(use, site):
    url = site.add("/a.pdf", Response(pdf_with("Bicycles go free."), "application/pdf"))
    assert (await use("web_fetch", url=url, find="bicycle"))["content"] == "Bicycles go free."
