"""Events: clicks, purchases and other signs that a user took an interest in an item."""

from typing import Any

import polars as pl

from saywhy import limits
from saywhy.data.formats import tables
from saywhy.data.formats.table import ROW, Table, stacked
from saywhy.data.ids import id_column
from saywhy.data.names import key, listed, matches, meanings, roles_of
from saywhy.data.times import check_order, join_times, split_times
from saywhy.data.values import BadValue, refuse
from saywhy.errors import SaywhyError
from saywhy.progress import log

SCHEMA = pl.Schema({"user": pl.String(), "item": pl.String(), "kind": pl.String(), "time": pl.Datetime("ms")})
KIND_NAMES = ("kind", "eventtype", "eventname", "event", "action", "type")
PLAIN_KIND = "event"  # Where the source gives none


def read_events(source: Any, dates: str | None = None) -> pl.DataFrame:
    """A table of SCHEMA from files, frames or a database's `events` table. Only `time` may be null."""
    check_order(dates)
    parts = [_read(table, dates) for table in tables(source, _is_wanted, "SELECT * FROM events")]
    events = pl.concat([SCHEMA.to_frame(), *parts])
    named = events.drop_nulls(["user", "item"])
    if len(named) < len(events):
        log.info(f"Events left out for want of a user or an item: {len(events) - len(named):,}.")
    return latest(named)


def latest(events: pl.DataFrame) -> pl.DataFrame:
    """One row for each user, item and kind, at its latest time, so that an event sent twice counts once."""
    return events.group_by("user", "item", "kind", maintain_order=True).agg(pl.max("time"))


def _is_wanted(name: str) -> bool:
    return key(name) in KIND_NAMES or bool(roles_of(name) & {"user", "item", "time"})


def _read(table: Table, dates: str | None) -> pl.DataFrame:
    if not (batches := list(table.batches)):
        return SCHEMA.to_frame()
    frame = stacked(batches)
    names = [name for name in frame.columns if name != ROW]
    user, item, time = (_column(names, role) for role in ("user", "item", "time"))
    if user is None or item is None:
        raise SaywhyError(f"{table.name}: events need the columns `user` and `item`; it has {listed(names)}")
    kind = next((name for wanted in KIND_NAMES for name in names if key(name) == wanted), None)
    try:
        kinds = id_column(frame[kind], "kind").str.to_lowercase() if kind else pl.Series([None] * len(frame))
        kinds = kinds.cast(pl.String).fill_null(PLAIN_KIND)
        too_many = kinds.is_first_distinct().cum_sum() > limits.EVENT_KINDS
        refuse(too_many, kinds, f"the kind {{}} is past the limit of {limits.EVENT_KINDS} kinds of event")
        times = join_times(*split_times(frame[time]), dates, lenient=True) if time else None
        columns = id_column(frame[user], "user"), id_column(frame[item], "item"), kinds, times
    except BadValue as error:
        raise SaywhyError(f"{table.place(frame[ROW][error.position])}: {error}") from None
    return pl.select(pl.lit(c).alias(name) for name, c in zip(SCHEMA, columns, strict=True)).cast(SCHEMA)


def _column(names: list[str], role: str) -> str | None:
    """The name that suits a role best, if any plainly does."""
    found = ((match, name) for name in names for match in matches(name, role))
    suited = [(match, name) for match, name in found if match.plain or "time" in meanings(name)]
    return min(suited)[1] if suited else None
