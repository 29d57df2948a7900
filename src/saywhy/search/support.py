"""How far each item's reviews bear out a wish."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, starmap
from typing import NamedTuple, Self

import numpy as np

from saywhy.arrays import Array, gather, owners
from saywhy.index.passages import Passage
from saywhy.index.words import CAPITALISED, NEGATED, POLARITIES, SENTENCE_BITS, WordIndex
from saywhy.search.matching import Matches
from saywhy.search.wishes import Wish

DAMPING = 30  # An item starts with this many typical reviews, so that a few of its own move it little.
HEARSAY = 2  # Support of this much counts half: one voice may be chance, and ten are not.
CLEAR = 0.25  # A vote at least this strong is counted as for or against.
LEADERS = 0.02  # The share of items whose support sets the scale
AS_NAME = 0.2  # What an ordinary word counts for where it may be part of a name
QUOTES = 2

# A vote depends on a match's stance and whether it is opposed, so it is worked out once for each such code.
_OPPOSED = 256
_CODES = np.arange(2 * _OPPOSED)
_POLARITY = POLARITIES.take(_CODES % NEGATED, mode="clip")
_IS_NEGATED, _IS_CAPITALISED, _IS_OPPOSED = (_CODES & bit > 0 for bit in (NEGATED, CAPITALISED, _OPPOSED))
_DENIAL, _RELIEF = -np.clip(0.7 - _POLARITY, 0.1, 1), np.clip(0.5 + _POLARITY, 0, 1)


def votes(matches: Matches, wish: Wish) -> Array:
    """From -1 for a sentence that denies the wish to 1 for one that grants it."""
    code = (matches.stance + matches.opposed * np.uint16(_OPPOSED)).astype(np.intp)
    granted = (_IS_NEGATED == _IS_OPPOSED) != wish.unwanted
    seen = np.bincount(code[:: len(code) // 2_000 + 1], minlength=len(_CODES))
    # "Scary" and "bitter" darken their sentences by themselves, which is no objection if they are wished for.
    plain = seen * (granted & ~_IS_NEGATED)
    praised = wish.praised and not wish.unwanted
    gloom = 0 if praised else min(0, plain @ _POLARITY / max(plain.sum(), 1))
    said = (_POLARITY + ((0.2 if praised else 0.5) - gloom)).clip(-1, 1)
    table = np.where(granted, np.where(_IS_NEGATED, _RELIEF, said), _DENIAL)
    # "The Barking Dog" is no dog, but "Louvre" is the Louvre, and so is any word that its phrase confirms.
    if len(matches.offsets) == 1 and 2 * (seen @ _IS_CAPITALISED) < seen.sum():
        table[_IS_CAPITALISED] *= AS_NAME
    return table.astype(np.float32).take(code)


class Tally(NamedTuple):
    """One item's reviews with a clear vote for a wish, those against it, and all."""

    favour: int
    against: int
    reviews: int
    passages: Iterator[Passage]  # Each mark is a word's first byte.


@dataclass(frozen=True)
class Support:
    index: WordIndex
    wish: Wish
    matches: Matches
    vote: Array  # Per match
    verdict: Array  # Per review that has matches: the sum of their votes, and one vote at most
    first: Array  # Each such review's first match, and then the number of matches
    bounds: Array  # Each item's verdicts

    @classmethod
    def of(cls, index: WordIndex, matches: Matches, wish: Wish) -> Self:
        vote, slot = votes(matches, wish), matches.sentence >> SENTENCE_BITS
        opens = np.ones(len(slot) + 1, bool)
        np.not_equal(slot[1:], slot[:-1], out=opens[1:-1])
        [first], [later] = opens.nonzero(), (~opens).nonzero()
        # Most reviews have one match, so the others' are added to it.
        verdict = vote.take(first[:-1])
        np.add.at(verdict, later - np.arange(1, len(later) + 1), vote.take(later))
        bounds = index.item_bounds(matches.sentence.take(first[:-1]))
        return cls(index, wish, matches, vote, verdict.clip(-1, 1, out=verdict), first, bounds)

    def scores(self) -> Array:
        """Between -1.5 and 1.5: 0 for a typical item, and about 1 for those that lead.

        It levels off, so that an item that meets every wish beats one that excels at a single one.
        """
        reviews, [spoken] = self.index.item_reviews, (self.bounds[1:] > self.bounds[:-1]).nonzero()
        favour, objection = np.zeros((2, len(reviews)), np.float32)
        starts, praise = self.bounds.take(spoken), np.maximum(self.verdict, 0)
        favour[spoken] = np.add.reduceat(praise, starts)
        objection[spoken] = np.add.reduceat(praise - self.verdict, starts)
        net = favour**2 / (favour + HEARSAY) - objection
        excess = (net - reviews * (net.sum().item() / max(len(self.index.review), 1))) / (reviews + DAMPING)
        leaders = max(1, int(LEADERS * min(len(excess), 2_000)))
        # What is unwanted shows in the items that have it, since most items just lack it.
        size = np.abs(excess)
        lead = (
            np.partition(size if self.wish.unwanted else excess, -leaders)[-leaders:].sum().item() / leaders
        )
        scores = 1.5 * excess / (size + max(lead / 2, 1e-4))
        # Where a wish is seldom spoken of, one review can put an item in the lead. That is not yet a fact.
        trust = 0.5 if self.wish.unwanted else favour / (favour + 1)
        return np.where(scores > 0, scores * trust, scores)

    def tallies(self, items: Array) -> list[Tally]:
        """What each item's reviews say, with the best sentences of the side that more of them take."""
        index, (reviews, bounds) = self.index, gather(self.bounds, items)
        verdict = self.verdict.take(reviews)
        favour, against = (
            np.bincount(owners(bounds), side, len(items)) for side in (verdict >= CLEAR, verdict <= -CLEAR)
        )
        places, bounds = gather(self.first.take(self.bounds), items)
        vote = self.vote.take(places) * np.where(favour >= against, 1, -1).take(owners(bounds))
        sentence, offsets = self.matches.sentence.take(places), self.matches.offsets.take(places, axis=1)
        rows = index.rows(sentence)
        merit = index.appeal.take(rows) * vote * (vote >= CLEAR)
        if len(offsets) > 1:
            # Adjacent words are surely a phrase.
            merit /= 2 * len(offsets) + (offsets.max(axis=0) - offsets.min(axis=0)) / 4

        def passages(first: int, end: int) -> Iterator[Passage]:
            for _ in range(min(QUOTES, end - first)):
                if merit[best := first + merit[first:end].argmax().item()] > 0:
                    merit[best], row = 0, rows.item(best)
                    start, review = (
                        index.start.item(row),
                        index.review.item(sentence.item(best) >> SENTENCE_BITS),
                    )
                    marks = tuple((start + offset,) * 2 for offset in sorted(offsets[:, best].tolist()))
                    yield Passage(review, start, start + index.length.item(row), marks)

        counts = (count.astype(int).tolist() for count in (favour, against, index.item_reviews.take(items)))
        return [*map(Tally, *counts, starmap(passages, pairwise(bounds.tolist())))]
