"""What an evaluation compares, and on which reviews."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from datetime import date
from typing import Annotated, Any, Literal

import numpy as np
import polars as pl
from annotated_types import Ge, Interval, Len
from pydantic import TypeAdapter, ValidationError

from saywhy import limits
from saywhy.arrays import Array
from saywhy.data import Reviews, splits
from saywhy.errors import SaywhyError
from saywhy.index.corpus import LIKED
from saywhy.methods import DEFAULT_METHOD

BASELINE = "popular"
Protocol = Literal["per-user", "k-fold", "time"]
Liked = Literal["stars", "own-mean"]
Length = Annotated[int, Interval(ge=1, le=limits.LIST_LENGTH)]


@dataclass(frozen=True)
class Plan:
    methods: tuple[str, ...] = (DEFAULT_METHOD, "ease", "contextual")
    lists: tuple[str, ...] = ()  # The names of other tools' lists.
    pairs: tuple[tuple[str, str], ...] = ()  # To test; by default the first method against each other.
    protocol: Protocol = "per-user"
    folds: Annotated[int, Interval(ge=2, le=20)] = 5
    cutoff: Annotated[float, Interval(gt=0, lt=1)] | date = 0.8
    liked: Liked = "stars"
    contexts: bool = True  # Whether a query tells the contexts of its held-out review.
    lengths: Annotated[tuple[Length, ...], Len(1, 20)] = (5, 10, 15)
    min_sentences: Annotated[int, Ge(0)] = 0
    min_user_reviews: Annotated[int, Ge(0)] = 0
    min_item_reviews: Annotated[int, Ge(0)] = 0
    sample: Annotated[int, Ge(1)] | None = None  # The most users to test in each split.
    shuffle_text: bool = False
    seed: Annotated[int, Ge(0)] = 0

    def changed(self, settings: Mapping[str, Any]) -> "Plan":
        """This plan with those of a user's settings that are its fields and not None, checked."""
        said = {name: settings[name] for name in vars(self) if settings.get(name) is not None}
        try:
            plan = TypeAdapter(Plan).validate_python(asdict(self) | said)
        except ValidationError as error:
            problems = error.errors()
            name = problems[0]["loc"][0]
            causes = dict.fromkeys(problem["msg"] for problem in problems if problem["loc"][0] == name)
            raise SaywhyError(f"{name}: {'; or: '.join(causes)}") from None
        for name, protocol in [("folds", "k-fold"), ("cutoff", "time")]:
            if name in said and plan.protocol != protocol:
                raise SaywhyError(f"{name} is a setting of the {protocol} protocol, not of {plan.protocol}")
        if taken := {*plan.lists} & {*plan.compared}:
            raise SaywhyError(f"lists: {min(taken)!r} is the name of a method; choose another")
        if unknown := {method for pair in plan.pairs for method in pair} - {*plan.compared, *plan.lists}:
            raise SaywhyError(f"pairs: {min(unknown)!r} is not among the methods")
        return replace(plan, lengths=tuple(sorted({*plan.lengths})))

    @property
    def compared(self) -> list[str]:
        return list(dict.fromkeys([*self.methods, BASELINE]))

    @property
    def headline(self) -> int:
        """The list length that a summary shows."""
        return min(self.lengths, key=lambda n: abs(n - 10))

    def clean(self, reviews: Reviews) -> Reviews:
        """Section 5.1's cleaning: short reviews go, then users with few, then items with few."""
        if self.min_sentences:
            from saywhy.text.tokenize import tokenize

            counts = [np.diff(tokenize(part()["text"]).text_bounds) for part in reviews.partitions]
            reviews = reviews.filter(np.concatenate(counts) >= self.min_sentences)
        for name, least in [("user", self.min_user_reviews), ("item", self.min_item_reviews)]:
            if least:
                count = pl.col(name).count().over(name)
                reviews = reviews.filter(reviews.table.select(count >= least).to_series().to_numpy())
        return reviews

    def split(self, reviews: Reviews) -> list[splits.Split]:
        liked = self._likes(reviews)
        if self.protocol == "k-fold":
            return splits.k_fold(reviews, liked, self.folds, self.seed)
        if self.protocol == "time":
            return [splits.at_date(reviews, liked, self.cutoff)]
        return [splits.per_user(reviews, liked, self.seed)]

    def _likes(self, reviews: Reviews) -> Array:
        """A mask of the liked reviews. One with no rating counts as a like."""
        rating = pl.col("rating").cast(pl.Float64)
        liked = rating >= LIKED
        if self.liked == "own-mean":
            liked = ((rating > rating.mean()) | (rating.min() == rating.max())).over("user")
        return reviews.table.select(rating.is_null() | liked).to_series().to_numpy()
