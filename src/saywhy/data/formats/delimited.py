"""CSV and TSV.

The standard library's strict parser is used, not Polars': it knows which line a row began on, takes every
kind of line end, and stops at a stray quote instead of joining reviews.
"""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise, tee
from typing import Any, TextIO

import polars as pl

from saywhy import limits
from saywhy.data.formats.files import BLOCK, lines_of
from saywhy.data.formats.grid import find_header
from saywhy.data.formats.table import SETTINGS, Table, Wanted, batched, column_names, frame_of
from saywhy.errors import SaywhyError

SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "bars", "\x1f": "::"}
DOUBLE_COLONS = re.compile(r"\w+::[^\n]*::")  # MovieLens's separator, which is too long for `csv`
NUMBER = re.compile(r"\s*-?[0-9]+([.,][0-9]+)?\s*")
ESCAPED_QUOTE = re.compile(r'(^|\t)"[^"\t\n]*""', re.MULTILINE)  # Only a writer that quotes makes this.
QUOTED = re.compile(r'"[^"]*(""[^"]*)*"')


def read_delimited(stream: TextIO, name: str, wanted: Wanted) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    stream.seek(0)
    head, lines = stream.read(BLOCK), lines_of(stream, name)
    if DOUBLE_COLONS.match(head):
        head, lines = head.replace("::", "\x1f"), (line.replace("::", "\x1f") for line in lines)
    headers = {separator: find_header(_first_rows(head, separator), wanted) for separator in SEPARATORS}
    separator = max(SEPARATORS, key=lambda s: (headers[s][0][0], headers[s][0][1] > 1, -headers[s][1]))
    position = headers[separator][1]
    header = _row(head, separator, position)
    spaced = all(cell.startswith(" ") for cell in header[1:] or [""])
    unquoted = separator == "\x1f" or (separator == "\t" and _is_unquoted(head))
    if separator == "\t" and not unquoted:
        lines = _stray_quotes_escaped(lines, len(header))
    dialect = {"delimiter": separator, "skipinitialspace": spaced, "quotechar": None if unquoted else '"'}

    table = Table(name, "line", (), grid=True, headerless=_is_data(header, headers[separator][0][0]))
    if separator != ",":
        table.notes.append(f"separated by {SEPARATORS[separator]}")
    table.batches = _batches(table, lines, dialect, position)
    return table


def _first_rows(head: str, separator: str) -> Iterator[list[str]]:
    return islice(csv.reader(io.StringIO(head, newline=""), delimiter=separator), SETTINGS.header_rows)


def _row(head: str, separator: str, position: int) -> list[str]:
    return next(islice(_first_rows(head, separator), position, None))


def _is_data(row: list[str], known: int) -> bool:
    """Whether a first row is no header: it has more numbers than known names, and they are not 0, 1, 2."""
    numbers = sum(bool(NUMBER.fullmatch(cell)) for cell in row)
    return known < min(numbers, 2) and row != [str(number) for number in range(len(row))]


def _is_unquoted(head: str) -> bool:
    """Whether TSV has no quoting: its lines have equal numbers of tabs, and its quotes do not pair up."""
    if ESCAPED_QUOTE.search(head):
        return False
    lines = [line for line in head.split("\n")[:-1] if line.strip()]
    with suppress(csv.Error):
        if len(list(csv.reader(lines, delimiter="\t", strict=True))) == len(lines):
            return False
    return len({line.count("\t") for line in lines}) == 1


def _stray_quotes_escaped(lines: Iterator[str], width: int) -> Iterator[str]:
    """Lines of TSV, with an unpaired quote made plain text where its line and the next are whole rows."""
    in_field = False
    for line, following in pairwise(chain(lines, [""])):
        if in_field:
            in_field = line.count('"') % 2 == 0
        elif line.startswith('"') or '\t"' in line:
            cells = line.rstrip("\r\n").split("\t")
            stray = [cell.startswith('"') and not QUOTED.fullmatch(cell) for cell in cells]
            is_written = any(s and '""' in cell for cell, s in zip(cells, stray, strict=True))
            if (
                any(stray)
                and not is_written
                and len(cells) == width
                and (not following or following.count("\t") == width - 1)
            ):
                line = (
                    "\t".join(
                        '"{}"'.format(c.replace('"', '""')) if s else c
                        for c, s in zip(cells, stray, strict=True)
                    )
                    + "\n"
                )
            else:
                in_field = any(stray) and line.count('"') % 2 == 1
        yield line


def _batches(
    table: Table, lines: Iterator[str], dialect: dict[str, Any], position: int
) -> Iterator[pl.DataFrame]:
    lines, again = tee(lines) if table.headerless else (lines, lines)
    above = csv.reader(again, **dialect)
    header, skipped = next(islice(above, position, None), []), above.line_num
    del above, again  # Or `tee` would keep every line.
    if table.headerless:
        header, skipped = [str(number) for number in range(1, len(header) + 1)], 0
        table.notes.append("it has no header, so its columns are numbered")
    elif position:
        table.notes.append(f"the header is on line {skipped}")
    names = column_names(table.name, header)
    for numbers, rows in batched(_rows(table, lines, dialect, header, skipped)):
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
            if row == header and width > 1 and not table.headerless:  # Files that were joined end to end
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
