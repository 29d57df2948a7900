"""What a column's cells hold: prose, ratings, dates, or ids that repeat."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from saywhy.data.formats.table import as_text
from saywhy.data.ratings import parse_rating
from saywhy.data.rows import PUBLISHED, UNPUBLISHED
from saywhy.data.times import RELATIVE, is_date
from saywhy.data.values import NO, YES, normalized


@dataclass(frozen=True)
class CellSettings:
    sample: int = 100  # Cells that are parsed to tell what a column holds
    most: float = 0.6  # The share of them that decides, so that a few odd cells do not
    sparse: float = 0.2  # A column filled in a smaller share of rows gives way to a fuller one.
    repeated: float = 0.8  # The share of rows whose value recurs, in a column that names items
    constant: float = 0.9  # The share of items whose reviews must agree on a value, for it to be the item's
    prose_words: float = 3.5  # Mean words in a cell; people's names have fewer.


SETTINGS = CellSettings()
WORD = r"[\p{Han}\p{Hiragana}\p{Thai}]{1,2}|\b[\p{L}\p{M}'’]+\b"


class Cells:
    """One column of a batch. The methods say what most of its cells are; `roles.toml` names them."""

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

    @cached_property
    def parsed_ratings(self) -> list[tuple[float, float]]:
        """The value and the stated top of each cell that is a rating, if most are."""
        found = [rating for cell in self.sample if (rating := parse_rating(cell)) and rating[0] <= 100]
        return found if self.most(len(found)) else []

    def most(self, count: float) -> bool:
        return count > SETTINGS.most * len(self.sample)

    def like(self, pattern: str) -> bool:
        return self.most(sum(self.sample.str.contains(pattern)))

    def words(self) -> bool:
        """Whether the cells are words, however few, and not codes, links, flags or ratings."""
        is_flag = self.most(sum(self.sample.is_in(YES + NO)))
        return self.like(r"^[\P{N}&&[^/_@]]+$|\p{L}\S*\s+\S") and not (is_flag or self.ratings())

    def prose(self) -> bool:
        words = self.sample.str.count_matches(WORD).sum()
        return words > SETTINGS.prose_words * len(self.sample) and not self.like(r"^(\[['\"{(]|\{|http)")

    def labels(self) -> bool:
        """Whether the cells could be names or ids."""
        return not self.like(r"^(true|false|yes|no|-?\d+[.,]\d*[1-9]0*)$|^.{300}")

    def numbers(self) -> bool:
        return self.like(r"^\d+(\.\d+)?$")

    def ratings(self) -> bool:
        return bool(self.parsed_ratings)

    def out_of(self) -> bool:
        """Whether the cells are ratings that state their scale, such as 4/5."""
        return {top for _, top in self.parsed_ratings} in ({5}, {10})

    def thumbs(self) -> bool:
        return {top for _, top in self.parsed_ratings} == {1}

    def dates(self) -> bool:
        return self.like(r"\d") and self.most(sum(map(is_date, self.sample)))

    def relative_dates(self) -> bool:
        return self.like(RELATIVE)

    def statuses(self) -> bool:
        return self.sample.str.contains(f"{PUBLISHED}|{UNPUBLISHED}").any()

    def switches(self) -> bool:
        return self.statuses() or self.sample.is_in(YES + NO).any()

    def sparse(self) -> bool:
        return self.count < SETTINGS.sparse * len(self.column)

    def distinct(self) -> bool:
        return self.count < 10 or 2 * self.text.drop_nulls().n_unique() >= self.count

    def repeats(self) -> bool:
        return self.text.drop_nulls().is_duplicated().sum() >= SETTINGS.repeated * len(self.text)
