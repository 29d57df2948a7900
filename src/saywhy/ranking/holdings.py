"""What a model answers from at one moment."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from saywhy.arrays import Array
from saywhy.data import Catalog, as_id
from saywhy.errors import UnknownError
from saywhy.mining import Domain
from saywhy.ranking.filters import Filters
from saywhy.ranking.knowledge import Knowledge
from saywhy.ranking.shelf import Shelf
from saywhy.ranking.words.request import Requests


@dataclass(frozen=True)
class Stock:
    """The items on offer: the fitted ones as they have been changed, and then later ones."""

    knowledge: Knowledge
    catalog: Catalog

    @cached_property
    def filters(self) -> Filters:
        return Filters(self.catalog)

    @cached_property
    def requests(self) -> Requests:
        known = self.knowledge
        return Requests(known.words, known.vocabulary, known.miner.domain, self.catalog, known.shelf)


@dataclass(frozen=True)
class Holdings:
    """What was learned, with the items and reviews that came since."""

    method: str
    scale: tuple[float, float]
    stock: Stock
    shelves: tuple[Shelf, ...]  # The fitted reviews, and then later ones.

    @property
    def knowledge(self) -> Knowledge:
        return self.stock.knowledge

    @property
    def catalog(self) -> Catalog:
        return self.stock.catalog

    @property
    def domain(self) -> Domain:
        return self.stock.knowledge.miner.domain

    @cached_property
    def fitted_items(self) -> int:
        return len(self.knowledge.catalog)

    def code(self, item: str | int) -> int:
        code = self.catalog.code.get(as_id(item))
        if code is None:
            raise UnknownError(f"unknown item {as_id(item)!r}")
        return code

    def widen(self, scores: Array) -> Array:
        """Give the items that came after the fit the mean of each row."""
        if later := len(self.catalog.ids) - scores.shape[1]:
            return np.hstack([scores, scores.mean(axis=1, keepdims=True).repeat(later, axis=1)])
        return scores
