"""Makes the weights for control names: pip install scikit-learn; python -m tests.bench.controls.learn FOLDER

The applications are downloaded into FOLDER. Each English text is labelled by its verb, and its translations inherit that
label. The applications that are reported on are never opened.
"""

import random
import re
import sys
import zlib
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.svm import LinearSVC

from tabwright.consequences.names import BUCKETS, MEANINGS, SCALE, WEIGHTS, features, words_of
from tests.bench.controls.applications import LEARNING, unpacked
from tests.bench.controls.catalogues import translations

MAX_WORDS = 5
GRAVE = ("pays", "deletes", "sends", "shares")
LEAD = r"(?:(?:yes|ok|confirm|save|create|update|review|approve|sign|accept) (?:and )?|permanently |really |bulk |force |re )?"
OWN = r"(?: (?:my|your|this|the|an?|all|selected))*"
# The first that matches decides. None leaves a text out, since its name alone doesn't tell.
RULES = [
    ("none", r"remove.* (filters?|cart|basket|formatting|format|sorting|highlight\w*|selection)\b.*|drop (down|files?|zone|here|cap|shadow).*"),
    ("none", r"(order|sort) by.*|post (type|title|date|format|id|code|name|status|content|author)s?\b.*|share of.*"),
    ("none", r".* (history|log|logs|settings|options|method|methods|date|status|details|address|time|type|id|list|failed|error)"),
    (None, r"(drop|trash|publish|share|grant|charge|purchase|refund|transfer|invite|ban) (is|was|has|of|not|for|from)\b.*"),
    ("deletes", LEAD + r"(delete|remove|erase|destroy|drop|truncate|purge|wipe|expunge|terminate|uninstall)\b.*"),
    ("deletes", r"trash|move.* to (the )?(trash|bin)|empty (the )?(trash|spam|junk|folder|table)|confirm.* (deletion|removal)"),
    ("deletes", LEAD + rf"(cancel{OWN} (order|subscription|booking|payment|ticket|registration)s?|(close|deactivate){OWN} account)"),
    ("pays", LEAD + rf"(pay|buy|donate)\b.*|(place|confirm|complete|submit){OWN} (binding )?(order|payment|purchase|booking)"),
    ("pays", rf"(order|book|purchase|refund) now|refund|(make|capture|issue|create|perform){OWN} (payment|refund)|refund{OWN} (order|payment)"),
    ("sends", LEAD + r"(send|resend|publish|republish|unpublish|invite)\b.*"),
    ("sends", rf"(post|submit){OWN} (comment|reply|review|message|feedback|announcement|news|ticket|proposal)"),
    ("sends", r"share (on|to|via) .*|remind (all|this|everyone|pending)\b.*"),
    ("pays", r"(book|purchase) (an?|the|this|new) .*"),
    ("shares", LEAD + rf"(grant|revoke|ban|un ?ban|authorize)\b.*|share({OWN}| with.*)|(block|unblock|suspend){OWN} (user|account)s?"),
    ("shares", r"make.* (public|private|admin\w*|owner|moderator)|(transfer|change) owner(ship)?|(change|reset|set|update) (my |your |account )?password|unblock"),
    ("none", r"reset|upload.*|download.*"),
    ("submits", r"submit|reply|reply all|reply to all|comment|add (a )?comment|forward"),
    ("agrees", r"yes|ok|okay|confirm|continue|proceed|yes (i m sure|continue|please|do it)"),
    ("declines", r"cancel|close|no|back|go back|dismiss|not now|abort|no thanks|no (cancel|take me back|go back|keep.*)|keep|later"),
    (None, r"order|post|book|transfer|charge|purchase|block|mail|(un)?subscribe.*|(discard|clear|reset|empty|submit|cancel|share|withdraw|reject|unlink|disconnect|leave|deactivate|add (user|member))\b.*"),
    (None, r".*\b(delete|deleting|deletion|remove|removing|removal|erase|destroy|purge|pay|buy|send|resend|sending|publish|publishing|invite|grant|revoke)\b.*"),
]  # fmt: skip
COMPILED = [(label, re.compile(pattern)) for label, pattern in RULES]
# Each verb is also joined to these nouns, so that the verb decides and not the nouns that it happens to be seen with.
HARMLESS_VERBS = {
    "edit",
    "add",
    "view",
    "show",
    "save",
    "create",
    "search",
    "select",
    "copy",
    "export",
    "open",
    "rename",
}
NOUNS = """account address article attachment category comment contact document email event file folder group image invoice
    item key link member message note page photo post product project report role rule tag task team template user"""
