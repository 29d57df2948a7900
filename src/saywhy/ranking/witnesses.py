"""The testimony about a few items, gathered from every shelf."""

from collections.abc import Iterator, Sequence

import numpy as np

from saywhy.arrays import Array
from saywhy.ranking.results import Passage, Quote
from saywhy.ranking.shelf import Shelf
from saywhy.ranking.testimony import cell_keys


class Witnesses:
    """A cell is an (item, context, aspect) index into the items and contexts given here."""

    def __init__(self, shelves: Sequence[Shelf], items: Array, contexts: list[int], aspects: int) -> None:
        keys = cell_keys(np.array(contexts)[:, None], items[:, None, None], np.arange(aspects))
        self._rows = [(shelf, shelf.testimony.cells(keys)) for shelf in shelves]
        self.counts: Array = np.sum([shelf.testimony.counts[rows] for shelf, rows in self._rows], axis=0)

    def quotes(self, cell: tuple[int, int, int], side: int, newest_first: bool = False) -> Iterator[Quote]:
        """A cell's praise or complaints, best first. A sentence may come more than once."""
        found = []
        for shelf, rows in reversed(self._rows):
            testimony = shelf.testimony
            for passage in testimony.quotes[rows[cell], side].tolist():
                if passage >= 0:
                    found.append((testimony.passages[passage].tolist(), shelf))
        if len(self._rows) > 1 and not newest_first:
            found.sort(key=lambda candidate: -candidate[0][0])
        for (_, review, start, end, first, last), shelf in found:
            if quote := shelf.quote(Passage(review, start, end, ((first, last),))):
                yield quote
