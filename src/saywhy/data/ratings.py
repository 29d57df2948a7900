"""Ratings on any scale, as stars."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.data.values import NO, ODD_CELLS, YES, normalized, refuse
from saywhy.errors import SaywhyError

Scale = tuple[float, float]

STARS: Scale = (1.0, 5.0)
THUMBS: Scale = (0.0, 1.0)
NONE = math.nan, math.nan
UP = {*YES, "up", "thumbs up", "👍", "recommended", "positive", "like", "liked"} - {"1"}
DOWN = {*NO, "down", "thumbs down", "👎", "not recommended", "negative", "dislike", "disliked"} - {"0"}
SPELLED = ["one", "two", "three", "four", "five"]  # As Google Business Profile writes stars
NUMBER = r"[-+]?\d{1,9}(?:[.,]\d+)?(?:e[-+]?\d{1,2})?"
UNIT = r"(?:stars?|bubbles|★|[ée]toiles?|sterne?n?|estrell?as?|stell[ae]|sterren|ster)"
OUT_OF = r"(?:/|out of|of|sur|von|de|su|van(?: de)?)"
RATING = re.compile(rf"(?:rated )?({NUMBER}) ?{UNIT}? ?(?:(%)|{OUT_OF} ?({NUMBER}))? ?{UNIT}?")
SCALE = re.compile(rf"\s*({NUMBER})\s*(?:-|–|\.\.|:|to)\s*({NUMBER})\s*")


@dataclass(frozen=True)
class ScaleSettings:
    rare: float = 0.25  # Real ratings crowd the top of their scale: so few in its upper part may be mistakes.
    # So many ratings from one file, all in the lower half of a scale, are not on that scale.
    enough: int = 20


SETTINGS = ScaleSettings()


class ModelRatings(NamedTuple):
    """A fitted model's scale, and whether any of its reviews has a rating."""

    scale: Scale
    is_rated: bool


def parse_scale(scale: Scale | str | None) -> Scale | None:
    if scale is None:
        return None
    if isinstance(scale, str) and scale.strip().lower() == "thumbs":
        return THUMBS
    match = SCALE.fullmatch(scale) if isinstance(scale, str) else None
    try:
        low, high = (_number(end) for end in match.groups()) if match else (end + 0.0 for end in scale)  # type: ignore[operator]
    except (TypeError, ValueError):
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        raise SaywhyError(f"a scale is the worst and the best rating, such as 1-10, or thumbs; not {scale!r}")
    return low, high


@dataclass(frozen=True)
class Ratings:
    text: pl.Series  # As written.
    values: Array  # NaN for none.
    tops: Array  # What a value says it is out of: 5 for "4/5", 1 for a thumb, NaN for a bare number.
    odd: Array  # Where a word among numbers was read as no rating

    @classmethod
    def parse(cls, text: pl.Series, lenient: bool) -> Self:
        """Parse a column. If `lenient`, a few words among numbers, such as "Like", are no rating."""
        distinct = text.drop_nulls().unique()
        parsed = [parse_rating(word) for word in normalized(distinct)]
        codes = text.cast(pl.Enum(distinct)).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        unread = np.array([rating is None for rating in parsed] + [False])[codes]
        values, tops = np.array([rating or NONE for rating in [*parsed, NONE]])[codes].T
        rated, thumbs = np.count_nonzero(~np.isnan(values)), tops == 1
        if not (lenient and ODD_CELLS.allows(unread.sum(), rated + unread.sum())):
            refuse(pl.Series(unread), text, "{} is not a rating; correct it, or empty the cell")
        odd = unread | (thumbs & (lenient and 2 * thumbs.sum() < rated and (values > 1).any()))
        return cls(text, np.where(odd, np.nan, values), np.where(odd, np.nan, tops), odd)

    def guess(self, thumbs: bool) -> Scale:
        """Infer the scale, or raise if it is in doubt. `thumbs` is what the column's name suggests."""
        bare = np.where(np.isnan(self.tops), self.values, np.nan)
        stated = self.tops[self.tops > 0]
        if len(stated) > np.count_nonzero(~np.isnan(bare)):
            tops, firsts, counts = np.unique(stated, return_index=True, return_counts=True)
            return self._out_of(float(tops[np.lexsort((firsts, -counts))[0]]))
        rated = bare[~np.isnan(bare)]
        if not len(rated):
            return STARS
        low, high = rated.min(), rated.max()
        if high <= 1 and low < 0:
            return (-1.0, 1.0)
        if high <= 1 and (thumbs or low < 0.5):
            return THUMBS
        top = next((top for top in (5, 10) if (rated > top).mean() < SETTINGS.rare), 100)
        # Ratings that stop at 20 are hardly out of 100.
        self._refuse(
            bare > (10 if top == 100 and high <= 20 else top),
            "the rating {} leaves the scale in doubt; correct it, or set the scale, as in --scale 1-10",
        )
        return self._out_of(top)

    def stars(self, scale: Scale, zero_is_none: bool) -> Array:
        low, high = scale
        bare = np.isnan(self.tops)
        values = np.where(bare & (self.values == 0) & zero_is_none, np.nan, self.values)
        # "8/10" among ratings out of 5 is on a scale of its own.
        foreign = ~bare & (self.tops != high)
        lows = np.where(foreign, np.where((self.tops <= 10) & (self.tops > 1), 1, 0), low)
        highs = np.where(foreign, self.tops, high)
        self._refuse(
            (values > highs) | (values < np.where(bare, low, min(low, 0))),
            f"the rating {{}} is outside the scale {low:g} to {high:g}",
        )
        stretched = 1 + 4 * (values - lows) / (highs - lows)
        return np.where((highs == 5) & (lows >= 0), values.clip(0.5), stretched.clip(1)).astype(np.float32)

    def _out_of(self, top: float) -> Scale:
        if top == 5:
            return (0.5, 5.0) if ((self.values > 0) & (self.values < 1)).any() else STARS
        return (float(1 < top <= 10 and not (self.values < 1).any()), float(top))

    def _refuse(self, bad: Array, message: str) -> None:
        refuse(pl.Series(bad), self.text, message)


@lru_cache(1_024)
def parse_rating(word: str | None) -> tuple[float, float] | None:
    """The value of a `normalized` cell and what it says it is out of, or None if it is no rating."""
    if word is None:
        return NONE
    word = word.replace("_", " ").replace("\ufe0f", "").replace("−", "-")
    if (thumb := word.replace("-", " ")) in UP or thumb in DOWN:
        return float(thumb in UP), 1.0
    if word in SPELLED:
        return SPELLED.index(word) + 1, math.nan
    if re.fullmatch("[★⭐]{1,5}☆{0,4}", word):
        return len(word.rstrip("☆")), 5.0
    if match := RATING.fullmatch(word):
        top = 100.0 if match[2] else _number(match[3]) if match[3] else math.nan
        return None if top <= 0 else (_number(match[1]), top)
    return None


def _number(text: str) -> float:
    return float(text.replace(",", "."))
