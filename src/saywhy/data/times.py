"""Dates in the usual spellings, and epochs, as UTC."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime

import polars as pl

from saywhy.data.formats.table import as_text, nulls
from saywhy.data.names import unaccented
from saywhy.data.values import ODD_CELLS, BadValue, normalized, refuse
from saywhy.errors import SaywhyError

ORDERS = ("day-first", "month-first")
DAY = 86_400_000
EPOCH = date(1970, 1, 1).toordinal()
EXCEL_EPOCH = 25_569  # 1970, as spreadsheets count days.
JULIAN_EPOCH = 2_440_587.5  # And as SQLite does
SPAN = (date(1800, 1, 1).toordinal() - EPOCH) * DAY, (date(2200, 1, 1).toordinal() - EPOCH) * DAY

CLOCK = (
    r"(?:t|,? +(?:at +)?)(?<hour>[01]?[0-9]|2[0-3])[:h](?<minute>[0-5][0-9])"
    r"(?::(?<second>[0-6][0-9](?:[.,][0-9]+)?))? ?(?:(?<half>[ap])\.?m\b\.?)?"
    r" ?(?<zone>z|utc|gmt|[ecmp][sd]t|ces?t|bst)?"
    r" ?(?:(?<sign>[-+])(?<hours>[0-9]{1,2}):?(?<minutes>[0-9]{2})?\b)?(?: ?\(.*\)| utc)?"
)
ZONES = {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
ZONES |= {"cet": 1, "cest": 2, "bst": 1}
NUMERIC = re.compile(r"(?<![\d/.-])(\d{1,2})([-/. ]) ?(\d{1,2})[-/., ] ?(\d{4}|\d{2})(?!\d)")
COMPACT = r"^([0-9]{8})t([0-9]{2})([0-9]{2})([0-9]{2})?"
RELATIVE = r"^\D*\d{0,2}\D*\b(ago|fa|geleden|atrás)\b\D*$|\b(il y a|vor|hace|há) |^(yesterday|today)$"
MONTHS = [
    "january janvier januar janner enero janeiro gennaio januari",
    "february fevrier februar febrero fevereiro febbraio februari",
    "march mars marz maerz mrz marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juin juni junio junho giugno",
    "july juillet juli julio julho luglio",
    "august aout agosto augustus",
    "september septembre septiembre setiembre setembro settembre",
    "october octobre oktober octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december decembre dezember diciembre dezembro dicembre",
]
MONTH_NUMBERS = {
    name[:length]: number
    for number, names in enumerate(MONTHS, 1)
    for name in names.split()
    for length in (3, 4, 5, len(name))
    if name[:length] != "jui"  # June or July
}
# The ways of writing a time as a number: the least and the greatest, and the milliseconds since 1970.
NUMBER_KINDS: list[tuple[float, float, Callable[[pl.Series], pl.Series]]] = [
    (1_900, 2_100, lambda years: _from_digits(years * 10_000 + 101)),
    (20_000, 80_000, lambda days: (days - EXCEL_EPOCH) * DAY),
    (2_378_497, 2_524_593, lambda days: (days - JULIAN_EPOCH) * DAY),
    (19_000_101, 21_001_231, lambda days: _from_digits(days)),
    (1e8, 1e19, lambda counts: _from_epochs(counts)),
]
UNREAD = "{} is not a date; correct it, or leave dates out with --column time="


def check_order(order: str | None) -> None:
    if order not in (None, *ORDERS):
        raise SaywhyError(f"dates are {' or '.join(ORDERS)}, not {order!r}")


def split_times(column: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Split times into the day, as text, and the milliseconds to add. Only the whole column settles the day.

    There are few distinct days, and dateutil reads them. A time with no zone is taken as UTC.
    """
    if column.dtype in (pl.Date, pl.Datetime):
        times = column.dt.epoch("ms")
        refuse(~times.is_between(*SPAN), times, "{} milliseconds from 1970 is not a review's date")
        return nulls(len(column)), times
    clean = normalized(as_text(column))
    clean = clean.set(clean.str.starts_with("0000-00-00"), None)
    if clean.str.contains("^[0-9]{8}t").any():
        clean = clean.str.replace(COMPACT, "${1}t${2}:${3}:${4}").str.replace(r":([^0-9]|$)", "$1")
    if not clean.str.contains(":|[0-9]h[0-9]").any():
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


