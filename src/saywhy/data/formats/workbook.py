"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import polars as pl

from saywhy.data.formats.files import check_expansion
from saywhy.data.formats.grid import find_header
from saywhy.data.formats.table import ROW, SETTINGS, Table, Wanted, column_names
from saywhy.errors import SaywhyError

MOST_CELLS = 100_000_000


def read_workbook(path: Path, name: str, wanted: Wanted, preview: bool) -> Iterator[Table]:
    """The visible sheet with the best header, and those that repeat its header."""
    import fastexcel

    if is_zip := zipfile.is_zipfile(path):
        _check_size(path, name)
    try:
        book = fastexcel.read_excel(_with_short_sheets(path) if preview and is_zip else path.read_bytes())
        # As text, so that a column of both 7 and 007 keeps both.
        sheets = [book.load_sheet(s, header_row=None, skip_rows=0, dtypes="string") for s in book.sheet_names]
        grids = {
            sheet.name: sheet.to_polars() for sheet in sheets if sheet.visible == "visible" and sheet.width
        }
    except fastexcel.FastExcelError:
        raise SaywhyError(
            f"{name} is not a workbook that can be read; if it is an archive, unpack it"
        ) from None
    if not grids:
        raise SaywhyError(f"{name} is empty")

    found = {
        sheet: find_header(grid.head(SETTINGS.header_rows).iter_rows(), wanted)
        for sheet, grid in grids.items()
    }
    headers = {sheet: [cell or "" for cell in grid.row(found[sheet][1])] for sheet, grid in grids.items()}
    best = headers[max(grids, key=lambda sheet: found[sheet][0])]
    others = [sheet for sheet in grids if headers[sheet] != best]
    for sheet, grid in grids.items():
        if sheet not in others:
            header = found[sheet][1]
            grid.columns = column_names(name, best)
            rows = _flag_rounded(grid[header + 1 :], partial(book.load_sheet, sheet, header_row=header))
            rows = rows.with_columns((pl.int_range(pl.len()) + header + 2).alias(ROW))
            notes = [f"sheets with other columns were not read: {', '.join(others)}"] if others else []
            place = f"{name}, sheet {sheet}" if len(grids) > 1 else name
            yield Table(place, "row", rows.iter_slices(SETTINGS.batch_rows), notes, grid=True)


def _with_short_sheets(path: Path) -> bytes:
    """A copy of an `.xlsx` file with only the first rows of each sheet, as the reader loads sheets whole."""
    with zipfile.ZipFile(path) as book, zipfile.ZipFile(copy := BytesIO(), "w") as short:
        for part in book.namelist():
            with book.open(part) as file:
                content = file.read(SETTINGS.preview_sheet_bytes)
                rows, end, _ = content.rpartition(b"</row>")
                is_cut = end and b"</sheetData>" not in content
                short.writestr(
                    part, rows + b"</row></sheetData></worksheet>" if is_cut else content + file.read()
                )
    return copy.getvalue()


def _flag_rounded(rows: pl.DataFrame, load: Callable[[], Any]) -> pl.DataFrame:
    """Write numbers longer than Excel's 15 digits with an exponent, so that they cannot pass for ids."""
    for position, column in enumerate(rows):
        long = column.str.contains(r"^[0-9]{16,}$")
        if long.any() and load().available_columns()[position].dtype in ("float", "int"):
            flagged = [
                f"{float(cell):.14E}" if is_long else cell for cell, is_long in zip(column, long, strict=True)
            ]
            rows = rows.with_columns(pl.Series(column.name, flagged))
    return rows


def _check_size(path: Path, name: str) -> None:
    """Refuse a workbook past the limits. The reader makes room for every cell up to the furthest one."""
    with zipfile.ZipFile(path) as archive:
        check_expansion(name, path.stat().st_size, sum(part.file_size for part in archive.infolist()))
        for part in archive.namelist():
            with archive.open(part) as file:
                corner = re.search(rb'<dimension ref="\w+:(([A-Z]{1,3})(\d{1,9}))"', file.read(4_096))
            if corner and int(corner[3]) * 26 ** (len(corner[2]) - 1) > MOST_CELLS:
                raise SaywhyError(
                    f"{name} reaches to cell {corner[1].decode()}, past the limit of {MOST_CELLS:,} cells"
                )
