"""Numbers and yes-or-no values as people write them, and the error for a value that is neither."""

import polars as pl

from saywhy.data.formats.table import as_text
from saywhy.errors import SaywhyError

MISSING = ["", "-", "--", "—", "?", "na", "n/a", "nan", "nat", "null", "none", "\\n", "#n/a", "unknown"]
YES = ["true", "t", "yes", "y", "1"]
NO = ["false", "f", "no", "n", "0"]
TOTAL = r"(?i)^((grand |sub)?totals?|sum|average):?$"  # The label of a spreadsheet's last row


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


def words(text: pl.Series) -> pl.Series:
    """Trimmed, in lower case and plain characters, and null for the ways of writing "no value"."""
    text = text.str.normalize("NFKC").str.strip_chars().str.to_lowercase()
    return text.set(text.is_in(MISSING), None)


def amounts(text: pl.Series) -> pl.Series | None:
    """Floats from `words` such as 1,299.50 or 12,50 €, if all are numbers and can be read but one way."""
    if text.str.extract(r"(\p{Sc})").drop_nulls().n_unique() > 1:
        return None
    bare = text.str.replace(r"^\p{Sc} ?| ?\p{Sc}$", "").str.replace("−", "-")
    readings = []
    for point, comma in (".,", ",."):
        whole = f"(0|[1-9][0-9]{{0,14}}|[1-9][0-9]{{0,2}}([{comma} '][0-9]{{3}})+)"
        fraction = f"[{point}][0-9]+"
        if bare.str.contains(f"^[-+]?({whole}({fraction})?|{fraction})(e[-+][0-9][0-9]?)?$").all():
            readings.append(bare.str.replace_all(f"[{comma} ']", "").str.replace(",", ".").cast(pl.Float64))
    # 1.234 alone is a decimal, as programs write it; 1,234 alone could be either.
    if len(readings) == 2 and bare.str.contains(",").any() and not text.str.contains("^[$£]").any():
        return None
    return readings[0] if readings else None
