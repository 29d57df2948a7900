"""Finding the header and the footer of a CSV file or a sheet."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import islice
from operator import and_

import polars as pl

from saywhy.data.formats.table import ROW, SETTINGS, Table, Wanted, as_text
from saywhy.progress import log

# A rule, such as Markdown's closing fence, is no id even among ids with spaces.
RULE = r"^\W+$"
NOTE = rf"\S\s+\S|{RULE}"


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
    """Drop last rows that hold only a note, such as "Exported on 1 May", unless the ids look alike."""
    if not table.grid:
        return rows
    others = [as_text(column).is_null() for column in rows.drop(ROW, ids)]
    for pattern in (NOTE, RULE) if others else (RULE,):
        notes = as_text(rows[ids]).str.contains(pattern)
        [data] = (~reduce(and_, others, notes.fill_null(True))).to_numpy().nonzero()
        end = data[-1].item() + 1 if len(data) else len(rows)
        if notes[end:].any() and not notes[:end].any():
            log.info(f"Left out, as notes below the table: {table.place(rows[ROW][end])} and what follows")
            return rows[:end]
    return rows
