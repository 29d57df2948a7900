"""The sentences that have all the words of a phrase, close together."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array
from saywhy.index.words import WordIndex
from saywhy.mining.stances import CRITICISED, DOUBTFUL, NEGATED, PRAISED, SIDE_BITS

SLACK = 1  # Two words may lie this many tokens further apart than in the request,
REVERSED = 4  # or this far apart the other way round: "the rooms were very big".


class Slot(NamedTuple):
    """One word of a phrase, as the words that may stand in its place."""

    same: tuple[str, ...]
    opposite: tuple[str, ...] = ()
    gap: int = 1  # Its distance in tokens from the word before


class Matches(NamedTuple):
    """A row per sentence with the phrase, in ascending order."""

    sentence: Array
    stance: Array  # The phrase's. Only one of a single word has a role.
    opposed: Array  # bool: "noisy" for "quiet"
    spread: Array  # How many more tokens it takes than its words


def match(index: WordIndex, slots: tuple[Slot, ...]) -> Matches:
    sizes = [sum(len(index.postings(word).sentence) for word in slot.same + slot.opposite) for slot in slots]
    rarest, *others = sorted(range(len(slots)), key=sizes.__getitem__)
    sentence, first = _uses(index, slots[rarest])
    found = {rarest: first}
    for number in others:
        uses = _uses_in(index, slots[number], sentence)
        [kept] = (uses[0] >= 0).nonzero()
        sentence, found = (
            sentence[kept],
            {slot: rows[:, kept] for slot, rows in (found | {number: uses}).items()},
        )
    stance, position, opposed = np.stack([found[number] for number in range(len(slots))], axis=1)
    if not others:
        return Matches(sentence, stance[0], opposed[0] > 0, np.zeros(len(sentence), np.int8))
    close, spread = np.ones(len(sentence), bool), np.zeros(len(sentence), np.int16)
    for slot, (before, after) in zip(slots[1:], pairwise(position), strict=True):
        gap = (after - before).astype(np.int8)  # Positions wrap round.
        close &= (gap != 0) & (gap <= slot.gap + SLACK + (slot.gap > 1)) & (gap >= -REVERSED)
        spread += np.abs(gap) - 1
    stance, opposed = stance[:, close], opposed[:, close] > 0
    return Matches(sentence[close], _joint(stance, opposed), opposed.any(axis=0), spread[close])


def gaps(index: WordIndex, first: str, second: str) -> Array:
    """How many tokens the second word lies after the first, in each sentence that has both."""
    one, other = index.postings(first), index.postings(second)
    rows, others = _common(one.sentence, other.sentence)
    return (other.position[others] - one.position[rows]).astype(np.int8)


def _uses(index: WordIndex, slot: Slot) -> tuple[Array, Array]:
    """The sentences with any of its words, and rows of the stance, position and opposition in each."""
    runs = [index.postings(word) for word in slot.same + slot.opposite]
    sentence, stance, position = map(np.concatenate, zip(*runs, strict=True))
    opposed = np.arange(len(sentence)) >= sum(len(run.sentence) for run in runs[: len(slot.same)])
    order = sentence.argsort(kind="stable")  # It merges the sorted runs.
    return sentence.take(order), np.array([stance, position, opposed], np.int16).take(order, axis=1)


def _uses_in(index: WordIndex, slot: Slot, sentence: Array) -> Array:
    """The same rows for given sentences, with -1 for one that has none of the words."""
    uses = np.full((3, len(sentence)), -1, np.int16)
    for word in reversed(slot.same + slot.opposite):  # The request's own word comes last, and stands.
        run = index.postings(word)
        rows, postings = _common(sentence, run.sentence)
        uses[0, rows], uses[1, rows] = run.stance[postings], run.position[postings]
        uses[2, rows] = word in slot.opposite
    return uses


def _common(one: Array, other: Array) -> tuple[Array, Array]:
    """The rows at which two ascending arrays are equal. The shorter is looked up in the longer."""
    if len(one) > len(other):
        return _common(other, one)[::-1]
    places = other.searchsorted(one)
    [rows] = (other.take(places, mode="clip") == one).nonzero()
    return rows, places[rows]


def _joint(stance: Array, opposed: Array) -> Array:
    """One stance from those of a phrase's words: an opinion on any of them is one on the phrase."""
    sides = stance & SIDE_BITS
    least, most = sides.min(axis=0), sides.max(axis=0)
    side = np.where((most == PRAISED) & (least != CRITICISED), most, least)
    # Only its own negation turns an opposite round: "far from the beach" may well deny the beach.
    negated = np.bitwise_or.reduce(stance * (opposed == opposed.any(axis=0))) & NEGATED
    return side | negated | np.bitwise_and.reduce(stance) & DOUBTFUL
