"""Dates in the usual spellings, and epochs, as UTC."""

import re
from contextlib import suppress
from datetime import date, datetime

import polars as pl

from saywhy.data.values import refuse, words
from saywhy.errors import SaywhyError

ORDERS = ("day-first", "month-first")
DAY = 86_400_000
EPOCH = date(1970, 1, 1).toordinal()
EXCEL_EPOCH = 25_569  # 1970, as spreadsheets count days.
SPAN = (date(1800, 1, 1).toordinal() - EPOCH) * DAY, (date(2200, 1, 1).toordinal() - EPOCH) * DAY

CLOCK = (
    r"(?:t|,? +(?:at +)?)(?<hour>[01]?[0-9]|2[0-3]):(?<minute>[0-5][0-9])"
    r"(?::(?<second>[0-6][0-9](?:[.,][0-9]+)?))? ?(?:(?<half>[ap])\.?m\b\.?)? ?(?<zone>z|utc|gmt|[ecmp][sd]t|ces?t|bst)?"
    r" ?(?:(?<sign>[-+])(?<hours>[0-9]{1,2}):?(?<minutes>[0-9]{2})?\b)?(?: ?\(.*\)| utc)?"
)
ZONES = {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
ZONES |= {"cet": 1, "cest": 2, "bst": 1}
NUMERIC = re.compile(r"(\d{1,2})([-/. ]) ?(\d{1,2})[-/., ] ?(\d{4}|\d{2})")
UNREAD = "{} is not a date; correct it, or leave dates out with --column time="


def check_order(order: str | None) -> None:
    if order not in (None, *ORDERS):
        raise SaywhyError(f"dates are {' or '.join(ORDERS)}, not {order!r}")


def milliseconds(column: pl.Series) -> pl.Series:
    """Since 1970, from a column of dates or times. A time with no zone is taken as UTC."""
    return column.dt.epoch("ms")


def parse_times(text: pl.Series, order: str | None) -> pl.Series:
    """Milliseconds since 1970. The whole column settles whether the day or the month comes first."""
    clean = words(text)
    clean = clean.set(clean.str.starts_with("0000-00-00"), None)
    numbers = clean.str.replace(",", ".").cast(pl.Float64, strict=False)
    times = _from_numbers(numbers)
    if numbers.null_count() > clean.null_count():
        times = times.fill_null(_from_words(clean.set(numbers.is_not_null(), None), text, order))
    refuse(clean.is_not_null() & ~times.is_between(*SPAN).fill_null(False), text, UNREAD)
    return times


def _from_numbers(numbers: pl.Series) -> pl.Series:
    """Years, spreadsheets' day numbers, 20240201, or else epochs in the unit that their size shows."""
    if numbers.is_between(1_900, 2_100).all():
        numbers = numbers * 10_000 + 101
    if numbers.is_between(19_000_101, 21_001_231).all():
        return milliseconds(numbers.cast(pl.Int64).cast(pl.String).str.to_date("%Y%m%d", strict=False))
    if numbers.is_between(20_000, 80_000).all():
        return ((numbers - EXCEL_EPOCH) * DAY).round().cast(pl.Int64)
    thousands = ((numbers.abs().log10() - 8) // 3).clip(0, 3)
    return (numbers * 1_000 / 1_000.0**thousands).round().cast(pl.Int64, strict=False)


def _from_words(clean: pl.Series, text: pl.Series, order: str | None) -> pl.Series:
    """A column has few distinct days, which dateutil reads, and many times of day, which Polars adds."""
    days = clean.str.replace(CLOCK, "")
    distinct = days.drop_nulls().unique().to_list()
    day_first = _day_first(distinct, days, text) if order is None else order == "day-first"
    starts = days.replace_strict({day: _day(day, day_first) for day in distinct}, return_dtype=pl.Int64)

    def part(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".").cast(pl.Float64).fill_null(0)

    half = pl.col("half")
    hour = pl.when(half.is_null()).then(part("hour")).otherwise(part("hour") % 12 + 12 * (half == "p"))
    offset = (part("hours") + part("minutes") / 60) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    offset += pl.col("zone").replace_strict(ZONES, default=0)
    seconds = (hour - offset) * 3_600 + part("minute") * 60 + part("second")
    clock = clean.str.extract_groups(CLOCK).struct.unnest().select((seconds * 1_000 + 1e-4).floor())
    return starts + clock.to_series().cast(pl.Int64)


def _day_first(distinct: list[str], days: pl.Series, text: pl.Series) -> bool:
    found = [
        (day, int(m[1]), m[2], int(m[3]))
        for day in distinct
        if (m := NUMERIC.search(day)) and not re.match(r"\d{4}", day)
    ]
    # Dates with dots have the day first wherever they are written.
    firsts = [day for day, a, mark, b in found if 12 < a <= 31 or (mark == "." and b <= 12)]
    seconds = [day for day, _, _, b in found if 12 < b <= 31]
    fix = "say which with --dates day-first or --dates month-first"
    if firsts and seconds:
        refuse(days.is_in(seconds), text, f"{{}} has the month first, but {min(firsts)!r} has the day first")
    if not firsts and not seconds:
        unsure = [day for day, a, _, b in found if a != b and max(a, b) <= 12]
        refuse(days.is_in(unsure), text, f"{{}} may have the day or the month first; {fix}")
    return bool(firsts)


def _day(text: str, day_first: bool) -> int | None:
    """When a day starts, or None if it is no day or has no year."""
    with suppress(ValueError):
        return (date.fromisoformat(text).toordinal() - EPOCH) * DAY
    from dateutil import parser

    match = NUMERIC.fullmatch(text)
    if len(text) > 60 or (match and int(match[3 if day_first else 1]) > 12):  # dateutil would swap them.
        return None
    with suppress(ValueError, ArithmeticError):
        first = day_first and not re.match(r"\d{4}", text)
        parsed = parser.parse(text, default=datetime(1, 1, 1), dayfirst=first, ignoretz=True)
        return int((parsed - datetime(1970, 1, 1)).total_seconds() * 1_000)
    return None
