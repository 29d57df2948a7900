"""The sentences that have all of a wish's words.

Postings are merged by one vectorised sort, which is several times quicker than binary searches.
"""

from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array
from saywhy.index.words import NEGATED, SENTENCE_BITS, Postings, WordIndex
from saywhy.search.wishes import Sense

REACH = 32  # The words of a phrase start within this many bytes of its rarest one.
# As one number, hits sort in the order of the text. The offset's spare byte keeps sentences out of reach.
# A role is twice the word's number in its phrase, the rarest being 0, plus 1 for an opposite.
_HIT = np.dtype([("stance", "u1"), ("role", "u1"), ("offset", "<u2"), ("sentence", "<u4")])
_KEY = np.dtype("<u8")
Run = tuple[int, Postings]  # With their role


class Matches(NamedTuple):
    """A row per place that has all of a wish's words, in ascending order."""

    sentence: Array
    stance: Array  # The rarest word's, and negated where any of the words is
    opposed: Array  # bool: "noisy" for "quiet"
    offsets: Array  # words × rows


def frequency(index: WordIndex, sense: Sense) -> int:
    return sum(map(index.count, sense.terms))


def match(index: WordIndex, senses: tuple[Sense, ...]) -> Matches:
    rarest, *others = sorted(senses, key=lambda sense: frequency(index, sense))
    runs = _runs(index, rarest, 0)
    if len(runs) == 1 and not others:
        [(role, (sentence, stance, offset))] = runs
        return Matches(sentence, stance, np.full(len(sentence), bool(role)), offset[None])
    for number, sense in enumerate(others, 1):
        # Most postings are of sentences that lack the other word, and need not be sorted.
        theirs = _sifted(_runs(index, sense, number), runs)
        runs = _sifted(runs, theirs) + theirs
    first, *rest = (keys.view(_HIT) for keys in _phrases(_merged(runs), len(senses)))
    stance, opposed = first["stance"].copy(), first["role"] & 1 > 0
    for word in rest:
        # Only its own negation turns an opposite round: "far from the beach" may well deny the beach.
        turned = word["role"] & 1 > 0
        stance &= ~(turned * np.uint8(NEGATED))
        stance |= word["stance"] & (turned | ~opposed) * np.uint8(NEGATED)
        opposed |= turned
    offsets = np.array([word["offset"] for word in (first, *rest)], np.uint8)
    return Matches(first["sentence"].copy(), stance, opposed, offsets)


def _runs(index: WordIndex, sense: Sense, number: int) -> list[Run]:
    """The role and the postings of each of its terms."""
    return [(2 * number + (term in sense.opposite), index.postings(term)) for term in sense.terms]


def _sifted(runs: list[Run], others: list[Run]) -> list[Run]:
    """The postings in sentences that the others have too, and about one in twenty of the rest."""
    size = 16 << min(sum(len(run.sentence) for _, run in others).bit_length(), 22)

    def hashed(sentence: Array) -> Array:
        # About eight places for each review, in turn, so that the table is read from end to end.
        places = sentence >> SENTENCE_BITS - 3
        places ^= sentence
        places &= size - 1
        return places.astype(np.intp)

    marked = np.zeros(size, bool)
    marked[hashed(np.concatenate([run.sentence for _, run in others]))] = True
    kept = (marked.take(hashed(run.sentence)).nonzero()[0] for _, run in runs)
    return [
        (role, Postings(*(column.take(rows) for column in run)))
        for (role, run), rows in zip(runs, kept, strict=True)
    ]


def _merged(runs: list[Run]) -> Array:
    """The sorted keys of their hits."""
    roles, postings = zip(*runs, strict=True)
    sizes = [len(run.sentence) for run in postings]
    hits = np.empty(sum(sizes), _HIT)
    hits["role"] = np.array(roles, np.uint8).repeat(sizes)
    hits["sentence"], hits["stance"], hits["offset"] = map(np.concatenate, zip(*postings, strict=True))
    keys = hits.view(_KEY)
    keys.sort()
    return keys


def _phrases(keys: Array, words: int) -> list[Array]:
    """For each word, its hit in every phrase: each hit of the rarest takes the nearest of the others'."""
    if words == 1:
        return [keys]
    number, found, reached = keys.view(_HIT)["role"] >> 1, [], []
    for word in range(1, words):
        pair = slice(None) if words == 2 else np.flatnonzero((number == 0) | (number == word))
        both, rarest = keys[pair], number[pair] == 0
        gap = both[1:] - both[:-1]
        gap += 1 << 15  # It rounds away the roles and stances.
        gap >>= 16
        # From each hit to the one before, less 1, so that a word's distance to itself wraps round.
        distance = np.full(len(both) + 1, 255, np.uint8)
        distance[1:-1] = gap.astype(np.uint8) * ((gap <= REACH) & (rarest[1:] != rarest[:-1])) - 1
        [at] = rarest.nonzero()
        before, after = distance.take(at), distance[1:].take(at)
        reached.append(np.minimum(before, after) < REACH)
        found.append((both, at, after <= before))
    [kept] = np.logical_and.reduce(reached).nonzero()
    others = [both.take(at.take(kept) + 2 * follows.take(kept) - 1) for both, at, follows in found]
    return [both.take(at.take(kept)), *others]
