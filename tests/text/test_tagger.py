import runpy
from itertools import pairwise
from pathlib import Path

import pytest

from saywhy.text.tagger import REACH, TAGS, WINDOW, default_tagger, features
from saywhy.text.tokenize import tokenize
from saywhy.text.tokens import Tag

ROOT = Path(__file__).parents[2]
TREEBANK = ROOT.parent / "shared/gold/pos/test.conllu.gz"


def test_context_decides_a_words_tag():
    tokens = tokenize(["They clean the very clean rooms quickly."])
    assert [Tag(tag).name for tag in tokens.tag] == [
        "OTHER", "VERB", "OTHER", "ADVERB", "ADJECTIVE", "NOUN", "ADVERB", "OTHER",
    ]  # fmt: skip


def test_the_kernel_is_the_linear_model():
    tokens = tokenize(["Zorbly frabs gleeked the 3 mimsy borogoves. Fine", "we walk, a walk, Walk fast!"])
    tagger = default_tagger()
    votes = tagger.weights[tagger.rows[features(tokens.words)]].sum(axis=1).reshape(-1, WINDOW, TAGS)
    expected = []
    for first, last in pairwise(tokens.sentence_bounds):
        padded, tags = [-1] * REACH + tokens.word[first:last].tolist() + [-1] * REACH, [TAGS, TAGS]
        for t in range(last - first):
            scores = tagger.states[(tags[-2] * (TAGS + 1) + tags[-1]) * 2 + tokens.capital[first + t]]
            scores = scores + sum(votes[padded[t + place], place] for place in range(WINDOW))
            tags.append(max(range(TAGS), key=lambda tag: (scores[tag], tag)))
        expected += tags[2:]
    assert tokens.tag.tolist() == expected


@pytest.mark.skipif(not TREEBANK.exists(), reason="needs UD English-EWT")
def test_accuracy_on_reviews():
    script = runpy.run_path(ROOT / "scripts/train_tagger.py")
    assert script["accuracy"](default_tagger(), script["read"](TREEBANK))[1] >= 0.965
