import numpy as np

import saywhy
from saywhy.arrays import Strings
from saywhy.index.word_classes import GENERAL, SPECIFIC, VAGUE, WordClasses
from saywhy.mining.evidence import Vocabulary
from saywhy.text.tokens import Tag


def classes_of(topics, nouns=()):
    words = Strings.of(list(nouns))
    vocabulary = Vocabulary(words, np.full(len(nouns), Tag.NOUN, np.uint8), words)
    return WordClasses.of(topics, vocabulary, np.arange(len(nouns)))


def test_topics_are_specific_general_or_vague():
    classes = classes_of(["food", "service", "oysters", "menu", "desserts", "thing"])
    assert classes.topics.argmax(1)[[0, 1, 2, 5]].tolist() == [GENERAL, GENERAL, SPECIFIC, VAGUE]
    assert classes.interest[2] > classes.interest[0] > classes.interest[5] == 0


def test_a_narrower_phrase_joins_its_family_and_another_thing_does_not():
    assert classes_of(["oysters", "pizza", "grilled oysters", "beer"]).family.tolist() == [0, 1, 0, 3]


def test_a_theme_is_a_known_feature_or_genre():
    nouns = ["platformer", "puzzles", "thing", "zzqx"]
    classes = classes_of(["story", "graphics", "gameplay", "music", "controls", "combat"], nouns)
    assert [nouns[theme] for theme in classes.themes] == ["platformer", "puzzles"]
    assert classes.genre.tolist() == [True, False]


def test_a_corpus_with_no_words_has_no_classes():
    assert len(classes_of([]).family) == 0


def test_the_words_of_bad_reviews_and_of_other_languages_are_no_themes():
    good, bad = "This pedal has a lovely reverb.", "This pedal has an awful distortion."
    foreign = "To jest bardzo dobry tremolo, jak się nie ma co się lubi, to się lubi co się ma."
    rows = [
        {"item": n, "text": t, "rating": r} for n in range(9) for t, r in [(good, 5), (bad, 1), (foreign, 5)]
    ]
    fitted = saywhy.fit(rows, method="popular")._state.fitted
    themes = {fitted.vocabulary.words[term] for term in fitted.word_classes.themes}
    assert "reverb" in themes
    assert not themes & {"distortion", "tremolo", "jest", "jak"}
