"""Checking an answer against the sentence that it rests on."""

import itertools
from collections.abc import Sequence

from tabwright.agent.guided.session import Primer, Session, record, shorten
from tabwright.agent.guided.text import numbers_in, sentences_in, words_in
from tabwright.store.messages import UserMessage

MAX_SENTENCE_CHARS = 400
MAX_REPLY_TOKENS = 10
MIN_ODDS = 0.5
ANSWER_WEIGHT = 2  # of a word of the answer, against one of the question

PRIMER = Primer(
    "Check an answer against a text. It is right only if the text gives that answer to that very question, and not "
    "to a question about another person or thing.",
    [
        ("Text: Drivers pay $4, and vans $9.\nQuestion: how much by car?\nAnswer: It costs $4.", {"right": True}),
        (
            "Text: Ito scored six straight points, and ended with 21.\nQuestion: Ito's points?\nAnswer: 6",
            {"right": False},
        ),
        ("Text: She left for Ghent in May.\nQuestion: ¿Adónde se mudó Mara?\nAnswer: A Gante.", {"right": True}),
        ("Text: Lyon lost to Nantes on Sunday.\nQuestion: Who won?\nAnswer: Lyon", {"right": False}),
        ("Text: # Kettle K2\nPrice: £30\nQuestion: price?\nAnswer: £30", {"right": True}),
        ("Text: The hall seats 300.\nQuestion: How many came?\nAnswer: 300 people came.", {"right": False}),
    ],
)


async def is_supported(answer: str, question: str, passages: Sequence[str], session: Session) -> bool:
    if not has_figures_of(answer, question, passages):
        return False
    return await odds_of_right(answer, question, basis_of(answer, question, passages), session) >= MIN_ODDS


def has_figures_of(answer: str, question: str, passages: Sequence[str]) -> bool:
    """A small figure may be spelt out in the text, which only the model can tell."""
    return all(number <= 20 for number in numbers_in(answer) - numbers_in(" ".join([question, *passages])))


def basis_of(answer: str, question: str, passages: Sequence[str]) -> str:
    """The sentence that holds most of the answer's words, after the one that it may lean on."""
    asked = set(words_in(question))
    added = set(words_in(answer)) - asked
    pairs = [pair for passage in passages for pair in itertools.pairwise(["", *sentences_in(passage)])]
    holds = [set(words_in(sentence)) for _, sentence in pairs]

    def support(place: int) -> float:
        def rarity(word: str) -> float:
            return 1 / sum(word in other for other in holds)

        return ANSWER_WEIGHT * sum(map(rarity, added & holds[place])) + sum(map(rarity, asked & holds[place]))

    best = pairs[max(range(len(pairs)), key=support)]
    return " ".join(shorten(sentence, MAX_SENTENCE_CHARS) for sentence in best).strip()


async def odds_of_right(answer: str, question: str, text: str, session: Session) -> float:
    asked = UserMessage(f"Text: {text}\nQuestion: {question}\nAnswer: {answer}")
    reply = await session.choose(PRIMER, [asked], record({"right": {"type": "boolean"}}), MAX_REPLY_TOKENS)
    return reply.odds("right", [True, False]).get(True, 0)
