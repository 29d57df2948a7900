"""What a visitor can ask."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from saywhy import limits
from saywhy.data import as_id
from saywhy.errors import SaywhyError
from saywhy.text.language import READABLE

Id = str | int
Where = str | Iterable[str] | Mapping[str, Any] | None
Place = Id | tuple[float, float]  # An item, "LAT,LON", or the two numbers
Numbered = str | Iterable[str] | Mapping[str, float] | None  # Names, each with a number

# A text may hold several boosts. One ends only after its strength, since conditions have commas too.
ONE_BOOST = re.compile(r".+?(?::\s*[\d.]+\s*[,;]|$)")


@dataclass(frozen=True)
class Query:
    """Every field may be left unsaid."""

    user: Id | None = None
    context: str | Iterable[str] | None = None  # "family", "family,holiday" or a list
    text: str | None = None  # A request in words
    where: Where = None  # "price<=150", a list of such, or {"city": ["Bonn", "Kiel"], "price<=": 150}
    n: int = 10
    care: Numbered = None  # Aspects or topics; or "room=2"; or {"room": 2}
    diversity: float = 0.0
    liked: Id | Iterable[Id] | None = None  # Items that the visitor liked
    disliked: Id | Iterable[Id] | None = None
    reviews: Any = None  # The visitor's own reviews, in any form that `fit` reads
    exclude: Id | Iterable[Id] | None = None
    include_seen: bool = False  # Whether items in the history may be recommended
    offset: int = 0  # Entries to skip
    near: Place | None = None
    within: float | None = None  # Kilometres from `near`
    at_most: Numbered = None  # Entries for each value of a field: "brand=2" or {"brand": 2}
    boost: Numbered = None  # "brand=Acme:1" or {"brand=Acme": 1}, in the unit of `care`
    language: str | None = None  # Of the reasons, and of the quotes where there is a choice
    explain: bool = False  # Whether each pick lists every part of its score
    ignore: str | Iterable[str] | None = None  # Parts of the request to leave out, as `reading` spells them

    def __post_init__(self) -> None:
        check_length(self.n)
        check_language(self.language)
        if not (isinstance(self.diversity, (float, Real)) and 0 <= self.diversity <= 1):
            raise SaywhyError(f"diversity must be from 0 to 1, not {self.diversity!r}")
        if len(self.text or "") > limits.REQUEST_CHARACTERS:
            raise SaywhyError(f"the request is over the limit of {limits.REQUEST_CHARACTERS:,} characters")
        check_whole("offset", self.offset, 0, limits.OFFSET)
        if self.diversity and self.offset + self.n > limits.LIST_LENGTH:
            raise SaywhyError(
                f"with diversity, offset and n may add up to the limit of {limits.LIST_LENGTH:,}"
            )
        if self.within is not None:
            if not (isinstance(self.within, Real) and 0 <= self.within < math.inf):
                raise SaywhyError(f"within must be a number of kilometres, 0 or more, not {self.within!r}")
            if self.near is None:
                raise SaywhyError("within needs near, the place to measure from")

    @property
    def priorities(self) -> dict[str, float]:
        """How much the visitor cares about each aspect or topic that they named; 1 unless they said."""
        return {aspect: _strength("care", aspect, strength) for aspect, strength in _pairs(self.care)}

    @property
    def quotas(self) -> list[tuple[str, int]]:
        """Each field of `at_most`, with the most entries that may share one of its values."""
        pairs = _pairs(self.at_most)
        if len(pairs) > limits.QUOTAS:
            raise SaywhyError(f"at_most is over the limit of {limits.QUOTAS} fields")
        for field, most in pairs:
            if not re.fullmatch(r"[1-9][0-9]{0,8}(\.0)?", str(most).strip()):
                raise SaywhyError(
                    f"at_most for {field!r} takes a whole number from 1, as in brand=2, not {most!r}"
                )
        return [(field.strip(), int(float(most))) for field, most in pairs]

    @property
    def boosts(self) -> list[tuple[str, float]]:
        """Each condition of `boost`, with its strength; 1 unless it was said."""
        if isinstance(self.boost, Mapping):
            pairs = list(self.boost.items())
        else:
            texts = [
                text.strip(",; ") for said in several(self.boost) for text in ONE_BOOST.findall(str(said))
            ]
            pairs = [text.rpartition(":")[::2] if ":" in text else (text, "") for text in texts if text]
        if len(pairs) > limits.CONDITIONS:
            raise SaywhyError(f"boost is over the limit of {limits.CONDITIONS:,} conditions")
        if not all(condition.strip() for condition, _ in pairs):
            raise SaywhyError("write boost as CONDITION:STRENGTH, as in brand=Acme:1")
        return [(condition, _strength("boost", condition, strength)) for condition, strength in pairs]


def check_language(language: str | None) -> None:
    if language not in (None, *READABLE):
        raise SaywhyError(f"unknown language {language!r}: choose from {', '.join(READABLE)}")


def check_length(n: int) -> None:
    check_whole("n", n, 1, limits.LIST_LENGTH)


def check_whole(name: str, value: Any, least: int, most: int) -> None:
    if not (isinstance(value, (int, Integral)) and least <= int(value) <= most):
        raise SaywhyError(
            f"{name} must be a whole number from {least} to the limit of {most:,}, not {value!r}"
        )


def several(values: Any) -> list[Any]:
    """None, one value or many, as a list."""
    if values is None:
        return []
    return list(values) if not isinstance(values, str) and isinstance(values, Iterable) else [values]


def names(values: Any) -> list[str]:
    return [name.strip() for value in several(values) for name in str(value).split(",") if name.strip()]


def ids(values: Id | Iterable[Id] | None) -> list[str]:
    return [as_id(value) for value in several(values)]


def _pairs(given: Numbered) -> list[tuple[str, Any]]:
    """The items of a mapping, or of texts such as "a=1,b=2"."""
    return list(
        given.items() if isinstance(given, Mapping) else (name.partition("=")[::2] for name in names(given))
    )


def _strength(keyword: str, name: str, given: Any) -> float:
    try:
        strength = 1.0 if given == "" else float(given)
    except (TypeError, ValueError):
        strength = math.nan
    if not 0 <= strength <= limits.CARE:
        raise SaywhyError(f"{keyword} for {name!r} must be a number from 0 to {limits.CARE}, not {given!r}")
    return strength
