"""The sentences that have all the words of a phrase, close together."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array, ranges
from saywhy.index.postings import POSITION_MASK, POSITION_SHIFT, SENTENCE_SHIFT, STANCE_MASK
from saywhy.index.words import SEARCH_COST, WordIndex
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
FEW = 100  # So many sentences are not worth filtering before a search.
FORM, SYNONYM, OPPOSITE = range(3)
# A use is a posting followed by two bits for its kind of word.
_KIND_BITS, _KIND_MASK = 2, 3
_SENTENCE = SENTENCE_SHIFT + _KIND_BITS
_NO_USE = 1 << 62
_HALF = POSITION_MASK // 2
GAPS = (np.arange(POSITION_MASK + 1) + _HALF) % (POSITION_MASK + 1) - _HALF  # Positions wrap round.


class Slot(NamedTuple):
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

    @property
    def words(self) -> dict[str, int]:
        """Each word, as a FORM, a SYNONYM or an OPPOSITE."""
        kinds = enumerate((self.forms, self.synonyms, self.opposites))
        return {word: kind for kind, words in kinds for word in words}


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
    return [sum(map(index.uses, slot.words)) for slot in slots]


def match(index: WordIndex, slots: tuple[Slot, ...], items: Array | None = None) -> Matches:
    """In the reviews of some ascending items, or of all."""
    if len(slots) == 1:
        uses = _uses(index, slots[0].words, items)
        kind, position = uses & _KIND_MASK, uses >> _KIND_BITS + POSITION_SHIFT
        stance = uses >> _KIND_BITS & STANCE_MASK
        return Matches(uses >> _SENTENCE, position, stance, kind == OPPOSITE, kind != FORM, kind * 0)
    size = sizes(index, slots)
    rarest, *others = sorted(range(len(slots)), key=size.__getitem__)
    found = {rarest: _uses(index, slots[rarest].words, items)}
    for number in others:
        words = slots[number].words
        if SEARCH_COST * len(words) * (len(found[rarest]) - FEW) > size[number]:
            found = _only(found, _may_have(index, words, found[rarest] >> _SENTENCE))
        found[number] = _uses_in(index, words, found[rarest] >> _SENTENCE)
        found = _only(found, found[number] != _NO_USE)
    uses = np.array([found[number] for number in range(len(slots))])
    position, stance = uses >> _KIND_BITS + POSITION_SHIFT & POSITION_MASK, uses >> _KIND_BITS & STANCE_MASK
    gap, role, spread = position[1:] - position[:-1], stance >> ROLE_SHIFT, np.zeros(1)
    shapes = (Slot((), (), (), slot.gap, slot.is_quality, slot.is_thing) for slot in slots)  # To share tables
    for number, (before, slot) in enumerate(pairwise(shapes)):
        table = _spreads(before, slot, not number, len(slots))
        spread = spread + table[gap[number], role[number], role[number + 1]]
    [rows] = (spread < np.inf).nonzero()
    kind = uses.take(rows, axis=1) & _KIND_MASK
    opposed = kind == OPPOSITE
    is_opposed = np.logical_or.reduce(opposed)
    return Matches(
        found[rarest].take(rows) >> _SENTENCE,
        position[0].take(rows),
        _joint(slots, stance.take(rows, axis=1), opposed == is_opposed),
        is_opposed,
        np.add.reduce(kind != FORM),
        spread.take(rows),
    )


def follow(index: WordIndex, words: Iterable[str], matches: Matches, most: int, least: int = 1) -> Array:
    """Whether each match begins so many tokens after one of the words. A negative number is before it."""
    uses = _uses_in(index, dict.fromkeys(words, FORM), matches.sentence)
    gap = GAPS.take(matches.position - (uses >> _KIND_BITS + POSITION_SHIFT) & POSITION_MASK)
    return (uses != _NO_USE) & (gap >= least) & (gap <= most)


def gap_counts(index: WordIndex, first: str, second: str, most: int) -> Array:
    """For each of GAPS, about how many sentences have the second word so many tokens after the first."""
    _, gaps, step = _together(index, first, second, most)
    return np.bincount(gaps, minlength=len(GAPS)) * step


def adjacent(index: WordIndex, first: str, second: str, most: int) -> tuple[Array, int]:
    """The first word's postings where the second follows at once, and how many each stands for."""
    postings, gaps, step = _together(index, first, second, most)
    return postings[gaps == 1], step


def _together(index: WordIndex, first: str, second: str, most: int) -> tuple[Array, Array, int]:
    """The first word's postings where both occur, the second's gaps, and how many each stands for.

    They are from a sample of about `most` of the rarer word's sentences.
    """
    rare, common = sorted((first, second), key=index.uses)
    if not (uses := index.uses(rare)):
        return GAPS[:0], GAPS[:0], 1
    step = uses // most + 1
    one = index.postings(rare) if step == 1 else index.sample([rare], np.array([step]))[0]
    sentence = one >> SENTENCE_SHIFT << SENTENCE_SHIFT
    other = _first_from(index.covering(common, sentence), sentence)
    [rows] = ((other ^ sentence) < 1 << SENTENCE_SHIFT).nonzero()
    one, other = (one.take(rows), other.take(rows))[:: 1 if rare == first else -1]
    return one, (other >> POSITION_SHIFT) - (one >> POSITION_SHIFT) & POSITION_MASK, step


def _first_from(postings: Array, least: Array) -> Array:
    """For each of some values, the first posting that is no less; or else one of another sentence."""
    return postings.take(postings.searchsorted(least), mode="clip") if len(postings) else least + _NO_USE


