"""The opinion counts and quotes of a few items, gathered from every segment."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from saywhy.arrays import Array
from saywhy.index.opinions import cell_keys
from saywhy.index.passages import Quote
from saywhy.index.segment import Segment


class QuoteLookup:
    """Items and contexts are known by their places among those given here."""

    def __init__(self, segments: Sequence[Segment], items: Array, contexts: list[int], aspects: int) -> None:
        keys = cell_keys(np.array(contexts)[:, None], items[:, None, None], np.arange(aspects))
        self._cells = [(segment, segment.opinions.cells(keys)) for segment in reversed(segments)]
        # items × contexts × aspects × (PRAISE, COMPLAINT)
        self.counts: Array = sum(segment.opinions.counts[cells] for segment, cells in self._cells)  # type: ignore[assignment]

    def quotes(
        self, item: int, contexts: Iterable[int], aspect: int, side: int, newest_first: bool = False
    ) -> Iterator[Quote]:
        """Praise or complaints from each context in turn, best first. A sentence may come more than once."""
        for context in contexts:
            found = [
                (segment, passage)
                for segment, cells in self._cells
                for passage in segment.opinions.quotes[cells[item, context, aspect], side].tolist()
                if passage >= 0
            ]
            if len(self._cells) > 1 and not newest_first:
                found.sort(key=lambda pair: -pair[0].opinions.passages[pair[1], 0])
            for segment, passage in found:
                if quote := segment.quote(passage):
                    yield quote
