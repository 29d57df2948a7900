"""Reading sources into `Reviews`."""

import os
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import polars as pl

from saywhy.data.cleaning import RowCleaner
from saywhy.data.formats import SUFFIXES, files_of
from saywhy.data.formats.database import URL
from saywhy.data.ids import hexadecimal
from saywhy.data.items import items_from_reviews
from saywhy.data.ratings import STARS, ModelRatings, Scale, parse_scale
from saywhy.data.raw import RawReviews
from saywhy.data.reviews import SCHEMA, WITHDRAWN_SCHEMA, Reviews
from saywhy.data.spill import TextBuffer
from saywhy.data.times import check_order
from saywhy.errors import SaywhyError
from saywhy.workers import offload, remote, setting


def read_reviews(
    sources: Any,
    columns: Mapping[str, str] | None = None,
    scale: Scale | str | None = None,
    query: str | None = None,
    dates: str | None = None,
    takedowns: bool = False,
    model: ModelRatings | None = None,
) -> Reviews:
    """Reviews from a path, a folder, "-", a database URL, a table, a list of dicts, or a list of those.

    `columns` names the column of a role, or "" for none. `dates` is "day-first" or "month-first".
    With `takedowns`, it is no error if every row is marked as unpublished.
    `model` is what a model that the reviews will join knows of ratings.
    """
    given = parse_scale(scale)
    check_order(dates)
    cluster = remote.get()
    texts, files = TextBuffer().sibling() if cluster else TextBuffer(), cluster and files_of(sources)

    def read(sources: Any) -> Reviews:
        raw = RawReviews(texts=texts)
        raw.read(sources, columns, query)
        return clean(RowCleaner(raw, takedowns), given, dates, model) if raw.batches else Reviews.empty()

    if cluster and files and cluster.can_read([file.path for file in files]):
        return offload(read, files)
    with setting(remote, None):
        return read(sources)


def clean(
    cleaner: RowCleaner, scale: Scale | None, dates: str | None, model: ModelRatings | None = None
) -> Reviews:
    """Run every cleaning step, and return the rows that count, with their ratings, times and ids."""
    raw = cleaner.raw
    cleaner.drop_unusable()
    if not scale:
        cleaner.mark_events(model)
    found = cleaner.parse_ratings(scale or (model.scale if model else None))
    cleaner.parse_withdrawn(dates)
    cleaner.parse_times(dates)
    ids = cleaner.drop_withdrawn(cleaner.drop_repeats())

    table = _in_schema(cleaner.rows.with_columns(review=ids))
    items = items_from_reviews(raw.item_fields, table["item"], raw.sources)
    report = (*raw.describe(), *cleaner.report, f"Kept {len(table):,} of {len(cleaner.keep):,} rows")
    withdrawn, approved = (
        _in_schema(cleaner.withdrawn, WITHDRAWN_SCHEMA),
        ids.filter(cleaner.rows["approved"]),
    )
    return Reviews(table, *raw.texts.partitions(cleaner.keep), found, items, report, withdrawn, approved)


def read_texts(sources: Any, columns: Mapping[str, str] | None = None, query: str | None = None) -> Reviews:
    """Every row's text and context, in order, copies and empty rows too.

    A miner can learn from ratings, so they are kept if they can be read. Ids and times are not read.
    """
    raw = RawReviews(text_only=True)
    raw.read([{"text": text} for text in sources] if _are_texts(sources) else sources, columns, query)
    if not raw.batches:
        return read_reviews([])
    cleaner = RowCleaner(raw)
    try:
        scale = cleaner.parse_ratings(None)
    except SaywhyError as error:
        scale, cleaner.rows = STARS, cleaner.rows.with_columns(rating=None)
        cleaner.report.append(f"Ratings were not read: {error}")
    ids = hexadecimal(cleaner.rows["hash"].to_numpy())
    table = _in_schema(cleaner.rows.with_columns(review=ids, item=pl.lit(""), time=None))
    report = (*raw.describe(), *cleaner.report)
    return Reviews(table, *raw.texts.partitions(cleaner.keep), scale, report=report)


def _are_texts(sources: Any) -> bool:
    """Whether it is a list of strings, of which not all name a table's file, a folder or a database."""
    if not isinstance(sources, list | tuple) or not all(isinstance(source, str | None) for source in sources):
        return False
    files = {
        source for source in sources if source and SUFFIXES.intersection(PurePath(source.lower()).suffixes)
    }
    others = [source for source in sources if source not in files]
    are_sources = all(
        other and (other == "-" or URL.match(other) or os.path.exists(other)) for other in others
    )
    return not (are_sources or any(map(os.path.isfile, files)))


def _in_schema(rows: pl.DataFrame, schema: pl.Schema = SCHEMA) -> pl.DataFrame:
    return pl.DataFrame([rows[name].cast(dtype).rechunk() for name, dtype in schema.items()])
