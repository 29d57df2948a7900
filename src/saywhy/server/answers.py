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


@dataclass
class Updated:
    updated: int


@dataclass
class Erased:
    erased: int


@dataclass
class Problem:
    """One line that names the cause."""

    detail: str
