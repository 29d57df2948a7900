"""Parsing numbers and yes-or-no values, and the error for a cell that cannot be read."""

from dataclasses import dataclass

import polars as pl

from saywhy.data.formats.table import as_text
from saywhy.errors import SaywhyError

MISSING = ["", "-", "--", "—", "?", "na", "n/a", "nan", "nat", "null", "none", "\\n", "#n/a", "unknown"]
MISSING += ["missing"]
YES = ["true", "t", "yes", "y", "1"]
NO = ["false", "f", "no", "n", "0"]
TOTAL = r"(?i)^((grand |sub)?totals?|sum|average):?$"  # The label of a spreadsheet's last row


@dataclass(frozen=True)
class OddCells:
    """How many cells may differ in kind from the rest of their column, and be read as empty."""

    share: float = 0.05  # Of the filled cells; one is always allowed, if two others outnumber it.

    def allows(self, odd: int, filled: int) -> bool:
        return not odd or (odd <= max(1, self.share * filled) and 2 * odd < filled)


ODD_CELLS = OddCells()


class BadValue(SaywhyError):
    """A value that cannot be read. The caller knows where its column came from, and says so."""

    def __init__(self, message: str, position: int = 0) -> None:
        super().__init__(message)
        self.position = position


def refuse(bad: pl.Series, values: pl.Series, message: str) -> None:
    """Raise for the first bad value, if any, which stands in the message for {}."""
    if bad.any():
        position = bad.arg_true()[0]
        raise BadValue(message.replace("{}", repr(str(values[position])[:60]), 1), position)


def trimmed(column: pl.Series) -> pl.Series:
    return as_text(as_text(column).str.strip_chars())


def normalized(text: pl.Series) -> pl.Series:
    """Text trimmed, in lower case and NFKC, with null for the ways of writing "no value"."""
    text = text.str.normalize("NFKC").str.strip_chars().str.to_lowercase()
    return text.set(text.is_in(MISSING), None)


def amounts(text: pl.Series) -> pl.Series:
    """Floats from `normalized` text such as 1,299.50 or 12,50 €, and null for any other cell.

    The decimal mark is the one that suits more cells. On a tie it is the point: 1,200 is 1200.
    """
    bare = text.str.replace(r"^\p{Sc} ?| ?\p{Sc}$", "").str.replace("−", "-")
    readings = []
    for point, comma in (".,", ",."):
        lakhs = "[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}"
        whole = f"(0|[1-9][0-9]{{0,14}}|[1-9][0-9]{{0,2}}([{comma} '][0-9]{{3}})+|{lakhs})"
        fraction = f"[{point}][0-9]+"
        numbers = bare.str.extract(f"^[-+]?({whole}({fraction})?|{fraction})(e[-+][0-9][0-9]?)?$", 0)
        digits = numbers.str.replace_all(f"[{comma} ']", "").str.replace(",", ".")
        readings.append(digits.cast(pl.Float64, strict=False))
    return max(readings, key=pl.Series.count)
