"""What a model knows of a user, a context, and itself."""

import datetime
from dataclasses import dataclass

import numpy as np
import polars as pl

from saywhy import limits
from saywhy.data import as_id
from saywhy.errors import SaywhyError, UnknownError
from saywhy.explain.notebook import Displayed
from saywhy.ranking.histories import gather
from saywhy.ranking.query import Id, Query, check_length
from saywhy.ranking.resolved import ResolvedQuery
from saywhy.ranking.state import ModelState
from saywhy.search.names import search_names

LISTED_VALUES = 500


@dataclass(frozen=True)
class Field:
    """Something to filter on: numbers with a range, or values, commonest first."""

    name: str
    values: list[str]
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Summary:
    method: str
    domain: str
    items: int
    reviews: int
    recent: int  # Reviews received since the last fit, and counted in `reviews` too
    fitted_at: datetime.datetime
    pending: int  # Reviews and items that have changed since then, and await a refit
    quality: dict[str, float] | None  # On reviews that the fit held out, if its method does that
    scale: tuple[float, float]
    aspects: list[str]
    topics: list[str]  # The most judged first
    contexts: list[str]
    language: str  # That of most reviews, and so of reasons by default
    fields: list[Field]


@dataclass(frozen=True)
class Match:
    item: str
    name: str


@dataclass(frozen=True)
class Visit:
    item: str
    name: str
    review: str
    rating: float | None
    date: datetime.date | None


@dataclass(frozen=True)
class UserProfile(Displayed):
    user: str
    visits: list[Visit]
    preferences: dict[str, float]  # The stars that one opinion of each aspect is worth to this user
    typical: dict[str, float]


@dataclass(frozen=True)
class ContextProfile(Displayed):
    context: str
    reviews: int
    weights: dict[str, float]  # How much each aspect matters here; 1 is as in other contexts.
    shares: dict[str, float]  # Each aspect's share of the opinions in this context
    usual: dict[str, float]  # and of all opinions.


def summary(state: ModelState) -> Summary:
    domain, table = state.domain, state.catalog.table
    held, fitted = (sum(s.archive.count for s in model.all_segments) for model in (state, state.fitted))
    fields = [_field(column) for column in table.drop("item", "name") if column.count()]
    return Summary(
        method=state.method,
        domain=domain.name,
        items=int(state.catalog.listed.sum()),
        reviews=held,
        recent=held - fitted,
        fitted_at=state.fitted_at,
        pending=state.pending,
        quality=state.fitted.scorer.quality,
        scale=state.scale,
        aspects=[*domain.aspects],
        topics=[*state.fitted.miner.topics],
        contexts=[*domain.contexts],
        language=state.fitted.language,
        fields=fields,
    )


def _field(column: pl.Series) -> Field:
    if column.dtype.is_numeric():
        numbers = column.drop_nulls().to_numpy()
        return Field(column.name, [], float(numbers.min()), float(numbers.max()))
    values = column.explode() if column.dtype == pl.List else column.cast(pl.String)
    counts = (
        values.drop_nulls().alias("value").value_counts().sort("count", "value", descending=[True, False])
    )
    return Field(column.name, counts["value"].head(LISTED_VALUES).to_list())


def search(state: ModelState, name: str, n: int) -> list[Match]:
    """The closest names first."""
    check_length(n)
    if len(name) > limits.REQUEST_CHARACTERS:
        raise SaywhyError(f"the name is over the limit of {limits.REQUEST_CHARACTERS:,} characters")
    found = search_names(state.inventory.labels.names, name)
    found = found[state.catalog.listed[found]][:n].tolist()
    return [Match(state.catalog.ids[item], state.catalog.names[item]) for item in found]


def user(state: ModelState, id: Id) -> UserProfile:
    fitted, catalog, visits = state.fitted, state.catalog, []
    for segment in state.all_segments:
        archive = segment.archive
        for row in segment.rows_of(as_id(id)).tolist():
            code, rating = archive.item[row], round(float(archive.rating[row]), 2)
            stars = None if np.isnan(rating) else rating
            visits.append(
                Visit(catalog.ids[code], catalog.names[code], archive.ids[row], stars, archive.date(row))
            )
    if not visits:
        raise UnknownError(f"user {as_id(id)!r} has no reviews here")
    weights = fitted.population.weights(gather(state, [ResolvedQuery.of(state, Query(id))])[0])[0]
    return UserProfile(as_id(id), visits, *(_by_aspect(state, w) for w in (weights, fitted.population.mean)))


def context(state: ModelState, name: str) -> ContextProfile:
    fitted, domain = state.fitted, state.domain
    index = domain.context_bits([name]).bit_length() - 1
    here, everywhere = fitted.aspect_stats.counts[[index + 1, 0]]
    return ContextProfile(
        context=domain.contexts[index],
        reviews=sum(
            int(np.count_nonzero(segment.records.contexts >> index & 1)) for segment in state.segments
        ),
        weights=_by_aspect(state, fitted.context_weights[:, index]),
        shares=_by_aspect(state, here / max(here.sum(), 1)),
        usual=_by_aspect(state, everywhere / max(everywhere.sum(), 1)),
    )


def _by_aspect(state: ModelState, values: np.ndarray) -> dict[str, float]:
    return dict(zip(state.domain.aspects, values.tolist(), strict=True))
