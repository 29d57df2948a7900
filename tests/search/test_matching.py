from types import SimpleNamespace

import numpy as np
import pytest

from saywhy.mining.stances import CRITICAL, CRITICISED, DOUBTFUL, NEGATED, NEUTRAL, PRAISED
from saywhy.search import matching
from saywhy.search.matching import GAPS, Slot, gap_counts, match


def index_of(rows):
    """From rows of (word, sentence, position, stance)."""

    def postings(word):
        own = (s << 14 | at % 64 << 8 | stance for w, s, at, stance in rows if w == word)
        return np.array(sorted(own), np.int64)

    return SimpleNamespace(
        postings=postings, covering=lambda word, *_: postings(word), uses=lambda word: len(postings(word))
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("few", [0, 1_000])
def test_a_phrase_matches_where_a_plain_search_finds_it(monkeypatch, seed, few):
    monkeypatch.setattr(matching, "FEW", few)
    rng = np.random.default_rng(seed)
    places = [
        dict(zip(("sea", "view"), 250 + rng.choice(12, 2, replace=False), strict=True)) for _ in range(300)
    ]
    places = [{word: at for word, at in words.items() if rng.random() < 0.7} for words in places]
    index = index_of([(word, s, at % 256, 0) for s, words in enumerate(places) for word, at in words.items()])
    apart = {s: words["view"] - words["sea"] for s, words in enumerate(places) if len(words) == 2}
    assert gap_counts(index, "sea", "view", 300).tolist() == [[*apart.values()].count(gap) for gap in GAPS]
    assert gap_counts(index, "view", "sea", 300).tolist() == [[*apart.values()].count(-gap) for gap in GAPS]
    found = match(index, (Slot(("sea",)), Slot(("view",))))
    assert found.sentence.tolist() == [s for s, gap in apart.items() if -3 <= gap <= 2]
    assert found.spread.tolist() == [abs(gap) - 1 for gap in apart.values() if -3 <= gap <= 2]


@pytest.mark.parametrize(
    ("first", "stances", "joint", "opposed", "reworded"),
    [
        ("big", (NEUTRAL, PRAISED), PRAISED, False, 0),
        ("large", (PRAISED, CRITICISED), CRITICISED, False, 1),
        ("small", (CRITICAL, CRITICISED), CRITICAL, True, 1),
        ("big", (NEUTRAL + NEGATED, NEUTRAL + DOUBTFUL), NEUTRAL + NEGATED, False, 0),
        ("small", (NEUTRAL, NEUTRAL + NEGATED), NEUTRAL, True, 1),
    ],
)
def test_a_phrase_has_one_stance(first, stances, joint, opposed, reworded):
    index = index_of([(first, 7, 1, stances[0]), ("room", 7, 2, stances[1])])
    found = match(index, (Slot(("big",), ("large",), ("small",)), Slot(("room",))))
    assert [column.tolist() for column in (found.sentence, *found[2:5])] == [
        [7],
        [joint],
        [opposed],
        [reworded],
    ]
