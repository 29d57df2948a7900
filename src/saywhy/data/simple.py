"""Tables with saywhy's own column names."""

import hashlib
from pathlib import Path
from typing import Any

import polars as pl

from saywhy.data.catalog import Catalog
from saywhy.data.reviews import SCHEMA, TEXT_SCHEMA, Reviews


def as_id(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def read_table(source: Any) -> pl.DataFrame:
    if isinstance(source, str | Path):
        suffix = Path(source).suffix
        if suffix == ".parquet":
            return pl.read_parquet(source)
        return pl.read_csv(source, infer_schema=False) if suffix == ".csv" else pl.read_ndjson(source)
    if isinstance(source, list) and source and not isinstance(source[0], dict):
        return pl.concat([read_table(part) for part in source], how="diagonal_relaxed")
    return pl.DataFrame(source)


def write_table(frame: pl.DataFrame, path: str | Path) -> None:
    if Path(path).suffix == ".parquet":
        frame.write_parquet(path)
    else:
        frame.with_columns(pl.col(pl.List(pl.String)).list.join(",")).write_csv(path)


def read_texts(sources: Any, columns: Any = None, query: str | None = None) -> Reviews:
    frame = read_table(sources).rename({name: role for role, name in (columns or {}).items()})
    frame = frame.select(
        (pl.col(role) if role in frame else pl.lit(None)).cast(dtype).alias(role)
        for role, dtype in {**SCHEMA, **TEXT_SCHEMA}.items()
    )
    rows = frame.select("review", "user", "item", "text").iter_rows()
    ids = [row[0] or hashlib.sha256(repr(row).encode()).hexdigest()[:16] for row in rows]
    return Reviews.of(frame.with_columns(pl.col("item").fill_null(""), review=pl.Series(ids)))


def read_reviews(sources: Any, columns: Any = None, scale: Any = None, query: str | None = None) -> Reviews:
    reviews = read_texts(sources, columns, query)
    return reviews.filter(reviews.table["review"].is_first_distinct().to_numpy())


def read_items(source: Any) -> pl.DataFrame:
    table = read_table(source).with_columns(pl.col("item").cast(pl.String))
    table = table.with_columns(pl.selectors.numeric().cast(pl.Float64))
    return table if "name" in table else table.with_columns(name=pl.lit(None, pl.String))


def read_catalog(items: Any, reviews: Reviews) -> Catalog:
    reviewed = reviews.table.select("item").unique()
    listed = read_items(reviewed if items is None else items)
    return Catalog(listed.join(reviewed, on="item", how="full", coalesce=True).sort("item"))
