"""The sentences that have all the words of a phrase, close together."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array
from saywhy.index.postings import POSITION_MASK, POSITION_SHIFT, SENTENCE_SHIFT, STANCE_MASK
from saywhy.index.words import WordIndex
from saywhy.mining import stances
from saywhy.mining.stances import ATTRIBUTE, CRITICAL, CRITICISED, HEAD, NAME, PRAISED, ROLE_SHIFT


@dataclass(frozen=True)
class Settings:
    """In tokens."""

    slack: int = 1  # Two words may lie this much further apart than in the request,
    reversed: int = 3  # or this far apart the other way round: "view of the sea",
    predicate: int = 4  # or this far, for a quality after its thing: "the rooms were all very big".
    longer: int = 2  # More for each word past two: they confirm each other.
    compound: int = 8  # A "fitness room" may be no room, so it is as doubtful as words this far apart.


SETTINGS = Settings()
FORM, SYNONYM, OPPOSITE = range(3)
# A use is a posting followed by two bits for its kind of word.
_KIND_BITS, _KIND_MASK = 2, 3
_SENTENCE = SENTENCE_SHIFT + _KIND_BITS


@dataclass(frozen=True)
class Slot:
    """One word of a phrase, as the words that may stand in its place."""

    forms: tuple[str, ...]  # The word itself comes first.
    synonyms: tuple[str, ...] = ()
    opposites: tuple[str, ...] = ()
    gap: int = 1  # Its distance in tokens from the word before; 0 if it must follow that at once
    is_quality: bool = False
    is_thing: bool = False

    @property
    def same(self) -> tuple[str, ...]:
        return self.forms + self.synonyms

    @cached_property
    def words(self) -> dict[str, int]:
        """Each word, as a FORM, a SYNONYM or an OPPOSITE."""
        kinds = {FORM: self.forms, SYNONYM: self.synonyms, OPPOSITE: self.opposites}
        return {word: kind for kind, words in kinds.items() for word in words}


class Matches(NamedTuple):
    """A row per sentence with the phrase, in ascending order. One with a word and its opposite has two."""

    sentence: Array
    position: Array  # Of its first word
    stance: Array  # The phrase's. One of several words has no role but NAME; "very X" has that of X.
    opposed: Array  # bool: "noisy" for "quiet"
    reworded: Array  # How many of its words are not forms of the request's
    spread: Array  # How many more tokens it takes than in the request


def sizes(index: WordIndex, slots: Iterable[Slot]) -> list[int]:
    """The number of each slot's postings."""
    return [sum(len(index.postings(word)) for word in slot.words) for slot in slots]


def match(index: WordIndex, slots: tuple[Slot, ...], items: Array | None = None) -> Matches:
    """In the reviews of some ascending items, or of all."""
    edges = None if items is None else index.item_edges.take(np.add.outer(items, (0, 1)), mode="clip")
    lists = [_within([*map(index.postings, slot.words)], edges) for slot in slots]
    rarest, *others = sorted(range(len(slots)), key=sizes(index, slots).__getitem__)
    found = {rarest: _uses(lists[rarest], [*slots[rarest].words.values()])}
    for number in others:
        uses = _uses_in(lists[number], [*slots[number].words.values()], found[rarest] >> _SENTENCE)
        [kept] = (uses >= 0).nonzero()
        found = {slot: rows.take(kept) for slot, rows in (found | {number: uses}).items()}
    uses = np.array([found[number] for number in range(len(slots))])
    position, spread = uses >> _KIND_BITS + POSITION_SHIFT, np.zeros(uses.shape[1], np.int64)
    if others:
        close, spread = _belong_together(slots, position, (uses >> _KIND_BITS & STANCE_MASK) >> ROLE_SHIFT)
        [rows] = close.nonzero()
        uses, position, spread = uses.take(rows, axis=1), position.take(rows, axis=1), spread.take(rows)
    stance, kind = uses >> _KIND_BITS & STANCE_MASK, uses & _KIND_MASK
    opposed = kind == OPPOSITE
    joint = _joint(slots, stance, opposed) if others else stance[0]
    return Matches(
        uses[0] >> _SENTENCE, position[0], joint, opposed.any(axis=0), (kind != FORM).sum(axis=0), spread
    )


def follow(index: WordIndex, words: Iterable[str], matches: Matches, most: int, least: int = 1) -> Array:
    """Whether each match begins so many tokens after one of the words. A negative number is before it."""
    lists = [*map(index.postings, words)]
    uses = _uses_in(lists, [FORM] * len(lists), matches.sentence)
    gap = _gap(uses >> _KIND_BITS + POSITION_SHIFT, matches.position)
    return (uses >= 0) & (gap >= least) & (gap <= most)


def gaps(index: WordIndex, first: str, second: str) -> Array:
    """How many tokens the second word lies after the first, in each sentence that has both."""
    one, other = _together(index.postings(first), index.postings(second))
    return _gap(one >> POSITION_SHIFT, other >> POSITION_SHIFT)


