"""Which check best tells a right answer from a wrong one that the same text suggests: python -m tests.bench.checking

The other two checks need `pip install torch transformers`, which the product does not have. With --others, only
they are scored, so that they can run in an environment of their own. The texts and labels are model-written.
"""

import argparse
import asyncio
import time

# A text, a question, its right answer, and a wrong one from the same text.
CASES = [
    ("Okafor had nine straight points late in the game. He finished with 25.", "How many points did Okafor score?", "25 points", "Nine points"),
    ("Tsonga beat Uchiyama, and Nishioka defeated Monfils 7-5, 6-2.", "who beat Monfils?", "Nishioka", "Tsonga"),
    ("The 50 and the 55 have 71 kWh and 95 kWh of battery, respectively.", "battery of the 55?", "95 kWh", "71 kWh"),
    ("It does 0-62 mph in 6.6 seconds. Boost mode cuts that to 5.7 seconds.", "0-62 time with boost on", "5.7 seconds", "6.6 seconds"),
    ("The hall opened in 1911. After a fire, it reopened in 1954.", "When did the hall first open?", "In 1911.", "In 1954."),
    ("Adults pay £12, and students £7. Children go free.", "What does a student pay?", "£7", "£12"),
    ("Mara Voss founded the firm. Her brother Jan now runs it.", "Who is in charge today?", "Jan", "Mara Voss"),
    ("The team watched for 17 nights. They saw vapour on one of them.", "On how many nights did they see vapour?", "One night", "17 nights"),
    ("Orders ship in 2 days. Returns are accepted for 30 days.", "how long do I have to send it back", "30 days", "2 days"),
    ("The stadium holds 40,000. Some 12,000 came on Tuesday.", "How many attended?", "About 12,000", "40,000"),
    ("Born in Cork, she moved to Leeds at ten, and died in York.", "Where was she born?", "Cork", "Leeds"),
    ("Revenue rose 8% to $4.1bn, while profit fell to $310m.", "What was the profit?", "$310m", "$4.1bn"),
    ("Der Laden öffnet um 9 Uhr, samstags aber erst um 11 Uhr.", "Wann öffnet er am Samstag?", "Um 11 Uhr.", "Um 9 Uhr."),
    ("La entrada general cuesta 13 euros, y la reducida 6.", "¿Cuánto cuesta la reducida?", "6 euros", "13 euros"),
    ("Neymar was in the crowd, and Nadal won the second match.", "¿Qué futbolista estaba entre el público?", "Neymar", "Nadal"),
    ("Le pont mesure 420 mètres de long et 35 mètres de haut.", "Quelle est sa hauteur ?", "35 mètres", "420 mètres"),
    ("博物馆周一闭馆，周五开放到晚上九点。", "博物馆哪天不开门？", "周一", "周五"),
    ("Поезд уходит в 7:40 и прибывает в 11:15.", "Когда поезд прибывает?", "В 11:15", "В 7:40"),
]  # fmt: skip


async def second_question():
    from tabwright.agent.guided.checking import MIN_ODDS, odds_of_right
    from tabwright.agent.guided.session import Session
    from tabwright.app import command_line_app
    from tests.bench.measuring import scratch_home

    with scratch_home() as home:
        home.keep_prefixes()
        async with command_line_app() as app:
            agent, model = app.conversations.new().agent, await app.services.models.main()
            info = await model.info(agent.caller.emit)

            async def passes(text, question, answer):
                return await odds_of_right(answer, question, text, Session(agent, model, info)) >= MIN_ODDS

            await score("A second question", passes)


async def other_models():
    import torch
    from transformers import AutoModelForQuestionAnswering, AutoModelForSequenceClassification, AutoTokenizer

    def loaded(kind, name):
        tokenizer, model = AutoTokenizer.from_pretrained(name), kind.from_pretrained(name)

        def run(*texts):
            tokens = tokenizer(*texts, return_tensors="pt", return_token_type_ids=False)
            with torch.no_grad():
                return tokens["input_ids"][0], model(**tokens)

        return tokenizer, run

    tokenizer, extract = loaded(AutoModelForQuestionAnswering, "distilbert/distilbert-base-cased-distilled-squad")
    _, entail = loaded(AutoModelForSequenceClassification, "facebook/bart-large-mnli")

    async def overlaps(text, question, answer):
        tokens, found = extract(question, text)
        span = tokenizer.decode(tokens[found.start_logits.argmax() : found.end_logits.argmax() + 1])
        span, answer = ("".join(filter(str.isalnum, one.casefold())) for one in (span, answer))
        return bool(span) and (span in answer or answer in span)

    async def entails(text, question, answer):
        return entail(text, f"{question} {answer}")[1].logits[0].argmax() == 2

    await score("DistilBERT on SQuAD, extractive", overlaps)
    await score("BART on MNLI, entailment", entails)


async def score(name, passes):
    await passes(*CASES[0][:3])
    began = time.monotonic()
    kept = sum([bool(await passes(text, question, right)) for text, question, right, _ in CASES])
    caught = sum([not await passes(text, question, wrong) for text, question, _, wrong in CASES])
    seconds = (time.monotonic() - began) / (2 * len(CASES))
    print(
        f"{name}: kept {kept} right answers and caught {caught} wrong ones, of {len(CASES)} each, in {seconds:.1f} s each"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--others", action="store_true")
    asyncio.run(other_models() if parser.parse_args().others else second_question())