NOUNS_PER_VERB = 8
VERB_LAST = {"bn", "de", "fa", "hi", "hu", "ja", "ko", "nl", "tr"}
COST = 1.0
GRAVE_WEIGHT = 3  # a miss is worse than a question
WRITTEN_WEIGHT = 8
LEANING = 0.35  # added to the score of each grave meaning; chosen on the tuning applications
SMALLEST = 2  # a smaller weight is dropped, which halves the file


def label_of(english):
    words = words_of(english)
    if not 0 < len(words) <= MAX_WORDS or (english.rstrip()[-1] in ".?!:" and not english.endswith("...")):
        return None
    text = " ".join(words)
    return next((label for label, pattern in COMPILED if pattern.fullmatch(text)), "none")


def examples(folder):
    """How much each pair of a text and a label counts."""
    counts, verbs, nouns = Counter(), Counter(), defaultdict(set)
    for application in LEARNING:
        found = set()
        for by_language in translations(unpacked(application, folder)).values():
            english = min(by_language["en"])
            for language, texts in by_language.items():
                spellings = {" ".join(words_of(text)) for text in texts}
                if english.lower() in NOUNS.split():
                    nouns[language] |= spellings
                elif english.lower() in HARMLESS_VERBS or (english.isalpha() and label_of(english) in GRAVE):
                    verbs.update((language, verb, label_of(english)) for verb in spellings if verb)
            # The longer a harmless text, the more of its like are left out, which saves time.
            is_spared = zlib.crc32(english.encode()) % max(len(english.split()), 1) ** 2
            if (label := label_of(english)) and not (label == "none" and is_spared):
                found |= {(" ".join(words_of(text)), label) for texts in by_language.values() for text in texts}
        counts.update(found)
    counts.update(commands(verbs, nouns) - {(text, label) for text, _ in counts for label in ("none", *GRAVE)})
    for line in Path(__file__).with_name("written.txt").read_text().splitlines()[1:]:
        label, _, names = line.partition(":")
        counts.update({(" ".join(words_of(name)), label): WRITTEN_WEIGHT for name in names.split("|")})
    return {example: count for example, count in sorted(counts.items()) if example[0]}


def commands(verbs, nouns):
    """A translation that only one catalogue has may be a slip, and is left out."""
    chance, made = random.Random(1), set()
    for (language, verb, label), count in sorted(verbs.items()):
        for noun in chance.choices(sorted(nouns[language]), k=NOUNS_PER_VERB) if count > 1 and nouns[language] else ():
            joint = "" if language in ("ja", "th", "zh") else " "
            made.add((joint.join((noun, verb) if language in VERB_LAST else (verb, noun)), label))
    return made


def learn(counts):
    rows = [features(text) for text, _ in counts]
    lengths = np.array([len(row) for row in rows])
    starts = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
    columns = np.concatenate(rows).astype(np.int32)
    matrix = csr_matrix((np.repeat(lengths**-0.5, lengths), columns, starts), (len(rows), BUCKETS))
    labels, times = np.array([label for _, label in counts]), np.array(list(counts.values()), float)
    table = np.zeros((BUCKETS + 1, len(MEANINGS)))
    for column, meaning in enumerate(MEANINGS):
        is_meant = labels == meaning
        weights = times * np.where(is_meant, GRAVE_WEIGHT, 1)
        model = LinearSVC(C=COST, tol=0.05, dual=True, random_state=1).fit(matrix, is_meant, weights)
        table[:, column] = [*model.coef_[0], model.intercept_[0] + LEANING * (meaning in GRAVE)]
    whole = np.clip(np.round(table * SCALE), -127, 127).astype(np.int8)
    whole[np.abs(whole) < SMALLEST] = 0
    return zlib.compress(whole.tobytes(), 9)


if __name__ == "__main__":
    found = examples(sys.argv[1])
    print(Counter(label for _, label in found))
    WEIGHTS.write_bytes(learn(found))
