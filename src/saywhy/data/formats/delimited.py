"""CSV and TSV.

The standard library's strict parser is used, not Polars': it knows which line a row began on, takes every
kind of line end, and stops at a stray quote instead of joining reviews.
"""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, TextIO

import polars as pl

from saywhy import limits
from saywhy.data.formats.files import BLOCK, lines_of
from saywhy.data.formats.grid import HEAD_ROWS, find_header
from saywhy.data.formats.table import Table, Wanted, batched, column_names, frame_of
from saywhy.errors import SaywhyError

SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars"}


def read_delimited(stream: TextIO, name: str, wanted: Wanted) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    stream.seek(0)
    head = stream.read(BLOCK)
    headers = {separator: find_header(_first_rows(head, separator), wanted) for separator in SEPARATORS}
    separator = max(SEPARATORS, key=lambda s: (headers[s][0][0], headers[s][0][1] > 1, -headers[s][1]))
    position = headers[separator][1]
    spaced = all(cell.startswith(" ") for cell in _row(head, separator, position)[1:] or [""])
    unquoted = separator == "\t" and _is_unquoted(head)
    dialect = {"delimiter": separator, "skipinitialspace": spaced, "quotechar": None if unquoted else '"'}

    table = Table(name, "line", (), grid=True)
    if separator != ",":
        table.notes.append(f"separated by {SEPARATORS[separator]}")
    table.batches = _batches(table, lines_of(stream, name), dialect, position)
    return table


def _first_rows(head: str, separator: str) -> Iterator[list[str]]:
    return islice(csv.reader(io.StringIO(head, newline=""), delimiter=separator), HEAD_ROWS)


def _row(head: str, separator: str, position: int) -> list[str]:
    return next(islice(_first_rows(head, separator), position, None))


def _is_unquoted(head: str) -> bool:
    """Much TSV has no quoting, so that a review may begin with a quotation mark of its own."""
    lines = [line for line in head.split("\n")[:-1] if line.strip()]
    with suppress(csv.Error):
        list(csv.reader(lines, delimiter="\t", strict=True))
        return False
    return len({line.count("\t") for line in lines}) == 1


def _batches(
    table: Table, lines: Iterator[str], dialect: dict[str, Any], position: int
) -> Iterator[pl.DataFrame]:
    above = csv.reader(lines, **dialect)
    header = next(islice(above, position, None), [])
    names = column_names(table.name, header)
    if position:
        table.notes.append(f"the header is on line {above.line_num}")
    for numbers, rows in batched(_rows(table, lines, dialect, header, above.line_num)):
        columns = (pl.Series(cells, dtype=pl.String) for cells in zip(*rows, strict=True))
        yield frame_of(numbers, dict(zip(names, columns, strict=True)))


def _rows(
    table: Table, lines: Iterator[str], dialect: dict[str, Any], header: list[str], skipped: int
) -> Iterator[tuple[int, list[str], int]]:
    reader = csv.reader(lines, strict=True, **dialect)
    width, line, short = len(header), skipped + 1, []
    try:
        for row in reader:
            start, line = line, skipped + reader.line_num + 1
            if row == header and width > 1:  # Files that were joined end to end
                continue
            if len(row) != width:
                if any(cell.strip() for cell in row[width:]):
                    raise SaywhyError(
                        f"{table.place(start)}: {len(row)} fields, but the header has {width}; "
                        "put quotes around text that holds the separator"
                    )
                if width > 1 and not any(cell.strip() for cell in row):
                    continue
                if 0 < len(row) < width:
                    short.append(start)
                row = row[:width] + [""] * (width - len(row))
            yield start, row, sum(map(len, row)) + 8 * width
    except csv.Error as error:
        if "limit" in str(error):
            cause = f"a field is longer than the limit of {limits.LINE_CHARACTERS:,} characters"
        else:
            cause = "a quoted field is not closed, or holds a quote that is not doubled"
        raise SaywhyError(f"{table.place(line)}: {cause}") from None
    if short:
        table.notes.append(f"rows with fewer fields than the header: {len(short):,}, such as line {short[0]}")
