from types import SimpleNamespace

import numpy as np
import pytest

from saywhy.index.words import NEGATED, SENTENCE_BITS, Postings
from saywhy.search.matching import REACH, match
from saywhy.search.wishes import Sense


def index_of(words):
    """From rows of (term, sentence, offset, stance)."""

    def postings(term):
        _, sentence, offset, stance = np.array(sorted(w for w in words if w[0] == term)).reshape(-1, 4).T
        return Postings(sentence.astype(np.uint32), stance.astype(np.uint8), offset.astype(np.uint8))

    return SimpleNamespace(postings=postings, count=lambda term: len(postings(term).sentence))


def random_words(seed):
    """Term 0 is the rarest. Slots run far enough, and sentences long enough, for hashes to collide."""
    rng, words = np.random.default_rng(seed), []
    slots, within = rng.integers(2**22, size=300).repeat(3), rng.integers(20, size=900)
    for sentence in np.unique(slots << SENTENCE_BITS | within).tolist():
        for term, offset in enumerate(rng.choice(90, 5, replace=False).tolist()):
            if rng.random() < (0.4 if term else 0.3):
                words.append((term, sentence, offset, int(rng.integers(63))))
    return words


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("others", [[], [Sense((1, 2))], [Sense((1,)), Sense((2, 3), (4,))]])
def test_matches_are_those_of_a_plain_search(seed, others):
    words, expected = random_words(seed), []
    for _, sentence, offset, stance in (word for word in words if word[0] == 0):
        beside = [
            [(abs(o - offset), -o, t) for t, s, o, _ in words if s == sentence and t in sense.terms]
            for sense in others
        ]
        nearest = [min(found, default=(REACH + 1,)) for found in beside]
        if all(found[0] <= REACH for found in nearest):
            opposed = any(term == 4 for *_, term in nearest)
            expected.append((sentence, stance, opposed, [offset, *(-o for _, o, _ in nearest)]))
    found = match(index_of(words), (*others, Sense((0,))))
    assert len(expected) > 20
    assert [*zip(*(column.T.tolist() for column in found), strict=True)] == expected


def test_a_phrase_does_not_run_into_the_next_sentence():
    index = index_of([(0, 7, 250, 0), (1, 8, 0, 0), (1, 7, 100, 0)])
    assert not len(match(index, (Sense((0,)), Sense((1,)))).sentence)


@pytest.mark.parametrize(
    ("beach", "term", "other", "negated"),
    [(0, 1, NEGATED, True), (NEGATED, 1, 0, True), (NEGATED, 2, 0, False), (0, 2, NEGATED, True)],
)
def test_only_its_own_negation_turns_an_opposite_round(beach, term, other, negated):
    index = index_of([(0, 1, 20, beach), (term, 1, 5, other), (1, 2, 0, 0), (2, 3, 0, 0)])
    found = match(index, (Sense((1,), (2,)), Sense((0,))))
    assert (found.opposed.tolist(), found.stance.tolist()) == ([term == 2], [NEGATED * negated])
