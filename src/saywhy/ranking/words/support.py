"""How far each item's reviews bear out a wish."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from saywhy.arrays import Array
from saywhy.ranking.results import Passage
from saywhy.ranking.words.index import CAPITALISED, NEGATED, POLARITIES, SENTENCE_BITS, WordIndex
from saywhy.ranking.words.wishes import Matches, Wish

DOUBT = 30  # An item starts with this many typical reviews, so that a few of its own move it little.
HEARSAY = 2  # Support of this much counts half: one voice may be chance, and ten are not.
CLEAR = 0.25  # A vote at least this strong is counted as for or against.
LEADERS = 0.02  # The share of items whose support sets the scale
AS_NAME = 0.2  # What an ordinary word counts for where it may be part of a name
QUOTES = 2
_OPPOSED = 256


def votes(matches: Matches, wish: Wish) -> Array:
    """From -1 for a sentence that denies the wish to 1 for one that grants it."""
    # The vote depends on a few bits alone, so it is worked out once for each combination of them.
    code, codes = matches.stance + matches.opposed * np.uint16(_OPPOSED), np.arange(2 * _OPPOSED)
    polarity = POLARITIES.take(codes % NEGATED, mode="clip")
    negated, capitalised, opposed = (codes & bit > 0 for bit in (NEGATED, CAPITALISED, _OPPOSED))
    granted = (negated == opposed) != wish.unwanted
    seen = np.bincount(code[:: len(code) // 2_000 + 1], minlength=len(codes))
    # "Scary" and "bitter" darken their sentences by themselves, which is no objection if they are wished for.
    plain = seen * (granted & ~negated)
    praised = wish.praised and not wish.unwanted
    gloom = 0 if praised else min(0, plain @ polarity / max(plain.sum(), 1))
    said = np.clip((0.2 if praised else 0.5) + polarity - gloom, -1, 1)
    table = np.where(
        granted, np.where(negated, np.clip(0.5 + polarity, 0, 1), said), -np.clip(0.7 - polarity, 0.1, 1)
    )
    # "The Barking Dog" is no dog, but "Louvre" is the Louvre, and so is any word that its phrase confirms.
    if len(matches.offsets) == 1 and 2 * seen[capitalised].sum() < seen.sum():
        table[capitalised] *= AS_NAME
    return table.astype(np.float32).take(code)


@dataclass(frozen=True)
class Support:
    index: WordIndex
    wish: Wish
    matches: Matches
    vote: Array  # Per match
    bounds: Array  # Each item's matches
    favour: Array  # Per item: the sum of its reviews' votes for the wish; a review has one vote at most
    objection: Array
    counts: Array  # (for, against) × items: its reviews with a clear vote

    @classmethod
    def of(cls, index: WordIndex, matches: Matches, wish: Wish) -> Self:
        vote, bounds = votes(matches, wish), index.item_bounds(matches.sentence)
        slot = matches.sentence >> SENTENCE_BITS
        first = np.flatnonzero(np.append(len(slot) > 0, slot[1:] != slot[:-1]))
        # Most reviews have one match, so the others' are added to it.
        verdict, later = vote.take(first), np.flatnonzero(slot[1:] == slot[:-1]) + 1
        np.add.at(verdict, later - np.arange(1, len(later) + 1), vote.take(later))
        verdict.clip(-1, 1, out=verdict)
        columns = np.array([verdict.clip(0), (-verdict).clip(0), verdict >= CLEAR, verdict <= -CLEAR])
        runs = first.searchsorted(bounds)
        spoken = np.flatnonzero(np.diff(runs))
        sums = np.zeros((4, len(bounds) - 1), np.float32)
        sums[:, spoken] = np.add.reduceat(columns, runs[spoken], axis=1)
        return cls(index, wish, matches, vote, bounds, sums[0], sums[1], sums[2:].astype(np.int32))

    def scores(self) -> Array:
        """Between -1.5 and 1.5: 0 for a typical item, and about 1 for those that lead.

        It levels off, so that an item that meets every wish beats one that excels at a single one.
        """
        reviews = np.diff(self.index.item_slots).astype(np.float32)
        net = self.favour**2 / (self.favour + HEARSAY) - self.objection
        excess = (net - reviews * (net.sum() / max(reviews.sum(), 1))) / (reviews + DOUBT)
        leaders = max(1, int(LEADERS * min(len(excess), 2_000)))
        # What is unwanted shows in the items that have it, since most items just lack it.
        lead = np.partition(np.abs(excess) if self.wish.unwanted else excess, -leaders)[-leaders:].mean()
        scores = 1.5 * excess / (np.abs(excess) + max(lead / 2, 1e-4))
        # Where a wish is seldom spoken of, one review can put an item in the lead. That is not yet a fact.
        trust = 0.5 if self.wish.unwanted else self.favour / (self.favour + 1)
        return np.where(scores > 0, scores * trust, scores)

    def passages(self, item: int, side: int) -> Iterator[Passage]:
        """The best sentences for the wish (side 1) or against it (-1). Each mark is a word's first byte."""
        index, run = self.index, slice(self.bounds[item], self.bounds[item + 1])
        sentence, vote = self.matches.sentence[run], side * self.vote[run]
        rows = index.rows(sentence)
        merit = index.appeal.take(rows) * vote * (vote >= CLEAR)
        offsets = self.matches.offsets[:, run]
        if len(offsets) > 1:
            # Adjacent words are surely a phrase.
            merit /= 2 * len(offsets) + (offsets.max(axis=0) - offsets.min(axis=0)) / np.float32(4)
        for _ in range(min(QUOTES, len(merit))):
            if merit[best := merit.argmax()] > 0:
                merit[best], start = 0, index.start.item(rows[best])
                marks = tuple(
                    (start + offset, start + offset) for offset in sorted(offsets[:, best].tolist())
                )
                review = index.review.item(sentence.item(best) >> SENTENCE_BITS)
                yield Passage(review, start, start + index.length.item(rows[best]), marks)
