"""What a visitor can ask."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from saywhy import limits
from saywhy.data import as_id
from saywhy.errors import SaywhyError

Id = str | int
Where = str | Iterable[str] | Mapping[str, Any] | None


@dataclass(frozen=True)
class Query:
    """Every field may be left unsaid."""

    user: Id | None = None
    context: str | Iterable[str] | None = None  # "family", "family,holiday" or a list
    text: str | None = None  # A request in words
    where: Where = None  # "price<=150", a list of such, or {"city": ["Bonn", "Kiel"], "price<=": 150}
    n: int = 10
    care: str | Iterable[str] | Mapping[str, float] | None = None  # Aspects; or "room=2"; or {"room": 2}
    diversity: float = 0.0
    liked: Id | Iterable[Id] | None = None  # Items that the visitor liked
    disliked: Id | Iterable[Id] | None = None
    reviews: Any = None  # The visitor's own reviews, in any form that `fit` reads
    exclude: Id | Iterable[Id] | None = None
    include_seen: bool = False  # Whether items in the history may be recommended

    def __post_init__(self) -> None:
        check_length(self.n)
        if not (isinstance(self.diversity, Real) and 0 <= self.diversity <= 1):
            raise SaywhyError(f"diversity must be from 0 to 1, not {self.diversity!r}")
        if len(self.text or "") > limits.REQUEST_CHARACTERS:
            raise SaywhyError(f"the request is over the limit of {limits.REQUEST_CHARACTERS:,} characters")

    @property
    def priorities(self) -> dict[str, float]:
        """How much the visitor cares about each aspect that they named; 1 unless they said."""
        care = self.care
        pairs = (
            care.items() if isinstance(care, Mapping) else (name.partition("=")[::2] for name in names(care))
        )
        return {aspect: _strength(aspect, strength) for aspect, strength in pairs}


def check_length(n: int) -> None:
    if not (isinstance(n, Integral) and 1 <= n <= limits.LIST_LENGTH):
        raise SaywhyError(
            f"n must be a whole number from 1 to the limit of {limits.LIST_LENGTH:,}, not {n!r}"
        )


def several(values: Any) -> list[Any]:
    """None, one value or many, as a list."""
    if values is None:
        return []
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def names(values: str | Iterable[str] | None) -> list[str]:
    return [name.strip() for value in several(values) for name in str(value).split(",") if name.strip()]


def ids(values: Id | Iterable[Id] | None) -> list[str]:
    return [as_id(value) for value in several(values)]


def _strength(aspect: str, given: Any) -> float:
    try:
        strength = 1.0 if given == "" else float(given)
    except (TypeError, ValueError):
        strength = math.nan
    if not 0 <= strength <= limits.CARE:
        raise SaywhyError(f"care for {aspect!r} must be a number from 0 to {limits.CARE}, not {given!r}")
    return strength
