"""What a column's cells hold: prose, ratings, dates, or ids that repeat."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from saywhy.data.formats.table import as_text
from saywhy.data.ratings import parse_rating
from saywhy.data.times import DAY, RELATIVE, is_date, join_times, split_times
from saywhy.data.values import NO, YES, BadValue, normalized


@dataclass(frozen=True)
class CellSettings:
    sample: int = 100  # Cells that are parsed to tell what a column holds
    most: float = 0.6  # The share of them that decides, so that a few odd cells do not
    sparse: float = 0.2  # A column filled in a smaller share of rows gives way to a fuller one.
    repeated: float = 0.8  # The share of rows whose value recurs, in a column that names items
    constant: float = 0.9  # The share of items whose reviews must agree on a value, for it to be the item's
    prose_words: float = 3.5  # Mean words in a cell; people's names have fewer.


SETTINGS = CellSettings()


class Cells:
    """One column of a batch. Each property is worked out when it is first needed."""

    def __init__(self, column: pl.Series) -> None:
        self.column = column

    @cached_property
    def text(self) -> pl.Series:
        return as_text(self.column)

    @cached_property
    def count(self) -> int:
        """How many cells are filled."""
        if self.column.dtype.is_float():
            return len(self.column.drop_nulls().drop_nans())
        return (self.column if self.column.dtype.is_temporal() else self.text).count()

    @cached_property
    def sample(self) -> pl.Series:
        filled = self.text.drop_nulls() if self.count < self.column.count() else self.column.drop_nulls()
        spread = as_text(filled.gather_every(len(filled) // SETTINGS.sample + 1))
        return normalized(spread.str.head(300)).drop_nulls()

    def mostly(self, flags: pl.Series | list[bool]) -> bool:
        return sum(flags) > SETTINGS.most * len(self.sample)

    def like(self, pattern: str) -> bool:
        return self.mostly(self.sample.str.contains(pattern))

    @property
    def is_sparse(self) -> bool:
        return self.count < SETTINGS.sparse * len(self.column)

    @property
    def is_flag(self) -> bool:
        return self.mostly(self.sample.is_in(YES + NO))

    @property
    def is_words(self) -> bool:
        """Whether it holds language, however short, and not codes, links or flags."""
        return self.like(r"^[\P{N}&&[^/_@]]+$|\p{L}\S*\s+\S") and not self.is_flag

    @property
    def is_prose(self) -> bool:
        words = self.sample.str.count_matches(r"[\p{Han}\p{Hiragana}\p{Thai}]{1,2}|\b[\p{L}\p{M}'’]+\b").sum()
        return words > SETTINGS.prose_words * len(self.sample) and not self.like(r"^(\[['\"{(]|\{|http)")

    @cached_property
    def ratings(self) -> list[tuple[float, float]]:
        """The value and the stated top of each cell that is a rating, if most are."""
        found = [rating for cell in self.sample if (rating := parse_rating(cell)) and rating[0] <= 100]
        return found if self.mostly([True] * len(found)) else []

    @property
    def is_dates(self) -> bool:
        return self.like(r"\d") and self.mostly([is_date(cell) for cell in self.sample])

    def has_times_of(self, other: "Cells") -> bool:
        """Whether two columns spell the same times, give or take a zone."""
        try:
            mine, theirs = (
                join_times(*split_times(cells.text), None, lenient=True) for cells in (self, other)
            )
        except BadValue:
            return False
        return ((mine - theirs).abs() < DAY).all()

    @property
    def is_relative_dates(self) -> bool:
        return self.like(RELATIVE)

    @property
    def is_labels(self) -> bool:
        """Whether it could hold names or ids."""
        return not self.like(r"^(true|false|yes|no|-?\d+[.,]\d*[1-9]0*)$|^.{300}")

    @property
    def distinct_share(self) -> float:
        return self.text.drop_nulls().n_unique() / max(self.count, 1)

    @property
    def repeats(self) -> bool:
        return self.text.drop_nulls().is_duplicated().sum() >= SETTINGS.repeated * len(self.text)

    def is_constant_within(self, groups: pl.Series) -> bool | None:
        """Whether rows of one group agree on their value, or None if no group has two."""
        pairs = pl.DataFrame({"group": groups, "value": self.text}).drop_nulls()
        values = pairs.filter(pl.col("group").is_duplicated()).group_by("group").agg(pl.n_unique("value"))
        return (values["value"] == 1).sum() >= SETTINGS.constant * len(values) if len(values) else None
