"""Rows of cells, as CSV and spreadsheets hold them: the header may not be the first."""

from collections.abc import Iterable, Sequence

from saywhy.data.formats.table import Wanted

HEAD_ROWS = 50


def find_header(rows: Iterable[Sequence[str | None]], wanted: Wanted) -> tuple[tuple[int, int], int]:
    """The best header among the first rows: its wanted and its filled cells, and its position."""
    best, position = (0, 0), 0
    for number, row in enumerate(rows):
        cells = {cell for cell in row if cell and not cell.isspace()}
        known, filled = sum(wanted(cell) for cell in cells if len(cell) < 200), len(cells)
        # A title has fewer cells than its header, while a row of data may by chance hold a wanted word.
        clearer = known > best[0] and (filled > best[1] or known > best[0] + 1 or known == filled)
        if clearer or (best < (0, 2) and filled > best[1]):
            best, position = (known, filled), number
    return best, position
