"""A wish, and the sentences that speak of it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array
from saywhy.ranking.words.index import NEGATED, Postings, WordIndex

REACH = 32  # The words of a phrase start within this many bytes of its rarest one.


class Sense(NamedTuple):
    """One word of a request, as the index's terms."""

    alike: tuple[int, ...]
    opposite: tuple[int, ...] = ()

    @property
    def terms(self) -> tuple[int, ...]:
        return self.alike + self.opposite


@dataclass(frozen=True)
class Wish:
    label: str  # In the request's own words
    senses: tuple[Sense, ...]  # Empty where only the catalogue has its words
    stems: tuple[str, ...]  # What to look for in names and attributes
    unwanted: bool = False
    praised: bool = False  # "A good story": a mention is not enough.
    weight: float = 1.0
    core: Sense | None = None  # Of a phrase: the word that may stand in for it


class Matches(NamedTuple):
    """A row per sentence that has all of a wish's words, in ascending order."""

    sentence: Array
    stance: Array  # The rarest word's, and negated where any of the words is
    opposed: Array  # bool: "noisy" for "quiet"
    offsets: Array  # words × rows


def frequency(index: WordIndex, sense: Sense) -> int:
    return sum(map(index.count, sense.terms))


def match(index: WordIndex, senses: tuple[Sense, ...]) -> Matches:
    rarest, *others = sorted(senses, key=lambda sense: frequency(index, sense))
    found = _any_of(index, rarest)
    for sense in others:
        found = _beside(index, found, sense)
    return found


def _any_of(index: WordIndex, sense: Sense) -> Matches:
    runs = [index.postings(term) for term in sense.terms]
    opposed = (np.arange(len(runs)) >= len(sense.alike)).repeat([len(run.sentence) for run in runs])
    if len(runs) == 1:
        return Matches(runs[0].sentence, runs[0].stance, opposed, runs[0].offset[None])
    sentence, stance, offset = map(np.concatenate, zip(*runs, strict=True))
    order = sentence.argsort(kind="stable")  # It merges the sorted runs.
    return Matches(sentence.take(order), stance.take(order), opposed.take(order), offset.take(order)[None])


def _beside(index: WordIndex, found: Matches, sense: Sense) -> Matches:
    """The matches that have a word of this sense nearby, with the nearest one added."""
    nearest = np.full(len(found.sentence), REACH + 1, np.int16)
    stance, offset = np.zeros((2, len(nearest)), np.uint8)
    opposed = np.zeros(len(nearest), np.bool_)
    for term in sense.terms:
        postings = index.postings(term)
        ours, theirs = _shared(found.sentence, postings)
        distance = np.abs((postings.offset[theirs] - found.offsets[0, ours]).view(np.int8).astype(np.int16))
        nearer = (distance < nearest[ours]) & (distance > 0)
        ours, theirs = ours[nearer], theirs[nearer]
        nearest[ours], opposed[ours] = distance[nearer], term in sense.opposite
        stance[ours], offset[ours] = postings.stance[theirs], postings.offset[theirs]
    kept = np.flatnonzero(nearest <= REACH)
    before, added, opposed = found.stance[kept], stance[kept] & NEGATED, opposed[kept]
    # Only its own negation turns an opposite round: "far from the beach" may well deny the beach.
    before[opposed] &= ~np.uint8(NEGATED)
    added[found.opposed[kept] & ~opposed] = 0
    return Matches(
        found.sentence[kept],
        before | added,
        found.opposed[kept] | opposed,
        np.vstack([found.offsets[:, kept], offset[kept]]),
    )


def _shared(sentence: Array, postings: Postings) -> tuple[Array, Array]:
    """Where two ascending lists agree. The shorter is looked up in the longer."""
    swap = len(sentence) > len(postings.sentence)
    short, long = (postings.sentence, sentence) if swap else (sentence, postings.sentence)
    places = long.searchsorted(short)
    hits = np.flatnonzero(long.take(places, mode="clip") == short)
    return (places[hits], hits) if swap else (hits, places[hits])
