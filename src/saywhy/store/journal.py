"""What a model was told after its fit, in SQLite: versions of reviews, changes to items, and erasures."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any

import polars as pl

from saywhy.store.database import LISTED, Database
from saywhy.store.tombstones import KINDS, Erased, Tombstones, content_digests, digest
from saywhy.store.versions import COLUMNS, LIVE, REPLACED, Version

NAMES = ", ".join(COLUMNS)


class Journal(Database):
    """Versions of reviews, changes to items, and erasures."""

    TABLES = """
    CREATE TABLE IF NOT EXISTS reviews (
        number INTEGER PRIMARY KEY AUTOINCREMENT, review TEXT, user TEXT, item TEXT,
        rating REAL, time INTEGER, context TEXT, title TEXT, text TEXT, status TEXT, digest TEXT);
    CREATE INDEX IF NOT EXISTS reviews_by_id ON reviews (review);
    CREATE INDEX IF NOT EXISTS reviews_by_user ON reviews (user);
    CREATE TABLE IF NOT EXISTS items (
        number INTEGER PRIMARY KEY AUTOINCREMENT, item TEXT, field TEXT, value TEXT, UNIQUE (item, field));
    -- `id` is cleared once the files are clean. The digest stays, to keep the thing out.
    CREATE TABLE IF NOT EXISTS erasures (digest BLOB PRIMARY KEY, kind TEXT, id TEXT);
    CREATE TABLE IF NOT EXISTS withheld (digest BLOB PRIMARY KEY);
