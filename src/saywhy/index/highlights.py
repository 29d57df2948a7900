"""The few topics of each item that its reasons are chosen from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np

from saywhy.arrays import Array, Stored, bounds_of, runs
from saywhy.index.aspects import TopicStats
from saywhy.index.opinions import ANY, COMPLAINT, PRAISE
from saywhy.index.segment import Segment
from saywhy.index.topic_worth import CANDIDATE, TopicWorth, review_counts
from saywhy.index.word_classes import WordClasses
from saywhy.spool import Column
from saywhy.workers import map_in_order


@dataclass(frozen=True)
class HighlightSettings:
    tried: int = 9  # Topics on a side and in a context, of which some may lack a convincing quote
    in_context: float = 2.0  # What reviewers in the asked context say is worth this much more.
    run_reviews: int = 1 << 15  # A fit takes items with about this many reviews at a time.


SETTINGS = HighlightSettings()


@dataclass(frozen=True)
class HighlightIndex(Stored):
    """The `highlights` of the fitted items. An item's hold for as long as its reviews are the fit's."""

    packed: Array  # Bytes
    bounds: Array  # Per item
    reviews: Array  # Per item: how many the fit had

    @classmethod
    def of(cls, segment: Segment, stats: TopicStats, classes: WordClasses) -> Self:
        reviews = review_counts(segment, np.arange(stats.scores.shape[1])).astype(np.int32)
        packed, lengths = Column(), Column(np.int64)
        of_items = partial(highlights, [segment], stats, classes)
        for found, bounds in map_in_order(of_items, runs(reviews, SETTINGS.run_reviews)):
            packed.add(found.view(np.uint8))
            lengths.add(np.diff(bounds))
        return cls(packed.finish(), bounds_of(lengths.finish()), reviews)

    @cached_property
    def candidates(self) -> Array:
        return self.packed.view(CANDIDATE)

    def of_item(self, item: int) -> Array:
        return self.candidates[self.bounds.item(item) : self.bounds.item(item + 1)]

    def holds(self, segments: Sequence[Segment], items: int) -> Array:
        """A mask of the items that have lost no review and gained none."""
        holds, fitted = np.arange(items) < len(self.reviews), segments[0].archive
        holds[fitted.items] = fitted.totals[:, 0] == self.reviews[fitted.items]
        for segment in segments[1:]:
            holds[segment.archive.items] = False
        return holds


def highlights(
    segments: Sequence[Segment], stats: TopicStats, classes: WordClasses, items: Array
) -> tuple[Array, Array]:
    """Each item's strengths in every context and its drawbacks, the worthiest first; and their bounds."""
    table = TopicWorth.of(segments, stats, classes, items, np.arange(ANY, len(stats.rates) - 1))
    strength, everyone = table.strength.copy(), table.context == ANY
    # Where a context has enough to say of a topic, its counts come first. It makes no strength of a drawback.
    [told], [whole] = (~everyone & (strength > 0)).nonzero(), everyone.nonzero()
    cell = table.place * len(stats.aspect) + table.topic
    whole = whole[cell[whole].searchsorted(cell[told])]
    strength[told] = np.maximum(SETTINGS.in_context * strength[told], 1.01 * strength[whole])
    strength[told] *= table.weakness[whole] == 0
    sides = (strength, PRAISE), (table.weakness * everyone, COMPLAINT)
    best = [table.best(worth, side, SETTINGS.tried) for worth, side in sides]
    place, found = map(np.concatenate, zip(*best, strict=True))
    return found[np.lexsort((-found["worth"], place))], bounds_of(np.bincount(place, minlength=len(items)))
