"""Count the stances and roles in which reviewers use words."""

from collections.abc import Sequence

import numpy as np

from saywhy.arrays import Array
from saywhy.index.postings import STANCE_MASK
from saywhy.index.words import WordIndex
from saywhy.mining import stances

SAMPLED = 2_000  # Uses of a word that its counts are estimated from
_PLAIN = ~stances.IS_NEGATED & ~stances.IS_DOUBTFUL
# By stance: any use, one that is neither negated nor doubtful, and then the fields of `Usage` from valence on
_TRAITS = np.array(
    [
        np.ones(256),
        _PLAIN,
        _PLAIN * stances.POLARITY,
        stances.SIDE == stances.CRITICISED,
        stances.IS_OPINION,
        stances.IS_NOUN,
        stances.IS_ADJECTIVE,
        stances.ROLE == stances.NAME,
        _PLAIN * (stances.SIDE == stances.CRITICAL)
        + (stances.SIDE == stances.PRAISED) * np.where(stances.IS_NEGATED, 1, -1),
    ],
    np.float32,
)


def usage_counts(index: WordIndex, words: Sequence[str]) -> Array:
    """Words × traits: the sum of each trait over a word's uses."""
    uses = [*map(index.uses, words)]
    if not any(uses):
        return np.zeros((len(words), len(_TRAITS)), np.float32)
    steps = np.array(uses) // SAMPLED + 1
    postings, sizes = index.sample(words, steps)
    cells = (postings & STANCE_MASK) + np.arange(0, 256 * len(words), 256).repeat(sizes)
    counts = np.bincount(cells, minlength=256 * len(words)).reshape(-1, 256)
    return (counts * steps[:, None]).astype(np.float32).dot(_TRAITS.T)
