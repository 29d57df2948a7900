"""The rows of a query, from SQLite or PostgreSQL. Both are opened read-only."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import polars as pl

from saywhy.data.formats.table import Table, batched, column_names, frame_of, series_of
from saywhy.errors import SaywhyError

URL = re.compile(r"\s*([A-Za-z][\w+.-]+)://")
# When it cannot connect, the driver may repeat any part of the URL. Only these words of its are passed on.
CAUSES = re.compile(
    r"password authentication failed|no password supplied|connection refused|timeout expired"
    r"|(database|role)(?= .* does not exist)|translate host name|resolve host|no such file or directory",
    re.IGNORECASE,
)


def read_database(url: str, query: str) -> Table:
    scheme, _, rest = url.strip().partition("://")
    dialect = scheme.lower().partition("+")[0]
    if dialect == "sqlite" and rest.startswith("/"):
        path = Path(rest[1:].partition("?")[0])
        return read_sqlite(path, str(path), query)
    if dialect in ("postgres", "postgresql"):
        return Table("the PostgreSQL query", "row", _postgres(f"postgresql://{rest}", query), queried=True)
    raise SaywhyError(f"cannot read this {scheme}:// URL: use a file, sqlite:///FILE or postgresql://...")


def read_sqlite(path: Path, name: str, query: str) -> Table:
    def batches() -> Iterator[pl.DataFrame]:
        try:
            with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as connection:
                yield from _batches(name, connection.execute(query))
        except sqlite3.Error as error:
            raise SaywhyError(f"cannot query {name}: {error}") from None

    return Table(name, "row", batches(), queried=True)


def _postgres(url: str, query: str) -> Iterator[pl.DataFrame]:
    try:
        import psycopg
    except ImportError:
        raise SaywhyError("PostgreSQL needs psycopg; install saywhy with its `postgres` extra") from None
    connection, cause = None, None
    try:
        connection = psycopg.connect(url)
    except (psycopg.Error, ValueError) as error:
        cause = CAUSES.search(str(error))
    if connection is None:  # Raised out here, where the driver's error is not attached to it.
        said = "check the URL" if cause is None else f"no such {cause[1]}" if cause[1] else cause[0].lower()
        raise SaywhyError(f"cannot connect to PostgreSQL: {re.sub('.* host.*', 'unknown host', said)}")
    connection.read_only = True
    try:
        # A named cursor leaves the rows on the server until they are wanted.
        with connection, connection.cursor("saywhy") as cursor:
            connection.execute("SET DateStyle TO ISO")  # The only style in which psycopg reads every time
            cursor.itersize = 4_096
            yield from _batches("the query", cursor.execute(query))
    except psycopg.Error as error:
        raise SaywhyError(f"cannot query PostgreSQL: {str(error).splitlines()[0]}") from None


def _batches(name: str, cursor: Any) -> Iterator[pl.DataFrame]:
    names = column_names(name, [column[0] for column in cursor.description or ()])
    sized = ((n, row, sum(len(v) for v in row if type(v) is str)) for n, row in enumerate(cursor, 1))
    for numbers, rows in batched(sized):
        yield frame_of(numbers, dict(zip(names, map(series_of, zip(*rows, strict=True)), strict=True)))
