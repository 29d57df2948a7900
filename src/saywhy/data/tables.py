"""Plain tables in and out, for queries, lists, opinions and results."""

import os
import sys
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import polars as pl

from saywhy.data.formats import tables
from saywhy.data.formats.grid import without_footer
from saywhy.data.formats.table import ROW, Table, as_text, stacked
from saywhy.data.names import key
from saywhy.errors import SaywhyError

QUERY_COLUMNS = {"query", "user", "context", "text", "where"}
FORMATS = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx")
# What a spreadsheet would run. A number or an id such as -6tvdu_Bz can call nothing, and stays as it is.
FORMULA = r"^(\s*[-=+@＝＋－＠]|[\t\r])"
HARMLESS = r"^(-[\w.-]*|[-+]\d*\.?\d+([eE][-+]?\d+)?)$"
PARQUET_GROUP = 16_384  # Rows
EXCEL_ROWS = 1_048_575
EXCEL_CHARACTERS = 32_767


def read_table(source: Any) -> pl.DataFrame:
    """Any source as one frame. Text files give text, so that ids survive, and null for an empty cell."""
    found = tables(source, lambda name: key(name) in QUERY_COLUMNS, "SELECT * FROM queries")
    frames = [_rows(table, batches) for table in found if (batches := list(table.batches))]
    if not frames:
        raise SaywhyError("the table has no rows")
    return stacked(frames).drop(ROW)


def _rows(table: Table, batches: list[pl.DataFrame]) -> pl.DataFrame:
    frame = pl.DataFrame([as_text(c) if c.dtype == pl.String else c for c in stacked(batches)])
    names = {key(name): name for name in frame.columns if key(name) in QUERY_COLUMNS - set(frame.columns)}
    frame = frame.rename({name: plain for plain, name in names.items()})
    if "query" in frame.columns:  # Otherwise an empty row is a query too, and is known by its place.
        frame = frame.filter(pl.any_horizontal(pl.exclude(ROW).is_not_null()))
    return without_footer(table, frame, frame.columns[0]) if frame.columns[0] in ("query", "user") else frame


def check_format(path: str | Path) -> str:
    """The extension that says how a table will be written. Call it before long work."""
    suffix = ".csv" if str(path) == "-" else Path(path).suffix.lower()
    if suffix not in FORMATS:
        raise SaywhyError(f"cannot write {path}: its name must end in one of {', '.join(FORMATS)}")
    return suffix


def write_table(table: pl.DataFrame | Iterable[pl.DataFrame], path: str | Path) -> None:
    """Write a table, atomically, in the format of the extension; or as CSV on standard output for "-".

    A table may come in pieces, of which there is at least one. Each is written before the next is asked for.
    """
    suffix, pieces = check_format(path), iter([table] if isinstance(table, pl.DataFrame) else table)
    if str(path) == "-":
        sys.stdout.writelines(_delimited(pieces, ","))
        return
    target = Path(path).resolve()
    draft = target.with_name(f".saywhy-{token_hex(8)}")
    try:
        with draft.open("xb") as file:
            if suffix == ".parquet":
                _write_parquet(pieces, file, draft.parent)
            elif suffix == ".json":
                file.writelines(map(str.encode, _json_array(pieces)))
            elif suffix in (".jsonl", ".ndjson"):
                for piece in pieces:
                    piece.write_ndjson(file)
            elif suffix == ".xlsx":
                file.write(_workbook(map(_flat, pieces)))
            else:
                file.writelines(map(str.encode, _delimited(pieces, "\t" if suffix == ".tsv" else ",")))
        if target.is_file():
            draft.chmod(target.stat().st_mode)
        os.replace(draft, target)
    except (OSError, pl.exceptions.ComputeError) as error:
        raise SaywhyError(f"cannot write {path}: {getattr(error, 'strerror', None) or error}") from None
    finally:
        draft.unlink(missing_ok=True)


def _write_parquet(pieces: Iterator[pl.DataFrame], file: BinaryIO, folder: Path) -> None:
    """Write the pieces as one Parquet file. Polars cannot append, so they wait on disk first."""
    with TemporaryDirectory(prefix=".saywhy-", dir=folder) as waiting:
        paths = []
        for number, piece in enumerate(pieces):
            paths.append(Path(waiting, f"{number}.parquet"))
            piece.write_parquet(paths[-1])
        pl.scan_parquet(paths, glob=False).sink_parquet(file, row_group_size=PARQUET_GROUP)


def _json_array(pieces: Iterator[pl.DataFrame]) -> Iterator[str]:
    yield "["
    for number, piece in enumerate(filter(len, pieces)):
        yield "," * bool(number) + piece.write_json()[1:-1]
    yield "]"


def _delimited(pieces: Iterator[pl.DataFrame], separator: str) -> Iterator[str]:
    for number, piece in enumerate(pieces):
        yield _defused(_flat(piece)).write_csv(separator=separator, include_header=not number)


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with lists of records as JSON, and any other list joined by commas."""
    records = pl.selectors.list(pl.selectors.struct()).list.eval(pl.element().struct.json_encode())
    frame = frame.with_columns(("[" + records.list.join(",") + "]").name.keep())
    lists = pl.selectors.list().cast(pl.List(pl.String)).list.join(",")
    return frame.with_columns(lists, (pl.selectors.categorical() | pl.selectors.enum()).cast(pl.String))


def _defused(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with an apostrophe before text that a spreadsheet would take for a formula."""

    def defuse(text: pl.Series) -> pl.Series:
        risky = text.str.contains(FORMULA) & ~text.str.contains(HARMLESS)
        return ("'" + text).zip_with(risky.fill_null(False), text).alias(text.name)

    frame = pl.DataFrame([defuse(column) if column.dtype == pl.String else column for column in frame])
    frame.columns = defuse(pl.Series(frame.columns, dtype=pl.String)).to_list()
    return frame


def _workbook(pieces: Iterator[pl.DataFrame]) -> bytes:
    """The bytes of an Excel file. Text goes into text cells, which no spreadsheet runs."""
    import xlsxwriter

    options = {"constant_memory": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd"}
    floats, written = pl.selectors.float(), 0
    with xlsxwriter.Workbook(content := BytesIO(), options) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, type(sheet).write_string)
        for piece in pieces:
            lengths = (column.str.len_chars() for column in piece if column.dtype == pl.String)
            if written + len(piece) > EXCEL_ROWS or any(
                (length > EXCEL_CHARACTERS).any() for length in lengths
            ):
                raise SaywhyError(
                    f"Excel holds {EXCEL_ROWS:,} rows and {EXCEL_CHARACTERS:,} characters a cell; "
                    "write CSV instead"
                )
            if not written:
                sheet.write_row(0, 0, piece.columns)
            for row in piece.with_columns(pl.when(floats.is_finite()).then(floats)).iter_rows():
                written += 1
                sheet.write_row(written, 0, row)
    return content.getvalue()
