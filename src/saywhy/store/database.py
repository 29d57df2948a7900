"""A SQLite file of a model's folder, which several processes share."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar

from saywhy.errors import StorageError
from saywhy.store import files

LISTED = "IN (SELECT value FROM json_each(?))"


class Database:
    """The file appears at the first write. A write has reached the disk when it returns."""

    TABLES: ClassVar[str]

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

    @contextmanager
    def writing(self, attach: Path | None = None) -> Iterator[sqlite3.Connection]:
        """One transaction. Until it writes, other methods may read, and no other writer interferes."""
        with suppress(OSError):  # It exists, or SQLite will name the cause.
            files.create_empty(self.path)
        try:
            with closing(sqlite3.connect(self.path, timeout=60)) as db:
                # A rollback journal, unlike a write-ahead log, leaves no old pages behind after a commit.
                db.executescript("PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON")
                if not db.execute("PRAGMA user_version").fetchone()[0]:
                    db.executescript(f"BEGIN IMMEDIATE; {self.TABLES} PRAGMA user_version = 2; COMMIT")
                if attach:
                    db.execute("ATTACH ? AS other", (str(attach),))
                db.execute("BEGIN IMMEDIATE")
                yield db
                db.commit()
        except sqlite3.Error as error:
            raise self._failure(error) from error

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

    def _failure(self, error: sqlite3.Error) -> StorageError:
        return StorageError(f"cannot use the model's journal {self.path}: {error}")
