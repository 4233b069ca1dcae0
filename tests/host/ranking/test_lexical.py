import pytest

from tabwright.ranking.passages import Passage, split_passages
from tabwright.ranking.ranker import Ranker, matches

TEXTS = [
    "What is on the menu is what the cook found at the market.",
    "Bicycles are carried free of charge.",
    "The café opens at nine.",
    "تُغادِرُ العَبّارةُ الميناءَ صباحًا.",
    "ويمكن الدفع بالبطاقات عند الوصول.",
    "أسعار التذاكر تبدأ من ٢٥ درهما.",
    "渡轮每天早上九点从北码头出发。",
    "儿童的票价是成人的一半。",
    "Билеты продаются в кассе.",
]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("what is the cost of carrying a bicycle?", 1),
        ("CAFE", 2),
        ("متى تغادر عبارة", 3),
        ("بطاقة", 4),
        ("ما هي الاسعار؟", 5),
        ("25", 5),
        ("渡轮什么时候出发", 6),
        ("儿童票多少钱", 7),
        ("билет", 8),
        ("what is", 0),
    ],
)
async def test_words_match_in_their_other_forms(query, best):
    ranking = await Ranker().rank(query, [Passage(text, text) for text in TEXTS])
    assert len(ranking) == len(TEXTS)
    assert [one.passage.text for one in matches(ranking)] == [TEXTS[best]]


@pytest.mark.parametrize(("query", "texts"), [("zebra", TEXTS), ("?!", TEXTS), ("zebra", ["…"]), ("zebra", [])])
async def test_nothing_matches(query, texts):
    assert matches(await Ranker().rank(query, [Passage(text, text) for text in texts])) == []


async def test_a_menu_ranks_below_text_and_a_heading_counts():
    page = "Refunds {[w1]} Shop {[w2]}\n# Terms\nWe give refunds for two weeks.\n# Parking\nBehind the hall."
    ranker, passages = Ranker(), split_passages(page)
    assert (await ranker.rank("refund", passages))[0].passage.headings == ("Terms",)
    assert (await ranker.rank("parking", passages))[0].passage.plain == "Behind the hall."
