"""The events that a model has received. They have a file of their own, so a click disturbs no review."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import polars as pl

from saywhy import limits
from saywhy.data.events import SCHEMA, latest
from saywhy.errors import SaywhyError
from saywhy.store.database import LISTED, Database
from saywhy.store.journal import Journal
from saywhy.store.source import Source
from saywhy.store.tombstones import Erased, Tombstones


class EventLog(Database):
    TABLES = """
    CREATE TABLE IF NOT EXISTS events (
        user TEXT, item TEXT, kind TEXT, time INTEGER, PRIMARY KEY (user, item, kind)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS kinds (kind TEXT PRIMARY KEY);
    """

    may_exist = True  # Whoever watches the folder can spare each query a look for the file.

    def add(self, events: pl.DataFrame, journal: Journal) -> int:
        """Store those whose user and item were not erased, and count them. No time means now."""
        with self.writing() as db:
            # An erasure is recorded before it clears this file, so none can slip between these steps.
            events = _not_erased(events, journal.tombstones())
            db.executemany("INSERT OR IGNORE INTO kinds VALUES (?)", events.select("kind").unique().rows())
            if db.execute("SELECT count(*) FROM kinds").fetchone()[0] > limits.EVENT_KINDS:
                raise SaywhyError(f"a model takes at most {limits.EVENT_KINDS} kinds of event")
            db.executemany(
                "INSERT INTO events VALUES (?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET time = max(time, excluded.time)",
                events.with_columns(pl.col("time").fill_null(_now()).dt.epoch("ms")).iter_rows(),
            )
        return len(events)

    def all(self) -> pl.DataFrame:
        return _frame(self._read("SELECT * FROM events"))

    def of_users(self, users: list[str]) -> pl.DataFrame | None:
        """Their events, or None if they have none."""
        rows = self.may_exist and self._read(f"SELECT * FROM events WHERE user {LISTED}", json.dumps(users))
        return _frame(rows) if rows else None

    def erase(self, erased: Erased) -> None:
        ids = (json.dumps(list(erased[kind])) for kind in ("user", "item"))
        self._delete(f"user {LISTED} OR item {LISTED}", *ids)

    def expire(self, before: datetime) -> None:
        self._delete("time < ?", before.replace(tzinfo=UTC).timestamp() * 1_000)

    def _delete(self, condition: str, *values: object) -> None:
        if self.path.exists():
            with self.writing() as db:
                db.execute(f"DELETE FROM events WHERE {condition}", values)

    def clean(self) -> None:
        """Rewrite the file, since splitting a page can leave a copy of a deleted row in its unused part."""
        if self.path.exists():
            with self.writing() as db:
                db.commit()
                db.execute("VACUUM")


def with_events(source: Source, log: EventLog, journal: Journal) -> Source:
    """The source with the log's events, and without any that were erased or have expired."""
    if (before := expiry(source.recipe.expire_events)) is not None:
        log.expire(before)
    received = log.all()
    events = latest(pl.concat([source.events, received])) if len(received) else source.events
    events = unexpired(_not_erased(events, journal.tombstones()), before)
    return source if events.equals(source.events) else replace(source, events=events)


def expiry(days: float | None) -> datetime | None:
    """The time before which events have expired, if they expire after so many days."""
    if days is not None and not (isinstance(days, int | float) and 0 < days <= limits.EVENT_DAYS):
        raise SaywhyError(
            f"events expire after more than 0 and up to {limits.EVENT_DAYS:,} days, not {days!r}"
        )
    return None if days is None else _now() - timedelta(days)


def unexpired(events: pl.DataFrame, before: datetime | None) -> pl.DataFrame:
    return events if before is None else events.filter((pl.col("time") >= before).fill_null(True))


def _not_erased(events: pl.DataFrame, tombstones: Tombstones) -> pl.DataFrame:
    return events.filter(
        ~(tombstones.among("user", events["user"]) | tombstones.among("item", events["item"]))
    )


def _frame(rows: list[tuple[str, str, str, int]]) -> pl.DataFrame:
    return pl.DataFrame(rows, {**SCHEMA, "time": pl.Int64}, orient="row").cast(SCHEMA)


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
