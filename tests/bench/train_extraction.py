"""Makes the extractor's forest from the tuning half: pip install lightgbm; python -m tests.bench.train_extraction DATA

It prints scores from cross-validation inside that half, and never opens a page of the other.
"""

import sys
import zlib
from collections import defaultdict

import lightgbm
import numpy as np

from tabwright.web.extraction import read
from tabwright.web.extraction.choice import chosen_by
from tabwright.web.extraction.features import Features
from tabwright.web.extraction.forest import FILE, Forest
from tabwright.web.extraction.markdown import as_markdown
from tests.bench.corpus import precision_and_recall, samples, score, shingles, words

DEPTH, TREES, FOLDS = 6, 400, 4
SETTINGS = {
    "objective": "cross_entropy",
    "learning_rate": 0.06,
    "max_depth": DEPTH,
    "num_leaves": 40,
    "max_bin": 63,
    "feature_fraction": 0.15,
    "min_sum_hessian_in_leaf": 20,
    "lambda_l2": 50,
    "extra_trees": True,
    "seed": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
ARTICLE_WEIGHT = 4


def labels_of(sample, page):
    """For each block, the share of its words that lie in a run of four which the true text has."""
    tokens = [words(block.text.lower()) for block in page.blocks]
    flat, truth = [word for block in tokens for word in block], shingles(words(sample.text.lower()))
    lines = {tuple(words(line.lower())) for line in sample.text.splitlines()}
    covered = np.zeros(len(flat) + 1)
    for start in range(len(flat)):
        if tuple(flat[start : start + 4]) in truth:
            covered[start : start + 4] = 1
    ends = np.cumsum([len(block) for block in tokens])
    return np.array(
        [
            1.0 if len(block) > 1 and tuple(block) in lines else covered[end - len(block) : end].mean() if block else 0
            for block, end in zip(tokens, ends, strict=True)
        ]
    )


def train(rows, labels, weights, trees):
    data = lightgbm.Dataset(np.vstack(rows).astype(np.float32), np.concatenate(labels), weight=np.concatenate(weights))
    dumped = lightgbm.train(SETTINGS, data, trees).dump_model()["tree_info"]
    inner = 2**DEPTH - 1
    forest = Forest(
        np.zeros((trees, inner), np.int16),
        np.zeros((trees, inner), np.float32),
        np.zeros((trees, inner + 1), np.float32),
    )

    def fill(tree, place, node):
        if place >= inner:
            forest.leaves[tree, place - inner] = node["leaf_value"]
            return
        forest.features[tree, place], forest.thresholds[tree, place] = (
            node.get("split_feature", 0),
            node.get("threshold", 0),
        )
        fill(tree, 2 * place + 1, node.get("left_child", node))
        fill(tree, 2 * place + 2, node.get("right_child", node))

    for tree, one in enumerate(dumped):
        fill(tree, 0, one["tree_structure"])
    return forest


def cross_validated(rows, trees):
    """Each page's chances, from a forest that saw no page of its site."""
    chances = {}
    for fold in range(FOLDS):
        others = [place for place, one in enumerate(folds) if one != fold]
        forest = train(*([column[place] for place in others] for column in (rows, labels, weights)), trees)
        chances |= {place: forest.chances(rows[place]) for place, one in enumerate(folds) if one == fold}
    return [chances[place] for place in range(len(rows))]


tuning = [
    (sample, page) for sample in samples(sys.argv[1]) if sample.is_for_tuning and (page := read(sample.html)).blocks
]
features = [Features(page) for _, page in tuning]
labels = [labels_of(*pair) for pair in tuning]
folds = [zlib.crc32(sample.site.encode()) % FOLDS for sample, _ in tuning]
# A score is a mean over pages, in which a word counts by the length of the page's true text.
weights = [
    np.minimum(one.words / max((one.words * label).sum(), 150), 0.2)
    * 100
    * (ARTICLE_WEIGHT if sample.set == "articles" else 1)
    for one, label, (sample, _) in zip(features, labels, tuning, strict=True)
]
rows = [one.rows() for one in features]

pairs = defaultdict(list)
for (sample, page), one, chances in zip(tuning, features, cross_validated(rows, TREES), strict=True):
    pair = precision_and_recall(sample, as_markdown(chosen_by(page, one, chances), None)[0])
    for kind in {"", sample.type}:
        pairs[sample.set, kind].append(pair)
for (set_name, kind), found in sorted(pairs.items()):
    print(set_name, kind, len(found), f"{score(set_name, found):.3f}")

np.savez_compressed(FILE, **vars(train(rows, labels, weights, TREES)))