CREATE INDEX IF NOT EXISTS unfinished ON erasures (kind, id) WHERE id IS NOT NULL;
    """

    def last_number(self, table: str) -> int:
        """The highest number ever given to a row of `reviews` or of `items`."""
        return max(
            (n for (n,) in self._read("SELECT seq FROM sqlite_sequence WHERE name = ?", table)), default=0
        )

    def entries(self, after: int) -> pl.DataFrame:
        """The `number`, `review` and `item` of each later version, and whether it is `live`."""
        rows = self._read(
            "SELECT number, review, item, status = ? FROM reviews WHERE number > ? ORDER BY number",
            LIVE,
            after,
        )
        schema = {"number": pl.Int64, "review": pl.String, "item": pl.String, "live": pl.Boolean}
        return pl.DataFrame(rows, schema, orient="row")

    def versions(self, first: int, last: int) -> pl.DataFrame:
        rows = self._read(
            f"SELECT {NAMES} FROM reviews WHERE number BETWEEN ? AND ? ORDER BY number", first, last
        )
        return pl.DataFrame(rows, COLUMNS, orient="row")

    def versions_about(self, reviews: list[str], users: list[str], after: int) -> list[Version]:
        """The later versions of these reviews, and of any by these users."""
        # The pluses keep SQLite from scanning by number, in place of using the two indexes.
        about = f"+number > ? AND (review {LISTED} OR user {LISTED})"
        query = f"SELECT {NAMES} FROM reviews WHERE {about} ORDER BY +number"
        return [Version(*row) for row in self._read(query, after, json.dumps(reviews), json.dumps(users))]

    @staticmethod
    def add_versions(db: sqlite3.Connection, versions: Iterable[Version]) -> None:
        """Store each in place of its review's earlier versions, which lose their content."""
        blank = "status = ?, rating = NULL, context = NULL, title = NULL, text = NULL"
        for version in versions:
            db.execute(f"UPDATE reviews SET {blank} WHERE review = ?", (REPLACED, version.review))
            db.execute(f"INSERT INTO reviews ({NAMES}) VALUES ({', '.join('?' * len(COLUMNS))})", version.row)

    def change_items(self, changes: Iterable[tuple[str, str, Any]]) -> None:
        """Each change is an item, a field and its new value."""
        with self.writing() as db:
            db.executemany(
                "REPLACE INTO items (item, field, value) SELECT ?, ?, ? "
                "WHERE NOT EXISTS (SELECT 1 FROM erasures WHERE digest = ?)",
                ((item, field, json.dumps(value), digest("item", item)) for item, field, value in changes),
            )

    def changed_items(self, after: int) -> tuple[int, int]:
        """The number of the latest change to an item, and how many items have later changes."""
        query = "SELECT coalesce(max(number), 0), count(DISTINCT item) FROM items WHERE number > ?"
        return next(iter(self._read(query, after)), (0, 0))

    def item_changes(self, after: int = 0, through: int = 2**62) -> list[tuple[str, str, Any]]:
        query = "SELECT item, field, value FROM items WHERE number > ? AND number <= ? ORDER BY number"
        return [(item, field, json.loads(value)) for item, field, value in self._read(query, after, through)]

    def erase(self, erased: Erased) -> None:
        """Record erasures as unfinished, and delete what the journal holds of them."""
        with self.writing() as db:
            rows = [(digest(kind, id), kind, id) for kind, ids in erased.items() for id in ids]
            db.executemany("REPLACE INTO erasures VALUES (?, ?, ?)", rows)
            where = " OR ".join(f"{kind} {LISTED}" for kind in KINDS)
            ids = [json.dumps(list(erased[kind])) for kind in KINDS]
            gone = [Version(*row) for row in db.execute(f"SELECT {NAMES} FROM reviews WHERE {where}", ids)]
            # A generation may hold an earlier version of each, which names no user.
            reviews = [(digest("review", version.review), "review", version.review) for version in gone]
            db.executemany("REPLACE INTO erasures VALUES (?, ?, ?)", reviews)
            _bury(db, [version for version in gone if version.item not in erased["item"]])
            db.execute(f"DELETE FROM reviews WHERE {where}", ids)
            db.execute(f"DELETE FROM items WHERE item {LISTED}", ids[-1:])

    def ids(self) -> pl.DataFrame:
        """Every `review`, `user` and `item` that the journal names."""
        rows = self._read("SELECT review, user, item FROM reviews UNION SELECT NULL, NULL, item FROM items")
        return pl.DataFrame(rows, dict.fromkeys(KINDS, pl.String), orient="row")

    def bury(self, erased: list[Version]) -> None:
        """Keep these reviews out by their content too."""
        if erased:
            with self.writing() as db:
                _bury(db, erased)

    def withhold(self, digests: Iterable[bytes]) -> None:
        with self.writing() as db:
            db.executemany("INSERT OR IGNORE INTO withheld VALUES (?)", ((value,) for value in digests))

    def withheld(self) -> frozenset[bytes]:
        return frozenset(value for (value,) in self._read("SELECT digest FROM withheld"))

    def tombstones(self) -> Tombstones:
        return Tombstones(self._read("SELECT kind, digest FROM erasures"))

    def unfinished(self) -> Erased:
        """The erasures that some file may still hold."""
        rows = self._read("SELECT kind, id FROM erasures WHERE id IS NOT NULL")
        return {kind: {id for its_kind, id in rows if its_kind == kind} for kind in KINDS}

    def finish(self, erased: Erased) -> None:
        with self.writing() as db:
            digests = [(digest(kind, id),) for kind, ids in erased.items() for id in ids]
            db.executemany("UPDATE erasures SET id = NULL WHERE digest = ?", digests)
            db.commit()
            db.execute("VACUUM")  # Splitting a page can leave a copy of a row in its unused part.

    def absorb(self, other: "Journal", tables: Iterable[str]) -> None:
        """Take in another journal's rows, with their numbers."""
        if not other._read("SELECT 1"):
            return
        with self.writing(attach=other.path) as db:
            for table in tables:
                db.execute(f"INSERT OR IGNORE INTO main.{table} SELECT * FROM other.{table}")
                if table in ("reviews", "items"):
                    copy_last_number(db, table)


def copy_last_number(db: sqlite3.Connection, table: str) -> None:
    """Go on from the attached journal's last number, whose row may have been erased."""
    db.execute("DELETE FROM main.sqlite_sequence WHERE name = ?", [table])
    db.execute("INSERT INTO main.sqlite_sequence SELECT * FROM other.sqlite_sequence WHERE name = ?", [table])


def _bury(db: sqlite3.Connection, erased: list[Version]) -> None:
    db.executemany("INSERT OR IGNORE INTO erasures VALUES (?, ?, NULL)", content_digests(erased))
