"""Sources as `Reviews`."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from saywhy.data.ids import hexadecimal
from saywhy.data.intake import Intake
from saywhy.data.items import carried_items
from saywhy.data.ratings import STARS, Scale, parse_scale
from saywhy.data.reviews import SCHEMA, TEXT_SCHEMA, Reviews
from saywhy.data.sieve import Sieve
from saywhy.data.spill import Texts
from saywhy.data.times import check_order
from saywhy.errors import SaywhyError


def read_reviews(
    sources: Any,
    columns: Mapping[str, str] | None = None,
    scale: Scale | str | None = None,
    query: str | None = None,
    dates: str | None = None,
    on_disk: bool = False,
) -> Reviews:
    """Reviews from a path, a folder, "-", a database URL, a table, a list of dicts, or a list of those.

    `columns` names the column of a role, or "" for none. `dates` is "day-first" or "month-first".
    `on_disk` keeps all text in temporary files, which other processes can read.
    """
    given = parse_scale(scale)
    check_order(dates)
    intake = Intake(texts=Texts(on_disk))
    intake.read(sources, columns, query, text_only=False)
    if not intake.batches:
        return Reviews.of(pl.Schema(SCHEMA | TEXT_SCHEMA).to_frame())
    sieve = Sieve(intake)
    sieve.drop_unusable()
    if not len(sieve.rows):
        raise SaywhyError(f"no usable reviews. {'; '.join(sieve.report)}")
    found = sieve.settle_ratings(given)
    sieve.settle_times(dates)
    ids = sieve.drop_repeats()

    table = _in_schema(sieve.rows.with_columns(review=ids))
    items = carried_items(intake.carried, table["item"], [layout for _, layout in intake.sources])
    report = (*intake.describe(), *sieve.report, f"Kept {len(table):,} of {len(sieve.keep):,} rows")
    return Reviews(table, *intake.texts.partitions(sieve.keep), found, items, report)


def read_texts(sources: Any, columns: Mapping[str, str] | None = None, query: str | None = None) -> Reviews:
    """Every row's text and context, in order, copies and empty rows too.

    A miner can learn from ratings, so they are kept if they can be read. Ids and times are not read.
    """
    intake = Intake()
    intake.read(sources, columns, query, text_only=True)
    if not intake.batches:
        return read_reviews([])
    sieve = Sieve(intake)
    try:
        scale = sieve.settle_ratings(None)
    except SaywhyError as error:
        scale, sieve.rows = STARS, sieve.rows.with_columns(rating=None)
        sieve.report.append(f"Ratings were not read: {error}")
    ids = hexadecimal(sieve.rows["hash"].to_numpy())
    table = _in_schema(sieve.rows.with_columns(review=ids, item=pl.lit(""), time=None))
    report = (*intake.describe(), *sieve.report)
    return Reviews(table, *intake.texts.partitions(sieve.keep), scale, report=report)


def _in_schema(rows: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([rows[name].cast(dtype).rechunk() for name, dtype in SCHEMA.items()])
