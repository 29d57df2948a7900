"""Finding the header and the footer of a CSV file or a sheet."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import islice
from operator import and_

import polars as pl

from saywhy.data.formats.table import ROW, SETTINGS, Table, Wanted, as_text
from saywhy.progress import log


def find_header(rows: Iterable[Sequence[str | None]], wanted: Wanted) -> tuple[tuple[int, int], int]:
    """The best header among the first rows: its wanted and its filled cells, and its position."""
    best, position = (0, 0), 0
    for number, row in enumerate(islice(rows, SETTINGS.header_rows)):
        cells = {cell for cell in row if cell and not cell.isspace()}
        known, filled = sum(wanted(cell) for cell in cells if len(cell) < 200), len(cells)
        # A title has fewer cells than its header, while a row of data may by chance hold a wanted word.
        clearer = known > best[0] and (filled > best[1] or known > best[0] + 1 or known == filled)
        if clearer or (best < (0, 2) and filled > best[1]):
            best, position = (known, filled), number
    return best, position


def without_footer(table: Table, rows: pl.DataFrame, ids: str) -> pl.DataFrame:
    """Drop last rows that hold only a note, such as "Exported on 1 May", unless the ids have spaces too."""
    others = [as_text(column).is_null() for column in rows.drop(ROW, ids)] if table.grid else []
    if not others:
        return rows
    prose = as_text(rows[ids]).str.contains(r"\S\s+\S|^\W+$")
    [data] = (~reduce(and_, others, prose.fill_null(True))).to_numpy().nonzero()
    end = data[-1].item() + 1 if len(data) else len(rows)
    if prose[:end].any() or not prose[end:].any():
        return rows
    log.info(f"Left out, as notes below the table: {table.place(rows[ROW][end])} and what follows")
    return rows[:end]
