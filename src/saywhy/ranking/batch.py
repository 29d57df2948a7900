"""Tables of queries in, and tables of lists out."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from saywhy.arrays import turns
from saywhy.data import as_id, read_table
from saywhy.errors import SaywhyError
from saywhy.progress import log
from saywhy.ranking.lists import rank_batch
from saywhy.ranking.query import Query, check_length, names
from saywhy.ranking.state import ModelState

FIELDS = ("query", "user", "context", "text", "where", "care", "liked", "disliked", "exclude")
LISTS = pl.Schema({"query": pl.String, "rank": pl.Int64, "item": pl.String, "score": pl.Float64})


def answer(state: ModelState, source: Any, n: int) -> pl.DataFrame:
    """A query with no id of its own is named by its row, from 0."""
    check_length(n)
    rows = (
        source
        if isinstance(source, list) and all(isinstance(row, Mapping) for row in source)
        else _rows(source)
    )
    labels, queries = [], []
    for number, row in enumerate(rows):
        said = {field: value for field, value in row.items() if field in FIELDS and value not in (None, "")}
        for field in ("liked", "disliked", "exclude"):
            # A cell lists ids with commas, unless it is one id that has a comma.
            if isinstance(said.get(field), str) and said[field] not in state.catalog.code:
                said[field] = names(said[field])
        labels.append(as_id(said.pop("query", number)))
        queries.append(Query(**said))
    if len(set(labels)) < len(labels):
        raise SaywhyError(f"two queries have the id {Counter(labels).most_common(1)[0][0]!r}")
    if not queries:
        return LISTS.to_frame()
    query, item, score = map(np.concatenate, zip(*rank_batch(state, queries, n), strict=True))
    place = turns(query) + 1
    items = state.catalog.table["item"].gather(item)
    return pl.DataFrame(
        {"query": pl.Series(labels).gather(query), "rank": place, "item": items, "score": score}, LISTS
    )


def _rows(source: Any) -> list[dict[str, Any]]:
    table = read_table(source)
    table = table.rename({name: name.strip().lower() for name in table.columns})
    if not set(FIELDS) & set(table.columns):
        raise SaywhyError(f"the queries have none of the columns {', '.join(FIELDS)}")
    if unused := [name for name in table.columns if name not in FIELDS]:
        log.info(f"These columns of the queries are not used: {', '.join(unused)}.")
    return table.to_dicts()