def join_times(days: pl.Series, clocks: pl.Series, order: str | None, lenient: bool) -> pl.Series:
    """Milliseconds since 1970, from the whole of what `split_times` gave.

    If `lenient`, a few cells that are no dates at all have no time.
    """
    numbers = days.str.replace(",", ".").cast(pl.Float64, strict=False)
    starts = _from_numbers(numbers).round().cast(pl.Int64, strict=False)
    if distinct := days.filter(numbers.is_null()).drop_nulls().unique().to_list():
        day_first = _day_first(distinct, days) if order is None else order == "day-first"
        read = {day: _day(day, day_first) for day in distinct}
        starts = starts.fill_null(days.replace_strict(read, default=None, return_dtype=pl.Int64))
    unread = days.is_not_null() & ~starts.is_between(*SPAN).fill_null(False)
    odd = days.filter(unread)
    # A date such as 02/13/2024 that cannot be read casts doubt on the order of the others.
    if not (lenient and ODD_CELLS.allows(len(odd), days.count())) or any(map(NUMERIC.search, odd)):
        refuse(unread, days, UNREAD)
    return (starts + clocks.fill_null(0)).fill_null(clocks).set(unread, None)


def are_same_times(first: pl.Series, second: pl.Series) -> bool:
    """Whether two columns spell the same times, give or take a zone."""
    with suppress(BadValue):
        a, b = (join_times(*split_times(column), None, lenient=True) for column in (first, second))
        return ((a - b).abs() < DAY).all()
    return False


def is_date(cell: str) -> bool:
    """Whether a `normalized` cell is a time in some spelling."""
    with suppress(ValueError):
        return any(least <= float(cell) <= greatest for least, greatest, _ in NUMBER_KINDS)
    day = re.sub(r"(t|,? +(at +)?)\d\d?[:h]\d\d.*", "", cell)
    starts = (_day(day, day_first) for day_first in (True, False) if re.search(r"\d{4}|\d\W.*\W\d\d", day))
    return any(start is not None and SPAN[0] <= start <= SPAN[1] for start in starts)


def _from_numbers(numbers: pl.Series) -> pl.Series:
    """Milliseconds since 1970, by the kind of number that the column holds, and null for odd ones."""
    for least, greatest, convert in NUMBER_KINDS:
        inside = numbers.is_between(least, greatest)
        if ODD_CELLS.allows(int((~inside).sum()), numbers.count()):
            return convert(numbers.set(~inside.fill_null(False), None)).cast(pl.Float64)
    return _from_epochs(numbers)  # Such as counters, which give only an order


def _from_digits(days: pl.Series) -> pl.Series:
    return days.cast(pl.Int64).cast(pl.String).str.to_date("%Y%m%d", strict=False).dt.epoch("ms")


def _from_epochs(counts: pl.Series) -> pl.Series:
    """Milliseconds from epoch seconds, or from the smaller unit that each number's size shows."""
    thousands = ((counts.abs().log10() - 8) // 3).clip(0, 3)
    return counts * 1_000 / 1_000.0**thousands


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
    """A day's start in milliseconds since 1970, or None if it is no day or has no year."""
    with suppress(ValueError):
        return (date.fromisoformat(text).toordinal() - EPOCH) * DAY
    from dateutil import parser

    match = NUMERIC.search(text)
    if len(text) > 100 or (match and int(match[3 if day_first else 1]) > 12):  # dateutil would swap them.
        return None
    with suppress(ValueError, ArithmeticError):
        parsed = parser.parse(
            text, default=datetime(1, 1, 1), dayfirst=day_first and bool(match), ignoretz=True
        )
        return int((parsed - datetime(1970, 1, 1)).total_seconds() * 1_000)
    return _day_with_month_name(text)


def _day_with_month_name(text: str) -> int | None:
    """As `_day`, for "12 de março de 2024" or "Reviewed in Spain on March 12, 2024"."""
    words = re.findall(r"[a-z]+", unaccented(text))
    months = [MONTH_NUMBERS[word] for word in words if word in MONTH_NUMBERS]
    numbers = re.findall(r"[0-9]+", text)
    if not months or not (len(numbers) == 2 or [len(number) for number in numbers] == [4]):
        return None
    *day, year = sorted(numbers, key=lambda number: len(number) == 4)
    with suppress(ValueError):
        # The last, since "mar." before it is a Tuesday.
        found = datetime.strptime(
            f"{int(*day or [1])} {months[-1]} {year}", f"%d %m %{'Y' if year[2:] else 'y'}"
        )
        return (found.toordinal() - EPOCH) * DAY
    return None
