"""A model's state at one moment: what was fitted, and the items and reviews that came since."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.data import Catalog, as_id
from saywhy.errors import UnknownError
from saywhy.index.segment import Segment
from saywhy.mining import Domain
from saywhy.ranking.filters import Filters
from saywhy.ranking.fitted import FittedModel
from saywhy.ranking.geo import Coordinates
from saywhy.ranking.ratings import ItemRatings
from saywhy.search.labels import Labels
from saywhy.search.request import Searcher


@dataclass(frozen=True)
class Inventory:
    """The items on offer: the fitted ones as they have been changed, and then later ones."""

    fitted: FittedModel
    catalog: Catalog

    @cached_property
    def coordinates(self) -> Coordinates:
        return Coordinates(self.catalog)

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.catalog)

    def with_numbers(self, catalog: Catalog) -> "Inventory":
        """For the same items with the same text in every field, whose words are not indexed again."""
        new = Inventory(self.fitted, catalog)
        if "labels" in vars(self):
            vars(new)["labels"] = self.labels.with_numbers(catalog)
        return new


@dataclass(frozen=True)
class ModelState:
    """What was learned, with the items and reviews that came since."""

    method: str
    scale: tuple[float, float]
    inventory: Inventory
    segments: tuple[Segment, ...]  # The fitted reviews, and then later ones.
    discounted: tuple[Segment, ...]  # Reviews that count only in their writers' histories
    fitted_at: datetime
    count_pending: Callable[[], int] = lambda: 0
    # Gives the events that the folder has received of these users, if any.
    later_events: Callable[[list[str]], pl.DataFrame | None] = lambda users: None
    # What `explain/` keeps of the `unchanged` items. Later states share it, until a quote is withheld.
    lasting: dict[Any, Any] = field(default_factory=dict, compare=False, repr=False)

    def with_inventory(self, inventory: Inventory) -> Self:
        """A copy with changed items, which keeps what it has worked out from the reviews alone."""
        new = replace(self, inventory=inventory)
        if len(inventory.catalog) == len(self.catalog):
            vars(new).update(ratings=self.ratings, unchanged=self.unchanged, explained=self.explained)
        return new

    @cached_property
    def pending(self) -> int:
        """How many reviews and items have changed since the fit."""
        return self.count_pending()

    @cached_property
    def all_segments(self) -> tuple[Segment, ...]:
        return self.segments + self.discounted

    @property
    def fitted(self) -> FittedModel:
        return self.inventory.fitted

    @property
    def catalog(self) -> Catalog:
        return self.inventory.catalog

    @property
    def domain(self) -> Domain:
        return self.inventory.fitted.miner.domain

    @cached_property
    def fitted_items(self) -> int:
        return len(self.fitted.catalog)

    @cached_property
    def ratings(self) -> ItemRatings:
        return ItemRatings.of(self.segments, self.discounted, len(self.catalog))

    @cached_property
    def unchanged(self) -> Array:
        """A mask of the items whose reviews are still those of the fit."""
        return self.fitted.highlights.holds(self.segments, len(self.catalog))

    @cached_property
    def explained(self) -> dict[Any, Any]:
        """What `explain/` keeps of the other items and of all reviews, for as long as this state stands."""
        return {}

    @cached_property
    def filters(self) -> Filters:
        return Filters(self.ratings.added_to(self.catalog))

    @cached_property
    def searcher(self) -> Searcher:
        fitted, labels = self.fitted, self.inventory.labels
        return Searcher(
            self.segments, fitted.word_vectors, fitted.embeddings, self.domain, labels, self.filters.table
        )

    def code(self, item: str | int) -> int:
        code = self.catalog.code.get(as_id(item))
        if code is None:
            raise UnknownError(f"unknown item {as_id(item)!r}")
        return code

    def widen(self, scores: Array) -> Array:
        """Scores with a column for each item that came after the fit, which holds the mean of its row."""
        if later := len(self.catalog.ids) - scores.shape[1]:
            return np.hstack([scores, scores.mean(axis=1, keepdims=True).repeat(later, axis=1)])
        return scores
