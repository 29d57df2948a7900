import numpy as np

from saywhy.arrays import Strings
from saywhy.index.word_classes import GENERAL, SPECIFIC, VAGUE, WordClasses
from saywhy.mining.evidence import Vocabulary
from saywhy.text.tokens import Tag


def classes_of(topics, nouns=(), faults=()):
    words = Strings.of(list(nouns))
    vocabulary = Vocabulary(words, np.full(len(nouns), Tag.NOUN, np.uint8), words)
    rates = np.array([[0.1, 0.2] if topic in faults else [0.2, 0.1] for topic in topics]).reshape(-1, 2)
    return WordClasses.of(topics, rates, vocabulary, np.ones(len(nouns)))


def test_topics_are_specific_general_or_vague():
    classes = classes_of(["food", "service", "oysters", "menu", "desserts", "thing"])
    assert classes.topics.argmax(1)[[0, 1, 2, 5]].tolist() == [GENERAL, GENERAL, SPECIFIC, VAGUE]
    assert classes.interest[2] > classes.interest[0] > classes.interest[5] == 0


def test_a_narrower_phrase_joins_its_family_and_another_thing_does_not():
    assert classes_of(["oysters", "pizza", "grilled oysters", "beer"]).family.tolist() == [0, 1, 0, 3]


def test_a_theme_is_a_known_feature_or_genre_that_is_not_a_fault():
    nouns = ["platformer", "puzzles", "thing", "zzqx", "combat"]
    classes = classes_of(["story", "graphics", "gameplay", "music", "controls", "combat"], nouns, ["combat"])
    assert [nouns[theme] for theme in classes.themes] == ["platformer", "puzzles"]
    assert classes.genre.tolist() == [True, False]


def test_a_corpus_with_no_words_has_no_classes():
    assert len(classes_of([]).family) == 0
