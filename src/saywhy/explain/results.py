"""What a query gives back."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import polars as pl

from saywhy.explain.frames import picks_frame
from saywhy.explain.notebook import Displayed
from saywhy.index.passages import Quote
from saywhy.plurals import counted
from saywhy.search.reading import Reading


@dataclass(slots=True)
class Reason:
    """A part of a score. One about a topic also counts the reviewers on each side."""

    kind: str
    text: str
    weight: float
    quotes: list[Quote]
    aspect: str | None = None
    positive: int | None = None
    negative: int | None = None
    topic: str | None = None
    context: str | None = None  # Where the counts are those of one context


@dataclass(slots=True)
class Pick(Displayed):
    """A recommended item. Its reasons' weights add up to its score."""

    item: str
    name: str
    score: float
    reasons: list[Reason]
    summary: str  # One sentence, made only of what the reasons say
    unmet: list[str]  # The request's wishes that it has no evidence for
    attributes: dict[str, Any]  # Its fields in the catalogue
    rating: float | None  # The mean of its reviews, in stars
    reviews: int
    distance: float | None  # Kilometres from `near`
    parts: list[Reason]  # With `explain`: every part of the score

    @property
    def unanswered(self) -> list[str]:
        """The unmet wishes that no drawback tells of."""
        return [wish for wish in self.unmet if all(reason.topic != wish for reason in self.reasons)]

    @property
    def facts(self) -> list[str]:
        """Its rating, count of reviews and distance, in words."""
        return [
            *([] if self.rating is None else [f"{self.rating:.1f} stars"]),
            counted(self.reviews, "review"),
            *([] if self.distance is None else [f"{self.distance:,.1f} km"]),
        ]


class Picks(list[Pick], Displayed):
    """A ranked list, with notices on how the query was understood."""

    def __init__(
        self,
        picks: Iterable[Pick],
        method: str,
        notices: list[str],
        offset: int = 0,
        reading: Reading | None = None,
    ) -> None:
        super().__init__(picks)
        self.method = method
        self.notices = notices
        self.reading = reading or Reading()
        self.offset = offset  # The entries before this page

    def to_frame(self) -> pl.DataFrame:
        """A row per pick: its rank, its fields, and a column for each of the items' attributes."""
        return picks_frame(self, Pick, self.offset)

    @property
    def document(self) -> dict[str, Any]:
        """What `--json` prints and HTTP returns, before it is encoded."""
        return {"method": self.method, "notices": self.notices, "reading": self.reading, "items": list(self)}
