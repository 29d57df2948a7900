"""The testimony about a few items, gathered from every shelf."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from saywhy.arrays import Array
from saywhy.ranking.results import Quote
from saywhy.ranking.shelf import Shelf
from saywhy.ranking.testimony import cell_keys


class Witnesses:
    """Items and contexts are known by their places among those given here."""

    def __init__(self, shelves: Sequence[Shelf], items: Array, contexts: list[int], aspects: int) -> None:
        keys = cell_keys(np.array(contexts)[:, None], items[:, None, None], np.arange(aspects))
        self._cells = [(shelf, shelf.testimony.cells(keys)) for shelf in reversed(shelves)]
        # items × contexts × aspects × (PRAISE, COMPLAINT)
        self.counts: Array = sum(shelf.testimony.counts[cells] for shelf, cells in self._cells)  # type: ignore[assignment]

    def quotes(
        self, item: int, contexts: Iterable[int], aspect: int, side: int, newest_first: bool = False
    ) -> Iterator[Quote]:
        """Praise or complaints from each context in turn, best first. A sentence may come more than once."""
        for context in contexts:
            found = [
                (shelf, passage)
                for shelf, cells in self._cells
                for passage in shelf.testimony.quotes[cells[item, context, aspect], side].tolist()
                if passage >= 0
            ]
            if len(self._cells) > 1 and not newest_first:
                found.sort(key=lambda pair: -pair[0].testimony.passages[pair[1], 0])
            for shelf, passage in found:
                if quote := shelf.testified(passage):
                    yield quote
