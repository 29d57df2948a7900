"""What a model was told after its fit, in SQLite: new reviews, changes to items, and erasures."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from saywhy.data.reviews import SCHEMA, TEXT_SCHEMA, Reviews
from saywhy.errors import SaywhyError, StorageError

KINDS = ("review", "user", "item")
IDENTITY = ("user", "item", "rating", "text")  # What two reviews with one id must share
Erased = dict[str, set[str]]  # Ids, by kind

COLUMNS = pl.Schema({**SCHEMA, **TEXT_SCHEMA})
NAMES = ", ".join(COLUMNS)
TABLES = """
CREATE TABLE IF NOT EXISTS reviews (
    number INTEGER PRIMARY KEY AUTOINCREMENT, review TEXT UNIQUE, user TEXT, item TEXT,
    rating REAL, time INTEGER, context TEXT, title TEXT, text TEXT);
CREATE TABLE IF NOT EXISTS items (
    number INTEGER PRIMARY KEY AUTOINCREMENT, item TEXT, field TEXT, value TEXT, UNIQUE (item, field));
-- `id` is cleared once the files are clean. The digest stays, to keep the thing out.
CREATE TABLE IF NOT EXISTS erasures (digest BLOB PRIMARY KEY, kind TEXT, id TEXT);
"""


class Journal:
    """The file appears at the first write. A write has reached the disk when it returns."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._watcher: sqlite3.Connection | None = None

    def version(self) -> int:
        """A number that changes with each write, by any process. For one thread at a time."""
        try:
            if self._watcher is None:
                if not os.path.exists(self.path):
                    return 0
                self._watcher = sqlite3.connect(self.path, timeout=60, check_same_thread=False)
            return self._watcher.execute("PRAGMA data_version").fetchone()[0]
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def close(self) -> None:
        if self._watcher is not None:
            self._watcher.close()
        self._watcher = None

    __del__ = close

    def add_reviews(self, reviews: pl.DataFrame) -> tuple[int, int]:
        """Gives how many were new, and how many were refused as erased."""
        rows = reviews.select(COLUMNS.names()).with_columns(pl.col("time").dt.epoch("ms")).rows()
        with self.writing() as db:
            erased = _erased_digests(db)
            kept = [row for row in rows if not erased or erased.isdisjoint(map(_digest, KINDS, row))]
            last, marks = db.total_changes, ", ".join("?" * len(COLUMNS))
            for row in kept:
                if not db.execute(f"INSERT OR IGNORE INTO reviews ({NAMES}) VALUES ({marks})", row).rowcount:
                    # Another writer has just stored this id.
                    held = db.execute(f"SELECT {', '.join(IDENTITY)} FROM reviews WHERE review = ?", row[:1])
                    check_same(
                        row[0], [row[COLUMNS.names().index(name)] for name in IDENTITY], held.fetchone()
                    )
            return db.total_changes - last, len(rows) - len(kept)

    def last_review(self) -> int:
        """The highest number ever given to a review."""
        return max(
            (n for (n,) in self._read("SELECT seq FROM sqlite_sequence WHERE name = 'reviews'")), default=0
        )

    def review_numbers(self, after: int) -> list[int]:
        return [
            n for (n,) in self._read("SELECT number FROM reviews WHERE number > ? ORDER BY number", after)
        ]

    def reviews(self, first: int, last: int) -> Reviews:
        rows = self._read(
            f"SELECT {NAMES} FROM reviews WHERE number BETWEEN ? AND ? ORDER BY number", first, last
        )
        return Reviews.of(pl.DataFrame(rows, COLUMNS, orient="row"))

    def reviewed_items(self, after: int) -> list[str]:
        query = "SELECT item FROM reviews WHERE number > ? GROUP BY item ORDER BY min(number)"
        return [item for (item,) in self._read(query, after)]

    def change_items(self, changes: Iterable[tuple[str, str, Any]]) -> None:
        """Each change is an item, a field and its new value."""
        with self.writing() as db:
            erased = _erased_digests(db)
            rows = [
                (i, field, json.dumps(value))
                for i, field, value in changes
                if _digest("item", i) not in erased
            ]
            db.executemany("REPLACE INTO items (item, field, value) VALUES (?, ?, ?)", rows)

    def last_change(self) -> tuple[int, int]:
        """The number of the latest change to an item, and how many changes stand."""
        return next(iter(self._read("SELECT coalesce(max(number), 0), count(*) FROM items")), (0, 0))

    def item_changes(self) -> list[tuple[str, str, Any]]:
        rows = self._read("SELECT item, field, value FROM items ORDER BY number")
        return [(item, field, json.loads(value)) for item, field, value in rows]

    def drop_changes(self, cells: Iterable[tuple[str, str]], through: int) -> None:
        with self.writing() as db:
            rows = ((item, field, through) for item, field in cells)
            db.executemany("DELETE FROM items WHERE item = ? AND field = ? AND number <= ?", rows)

    def erase(self, kind: str, id: str) -> None:
        with self.writing() as db:
            db.execute("REPLACE INTO erasures VALUES (?, ?, ?)", (_digest(kind, id), kind, id))
            _delete_erased(db)

    def unfinished(self) -> Erased:
        """The erasures that the current generation may still hold."""
        rows = self._read("SELECT kind, id FROM erasures WHERE id IS NOT NULL")
        return {kind: {id for its_kind, id in rows if its_kind == kind} for kind in KINDS}

    def finish(self, erased: Erased) -> None:
        digests = [(_digest(kind, id),) for kind, ids in erased.items() for id in ids]
        if digests:
            with self.writing() as db:
                db.executemany("UPDATE erasures SET id = NULL WHERE digest = ?", digests)
                db.commit()
                db.execute("VACUUM")

    def erased_among(self, **ids: Iterable[str]) -> Erased:
        """Which of these ids, given by kind, were ever erased."""
        rows = self._read("SELECT kind, digest FROM erasures")
        kinds, digests = {kind for kind, _ in rows}, {digest for _, digest in rows}
        return {k: {id for id in ids[k] if _digest(k, id) in digests} if k in kinds else set() for k in KINDS}

    def absorb(self, other: "Journal") -> None:
        """Take in all that another journal holds."""
        if not other.path.exists():
            return
        with self.writing(attach=other.path) as db:
            db.execute("INSERT OR IGNORE INTO erasures SELECT * FROM other.erasures")
            db.execute(
                f"INSERT OR IGNORE INTO reviews ({NAMES}) SELECT {NAMES} FROM other.reviews ORDER BY number"
            )
            db.execute("REPLACE INTO items (item, field, value) SELECT item, field, value FROM other.items")
            _delete_erased(db)

    def _read(self, query: str, *values: Any) -> list[Any]:
        if not self.path.exists():
            return []
        try:
            with closing(sqlite3.connect(self.path, timeout=60)) as db:
                # A first write may have made the file but not yet its tables.
                ready = db.execute("PRAGMA user_version").fetchone()[0]
                return db.execute(query, values).fetchall() if ready else []
        except sqlite3.Error as error:
            raise self._failure(error) from error

    @contextmanager
    def writing(self, attach: Path | None = None) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=60)) as db:
                # A rollback journal, unlike a write-ahead log, leaves no old pages behind after a commit.
                db.executescript("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON")
                if not db.execute("PRAGMA user_version").fetchone()[0]:
                    db.executescript(f"BEGIN IMMEDIATE; {TABLES} PRAGMA user_version = 1; COMMIT")
                if attach:
                    db.execute("ATTACH ? AS other", (str(attach),))
                db.execute("BEGIN IMMEDIATE")
                yield db
                db.commit()
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def _failure(self, error: sqlite3.Error) -> StorageError:
        return StorageError(f"cannot use the model's journal {self.path}: {error}")


def check_same(review: str, sent: Iterable[object], held: Iterable[object]) -> None:
    if any((one or None) != (other or None) for one, other in zip(sent, held, strict=True)):
        raise SaywhyError(f"the id {review!r} belongs to a different review; give this one its own id")


def _digest(kind: str, id: str | None) -> bytes:
    return b"" if id is None else hashlib.sha256(f"{kind}:{id}".encode()).digest()


def _erased_digests(db: sqlite3.Connection) -> set[bytes]:
    return {digest for (digest,) in db.execute("SELECT digest FROM erasures")}


def _delete_erased(db: sqlite3.Connection) -> None:
    db.create_function("digest", 2, _digest, deterministic=True)
    for table, kind in [*(("reviews", kind) for kind in KINDS), ("items", "item")]:
        db.execute(
            f"DELETE FROM main.{table} WHERE digest('{kind}', {kind}) IN (SELECT digest FROM main.erasures)"
        )
