import random
import re

import pytest

from saywhy.mining.domain_files import BUILT_IN, read_domain
from saywhy.mining.matcher import VETO, Matcher
from saywhy.mining.wording import expand, fold, forms, words_of
from saywhy.text.tokenize import tokenize


def found(labelled, text):
    return list(zip(*(column.tolist() for column in Matcher(labelled).find(tokenize([text]))), strict=True))


@pytest.mark.parametrize(
    "pair",
    ["room rooms", "family families", "movie movies", "dish dishes", "glass glasses", "tomato tomatoes"],
)
def test_a_plural_folds_with_its_singular(pair):
    singular, plural = pair.split()
    assert {singular, plural} <= set(forms(fold(singular)))


def test_patterns():
    assert list(expand(["my|our own| car"])) == ["my own car", "my car", "our own car", "our car"]


def test_listed_phrases_are_cut_as_reviews_are():
    domains = [read_domain(name) for name in BUILT_IN]
    entries = [entry for d in domains for entry in (*d.aspect_words.values(), *d.context_words.values())]
    lists = [value for entry in entries for value in vars(entry).values() if isinstance(value, tuple)]
    phrases = sorted({phrase for listed in lists for phrase in expand(listed)})
    tokens = tokenize(
        ["the with " + re.sub(r" (?='\w)", "", phrase) for phrase in phrases]
    )  # Plainly English
    bounds = tokens.sentence_bounds[tokens.text_bounds]
    for phrase, start, end in zip(phrases, bounds, bounds[1:], strict=False):
        words = [tokens.words[word] for word in tokens.word[start + 2 : end]]
        assert tuple(fold(word) for word in words if word != "-") == words_of(phrase)


def test_hyphens_plurals_and_sentences():
    labelled = [("check in", 0), ("front desk", 1)]
    assert found(labelled, "Check-in at the front desks. At the front. Desk") == [(0, 2, 0), (5, 6, 1)]
    assert found([], "Anything") == []


def test_a_veto_hides_what_it_holds_or_overlaps():
    labelled = [("couple", 0), ("for a couple", 1), ("couple of", VETO)]
    assert found(labelled, "for a couple of days") == []
    assert found(labelled, "for a couple , a couple") == [(0, 2, 1), (5, 5, 0)]


def test_it_agrees_with_trying_every_phrase_at_every_token():
    rng = random.Random(0)
    for _ in range(50):
        phrases = list({tuple(rng.choices("bcdef", k=rng.randint(1, 4))) for _ in range(12)})
        text, expected, covered = rng.choices("bcdefg", k=60), [], -1
        for first in range(len(text)):
            fits = [
                (first + len(p) - 1, n) for n, p in enumerate(phrases) if tuple(text[first:][: len(p)]) == p
            ]
            if fits and max(fits)[0] > covered:
                expected.append((first, *max(fits)))
                covered = max(fits)[0]
        assert found([(" ".join(p), n) for n, p in enumerate(phrases)], " ".join(text)) == expected
