"""The real ranking model, fetched by the product."""

import asyncio
import os
import shutil

import pytest

from tabwright.models.embedded.model_cache import ranking_model
from tabwright.ranking import judge
from tabwright.ranking.encoder import CrossEncoder
from tabwright.ranking.language import is_english
from tabwright.ranking.passages import Passage
from tabwright.ranking.ranker import MAX_JUDGED_WORDS, Ranker, matches
from tests.support.processes import descendants

pytestmark = [pytest.mark.xdist_group("model"), pytest.mark.timeout(600)]
QUESTION = "how heavy is the kettle?"
WEIGHT = "Weight: 1.2 kg without water."
TEXTS = ["The kettle comes in red.", "Orders ship on Mondays.", WEIGHT]


def passages(texts):
    return [Passage(text, text) for text in texts]


def workers():
    """Not that of a browser's host, which an earlier test may have left running."""
    return descendants(lambda one: one.ppid() == os.getpid() and "ranking.worker" in " ".join(one.cmdline()))


@pytest.fixture
async def ranker(app, tmp_path):
    (chat_model := tmp_path / "chat.gguf").write_bytes(b"GGUF")
    await app.services.models.weights(str(chat_model)).fetch_missing(lambda event: None)
    return app.services.ranker


async def test_the_scores_are_those_on_the_model_s_card(ranker):
    texts = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
        "A text of more tokens than the model has positions. " * 60,
    ]
    scores = CrossEncoder(ranking_model()).relevance("How many people live in Berlin?", texts)
    assert scores[:2] == pytest.approx([8.607, -4.320], abs=0.01)


async def test_meaning_counts_where_no_word_is_shared(ranker):
    ranking = await ranker.rank("how heavy is it?", passages(TEXTS))
    assert (ranking[0].passage.text, ranking[0].shares_words) == (WEIGHT, False)
    assert [one.passage.text for one in matches(ranking)] == [WEIGHT]
    assert matches(await ranker.rank("who won the election?", passages(TEXTS))) == []


async def test_another_language_is_ranked_by_words(ranker):
    ranking = await ranker.rank("儿童票", passages(["渡轮九点出发。", "儿童的票价是一半。"]))
    assert (ranking[0].passage.text, ranking[0].relevance) == ("儿童的票价是一半。", None)
    assert not workers()


async def test_a_huge_page_is_judged_only_from_the_top(ranker, monkeypatch):
    monkeypatch.setattr("tabwright.ranking.ranker.MAX_JUDGED_WORDS", MAX_JUDGED_WORDS // 20)
    texts = [*(f"Order {number} was sent." for number in range(500)), "The kettle weighs 1.2 kg."]
    ranking = await ranker.rank(QUESTION, passages(texts))
    assert ranking[0].passage.text == texts[-1] and len(ranking) == len(texts)
    assert 1 < sum(one.relevance is not None for one in ranking) < 20


async def test_the_model_is_let_go_when_idle_and_comes_back(ranker, monkeypatch):
    monkeypatch.setattr(judge, "IDLE_SECS", 0.2)
    await ranker.warm()
    assert len(workers()) == 1
    async with asyncio.timeout(30):
        while workers():
            await asyncio.sleep(0.05)
    assert (await ranker.rank(QUESTION, passages(TEXTS)))[0].relevance is not None


async def test_a_stopped_ranking_leaves_no_answer_for_the_next(ranker):
    await ranker.warm()
    with pytest.raises(TimeoutError):
        many = passages(f"Order {number} was sent." for number in range(200))
        await asyncio.wait_for(ranker.rank(QUESTION, many), 0.2)
    assert (await ranker.rank("how heavy is it?", passages(TEXTS)))[0].passage.text == WEIGHT


async def test_a_damaged_model_leaves_ranking_by_words(ranker, tmp_path):
    folder = shutil.copytree(ranking_model(), tmp_path / "model", ignore=shutil.ignore_patterns("*.safetensors"))
    (folder / "model.safetensors").write_bytes(b"damaged")
    best = (await Ranker(lambda: folder).rank("orders", passages(TEXTS)))[0]
    assert (best.passage.text, best.relevance) == (TEXTS[1], None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("When did the café in La Paz open?", True),
        ("battery size", True),
        ("Wie schwer ist der Wasserkocher?", False),
        ("¿Cuál es el precio de la entrada?", False),
        ("ما سعر iPhone الجديد؟", False),
        ("404", False),
    ],
)
def test_english_is_told_from_other_languages(text, expected):
    assert is_english(text) == expected
