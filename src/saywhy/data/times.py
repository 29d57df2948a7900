"""Dates in the usual spellings, and epochs, as UTC."""

import re
from contextlib import suppress
from datetime import date, datetime

import polars as pl

from saywhy.data.formats.table import as_text, nulls
from saywhy.data.values import refuse, words
from saywhy.errors import SaywhyError

ORDERS = ("day-first", "month-first")
DAY = 86_400_000
EPOCH = date(1970, 1, 1).toordinal()
EXCEL_EPOCH = 25_569  # 1970, as spreadsheets count days.
SPAN = (date(1800, 1, 1).toordinal() - EPOCH) * DAY, (date(2200, 1, 1).toordinal() - EPOCH) * DAY

CLOCK = (
    r"(?:t|,? +(?:at +)?)(?<hour>[01]?[0-9]|2[0-3]):(?<minute>[0-5][0-9])"
    r"(?::(?<second>[0-6][0-9](?:[.,][0-9]+)?))? ?(?:(?<half>[ap])\.?m\b\.?)?"
    r" ?(?<zone>z|utc|gmt|[ecmp][sd]t|ces?t|bst)?"
    r" ?(?:(?<sign>[-+])(?<hours>[0-9]{1,2}):?(?<minutes>[0-9]{2})?\b)?(?: ?\(.*\)| utc)?"
)
ZONES = {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
ZONES |= {"cet": 1, "cest": 2, "bst": 1}
NUMERIC = re.compile(r"(?<![\d/.-])(\d{1,2})([-/. ]) ?(\d{1,2})[-/., ] ?(\d{4}|\d{2})(?!\d)")
UNREAD = "{} is not a date; correct it, or leave dates out with --column time="


def check_order(order: str | None) -> None:
    if order not in (None, *ORDERS):
        raise SaywhyError(f"dates are {' or '.join(ORDERS)}, not {order!r}")


def split_times(column: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Each value's day as text, which only the whole column can settle, and the milliseconds to add to it.

    There are few distinct days, and dateutil reads them. A time with no zone is taken as UTC.
    """
    if column.dtype in (pl.Date, pl.Datetime):
        times = column.dt.epoch("ms")
        refuse(~times.is_between(*SPAN), times, "{} milliseconds from 1970 is not a review's date")
        return nulls(len(column)), times
    clean = words(as_text(column))
    clean = clean.set(clean.str.starts_with("0000-00-00"), None)
    if not clean.str.contains(":", literal=True).any():
        return clean, nulls(len(column), pl.Int64)

    def part(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".").cast(pl.Float64).fill_null(0)

    half = pl.col("half")
    hour = pl.when(half.is_null()).then(part("hour")).otherwise(part("hour") % 12 + 12 * (half == "p"))
    offset = (part("hours") + part("minutes") / 60) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    offset += pl.col("zone").replace_strict(ZONES, default=0)
    seconds = (hour - offset) * 3_600 + part("minute") * 60 + part("second")
    clock = pl.when(pl.col("hour").is_not_null()).then((seconds * 1_000 + 1e-4).floor().cast(pl.Int64))
    parts = clean.str.extract_groups(CLOCK).struct.unnest()
    return clean.str.replace(CLOCK, ""), parts.select(clock).to_series()


def join_times(days: pl.Series, clocks: pl.Series, order: str | None) -> pl.Series:
    """Milliseconds since 1970, from the whole of what `split_times` gave."""
    numbers = days.str.replace(",", ".").cast(pl.Float64, strict=False)
    starts = _from_numbers(numbers)
    if distinct := days.filter(numbers.is_null()).drop_nulls().unique().to_list():
        day_first = _day_first(distinct, days) if order is None else order == "day-first"
        read = {day: _day(day, day_first) for day in distinct}
        starts = starts.fill_null(days.replace_strict(read, default=None, return_dtype=pl.Int64))
    refuse(days.is_not_null() & ~starts.is_between(*SPAN).fill_null(False), days, UNREAD)
    return (starts + clocks.fill_null(0)).fill_null(clocks)


def _from_numbers(numbers: pl.Series) -> pl.Series:
    """Years, spreadsheets' day numbers, 20240201, or else epochs in the unit that their size shows."""
    if numbers.is_between(1_900, 2_100).all():
        numbers = numbers * 10_000 + 101
    if numbers.is_between(19_000_101, 21_001_231).all():
        return numbers.cast(pl.Int64).cast(pl.String).str.to_date("%Y%m%d", strict=False).dt.epoch("ms")
    if numbers.is_between(20_000, 80_000).all():
        return ((numbers - EXCEL_EPOCH) * DAY).round().cast(pl.Int64)
    thousands = ((numbers.abs().log10() - 8) // 3).clip(0, 3)
    return (numbers * 1_000 / 1_000.0**thousands).round().cast(pl.Int64, strict=False)


def _day_first(distinct: list[str], days: pl.Series) -> bool:
    found = [(day, int(m[1]), m[2], int(m[3])) for day in distinct if (m := NUMERIC.search(day))]
    short = [day for day in distinct if re.fullmatch(r"\d\d-\d\d-\d\d", day)]
    if short and all(day[3:5] <= "12" and day[6:] <= "31" for day in short):
        refuse(days.is_in(short), days, "{} may have the year first; write it in full, or pass --dates")
    firsts = [day for day, a, _, _ in found if 12 < a <= 31]
    seconds = [day for day, _, _, b in found if 12 < b <= 31]
    if firsts and seconds:
        refuse(days.is_in(seconds), days, f"{{}} has the month first, but {min(firsts)!r} has the day first")
    if firsts or seconds:
        return bool(firsts)
    # Dates with dots have the day first wherever they are written.
    unsure = [day for day, a, mark, b in found if a != b and max(a, b) <= 12 and mark != "."]
    fix = "say which with --dates day-first or --dates month-first"
    refuse(days.is_in(unsure), days, f"{{}} may have the day or the month first; {fix}")
    return True


def _day(text: str, day_first: bool) -> int | None:
    """When a day starts, or None if it is no day or has no year."""
    with suppress(ValueError):
        return (date.fromisoformat(text).toordinal() - EPOCH) * DAY
    from dateutil import parser

    match = NUMERIC.search(text)
    if len(text) > 60 or (match and int(match[3 if day_first else 1]) > 12):  # dateutil would swap them.
        return None
    with suppress(ValueError, ArithmeticError):
        parsed = parser.parse(
            text, default=datetime(1, 1, 1), dayfirst=day_first and bool(match), ignoretz=True
        )
        return int((parsed - datetime(1970, 1, 1)).total_seconds() * 1_000)
    return None
