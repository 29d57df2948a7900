"""Files for other tools: a split's training reviews and queries out, and their ranked lists back in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from saywhy.arrays import Array, turns
from saywhy.data import as_id, read_table, write_table
from saywhy.errors import SaywhyError
from saywhy.evaluation.fold import Fold
from saywhy.plurals import counted


def write_fold(fold: Fold, folder: Path) -> None:
    """Write a fold's training reviews, catalogue and queries, without the held-out items."""
    folder.mkdir(parents=True, exist_ok=True)
    write_table(fold.train.collect(), folder / "train.parquet")
    write_table(fold.corpus.catalog.table, folder / "items.parquet")
    write_table(fold.queries, folder / "queries.parquet")


@dataclass(frozen=True)
class ExternalLists:
    """Another tool's lists for the queries of `saywhy split`."""

    name: str
    table: pl.DataFrame  # `query` and `item`, with each query's items best first

    @classmethod
    def read(cls, name: str, source: Any) -> Self:
        """Read a table of `query` and `item`, ordered by its `rank`, or else `score`, or else its rows."""
        table = read_table(source)
        table = table.rename({column: column.strip().lower() for column in table.columns})
        if missing := {"query", "item"} - {*table.columns}:
            raise SaywhyError(f"the lists of {name} have no column {min(missing)!r}")
        if by := next((column for column in ("rank", "score") if column in table.columns), None):
            order = table[by].cast(pl.Float64, strict=False).fill_nan(None)
            if order.has_nulls():
                raise SaywhyError(f"the lists of {name} have a {by} that is not a number")
            table = table.with_columns(order).sort(by, descending=by == "score", maintain_order=True)
        table = table.select("query", "item")
        if table.null_count().sum_horizontal().item():
            raise SaywhyError(f"the lists of {name} have a row with no query or no item")
        table = pl.DataFrame([_ids(column) for column in table])
        if (repeated := table.is_duplicated()).any():
            query, item = table.filter(repeated).row(0)
            raise SaywhyError(f"the lists of {name} give item {item!r} twice for query {query!r}")
        return cls(name, table)

    def ranked(self, fold: Fold, n: int) -> Array:
        """The lists as queries × n item codes, padded with -1, less each user's training items."""
        numbered = fold.queries.select("query").with_row_index("row")
        table = self.table.join(numbered, "query", maintain_order="left").sort("row", maintain_order=True)
        if table.is_empty():
            raise SaywhyError(
                f"the lists of {self.name} answer none of the queries, such as {numbered['query'][0]!r}; "
                "give `evaluate` the same reviews and options as `split`, and the lists of every fold"
            )
        corpus = fold.histories(fold.corpus)
        row, item = table["row"].to_numpy(), corpus.catalog.codes(table["item"])
        reviewed = (corpus.user * np.int64(corpus.n_items) + corpus.records.item)[corpus.user >= 0]
        unseen = (item < 0) | ~np.isin(fold.users[row] * np.int64(corpus.n_items) + item, reviewed)
        row, item = row[unseen], item[unseen]
        lists, place = np.full((len(numbered), n), -1, np.int32), turns(row)
        lists[row[place < n], place[place < n]] = item[place < n]
        return lists

    def notes(self, queries: Sequence[pl.Series], items: pl.Series, n: int) -> Iterator[str]:
        """Warnings of missing or short lists and unknown items, given each fold's query ids."""
        asked, lengths = pl.concat(queries), self.table["query"].value_counts()
        if len(foreign := lengths.filter(~pl.col("query").is_in(asked.implode()))):
            raise SaywhyError(f"the lists of {self.name} answer an unknown query, {foreign['query'].min()!r}")
        if absent := len(asked) - len(lengths):
            yield f"{self.name} has no list for {absent:,} of {len(asked):,} queries, which are misses."
        if short := len(lengths.filter(pl.col("count") < n)):
            yield f"{self.name} has {counted(short, 'list')} of fewer than {n} items."
        if unknown := len(self.table.filter(~pl.col("item").is_in(items.implode()))):
            yield f"{self.name} lists an item that is not in the catalogue {counted(unknown, 'time')}."


def _ids(column: pl.Series) -> pl.Series:
    values = column.unique()
    return column.replace_strict(values, [as_id(value) for value in values], return_dtype=pl.String)