def adjacent(index: WordIndex, first: str, second: str) -> Array:
    """The first word's postings where the second follows it at once."""
    one, other = _together(index.postings(first), index.postings(second))
    return one[_gap(one >> POSITION_SHIFT, other >> POSITION_SHIFT) == 1]


def _together(one: Array, other: Array) -> tuple[Array, Array]:
    """Two words' postings in the sentences that have both. The shorter list is looked up in the longer."""
    if len(one) > len(other):
        return _together(other, one)[::-1]
    sentence = one >> SENTENCE_SHIFT
    found = other.take(other.searchsorted(sentence << SENTENCE_SHIFT), mode="clip")
    [rows] = (found >> SENTENCE_SHIFT == sentence).nonzero()
    return one.take(rows), found.take(rows)


def _gap(before: Array, after: Array) -> Array:
    """From positions, which wrap round."""
    half = POSITION_MASK // 2
    return ((after - before + half) & POSITION_MASK) - half


def _within(lists: list[Array], edges: Array | None) -> list[Array]:
    """Each list's postings in some ranges, which are the rows of `edges`."""
    if edges is None:
        return lists
    starts, ends = np.array([postings.searchsorted(edges) for postings in lists]).reshape(-1, 2).T
    totals = (ends - starts).cumsum()
    rows = np.arange(totals[-1]) + (ends - totals).repeat(ends - starts)
    cuts = pairwise([0, *totals[len(edges) - 1 :: len(edges)].tolist()])
    return [postings.take(rows[start:end]) for postings, (start, end) in zip(lists, cuts, strict=True)]


def _uses(lists: list[Array], kinds: list[int]) -> Array:
    """The uses of some words, ascending, from the postings and the kind of each."""
    uses = np.concatenate(lists) << _KIND_BITS
    uses |= np.array(kinds).repeat([*map(len, lists)])
    uses.sort()
    return uses


def _uses_in(lists: list[Array], kinds: list[int], sentence: Array) -> Array:
    """The use of the first of the words that each of some ascending sentences has, or -1."""
    uses = np.full(len(sentence), -1)
    for postings, kind in zip(lists[::-1], kinds[::-1], strict=True):
        if len(postings):
            found = postings.take(postings.searchsorted(sentence << SENTENCE_SHIFT), mode="clip")
            np.copyto(uses, found << _KIND_BITS | kind, where=found >> SENTENCE_SHIFT == sentence)
    return uses


def _belong_together(slots: tuple[Slot, ...], position: Array, role: Array) -> tuple[Array, Array]:
    """Whether the words of each sentence make the phrase, and how many more tokens they take."""
    close, spread = np.ones(position.shape[1], bool), np.zeros(position.shape[1], np.int64)
    more = SETTINGS.longer * (len(slots) - 2)
    for number, (before, slot) in enumerate(pairwise(slots)):
        gap = _gap(position[number], position[number + 1])
        back = SETTINGS.predicate if before.is_quality else SETTINGS.reversed
        is_near = (gap != 0) & (gap <= slot.gap + SETTINGS.slack + more) & (gap >= -back - more)
        close &= is_near if slot.gap else gap == 1
        # A quality stands before its thing or is said of it: no "room with a small bath" is a small room,
        # nor are guests who are "rude to staff" rude staff.
        if before.is_quality and slot.is_thing and slot.gap == 1:
            close &= _describes(gap, role[number])
            spread += SETTINGS.compound * ((role[number + 1] == HEAD) & (gap != 1))
        elif before.is_thing and slot.is_quality:
            close &= _describes(-gap, role[number + 1])
            spread += SETTINGS.compound * ((role[number] == HEAD) & (number == 0))
        spread += np.maximum(np.abs(gap) - max(slot.gap, 1), 0)
    return close, spread


def _describes(lead: Array, role: Array) -> Array:
    """Whether an adjective in this role describes a noun that lies `lead` tokens after it."""
    return (lead == 1) | ((lead > 0) == (role == ATTRIBUTE))


def _joint(slots: tuple[Slot, ...], stance: Array, opposed: Array) -> Array:
    """One stance from those of a phrase's words: an opinion on any of them is one on the phrase."""
    sides, roles = stance & stances.SIDE_BITS, stance >> ROLE_SHIFT
    least, most = sides.min(axis=0), sides.max(axis=0)
    side = np.where((most == CRITICAL) | ((most == PRAISED) & (least != CRITICISED)), most, least)
    # Only its own negation turns an opposite round: "far from the beach" may well deny the beach.
    negated = np.bitwise_or.reduce(stance * (opposed == opposed.any(axis=0))) & stances.NEGATED
    role = np.where((roles == NAME).any(axis=0), NAME, stances.OTHER)
    if slots[0].forms[0] == "very" and len(slots) == 2:
        role = roles[1]
    return side | role << ROLE_SHIFT | negated | np.bitwise_and.reduce(stance) & stances.DOUBTFUL
