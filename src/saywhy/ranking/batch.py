"""Tables of queries in, and tables of lists out, a block at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import polars as pl

from saywhy.arrays import Array, turns
from saywhy.data import as_id, read_table
from saywhy.data.names import key
from saywhy.errors import SaywhyError
from saywhy.matrices import top
from saywhy.methods.base import Spread
from saywhy.progress import log
from saywhy.ranking.filters import TRUTHS
from saywhy.ranking.histories import gather
from saywhy.ranking.lists import rank_resolved
from saywhy.ranking.query import Query, check_length, names
from saywhy.ranking.resolved import ResolvedQuery
from saywhy.ranking.state import ModelState
from saywhy.ranking.steering import Steering
from saywhy.workers import map_in_order

T = TypeVar("T")

COLUMNS = ("query", *(field.name for field in fields(Query) if field.name not in ("n", "reviews", "explain")))
ID_LISTS = {"liked", "disliked", "exclude"}
NUMBERS = {"offset", "within", "diversity"}
LISTS = pl.Schema({"query": pl.String, "rank": pl.Int64, "item": pl.String, "score": pl.Float64})
BATCH_CELLS = 1 << 20  # Queries are scored this many scores at a time,
SHORTLISTED = 100  # or this many queries, where each has a shortlist.


@dataclass(frozen=True)
class Batch:
    """Queries, each with an id: its own, or else its row, from 0."""

    state: ModelState
    ids: list[str]
    queries: list[Query]
    schema: pl.Schema  # Of its lists, which have a `distance` if any query has `near`

    @classmethod
    def read(cls, state: ModelState, source: Any, n: int) -> Self:
        check_length(n)
        ids, queries = [], []
        for number, row in enumerate(_rows(source)):
            said = {name: cell for name, cell in row.items() if name in COLUMNS and cell not in (None, "")}
            ids.append(as_id(said.pop("query", number)))
            keywords = {name: _value(state, name, cell) for name, cell in said.items()}
            queries.append(for_query(ids[-1], Query, n=n, **keywords))
        if len(set(ids)) < len(ids):
            raise SaywhyError(f"two queries have the id {Counter(ids).most_common(1)[0][0]!r}")
        located = any(query.near is not None for query in queries)
        return cls(state, ids, queries, pl.Schema(LISTS | {"distance": pl.Float64}) if located else LISTS)

    def lists(self) -> Iterator[pl.DataFrame]:
        """The lists, without reasons."""
        size = SHORTLISTED if self.state.fitted.scorer.shortlists else BATCH_CELLS // len(self.state.catalog)
        return self.in_blocks(self._rank, size)

    def in_blocks(
        self, answer: Callable[[slice], tuple[pl.DataFrame, int]], size: int
    ) -> Iterator[pl.DataFrame]:
        """One table or more. `answer` gives some queries' lists, and how many of those are not personal."""
        size, cold_starts = max(size, 1), 0
        blocks = [slice(first, first + size) for first in range(0, len(self.queries) or 1, size)]
        for table, impersonal in map_in_order(answer, blocks, "Recommending"):
            cold_starts += impersonal
            yield table
        if cold_starts:
            log.info(f"Queries with no known user or history, whose lists are not personal: {cold_starts:,}.")

    def table(
        self, block: slice, rows: Array, items: Array, scores: Array, distances: Sequence[float | None]
    ) -> pl.DataFrame:
        """Entries in order, each of the query at a row of the block."""
        offsets = np.array([query.offset for query in self.queries[block]], np.int64)
        columns = {
            "query": pl.Series(self.ids[block], dtype=pl.String).gather(rows),
            "rank": offsets[rows] + turns(rows) + 1,
            "item": self.state.catalog.table["item"].gather(items),
            "score": scores,
            "distance": distances,
        }
        return pl.DataFrame({name: columns[name] for name in self.schema}, self.schema)

    def _rank(self, block: slice) -> tuple[pl.DataFrame, int]:
        state, queries = self.state, self.queries[block]
        if not queries:
            return self.schema.to_frame(), 0
        named = zip(self.ids[block], queries, strict=True)
        resolved = [for_query(id, ResolvedQuery.of, state, query) for id, query in named]
        ranker = _one_by_one if state.fitted.scorer.shortlists else _together
        rows, items, scores, impersonal = ranker(state, queries, resolved)
        located = zip(rows.tolist(), items.tolist(), strict=True) if "distance" in self.schema else ()
        distances = [resolved[row].controls.distance(item) for row, item in located]
        return self.table(block, rows, items, scores, distances), impersonal


class Entries(NamedTuple):
    """Several queries' lists, end to end."""

    rows: Array  # The query of each entry
    items: Array
    scores: Array
    impersonal: int  # Queries with no history


def _one_by_one(state: ModelState, queries: list[Query], resolved: list[ResolvedQuery]) -> Entries:
    rankings = map(partial(rank_resolved, state), queries, resolved)
    items, scores, personal = zip(*((r.items, r.breakdown.total, r.personal) for r in rankings), strict=True)
    rows = np.arange(len(items)).repeat([*map(len, items)])
    return Entries(rows, np.concatenate(items), np.concatenate(scores), personal.count(False))


def _together(state: ModelState, queries: list[Query], resolved: list[ResolvedQuery]) -> Entries:
    histories, candidates = gather(state, resolved)
    scores = state.widen(state.fitted.scorer.score(histories))
    for row, query in enumerate(resolved):
        if query.steers:
            scores[row] += Steering.of(state, query, Spread.of(scores[row, : state.fitted_items])).total()
    np.copyto(scores, -np.inf, where=~candidates)
    controls = [query.controls for query in resolved]
    if any(query.offset or query.diversity or query.at_most for query in queries):
        pages = [controls[row].choose(state, scores[row], query) for row, query in enumerate(queries)]
        rows, items = np.arange(len(pages)).repeat([*map(len, pages)]), np.concatenate(pages)
    else:
        rows, items = top(scores, queries[0].n)
    return Entries(rows, items, scores[rows, items], np.diff(histories.bounds).tolist().count(0))


def for_query(id: str, step: Callable[..., T], /, *arguments: Any, **keywords: Any) -> T:
    """Run a step for one query, whose id any error then gives."""
    try:
        return step(*arguments, **keywords)
    except SaywhyError as error:
        raise type(error)(f"query {id!r}: {error}") from None


def _value(state: ModelState, name: str, cell: Any) -> Any:
    """A cell as the keyword's value. What cannot be read stays as it is, for `Query` to refuse."""
    if name in ID_LISTS and isinstance(cell, str) and cell not in state.catalog.code:
        return names(cell)  # Commas part ids, unless the cell is one id that has a comma.
    if name == "include_seen":
        return TRUTHS.get(str(cell).strip().lower(), cell)
    if name in NUMBERS and isinstance(cell, str | float):
        try:
            number = float(cell)
        except ValueError:
            return cell
        return int(number) if number.is_integer() else number
    return cell


def _rows(source: Any) -> Iterator[Mapping[str, Any]]:
    if isinstance(source, list) and all(isinstance(row, Mapping) for row in source):
        return iter(source)
    table = read_table(source)
    for column in COLUMNS:
        if column not in table and (spelled := [name for name in table.columns if key(name) == key(column)]):
            table = table.rename({spelled[0]: column})
    if not set(COLUMNS) & set(table.columns):
        raise SaywhyError(f"the queries have none of the columns {', '.join(COLUMNS)}")
    if unused := [name for name in table.columns if name not in COLUMNS]:
        log.info(f"These columns of the queries are not used: {', '.join(unused)}.")
    return table.iter_rows(named=True)
