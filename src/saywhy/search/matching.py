"""The sentences that have all the words of a phrase, close together."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array
from saywhy.index.words import POSITION_MASK, POSITION_SHIFT, SENTENCE_SHIFT, STANCE_MASK, WordIndex
from saywhy.mining.stances import (
    CRITICAL,
    CRITICISED,
    DOUBTFUL,
    NAME,
    NEGATED,
    PRAISED,
    ROLE_SHIFT,
    SIDE_BITS,
)

SLACK = 1  # Two words may lie this many tokens further apart than in the request,
REVERSED = 4  # or this far apart the other way round: "the rooms were very big".
LONGER_SLACK = 2  # More for each word past two: they confirm each other.
FORM, SYNONYM, OPPOSITE = range(3)
_KIND_BITS, _KIND_MASK = 2, 3


class Slot(NamedTuple):
    """One word of a phrase, as the words that may stand in its place."""

    forms: tuple[str, ...]  # The word itself comes first.
    synonyms: tuple[str, ...] = ()
    opposites: tuple[str, ...] = ()
    gap: int = 1  # Its distance in tokens from the word before; 0 if it must follow that at once

    @property
    def same(self) -> tuple[str, ...]:
        return self.forms + self.synonyms

    @property
    def words(self) -> dict[str, int]:
        """Each word, as a FORM, a SYNONYM or an OPPOSITE."""
        kinds = {FORM: self.forms, SYNONYM: self.synonyms, OPPOSITE: self.opposites}
        return {word: kind for kind, words in kinds.items() for word in words}


class Matches(NamedTuple):
    """A row per sentence with the phrase, in ascending order."""

    sentence: Array
    stance: Array  # The phrase's. One of several words has no role but NAME.
    opposed: Array  # bool: "noisy" for "quiet"
    reworded: Array  # How many of its words are not forms of the request's
    spread: Array  # How many more tokens it takes than in the request


def match(index: WordIndex, slots: tuple[Slot, ...]) -> Matches:
    sizes = [sum(len(index.postings(word)) for word in slot.words) for slot in slots]
    rarest, *others = sorted(range(len(slots)), key=sizes.__getitem__)
    found = {rarest: _uses(index, slots[rarest])}
    for number in others:
        uses = _uses_in(index, slots[number], found[rarest] >> _KIND_BITS + SENTENCE_SHIFT)
        [kept] = (uses >= 0).nonzero()
        found = {slot: rows.take(kept) for slot, rows in (found | {number: uses}).items()}
    uses = np.array([found[number] for number in range(len(slots))])
    sentence, kind, uses = uses[0] >> _KIND_BITS + SENTENCE_SHIFT, uses & _KIND_MASK, uses >> _KIND_BITS
    stance, position = uses & STANCE_MASK, uses >> POSITION_SHIFT
    if not others:
        return Matches(
            sentence, stance[0], kind[0] == OPPOSITE, kind[0] != FORM, np.zeros(len(sentence), np.int8)
        )
    close, spread = np.ones(len(sentence), bool), np.zeros(len(sentence), np.int64)
    slack = SLACK + LONGER_SLACK * (len(slots) - 2)
    for slot, (before, after) in zip(slots[1:], pairwise(position), strict=True):
        gap = _gap(before, after)
        close &= (gap != 0) & (gap <= slot.gap + slack) & (gap >= -REVERSED - slack + SLACK)
        close &= (gap == 1) | (slot.gap > 0)
        spread += (np.abs(gap) - max(slot.gap, 1)).clip(0)
    stance, opposed, reworded = stance[:, close], kind[:, close] == OPPOSITE, (kind[:, close] != FORM).sum(0)
    return Matches(sentence[close], _joint(stance, opposed), opposed.any(axis=0), reworded, spread[close])


def has_any(index: WordIndex, words: Iterable[str], sentence: Array) -> Array:
    """Whether each of some ascending sentences has one of the words."""
    return _uses_in(index, Slot(tuple(words)), sentence) >= 0


def gaps(index: WordIndex, first: str, second: str) -> Array:
    """How many tokens the second word lies after the first, in each sentence that has both."""
    one, other = index.postings(first), index.postings(second)
    rows, others = _common(one >> SENTENCE_SHIFT, other >> SENTENCE_SHIFT)
    return _gap(one[rows] >> POSITION_SHIFT, other[others] >> POSITION_SHIFT)


def _gap(before: Array, after: Array) -> Array:
    """From positions, which wrap round."""
    half = POSITION_MASK // 2
    return ((after - before + half) & POSITION_MASK) - half


def _uses(index: WordIndex, slot: Slot) -> Array:
    """The postings of all its words, ascending, each followed by the bits of its kind of word."""
    uses = np.concatenate([index.postings(word) << _KIND_BITS | kind for word, kind in slot.words.items()])
    uses.sort()
    return uses


def _uses_in(index: WordIndex, slot: Slot, sentence: Array) -> Array:
    """The same for each of some sentences, with -1 for one that has none of the words."""
    uses, least = np.full(len(sentence), -1), sentence << SENTENCE_SHIFT
    for word, kind in reversed(slot.words.items()):  # The request's own word comes last, and stands.
        if len(postings := index.postings(word)):
            found = postings.take(postings.searchsorted(least), mode="clip")
            np.copyto(uses, found << _KIND_BITS | kind, where=found >> SENTENCE_SHIFT == sentence)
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
    side = np.where((most == CRITICAL) | ((most == PRAISED) & (least != CRITICISED)), most, least)
    # Only its own negation turns an opposite round: "far from the beach" may well deny the beach.
    negated = np.bitwise_or.reduce(stance * (opposed == opposed.any(axis=0))) & NEGATED
    named = (stance >> ROLE_SHIFT == NAME).any(axis=0) * np.int16(NAME << ROLE_SHIFT)
    return side | named | negated | np.bitwise_and.reduce(stance) & DOUBTFUL
