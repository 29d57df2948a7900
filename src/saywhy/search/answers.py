"""What items' reviews and details say of one wish."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array
from saywhy.index.segment import Segment
from saywhy.search.dictionary import Dictionary
from saywhy.search.evidence import Phrase, WishEvidence
from saywhy.search.labels import Labels
from saywhy.search.wishes import Praise, Wish

CACHED = 4  # Sets of items, for each wish


class Tally(NamedTuple):
    """What is known of one item."""

    verdict: int  # Of its reviews: 1 if they meet the wish, -1 if they deny it, and else 0
    positive: int  # Reviewers
    negative: int
    is_met: bool  # By its reviews or by its details
    evidence: WishEvidence


class WishSearch:
    def __init__(
        self, wish: Wish, dictionary: Dictionary, segments: Sequence[Segment], labels: Labels
    ) -> None:
        self.wish, self.phrase = wish, Phrase(wish, dictionary, segments)
        words = [slot.same for slot in self.phrase.slots]
        self.listed, self.named = labels.listing(words), labels.naming(words)  # Items that have its words
        is_plain = wish.wanted and wish.praise in (Praise.NONE, Praise.IGNORED)
        # Whether it asks only that something be there: "a balcony"
        self.is_thing = (
            is_plain
            and wish.text.lower() == " ".join(wish.words)
            and all(dictionary.usage(word).is_thing for word in wish.words)
        )
        # An amenity is there, unless reviewers say otherwise.
        self.offering = self.listed if wish.wanted and wish.praise != Praise.OF_IT else self.listed[:0]
        phrase = self.phrase
        self.evidence = lru_cache(CACHED)(
            lambda items: phrase.evidence(None if items is None else np.array(items))
        )

    def answer(self, items: tuple[int, ...] | None = None) -> "Answer":
        """From the sentences of some ascending items, or of all."""
        return Answer(self, items)


class Answer:
    """A wish's evidence in the sentences of some items. Any other item's are read when it is asked about."""

    def __init__(self, search: WishSearch, read: tuple[int, ...] | None) -> None:
        self.wish, self.search, self.read = search.wish, search, read  # None is all items.
        self.evidence = search.evidence(read)
        self._tallies: dict[int, Tally] = {}

    def tally(self, item: int) -> Tally:
        return self._tallies.get(item) or self._tallies.setdefault(item, self._tally(item))

    def _tally(self, item: int) -> Tally:
        is_read = self.read is None or item in self.read
        evidence, offering = self.evidence if is_read else self.search.evidence((item,)), self.search.offering
        verdict, positive, negative = evidence.tally(item)
        is_met = verdict > 0 or (len(offering) > 0 and negative <= positive and item in offering)
        return Tally(verdict, positive, negative, is_met, evidence)

    @cached_property
    def met(self) -> Array:
        """The items that are known to meet the wish, ascending."""
        evidence, offering = self.evidence, self.search.offering
        met = evidence.items[evidence.verdicts > 0]
        if not len(offering):
            return met
        disputed = evidence.items[evidence.counts[:, 1] > evidence.counts[:, 0]]
        return np.union1d(met, np.setdiff1d(offering, disputed, assume_unique=True))

    @property
    def denied(self) -> Array:
        return self.evidence.items[self.evidence.verdicts < 0]
