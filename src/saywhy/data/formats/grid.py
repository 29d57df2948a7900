"""Rows of cells, as CSV and spreadsheets hold them: the header may not be the first."""

from collections.abc import Iterable, Sequence

from saywhy.data.formats.table import Wanted

HEAD_ROWS = 50


def find_header(rows: Iterable[Sequence[str | None]], wanted: Wanted) -> tuple[tuple[int, int], int]:
    """How good the best header among the first rows is, and its position.

    It is the row that names most of the wanted columns, or else the first row with more than one cell.
    """
    best, position = (0, 0), 0
    for number, row in enumerate(rows):
        cells = {cell for cell in row if cell and not cell.isspace()}
        known = sum(wanted(cell) for cell in cells if len(cell) < 200)
        # Beside a lone wanted name, one more cell marks a header rather than a title.
        score = known, min(len(cells), 2)
        if score > best:
            best, position = score, number
    return best, position
