"""Opening every kind of source as `Table`s. A file's content says what format it is in."""

import codecs
import os
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from saywhy.data.formats.database import URL, read_database, read_sqlite
from saywhy.data.formats.delimited import read_delimited
from saywhy.data.formats.files import PARQUET, SQLITE, WORKBOOKS, first_bytes, not_utf8, open_text, plain_file
from saywhy.data.formats.frames import read_frame, read_parquet
from saywhy.data.formats.json_text import JSON, read_json
from saywhy.data.formats.records import read_records
from saywhy.data.formats.table import SETTINGS, Table, Wanted
from saywhy.data.formats.workbook import read_workbook
from saywhy.errors import SaywhyError

RECORDS = "the list"
JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
SUFFIXES = JSON_SUFFIXES | {".csv", ".tsv", ".tab", ".parquet", ".pq", ".xlsx", ".xls", ".ods", ".inter"}
ARCHIVES = (b"BZh9", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"\x1f\x8b")


@dataclass(frozen=True)
class _Options:
    wanted: Wanted
    query: str
    preview: bool


@dataclass(frozen=True)
class File:
    """A file of a source."""

    path: Path
    name: str  # As the user would know it
    note: str = ""


def files_of(sources: Any) -> list[File] | None:
    """The files to read, at absolute paths; or None unless every source is a plain file or a folder."""
    paths = sources if isinstance(sources, list | tuple) else [sources]
    if all(isinstance(path, File) for path in paths):
        return list(paths)
    if not all(isinstance(path, str | os.PathLike) and str(path) != "-" for path in paths):
        return None
    if not all(os.path.isfile(path) or os.path.isdir(path) for path in paths):
        return None
    return [replace(file, path=file.path.absolute()) for path in paths for file in _files(Path(path))]


def tables(sources: Any, wanted: Wanted, query: str, preview: bool = False) -> Iterator[Table]:
    """The tables in any sources. Read each one's batches before asking for the next, which closes its file.

    A preview is the first batch of each of the first few tables.
    """
    found = _tables(sources, _Options(wanted, query, preview))
    for table in islice(found, SETTINGS.preview_tables if preview else None):
        if preview:
            table.batches = islice(table.batches, 1)
        yield table


def _tables(sources: Any, options: _Options) -> Iterator[Table]:
    if isinstance(sources, str) and URL.match(sources):
        yield read_database(sources, options.query)
    elif isinstance(sources, str | os.PathLike):
        yield from _tables(_files(Path(sources)), options)
    elif isinstance(sources, File):
        yield from _opened(sources, options)
    elif isinstance(sources, Mapping):
        yield from _tables(_from_mapping(sources), options)
    elif not isinstance(sources, list | tuple):
        yield _guarded(read_frame(sources))
    elif any(isinstance(source, Mapping) for source in sources):
        yield _guarded(
            read_records(RECORDS, "record", ((0, record, 0) for record in sources), options.wanted)
        )
    else:
        for source in sources:
            yield from _tables(source, options)


def _from_mapping(source: Mapping[Any, Any]) -> list[Mapping[Any, Any]]:
    """One record, or the records in a dict of columns."""
    columns = source.values()
    if len(columns) < 2 or not all(isinstance(column, list | tuple) for column in columns):
        return [source]
    if len(set(map(len, columns))) > 1:
        raise SaywhyError("the columns differ in length")
    return [dict(zip(source, row, strict=True)) for row in zip(*columns, strict=True)]


def _files(path: Path) -> list[File]:
    """The path, or every table below a folder but for hidden files and those that Spark and Excel leave."""
    if "@" in str(path) and str(path).startswith("postgres") and not path.exists():
        raise SaywhyError("give a database URL as text that begins with postgresql://")
    if str(path) == "-":
        return [File(path, "standard input")]
    with _explained(str(path)):
        if not path.is_dir():
            return [File(path, str(path))]
        shown = [
            file
            for file in sorted(path.rglob("*"))
            if file.is_file()
            and not any(p.startswith((".", "_", "~$")) for p in file.relative_to(path).parts)
        ]
    files = [File(file, str(file)) for file in shown if _suffix(file) in SUFFIXES]
    if not files:
        raise SaywhyError(f"{path} has no CSV, TSV, JSON, Parquet or Excel files")
    if others := [file.name for file in shown if _suffix(file) not in SUFFIXES]:
        note = f"files of other kinds beside it, not read: {len(others)}, such as {others[0]}"
        files[0] = replace(files[0], note=note)
    return files


def _opened(file: File, options: _Options) -> Iterator[Table]:
    path, name, note = file.path, file.name, file.note
    with _explained(name), plain_file(path, name, options.preview) as plain, _explained(name, plain):
        for table in _file(plain, name, _suffix(path), options):
            table.path = path if path.is_file() and not table.queried else None
            table.notes += [note] if note else []
            note = ""
            yield _guarded(table, plain)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _file(path: Path, name: str, suffix: str, options: _Options) -> Iterator[Table]:
    start = first_bytes(path)
    if start.startswith(PARQUET) or (start and suffix == ".parquet"):
        yield read_parquet(path, name)
    elif start.startswith(WORKBOOKS):
        yield from read_workbook(path, name, options.wanted, options.preview)
    elif start.startswith(SQLITE):
        yield read_sqlite(path, name, options.query)
    elif start.startswith(ARCHIVES):
        raise SaywhyError(f"{name} is compressed, and not simply with gzip; unpack it first")
    else:
        with open_text(path, name) as stream:
            head = stream.read(100_000)
            if not head.strip():
                raise SaywhyError(f"{name} is empty")
            if suffix in JSON_SUFFIXES or JSON.match(head):
                table = read_json(
                    stream, name, options.wanted, suffix in (".jsonl", ".ndjson"), options.preview
                )
            else:
                table = read_delimited(stream, name, options.wanted)
            if not codecs.lookup(stream.encoding).name.startswith("utf-8"):
                table.notes.append(f"the encoding is {stream.encoding}")
            yield table


def _guarded(table: Table, path: Path | None = None) -> Table:
    def guard(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        with _explained(table.name, path):
            yield from batches

    table.batches = guard(table.batches)
    return table


@contextmanager
def _explained(name: str, path: Path | None = None) -> Iterator[None]:
    """Turn what damaged files make the libraries raise into one line."""
    try:
        yield
    except UnicodeError as error:
        encoding = getattr(error, "encoding", "one encoding")
        if path and encoding == "utf-8":
            raise not_utf8(path, name) from None
        raise SaywhyError(f"{name} is not all in {encoding}; save it again as UTF-8") from None
    except RecursionError:
        raise SaywhyError(f"{name} is nested too deeply") from None
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise SaywhyError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None
