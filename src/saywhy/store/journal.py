"""What a model was told after its fit, in SQLite: versions of reviews, changes to items, and erasures."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any, NamedTuple

import polars as pl

from saywhy.store.database import LISTED, Database
from saywhy.store.tombstones import KINDS, Erased, Tombstones, content_digests, digest
from saywhy.store.versions import COLUMNS, REPLACED, Version

NAMES = ", ".join(COLUMNS)
SPAN, LAST = "number > ? AND number <= ?", 2**62


class Marks(NamedTuple):
    """How far each table has come. A mark changes with every write to its table."""

    reviews: int = 0  # The highest number ever given to a row
    items: int = 0
    erasures: int = 0
    withheld: int = 0
    is_erasing: bool = False  # Whether some file may still hold what was erased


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

    def marks(self) -> Marks:
        rows = self._read(
            "SELECT (SELECT seq FROM sqlite_sequence WHERE name = 'reviews'), "
            "(SELECT seq FROM sqlite_sequence WHERE name = 'items'), (SELECT count(*) FROM erasures), "
            "(SELECT count(*) FROM withheld), EXISTS (SELECT 1 FROM erasures WHERE id IS NOT NULL)"
        )
        return Marks(*(mark or 0 for row in rows for mark in row))  # type: ignore[arg-type]

    def entries(self, after: int, through: int = LAST) -> pl.DataFrame:
        """The `number` and `review` of each version in a span."""
        rows = self._read(f"SELECT number, review FROM reviews WHERE {SPAN} ORDER BY number", after, through)
        return pl.DataFrame(rows, {"number": pl.Int64, "review": pl.String}, orient="row")

    def versions(self, after: int, through: int) -> pl.DataFrame:
        """The versions in a span, each with its `number`."""
        rows = self._read(f"SELECT {NAMES}, number FROM reviews WHERE {SPAN} ORDER BY number", after, through)
        return pl.DataFrame(rows, {**COLUMNS, "number": pl.Int64}, orient="row")

    def count(self, after: int, through: int) -> int:
        return sum(n for (n,) in self._read(f"SELECT count(*) FROM reviews WHERE {SPAN}", after, through))

    def replaced(self, reviews: Iterable[str]) -> list[int]:
        """The numbers of these reviews' replaced versions."""
        query = f"SELECT number FROM reviews WHERE review {LISTED} AND status = ?"
        return [number for (number,) in self._read(query, json.dumps([*reviews]), REPLACED)]

    def holding(self, reviews: pl.Series) -> pl.Series:
        """Those of these ids that it has a version of."""
        rows = self._read(
            f"SELECT DISTINCT review FROM reviews WHERE review {LISTED}", json.dumps([*reviews])
        )
        return pl.Series([review for (review,) in rows], dtype=pl.String)

    def changed(self, reviews_after: int, items_after: int) -> int:
        """How many reviews and items have later entries."""
        query = (
            "SELECT count(DISTINCT review) FROM reviews INDEXED BY reviews_by_id WHERE number > ? "
            "UNION ALL SELECT count(DISTINCT item) FROM items WHERE number > ?"
        )
        return sum(count for (count,) in self._read(query, reviews_after, items_after))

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

    def changed_among(self, items: Iterable[str], after: int) -> set[str]:
        """Those of these items that have a later change."""
        query = f"SELECT item FROM items WHERE item {LISTED} AND +number > ?"
        return {item for (item,) in self._read(query, json.dumps([*items]), after)}

    def item_changes(self, after: int = 0, through: int = LAST) -> list[tuple[str, str, Any]]:
        query = f"SELECT item, field, value FROM items WHERE {SPAN} ORDER BY number"
        return [(item, field, json.loads(value)) for item, field, value in self._read(query, after, through)]

    def erase(self, erased: Erased) -> None:
        """Record erasures as unfinished, and delete what the journal holds of them."""
        with self.writing() as db:
            where = " OR ".join(f"{kind} {LISTED}" for kind in KINDS)
            ids = [json.dumps(list(erased[kind])) for kind in KINDS]
            gone = [Version(*row) for row in db.execute(f"SELECT {NAMES} FROM reviews WHERE {where}", ids)]
            # An earlier version of each, here or in a generation, may name no user or have another id.
            reviews = erased["review"] | {version.review for version in gone} | _renamed(db, gone)
            named = erased | {"review": reviews}
            rows = [(digest(kind, id), kind, id) for kind in KINDS for id in named[kind]]
            db.executemany("REPLACE INTO erasures VALUES (?, ?, ?)", rows)
            _bury(db, [version for version in gone if version.item not in erased["item"]])
            db.execute(f"DELETE FROM reviews WHERE review {LISTED}", [json.dumps([*reviews])])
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


def _renamed(db: sqlite3.Connection, versions: list[Version]) -> set[str]:
    """The ids that these versions had before the site gave them its own."""
    query = (
        f"SELECT review, user, item, digest FROM reviews AS old WHERE digest {LISTED} "
        "AND NOT EXISTS (SELECT 1 FROM reviews WHERE review = old.review AND status != ?)"
    )
    keys = {(version.user, version.item, version.digest) for version in versions}
    rows = db.execute(query, [json.dumps([key[-1] for key in keys]), REPLACED]) if keys else ()
    return {row[0] for row in rows if row[1:] in keys}


def _bury(db: sqlite3.Connection, erased: list[Version]) -> None:
    db.executemany("INSERT OR IGNORE INTO erasures VALUES (?, ?, NULL)", content_digests(erased))
