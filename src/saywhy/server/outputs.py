"""What endpoints give, where the library has no type for it."""

from dataclasses import dataclass
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from saywhy.explain.results import Pick
from saywhy.search.reading import Reading


class Document(TypedDict):
    """What saywhy recommend --json prints."""

    method: str
    notices: list[str]
    reading: Reading
    items: list[Pick]


class Entry(TypedDict):
    """One place in one query's list."""

    query: str
    rank: int
    item: str
    score: float
    distance: NotRequired[float | None]
    summary: NotRequired[str]
    reasons: NotRequired[list[dict[str, Any]]]  # As a pick's


@dataclass
class Health:
    status: Literal["ok"]
    items: int
    reviews: int
    age_seconds: float  # Since the last fit
    pending: int  # Changes that await a refit
    quality: dict[str, float] | None


@dataclass
class Updated:
    updated: int


@dataclass(frozen=True)
class Added:
    added: int


@dataclass
class Withheld:
    withheld: int


class Erased(TypedDict):
    erased: int
    notices: NotRequired[list[str]]


@dataclass
class Problem:
    """One line that names the cause."""

    detail: str