def _uses(index: WordIndex, words: dict[str, int], items: Array | None) -> Array:
    """The uses of some words of these kinds, ascending."""
    if items is None:
        lists = [*map(index.postings, words)]
    else:
        edges = index.item_edges.take(np.add.outer((0, 1), items), mode="clip")
        lists = [index.covering(word, edges[0], edges[1]) for word in words]
        starts, ends = np.concatenate([postings.searchsorted(edges) for postings in lists], axis=1)
        rows, bounds = ranges(starts, ends)
        cuts = pairwise(bounds[:: len(items)].tolist())
        lists = [postings.take(rows[start:end]) for postings, (start, end) in zip(lists, cuts, strict=True)]
    uses = np.concatenate(lists) << _KIND_BITS
    if any(words.values()):
        uses |= np.array([*words.values()]).repeat([*map(len, lists)])
    if len(lists) > 1:
        uses.sort()
    return uses


def _only(found: dict[int, Array], is_kept: Array) -> dict[int, Array]:
    [rows] = is_kept.nonzero()
    return {slot: uses.take(rows) for slot, uses in found.items()}


def _may_have(index: WordIndex, words: Iterable[str], sentence: Array) -> Array:
    """True for each sentence that has one of the words, and for a few others: a Bloom filter of one hash."""
    lists = [*map(index.postings, words)]
    mask = (1 << min(8 * sum(map(len, lists)), sentence.item(-1)).bit_length()) - 1
    has = np.zeros(mask + 1, bool)
    for postings in lists:
        places = postings >> SENTENCE_SHIFT
        places &= mask
        has[places] = True
    return has.take(sentence & mask)


def _uses_in(index: WordIndex, words: dict[str, int], sentence: Array) -> Array:
    """The use of the first of the words that each of some ascending sentences has, or else _NO_USE.

    In place of the sentence's number it has the word's.
    """
    least = sentence << SENTENCE_SHIFT
    found = np.array([_first_from(index.covering(word, least), least) for word in words]) ^ least
    tags = np.array([[place << _SENTENCE | kind] for place, kind in enumerate(words.values())])
    return np.minimum.reduce(np.where(found < 1 << SENTENCE_SHIFT, found << _KIND_BITS | tags, _NO_USE))


@lru_cache(256)
def _spreads(before: Slot, slot: Slot, is_first: bool, length: int) -> Array:
    """GAPS × the roles of two words in a row: the more tokens they take, or infinity for no phrase."""
    gap, (first, second) = GAPS[:, None, None], np.ogrid[:8, :8]
    more = SETTINGS.longer * (length - 2)
    back = SETTINGS.predicate if before.is_quality else SETTINGS.reversed
    is_near = (gap != 0) & (gap <= slot.gap + SETTINGS.slack + more) & (gap >= -back - more)
    close, spread = is_near if slot.gap else gap == 1, np.maximum(np.abs(gap) - max(slot.gap, 1), 0)
    # A quality stands before its thing or is said of it: no "room with a small bath" is a small room,
    # nor are guests who are "rude to staff" rude staff.
    if before.is_quality and slot.is_thing and slot.gap == 1:
        close = close & _describes(gap, first)
        spread = spread + SETTINGS.compound * ((second == HEAD) & (gap != 1))
    elif before.is_thing and slot.is_quality:
        close = close & _describes(-gap, second)
        spread = spread + SETTINGS.compound * ((first == HEAD) & is_first)
    return np.broadcast_to(np.where(close, spread, np.inf), (len(GAPS), 8, 8))


def _describes(lead: Array, role: Array) -> Array:
    """Whether an adjective in this role describes a noun that lies `lead` tokens after it."""
    return (lead == 1) | ((lead > 0) == (role == ATTRIBUTE))


def _joint(slots: tuple[Slot, ...], stance: Array, may_deny: Array) -> Array:
    """One stance from those of a phrase's words.

    Only its own negation turns an opposite round: "far from the beach" may well deny the beach.
    """
    joint = _JOINT.take(
        np.bitwise_or.reduce(_TRAITS.take(np.where(may_deny, stance, stance & ~stances.NEGATED)))
    )
    if slots[0].forms[0] == "very" and len(slots) == 2:
        return joint & ~_ROLE_BITS | stance[1] & _ROLE_BITS
    return joint


def _joint_stances() -> tuple[Array, Array]:
    """Each stance's traits as bits, and the stance of a phrase by the traits that any of its words has.

    An opinion on any of them is one on the phrase, which is doubtful only if all are.
    """
    traits = [*(side == stances.SIDE for side in range(8)), stances.IS_NEGATED, ~stances.IS_DOUBTFUL]
    traits.append(stances.ROLE == NAME)
    bits = 1 << np.arange(len(traits))
    has = np.arange(1 << len(traits)) & bits[:, None] > 0
    least, most, (is_negated, is_sure, is_name) = has[:8].argmax(0), 7 - has[7::-1].argmax(0), has[8:]
    side = np.where((most == CRITICAL) | ((most == PRAISED) & (least != CRITICISED)), most, least)
    flags = is_negated * stances.NEGATED | ~is_sure * stances.DOUBTFUL
    return bits @ np.array(traits), side | flags | np.where(is_name, NAME, stances.OTHER) << ROLE_SHIFT


_TRAITS, _JOINT = _joint_stances()
_ROLE_BITS = 7 << ROLE_SHIFT
